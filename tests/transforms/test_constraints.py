"""Constraints and preferences, through the library and the command."""

from fractions import Fraction
from unittest.mock import patch

import pytest

import planner
from planner.api import best_effort
from planner.model.errors import InputError, UnsupportedError, UsageError
from tests.tasks import DOMAINS, bundled, case
from tools import differential
from tools.generators import blocks

LAMPS = """(define (domain lamps) (:types lamp)
  (:predicates (lit ?l - lamp) (next ?a ?b - lamp) (glows ?l - lamp))
  (:functions (heat ?l - lamp) (total-cost))
  (:derived (glows ?l - lamp)
    (or (lit ?l) (exists (?other - lamp) (and (next ?other ?l) (glows ?other)))))
  (:action on :parameters (?l - lamp) :precondition (not (lit ?l))
    :effect (and (lit ?l) (increase (total-cost) 1)))
  (:action off :parameters (?l - lamp) :precondition (lit ?l)
    :effect (and (not (lit ?l)) (increase (total-cost) 1))))"""


def lamps(goal="(and)", rest="", names="a b c", domain=LAMPS):
    problem = f"""(define (problem p) (:domain lamps) (:objects {names} - lamp)
      (:init (next a b) (= (heat a) 0))\n(:goal {goal})\n{rest})"""
    return planner.loads(domain, problem)


@pytest.mark.parametrize("first", [pytest.param(0, marks=pytest.mark.uncompiled), 10, 30, 50])
def test_the_definitions_the_interpreter_and_the_transform_agree(first):
    for seed in range(first + 1, first + (20 if first else 3)):
        assert not differential.faults(differential.compare_constraints(seed)[1])


def test_the_missionaries_have_their_known_states_and_plans():
    task = bundled("missionaries/three")
    graph = planner.graph(task)
    assert (graph.state_count, graph.transition_count) == (16, 34)
    assert [len(plan) for plan in planner.plans(task)] == [11] * 4


@pytest.mark.parametrize(("formula", "count"), [("(not (glows b))", 2), ("(glows c)", 1)])
def test_a_graph_has_no_state_that_breaks_a_constraint_on_a_recursive_rule(formula, count):
    assert planner.graph(lamps(), always=[formula]).state_count == count


def test_nothing_that_the_transform_adds_is_shown():
    task = case("trajectory-preferences-count-once")
    result = planner.solve(task, search="astar", trace=True, open_list=True, states=True)
    states = [*result.plan.states, *[one for v in result.trace for one in (v.state, *v.open)]]
    assert {name[0] for state in states for name in (*state.atoms, *state.values)} <= {
        *task.domain.predicates,
        *task.domain.functions,
    }
    assert max(visit.depth for visit in result.trace) <= len(result.plan)


@pytest.mark.parametrize(
    ("constraint", "steps", "step", "words"),
    [
        ("(always (not (glows b)))", "(on c) (on a)", 2, "step 2, (on a), breaks the constraint"),
        ("(always (lit a))", "(on a)", None, "the initial state breaks"),
        ("(sometime (lit c))", "(on a)", None, "(lit c) holds in no state"),
        ("(at-most-once (lit a))", "(on a) (off a) (on a)", 3, "a second time"),
        ("(sometime-before (lit a) (glows b))", "(on a)", 1, "no earlier state has (glows b)"),
        ("(sometime-after (lit a) (lit c))", "(on c) (off c) (on a)", None, "no state since"),
        ("(forall (?l - lamp) (at end (not (lit ?l))))", "(on b)", None, "(at end (not (lit b)))"),
        ("(always (not (and (lit a) (lit b))))", "(on a) (on b)", 2, "forbidden, because these"),
    ],
)
def test_validation_names_the_step_that_breaks_a_constraint(constraint, steps, step, words):
    found = planner.validate(lamps(rest=f"(:constraints {constraint})"), steps)
    assert (found.valid, found.step) == (False, step)
    assert words in found.diagnostics[0].message


def test_always_holds_for_all_objects_and_for_validation_too():
    task = lamps("(glows b)")
    assert planner.solve(task, always="(not (lit b))").plan.steps == ["(on a)"]
    assert planner.solve(task, always=["(not (lit ?any))"]).status == "unsolvable"
    assert planner.validate(task, "(on b)", always=["(not (lit b))"]).step == 1


def test_the_reasons_name_just_the_constraints_that_clash():
    rules = "(sometime (lit c))\n(always (not (lit a)))\n(always (not (lit b)))"
    assert planner.solve(lamps("(glows b)", f"(:constraints {rules})")).reasons == (
        "no plan keeps these constraints together:",
        "  (always (not (lit a))), at <problem>:5",
        "  (always (not (lit b))), at <problem>:6",
        "without any one of them, the others could be kept",
    )


def test_constraints_are_not_blamed_for_a_goal_that_is_out_of_reach_anyway():
    reasons = planner.solve(lamps("(next b a)", "(:constraints (sometime (lit c)))")).reasons
    assert reasons[0] == "the goal (next b a) can never be reached"


