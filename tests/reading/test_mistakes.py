"""Each kind of mistake gets one message, which marks the symbol at fault."""

import tomllib
from pathlib import Path

import pytest

from planner.model.errors import InputError, TaskError, UnsupportedError
from planner.reading.files import read_source
from planner.reading.tasks import read_task
from tests.reading.depot import DOMAIN, PROBLEM, marked, read

CASES = sorted((Path(__file__).resolve().parents[1] / "cases").iterdir())
# What was there, what is there now, what the message marks, and some of its words.
MISTAKES = [
    ("(at ?c ?to)", "(at ?c to)", "to", "did you mean '?to'?"),
    ("(at ?c ?to)", "(at ?c ?too)", "?too", "did you mean '?to'?"),
    ("(at ?c ?to)", "(at ?to ?c)", "?to", "are '?to' and '?c' the wrong way round?"),
    ("(at ?c ?to)", "(at ?c - crate ?to)", "-", "types belong in declarations"),
    ("(at ?c ?to)", "at(?c ?to)", "at", "'at' goes inside the parentheses, as in (at"),
    ("(at ?c ?to)", "(at ?c, ?to)", ",", "PDDL separates with spaces, not commas"),
    ("(at ?c ?to)", "((at ?c ?to))", "((at ?c ?to))", "these parentheses are doubled"),
    (
        "(at ?c ?to)",
        "(at ?c (length ?to ?to))",
        "(length ?to ?to)",
        "an argument of 'at' is an object or a",
    ),
    ("(at ?c ?to)", "(or (at ?c ?to) (free))", "or", "write one action for each choice"),
    ("(at ?c ?to)", "(= (fuel) 0)", "=", "use 'assign', 'increase' or 'decrease' to"),
    (
        "(at ?c ?to)",
        "(when (free) (held ?c) (free))",
        "(free)",
        "write (when CONDITION EFFECT), with (and",
    ),
    ("(at ?c ?to)", "(if (free) (held ?c))", "if", "write (when CONDITION EFFECT) or (imply A B)"),
    (
        "(at ?c ?to)",
        "(forall ?x - crate (held ?x))",
        "?x",
        "write (forall (VARIABLES) BODY), with each",
    ),
    (
        "(at ?c ?to)",
        "(forall (?x - crate) (free) (held ?x))",
        "(held ?x)",
        "write (forall (VARIABLES) BODY), with (and",
    ),
    (
        "(at ?c ?to)",
        "(not (and (free) (held ?c)))",
        "and",
        "'not' in an effect deletes one atom, and",
    ),
    (
        "(at ?c ?to)",
        "(not (free) (held ?c))",
        "(held ?c)",
        "write (not CONDITION), with one 'not' for",
    ),
    ("(at ?c ?to)", "(increase (free) 1)", "free", "it is true or false, and has no value"),
    ("(at ?c ?to)", "(increse (fuel) 1)", "increse", "did you mean 'increase'?"),
    ("(at ?c ?to)", "(set (fuel) 1)", "set", "write (assign (FUNCTION ...) VALUE)"),
    ("(at ?c ?to)", "(assign (fuel) ?c)", "?c", "expected a number or (function ...), but"),
    ("(at ?c ?to)", "(fuel)", "fuel", "give it a value, or compare it"),
    ("(not (at ?c ?from))", "not (at ?c ?from)", "not", "'not' goes inside the parentheses, as in"),
    (
        "(not (at ?c ?from))",
        "(not at ?c ?from)",
        "at",
        "write (not CONDITION), with each part in its",
    ),
    ("(not (= ?from ?to))", "(!= ?from ?to)", "!=", "write (not (= A B))"),
    ("(not (= ?from ?to))", "(?from != ?to)", "!=", "write (not (= A B))"),
    ("(not (= ?from ?to))", "((fuel) > 0)", ">", "write (> A B)"),
    ("(not (= ?from ?to))", "(when (free) (free))", "when", "use 'imply'"),
    ("(not (= ?from ?to))", "(crate ?c)", "crate", "it is a type, which is given with '- crate'"),
    ("(not (= ?from ?to))", "(exist (?x - crate) (held ?x))", "exist", "did you mean 'exists'?"),
    ("(not (= ?from ?to))", "(implies (free) (free))", "implies", "write (imply A B)"),
    ("(not (= ?from ?to))", "(= (free) true)", "free", "it is true or false, and has no value"),
    ("(not (= ?from ?to))", "(> (fule) 0)", "fule", "did you mean 'fuel'?"),
    ("(not (= ?from ?to))", "(> (fuel))", ">", "write (> LEFT RIGHT)"),
    ("(not (= ?from ?to))", "(= ?from hmoe)", "hmoe", "did you mean 'home'?"),
    (
        "(and (free) (at ?c home))",
        "(and free (at ?c home))",
        "free",
        "'free' goes inside the parentheses, as in",
    ),
    (
        "(and (free) (at ?c home))",
        "((free) (at ?c home))",
        "((free) (at ?c home))",
        "an 'and' is missing after this '('",
    ),
    (
        "(and (free) (at ?c home))",
        "and (free) (at ?c home)",
        "and",
        "expected one formula in parentheses after",
    ),
    ("(and (free) (at ?c home))", "true", "true", "write (and)"),
    ("(and (free) (at ?c home))", "", ":precondition", "write (and) if it is meant to be empty"),
    ("(and (free) (at ?c home))", "(adn (free) (at ?c home))", "adn", "did you mean 'and'?"),
    (
        ":precondition (and (free)",
        ":preconditions (and (free)",
        ":preconditions",
        "did you mean ':precondition'?",
    ),
    (
        ":precondition (and (free)",
        "precondition (and (free)",
        "precondition",
        "did you mean ':precondition'?",
    ),
    (
        ":precondition (and (free)",
        "precondition: (and (free)",
        "precondition:",
        "a keyword has one colon, in front, unlike",
    ),
    (
        ":precondition (and (free)",
        ": precondition (and (free)",
        ": precondition",
        "a keyword has no space after its colon",
    ),
    (
        ":precondition (and (free)",
        ":condition (and (free)",
        ":condition",
        "did you mean ':precondition'?",
    ),
    (
        ":precondition (and (free)",
        "(and (free)",
        "(and (free) (at ?c home))",
        "expected ':precondition' or ':effect' after",
    ),
    (
        ":precondition (and (free) (at ?c home))",
        "(:precondition (and (free) (at ?c home)))",
        "(",
        "':precondition' takes none before it",
    ),
    (
        ":precondition (and (free)",
        ":cost 2 :precondition (and (free)",
        ":cost",
        "put (increase (total-cost) N) in its effect",
    ),
    (
        ":precondition (and (free)",
        ":effect (and (free)",
        ":effect",
        "this action already has its ':effect'",
    ),
    ("(:action lift", "(:action carry", "carry", "there is already an action named 'carry'"),
    ("(:action lift", "(:action", ":action", "(:action NAME :parameters (...) ...)"),
    ("(:action lift", "(action lift", "action", "did you mean ':action'?"),
    ("(:action lift", "(:action lift up", "up", "expected ':parameters', ':precondition' or"),
    ("(:action lift", '(:action "lift"', '"lift"', "names in PDDL take no quotes, but found"),
    ("(?c - crate)", "(c - crate)", "c", "write '?c'"),
    ("(?c - crate)", "(?c crate)", "crate", "write '?c - crate'"),
    ("(?c - crate)", "(?c-crate)", "?c-crate", "write '?c - crate'"),
    ("(?c - crate)", "(?c: crate)", ":", "a type follows ' - ', not a colon"),
    ("(?c - crate)", "(?c:crate)", "?c:crate", "write '?c - crate'"),
    ("(?c - crate)", "(?c \u2013 crate)", "\u2013", "write a plain '-'"),
    ("(?c - crate)", "(? c - crate)", "?", "write '?c'"),
    (
        "(?c - crate)",
        "((?c - crate))",
        "(?c - crate)",
        "variables share one pair of parentheses, as",
    ),
    ("(?c - crate)", "?c - crate", ":parameters", "(?a - type ?b - type)"),
    ("(?c - crate)", "(?c ?c - crate)", "?c", "the variable '?c' is listed twice"),
    ("(?c - crate)", "(?c - crate ?n - int)", "int", "a number is the value of a function, and"),
    ("(?c - crate)", "[?c - crate]", "[?c - crate]", "PDDL groups with '(' and ')' only"),
    ("(?c - crate)", "(?c -)", "-", "a type must follow this '-'"),
    ("(held ?c - crate)", "(hedl ?c - crate)", "(hedl ?c - crate)", "did you mean 'held'?"),
    (
        "(at ?c - crate ?p - place)",
        "(at ?c - crate)",
        "(at ?c - crate)",
        "'at' is declared with 1 argument, but every",
    ),
    ("(free))\n  (:f", "free)\n  (:f", "free", "expected (predicate ?variable ...), but"),
    (
        "(held ?c - crate)",
        "(held ?c - crate) (held ?c ?d)",
        "held",
        "the predicate 'held' is declared twice, with",
    ),
    ("(:predicates", "(:predicate", ":predicate", "did you mean ':predicates'?"),
    ("(:constants", "(:objects", ":objects", "a domain has ':constants'"),
    ("(:types crate", "(:types crtae", "crtae", "did you mean 'crate'?"),
    ("dock - place", "dock - plcae", "plcae", "did you mean 'place'?"),
    (
        "dock - place",
        "dock - place place - dock",
        "dock",
        "the types 'place' and 'dock' are subtypes of",
    ),
    ("(define (domain", "(defne (domain", "defne", "expected 'define', but found 'defne'"),
    ("(define (domain", "(define (domian", "domian", "expected 'domain', but found 'domian'"),
    (
        "(define (domain depot)",
        "(define (domain my depot)",
        "(domain my depot)",
        "expected (domain NAME), with a name of one",
    ),
    ("(define (domain", "define (domain", "define", "a '(' is missing before 'define'"),
    (
        "(define (domain",
        "Here is the domain (as asked):\n(define (domain",
        "Here is the domain (as asked):",
        "remove it, or make it a comment with ';'",
    ),
    (
        "(define (domain",
        "# depot (v2)\n(define (domain",
        "# depot (v2)",
        "remove it, or make it a comment with ';'",
    ),
    (
        "(:action lift",
        "// lifts (a crate\n(:action lift",
        "// lifts (a crate",
        "a comment in PDDL starts with ';'",
    ),
    (
        "(:action lift",
        "/* lifts\n it */ (:action lift",
        "/* lifts",
        "a comment in PDDL starts with ';'",
    ),
    ("box keg - crate", "box, keg - crate", ",", "PDDL separates with spaces, not commas"),
    ("box keg - crate", "\u201cbox\u201d keg - crate", "\u201c", "names in PDDL take no quotes"),
    ("box keg - crate", "?box keg - crate", "?box", "write 'box'"),
    ("yard - place)", "yard)", "yard", "'yard' has no type, but argument 2 of 'at'"),
    (
        "box keg - crate",
        "(box keg - crate)",
        "(box keg - crate)",
        "expected a name with no parentheses, but",
    ),
    ("box keg - crate", "box keg caf\ufffd - crate", "\ufffd", "a letter was lost"),
    ("box keg - crate", "box keg ... - crate", "...", "write it out"),
    ("(at box yard)", "(at ?b yard)", "?b", "the variable '?b' is not bound here"),
    ("(at box yard)", "(at crate yard)", "crate", "it is a type"),
    ("(at box yard)", "(at box 3)", "3", "an argument is an object, and a number can"),
    (
        "(at box yard)",
        "(forall (?c - crate) (at ?c yard))",
        "forall",
        "':init' lists atoms and (= (function ...)",
    ),
    (
        "(at box yard)",
        "(at box yard) (not (at box yard))",
        "(at box yard)",
        "(at box yard) is given as both true and",
    ),
    ("(= (fuel) 5)", "(fuel 5)", "fuel", "give it a value, or compare it"),
    ("(= (fuel) 5)", "(= (fuel) five)", "five", "expected a number as the value of (fuel),"),
    ("(= (fuel) 5)", "(= (fuel) 5) (= (fuel) 6)", "6", "(fuel) is given two different values"),
    ("(= (fuel) 5)", "(= (petrol) 5)", "petrol", "declare it in the domain's ':functions'"),
    ("(= (fuel) 5)", "(= (fuel) 5,5)", "5,5", "a decimal has a point, unlike '5,5'"),
    ("(= (fuel) 5)", "(= (fuel) (+ 1 2))", "(+ 1 2)", "expected a number as the value of (fuel),"),
    ("(= (fuel) 5)", "(= fuel)", "=", "write (= LEFT RIGHT)"),
    ("(= (fuel) 5)", "(= (fuel) \u22125)", "\u2212", "write a plain '-'"),
    (
        "(:goal (and (held box)\n              (at keg home)))",
        "(:goal (held box) (at keg home))",
        "(at keg home)",
        "put them all inside one (and ...)",
    ),
    (
        "(:goal (and (held box)\n              (at keg home)))",
        "",
        "(problem one)",
        "the problem has no (:goal ...)",
    ),
    ("(:goal (and", "(:goals (and", ":goals", "did you mean ':goal'?"),
    ("(:goal (and", "(:goal (free)) (:goal (and", ":goal", "the problem already has its ':goal'"),
    ("(held box)", "(held ?c)", "?c", "the variable '?c' is not bound here"),
    (
        "(:goal (and",
        "(:metric minimise (fuel)) (:goal (and",
        "minimise",
        "expected 'minimize' or 'maximize', but found",
    ),
    (
        "(:goal (and",
        "(:goal (and (< (total-cost) 5)",
        "total-cost",
        "declare it in the domain's ':functions', and",
    ),
    (
        "(held box)",
        "(> (total-time) 1)",
        "total-time",
        "(total-time) can be used only in ':metric'",
    ),
    ("(:init", ":init", ":init", "a '(' is missing before ':init'"),
    (
        "(at keg home))))\n",
        "(at keg home))))\nThis moves the box.\n",
        "This moves the box.",
        "remove it, or make it a comment with ';'",
    ),
    ("(at keg home))))\n", "(at keg home\n", "home", "the '(at' of line 12 is not closed"),
    ("(at keg home))))\n", "(at keg home))))))\n", ")", "the definition is already closed"),
    (
        "(= (length yard home) 2))",
        "(= (length yard home) 2)))",
        ")",
        "it ends the whole definition too early",
    ),
    (
        "(free)\n         (=",
        "(free))\n         (=",
        ")",
        "it ends the '(:init' of line 5 too early",
    ),
]
UNSUPPORTED = [
    ("(at box yard)", "(at 10 (free))", "timed initial literals"),
    ("(at ?c ?to)", "(probabilistic 0.5 (free))", "probabilistic effects"),
    (
        "(at ?c ?to)",
        "(oneof (free) (held ?c))",
        "non-deterministic effects and uncertain initial states",
    ),
    ("(held box)", "(within 3 (free))", "constraints that speak of time"),
    (
        "(:goal (and",
        "(:constraints (preference p (hold-after 3 (free)))) (:goal (and",
        "constraints that speak of time",
    ),
    (
        "(fuel) (length ?from ?to - place) - number",
        "(fuel) - number (length ?from ?to - place) - place",
        "object fluents",
    ),
    ("(:action lift", "(:task t :parameters ()) (:action lift", "hierarchical tasks (HTN)"),
    ("(at ?c ?to)", "(increase (fuel) (* #t 2))", "durative actions and continuous change"),
    ("(at ?c ?to)", "(assign (fuel) (sqrt (fuel)))", "numeric operators other than + - * /"),
    ("(at ?c ?to)", "(assign (fuel) (^ 2 2))", "numeric operators other than + - * /"),
    ("(at ?c ?to)", "(at end (free))", "temporal conditions and effects"),
    (
        ":precondition (and (free)",
        ":duration 2 :precondition (and (free)",
        "durative actions (temporal planning)",
    ),
    ("(at box yard)", "(unknown (free))", "non-deterministic effects and uncertain initial states"),
]


