"""What sound files mean, and the limits on them."""

import gc
import pickle
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from planner.explaining.answer_warnings import warnings_for_answer
from planner.model.errors import InputError, UnsupportedError
from planner.reading import files
from planner.reading.files import read_source, text_source
from planner.reading.limits import MAX_ARITY, MAX_NESTING
from planner.reading.tasks import read_domain, read_task
from planner.situations.validation import validate
from tests.reading.depot import DOMAIN, PROBLEM, marked, read

ROOT = Path(__file__).resolve().parents[2]


def test_the_model_holds_what_was_written():
    task = read()
    carry = task.domain.actions[0]
    assert task.domain.types["dock"] == {"dock", "place", "object"}
    assert task.objects == {
        "home": ("dock",),
        "box": ("crate",),
        "keg": ("crate",),
        "yard": ("place",),
    }
    assert task.init == (
        ("at", "box", "yard"),
        ("at", "keg", "home"),
        ("road", "yard", "home"),
        ("free",),
    )
    assert task.values == {("fuel",): 5, ("length", "yard", "home"): 2}
    assert str(task.goal) == "(and (held box) (at keg home))"
    assert str(carry.precondition) == (
        "(and (at ?c ?from) (road ?from ?to) (not (= ?from ?to)) (>= (fuel) (length ?from ?to)))"
    )
    assert [str(effect) for effect in carry.effects] == [
        "(and (at ?c ?to) (not (at ?c ?from)) (decrease (fuel) (length ?from ?to)))"
    ]


def test_places_mark_the_very_text():
    task = read(("(road yard home)", "(ROAD  yard home)"))
    road = task.places["init", "road", "yard", "home"]
    assert (road.file, road.line, road.column, marked(road)) == (
        "problem",
        7,
        10,
        "(ROAD  yard home)",
    )
    assert marked(task.places["init", "fuel"]) == "(= (fuel) 5)"
    assert task.places["object", "home"].file == "domain"
    assert marked(task.domain.places["type", "dock"]) == "dock"
    assert task.places.get(("init", "held", "box")) is None
    assert pickle.loads(pickle.dumps(task)).places == dict(task.places)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, line_end):
    text = "; Caf\u00e9 (1\n" + PROBLEM.replace("keg", "t\u00f4nneau").upper().replace(
        "  ", "\t\u00a0"
    )
    (tmp_path / "p").write_bytes(text.replace("\n", line_end).encode(encoding))
    task = read_task(text_source(DOMAIN, "d"), read_source(tmp_path / "p"))
    assert task == read(problem=PROBLEM.replace("keg", "to\u0302nneau"))
    assert task.places["object", "t\u00f4nneau"].line == 4


def test_names_in_an_old_encoding_stay_distinct(tmp_path):
    text = PROBLEM.replace("box", "c\u00f4te").replace("keg", "c\u00e8te")
    (tmp_path / "p").write_bytes(text.encode("latin-1"))
    task = read_task(text_source(DOMAIN, "d"), read_source(tmp_path / "p"))
    assert task.objects_of(("crate",)) == (r"c\xf4te", r"c\xe8te")
    assert "save it as UTF-8" in task.warnings[0].message


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "domain.pddl").touch()
    with pytest.raises(InputError, match=r"did you mean '.*domain\.pddl'"):
        read_source(tmp_path / "domian.pddl")
    with pytest.raises(InputError, match="cannot read"):
        read_source(tmp_path)


@pytest.mark.parametrize(
    "edit",
    [
        ("(?c - crate)", "(?c -crate)"),
        ("(?c - crate)", "(?c- crate)"),
        ("(>= (fuel)", "(>= fuel"),
        ("(= (fuel) 5)", "(= fuel 5.0) (= (fuel) 50e-1)"),
        ("(at box yard)", "(and (at box yard) (at box yard)) (= box box) (not (held box))"),
        ("(:goal", "(:constraints (and)) (:requirements :durative-actions) (:goal"),
        ("(define (domain", '\ufeff(in-package "PDDL")\n(define (domain'),
        ("yard - place)", ") (:objects yard - place home - dock)"),
    ],
)
def test_habits_that_change_nothing(edit):
    task = read(edit)
    assert (task, task.warnings) == (read(), ())


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("(:domain depot)", "(:domain store)"), "is for the domain 'store'"),
        ((":typing", ":typign"), "did you mean ':typing'"),
        (("(at ?c home)", "(at ?c yard)"), "'yard' is an object of the problem"),
        (("(= (fuel) 5)", "(= (fuel) 5) (= (weight) 1)"), "its value is ignored"),
        (("(held ?c) ", "(increase (total-cost) 1) "), "not declared in ':functions'"),
        (("yard - place", "yard box - place"), "two types"),
    ],
)
def test_habits_that_get_a_warning(edit, words):
    [only] = read(edit).warnings
    assert words in only.message


@pytest.mark.parametrize(
    ("start", "metric", "cost", "words"),
    [
        ("(= (total-cost) 0)", "(total-cost)", 0, "so every plan costs the same"),
        ("", "(total-cost)", 0, "so every plan costs the same"),
        ("(= (total-cost) 4)", "(+ total-cost (total-time))", 6, "no action increases"),
        ("(= (total-cost) 0)", None, 2, "its value is ignored"),
    ],
)
def test_the_usual_cost_lines_on_a_domain_without_costs(start, metric, cost, words):
    task = read(
        ("(fuel) (length", "(fuel) (spare) (length"),
        ("(:init", f"(:init {start}"),
        ("(:goal", f"(:metric minimize {metric}) (:goal" if metric else "(:goal"),
    )
    [only] = *task.warnings, *warnings_for_answer(task)
    assert words in only.message
    assert validate(task, [("carry", "box", "yard", "home"), ("lift", "box")]).cost == cost