def test_the_answer_says_what_each_violation_costs():
    goal = "(and (forall (?l - lamp) (preference all (lit ?l))) (preference (glows c)))"
    plan = planner.solve(
        lamps(goal, "(:metric minimize (+ (* 2 (total-cost)) (* 0.5 (is-violated all))))")
    ).plan
    assert (plan.steps, plan.cost) == ([], Fraction(5, 2))
    assert [(one.name, one.count, one.cost) for one in plan.violations] == [
        ("all", 3, Fraction(3, 2)),
        ("unnamed preference", 1, 1),
    ]


@pytest.mark.parametrize("options", [{"length": 2}, {"max_length": 2, "optimal": True}])
def test_closing_steps_count_towards_no_length_and_no_total_time(options):
    goal = "(forall (?l - lamp) (preference all (lit ?l)))"
    task = lamps(goal, "(:metric minimize (+ (total-time) (* 5 (is-violated all))))")
    result = planner.solve(task, **options | {"optimal": True})
    assert (len(result.plan), result.plan.cost) == (2, 7)
    assert planner.solve(task, length=1, count=True).count == 3


def test_the_default_keeps_the_soft_goals_of_a_task_too_large_to_exhaust():
    names = " ".join(["a", "b", *[f"l{n}" for n in range(60)]])
    goal = "(forall (?l - lamp) (preference all (lit ?l)))"
    task = lamps(goal, "(:metric minimize (+ (total-cost) (* 3 (is-violated all))))", names)
    assert planner.solve(task).plan.cost == 62


def test_a_sum_over_many_objects_is_followed_for_plans_and_refused_for_graphs():
    warm = "(forall (?x - lamp) (when (lit ?x) (increase (heat ?l) 1)))"
    domain = LAMPS.replace("(and (lit ?l) (incr", f"(and (lit ?l) {warm} (incr")
    task = lamps(
        "(lit a)", "(:constraints (always (<= (heat a) 0)))", "a b c d e f g h i j", domain
    )
    assert planner.solve(task).plan.steps == ["(on a)"]
    with pytest.raises(UnsupportedError, match="too many ways"):
        planner.graph(task)


@pytest.mark.parametrize(
    ("goal", "rest", "words"),
    [
        ("(or (preference p (lit a)))", "", "'preference' stands only in a goal"),
        ("(always (lit a))", "", "'always' stands only in (:constraints"),
        ("(and)", "(:constraints (always (sometime (lit a))))", "not within another constraint"),
        ("(and)", "(:constraints (not (lit a)))", "is no constraint, such as (always CONDITION)"),
        ("(and)", "(:constraints (alway (lit a)))", "did you mean 'always'?"),
        (
            "(and)",
            "(:constraints (sometime-before (lit a)))",
            "(sometime-before CONDITION CONDITION)",
        ),
        ("(and)", "(:constraints (preference p (preference q (always (lit a)))))", "in another"),
        ("(preference p q (lit a))", "", "expected (preference NAME CONDITION)"),
        ("(> (is-violated p) 0)", "", "'is-violated' stands only in the ':metric'"),
        ("(and)", "(:metric minimize (is-violated))", "(is-violated NAME)"),
    ],
)
def test_a_misplaced_word_gets_a_located_error(goal, rest, words):
    with pytest.raises(InputError) as raised:
        lamps(goal, rest)
    assert words in raised.value.diagnostics[0].message and raised.value.diagnostics[0].place


def test_preferences_with_no_metric_get_a_warning():
    result = planner.solve(lamps("(preference p (lit a))"))
    assert result.plan.violated == {"p": 1}
    assert any("preferences cost nothing" in one.message for one in result.diagnostics)


def test_best_effort_reaches_most_and_says_why_not_the_rest():
    task = lamps("(and (lit a) (not (glows b)) (lit b) (next c a) (lit c))")
    result = planner.solve(task, best_effort=True)
    assert (result.status, sorted(result.plan.steps)) == ("partial", ["(on a)", "(on b)", "(on c)"])
    assert result.reasons[1] == "this one reaches 3 of its 5 parts, and none reaches more"
    assert [str(one.goal) for one in result.plan.dropped] == ["(not (glows b))", "(next c a)"]
    assert "(next c a) is not in :init, and no action adds it" in result.plan.dropped[1].reasons


def test_best_effort_changes_nothing_where_there_is_a_plan_and_keeps_constraints():
    task = lamps("(and (lit a) (lit c))")
    assert planner.solve(task, best_effort=True).status == "solved"
    result = planner.solve(task, best_effort=True, always=["(not (glows b))"])
    assert (result.status, result.plan.steps) == ("partial", ["(on c)"])
    assert planner.solve(task, best_effort=True, always=["(lit b)"]).status == "unsolvable"
    with pytest.raises(UsageError, match="--best-effort contradicts --all"):
        planner.solve(task, best_effort=True, all=True)


def test_best_effort_drops_only_the_one_impossible_goal_of_many():
    problem = str(blocks(40, seed=1)).replace("(:goal (and", "(:goal (and (on b1 b1)")
    task = planner.loads((DOMAINS / "blocks/domain.pddl").read_text(), problem)
    with patch.object(best_effort, "LEAST_TRIAL", 60):  # No try is to end by the clock.
        result = planner.solve(task, best_effort=True, jobs=1)
    assert [str(one.goal) for one in result.plan.dropped] == ["(on b1 b1)"]