def mistakes(*edits, **texts):
    with pytest.raises(InputError) as raised:
        read(*edits, **texts)
    return raised.value.diagnostics


@pytest.mark.uncompiled
@pytest.mark.parametrize(("old", "new", "symbol", "words"), MISTAKES)
def test_mistake(old, new, symbol, words):
    [only] = mistakes((old, new))
    assert marked(only.place) == symbol
    assert words in only.message


@pytest.mark.parametrize(("old", "new", "feature"), UNSUPPORTED)
def test_unsupported_feature_is_named(old, new, feature):
    with pytest.raises(UnsupportedError) as raised:
        read((old, new))
    assert feature in str(raised.value)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_is_read_or_refused_as_it_expects(case):
    expect = tomllib.loads((case / "expect.toml").read_text(encoding="utf-8"))
    sources = read_source(case / "domain.pddl"), read_source(case / "problem.pddl")
    if expect["outcome"] in ("solved", "unsolvable"):
        assert read_task(*sources).warnings == ()
        return
    with pytest.raises(TaskError) as raised:
        read_task(*sources)
    [only] = raised.value.diagnostics
    assert raised.value.status == expect["outcome"]
    assert Path(only.place.file).name == expect.get("file", "domain.pddl")
    assert only.place.line == expect.get("line", only.place.line)
    assert all(word in only.message for word in expect["mentions"])


