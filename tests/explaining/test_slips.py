import pytest

from planner.explaining import dead_actions
from planner.explaining.answer_warnings import warnings_for_answer
from planner.explaining.slips import likely_slips
from tests.reading.depot import marked, read
from tests.tasks import BUNDLED, bundled

COSTS = [("(:functions", "(:functions (total-cost)")]
CHARGE = [("(held ?c) (not", "(increase (total-cost) 2) (held ?c) (not")]
METRIC = [("(:goal", "(:metric minimize (total-cost)) (:goal")]
SEALED = [("(free))", "(free) (sealed ?c - crate))")]


def slips(*edits):
    task = read(*edits)
    return [(marked(slip.place), slip.message) for slip in likely_slips(task.domain, task)]


@pytest.mark.parametrize("edits", [[], COSTS + CHARGE + METRIC])
def test_a_sound_task_gets_no_warning(edits):
    assert slips(*edits) == []
    assert likely_slips(read(*edits).domain) == []


@pytest.mark.parametrize(
    ("edits", "symbol", "words"),
    [
        ([("(?c - crate)", "(?c - crate ?p - place)")], "?p", "never uses its parameter '?p'"),
        (SEALED, "(sealed ?c - crate)", "no action uses the predicate 'sealed'"),
        ([("(not (at ?c ?from))", "")], "(at ?c ?to)", "is (not (at ?c ?from)) missing"),
        ([("(not (at ?c ?from))", "(not (at ?c ?to))")], "(at ?c ?to)", "never deletes"),
        (COSTS + CHARGE, "(problem one)", "costs are ignored"),
        (COSTS + METRIC, "(:metric minimize (total-cost))", "no action increases"),
        ([("(:action lift", "(:action rest) (:action lift")], "rest", "has no effect"),
        ([("(and (free)", "(and (free) (not (free))")], "(free)", "both true and false"),
        ([("(= ?from ?to)", "(= ?to ?to)")], "(= ?to ?to)", "is never false"),
        ([*SEALED, ("(and (free)", "(and (free) (sealed ?c)")], "(sealed ?c)", "no action adds"),
        ([("(and (free)", "(and (free) (held ?c)")], "(held ?c)", "'held' never becomes true"),
        ([("(= (fuel) 5)", "")], "(fuel)", "'fuel' has no value"),
        ([("(road yard home)", "(road yard yard)")], "carry", "no reachable state"),
    ],
)
def test_slip(edits, symbol, words):
    [(found, message)] = slips(*edits)
    assert found == symbol
    assert words in message


def test_a_type_with_no_objects_matters_only_if_the_goal_is_out_of_reach():
    crane = [
        ("dock - place", "dock - place crane"),
        ("(held ?c - crate)", "(held ?c - crate) (up ?k)"),
    ]
    idle = (
        "(:action lift",
        "(:action raise :parameters (?k - crane) :effect (up ?k)) (:action lift",
    )
    assert slips(*crane, idle) == []
    assert slips(*crane, idle, ("(held box)", "(up box)")) == [
        ("?k", "the action 'raise' can never apply: there is no object of type 'crane'")
    ]


def test_a_push_onto_a_stack_is_no_move():
    task = read(
        domain="""(define (domain calls) (:predicates (top ?r) (busy ?r) (next ?r ?s))
          (:action push :parameters (?r ?s) :precondition (and (top ?r) (busy ?r) (next ?r ?s))
            :effect (and (not (top ?r)) (top ?s) (busy ?s)))
          (:action pop :parameters (?r ?s) :precondition (and (top ?s) (next ?r ?s))
            :effect (and (not (top ?s)) (top ?r) (not (busy ?s)))))""",
        problem="""(define (problem one) (:domain calls) (:objects a b)
          (:init (top a) (busy a) (next a b)) (:goal (busy b)))""",
    )
    assert likely_slips(task.domain, task) == []


@pytest.mark.parametrize("name", BUNDLED)
def test_the_bundled_problems_get_no_warning(name):
    task = bundled(name)
    assert [*task.warnings, *likely_slips(task.domain, task)] == []


def test_many_of_a_kind_are_counted():
    found = slips(("(?c - crate)", "(?c ?d ?e ?f ?g ?h ?i ?j - crate)"))
    assert [symbol for symbol, _ in found] == ["?d", "?e", "?f", "?g", "?h"]
    assert found[-1][1].endswith("(and 2 more like it)")


def test_a_grounding_that_explodes_is_cut_short(monkeypatch):
    monkeypatch.setattr(dead_actions, "MAX_TICKS", 1)
    crates = " ".join(f"c{i}" for i in range(100))
    wide = """(:action mix :parameters (?a ?b ?c ?d ?e - crate)
              :effect (and (held ?a) (held ?b) (held ?c) (held ?d) (held ?e)))"""
    [(_, message)] = slips(
        ("box keg", f"box keg {crates}"), ("(:action lift", f"{wide} (:action lift")
    )
    assert "were not looked for" in message


def test_a_solve_run_hears_only_of_what_changes_its_answer():
    assert warnings_for_answer(read(*SEALED)) == []
    [ignored] = warnings_for_answer(read(*COSTS, *CHARGE))
    assert "(:metric minimize (total-cost))" in ignored.message