def test_a_misspelt_total_cost_is_still_a_mistake():
    with pytest.raises(InputError, match="total-cots"):
        read(
            ("(fuel) (length", "(fuel) (total-cots) (length"),
            ("(:goal", "(:metric minimize (total-cost)) (:goal"),
        )


@pytest.mark.parametrize(
    ("numeral", "value"),
    [("-3", -3), ("2.", 2), ("0.1", Fraction(1, 10)), ("-.25", Fraction(-1, 4)), ("1.5E2", 150)],
)
def test_numbers_are_exact(numeral, value):
    found = read(("(fuel) 5", f"(fuel) {numeral}")).values["fuel",]
    assert (found, type(found)) == (value, type(value))


def test_arithmetic_and_metrics():
    metric = read(
        ("(:goal", "(:metric maximize (- (+ 1 (total-time) (* 2 (fuel))))) (:goal")
    ).metric
    assert not metric.minimize
    assert str(metric.expression) == "(- 0 (+ (+ 1 (total-time)) (* 2 (fuel))))"


def test_a_long_sum_stays_shallow():
    goal = read(("(held box)", f"(< (+ {'1 ' * 5000}) 2)")).goal
    assert str(goal).count("1") == 5000


def test_nested_effects_are_flattened_with_their_variables_apart():
    nested = "(when (held ?c) (forall (?c - crate) (when (at ?c home) (held ?c))))"
    effects = read(("(held ?c) (not (free))", f"(not (free)) {nested}")).domain.actions[1].effects
    assert [str(effect) for effect in effects] == [
        "(and (not (free)))",
        "(forall (?c_ - crate) (when (and (held ?c) (at ?c_ home)) (and (held ?c_))))",
    ]


def test_a_predicate_may_be_named_as_a_keyword():
    task = read(domain=DOMAIN.replace("held", "assign"), problem=PROBLEM.replace("held", "assign"))
    assert str(task.domain.actions[1].effects[0].adds[0]) == "(assign ?c)"


@pytest.mark.parametrize("name", ["k'", "a:b", '<b>&"x', "r/2", "c#", "50%", "k[1]", "7", "\u7bb1"])
def test_unusual_names(name):
    assert ("at", name, "home") in read(problem=PROBLEM.replace("keg", name)).init


def test_strata_rise_only_with_negation():
    rules = """(:derived (d) (imply (c) (a))) (:derived (c) (not (b)))
               (:derived (a) (or (b) (e))) (:derived (b) (a))"""
    text = f"(define (domain s) (:predicates (a) (b) (c) (d) (e)) {rules})"
    axioms = read_domain(text_source(text, "d")).axioms
    assert {axiom.predicate: axiom.stratum for axiom in axioms} == {"a": 0, "b": 0, "c": 1, "d": 2}


@pytest.mark.parametrize(
    "edit",
    [
        ("(held box)", "(not " * MAX_NESTING + "(free)" + ")" * MAX_NESTING),
        ("(held box)", "(" * 1_000_000),
        ("(held box)", "(< 1 " + "(+ 1 1 1 1 " * 60 + ")" * 61),
        ("(?c - crate)", f"({' '.join(f'?v{i}' for i in range(MAX_ARITY + 1))})"),
        ("dock - place", " ".join(f"t{i} - t{i + 1}" for i in range(5000))),
        ("(fuel) 5", "(fuel) " + "9" * 5000),
        ("(fuel) 5", "(fuel) 1e999999999"),
    ],
    ids=["nesting", "unclosed", "sums", "arity", "types", "digits", "exponent"],
)
def test_input_past_a_limit_is_refused(edit):
    with pytest.raises(UnsupportedError, match="the limit of"):
        read(edit)


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1 << 20)
    (tmp_path / "big").write_bytes(b" " * (2 << 20))
    with pytest.raises(UnsupportedError, match="limit of 1 MiB"):
        read_source(tmp_path / "big")


def test_the_deepest_formula_can_be_printed_and_compared():
    depth = MAX_NESTING - 4
    edit = ("(held box)", "(or " * depth + "(free)" + ")" * depth)
    assert read(edit) == read(edit)
    assert str(read(edit).goal).count("(or") == depth


def test_the_collector_is_left_as_it_was():
    with pytest.raises(InputError):
        read(domain="")
    assert gc.isenabled()


def test_sound_files_load_nothing_that_only_mistakes_need():
    script = """
import sys
from planner.reading.files import read_source
from planner.reading.tasks import read_task
read_task(read_source("domains/monkey/domain.pddl"), read_source("domains/monkey/bananas.pddl"))
print([name for name in sys.modules if "mistakes." in name or name == "fractions"])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "[]\n"


def test_an_action_that_is_repeated_with_the_same_effects_has_either_precondition():
    actions = " ".join(f"(:action win :precondition ({p}) :effect (won))" for p in "ppqr")
    task = read(
        domain=f"(define (domain d) (:predicates (p) (q) (r) (won)) {actions})",
        problem="(define (problem one) (:domain d) (:init (q)) (:goal (won)))",
    )
    [action] = task.domain.actions
    assert str(action.precondition) == "(or (p) (q) (r))"
    assert ["defined again" in warning.message for warning in task.warnings] == [True] * 3