def test_independent_mistakes_of_both_files_come_in_one_run_in_order():
    found = mistakes(
        ("dock - place", "dock \u2013 place"),
        ("(road ?from ?to)\n", "(raod ?from ?to)\n"),
        ("(not (free))", "(not (free)"),
        ("(at keg home)", "(at keg)"),
        ("(held box)", "(held bxo)"),
    )
    assert [(d.place.file, d.place.line) for d in found] == [
        ("domain", 4), ("domain", 14), ("domain", 23), ("problem", 6), ("problem", 11)
    ]  # fmt: skip


def test_a_dropped_and_an_added_parenthesis_do_not_cancel():
    found = mistakes(("(road ?from ?to)\n", "(road ?from ?to\n"), ("(held ?c) ", "(held ?c)) "))
    assert [d.place.line for d in found] == [14, 23]


def test_unclosed_atoms_are_found_deep_in_a_long_init():
    facts = ["(at box yard)\n"] * 3000
    facts[700] = facts[2000] = "(at box yard\n"
    assert [d.place.line for d in mistakes(("(at box yard)", "".join(facts)))] == [705, 2005]


def test_reading_goes_on_inside_a_markdown_fence():
    chat = f"Sure! Here it is (in PDDL):\n```pddl\n{DOMAIN}```\nIt has (two) actions.\n"
    fence, misspelling = mistakes(("(held box)", "(hedl box)"), domain=chat)
    assert (marked(fence.place), fence.place.line) == ("```pddl", 2)
    assert "Markdown" in fence.message
    assert marked(misspelling.place) == "hedl"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no PDDL"),
        ("; to do\n", "holds no PDDL"),
        (PROBLEM, "swapped"),
        (DOMAIN + PROBLEM, "their own file"),
        ("(carry box yard home)", "expected (define (domain NAME) ...)"),
        ("{\\rtf1\\ansi (define", "rich text"),
        ("\x1b[32m" + DOMAIN, "colour codes"),
        ("<!DOCTYPE html><p>(define (domain d))", "a web page"),
        ("\0".join(DOMAIN), "save the PDDL as plain UTF-8"),
    ],
)
def test_a_file_that_is_no_domain(text, words):
    [only] = mistakes(domain=text)
    assert words in only.message


def test_a_built_in_function_is_never_called_a_misspelt_declaration():
    edits = [
        ("(= (fuel) 5)", "(= (total-tim) 5)"),
        ("(:goal", "(:metric minimize (+ (total-time) (total-tim))) (:goal"),
    ]
    [only] = mistakes(*edits)
    assert marked(only.place) == "total-tim"


def test_a_problem_for_another_domain_says_so_first():
    first, *_ = mistakes(("(:domain depot)", "(:domain farm)"), ("(at box yard)", "(grazes box)"))
    assert "is for the domain 'farm'" in first.message


def test_a_lone_question_mark_as_a_type():
    assert "expected a type" in mistakes(("(?c - crate)", "(- ? c)"))[0].message


def test_a_flood_of_mistakes_is_cut_short():
    found = mistakes(("(at box yard)", " ".join(f"(unheard{i})" for i in range(500))))
    assert len(found) == 51
    assert found[-1].message == "stopped after 50 mistakes"
