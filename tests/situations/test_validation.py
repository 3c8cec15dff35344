from random import Random

import pytest

from planner.model.errors import LimitError
from planner.situations import validation
from planner.situations.validation import InvalidPlan, Validator, validate
from tests.tasks import bundled
from tools.random_tasks import FEATURES, random_task
from tools.reference import explore_near, task_from

BANANAS = "go loc4 loc1, push loc1 loc3, climb-on loc3, grab loc3"


def failure(task, actions, states=False):
    with pytest.raises(InvalidPlan) as caught:
        validate(task, actions, states)
    return caught.value


def test_a_valid_plan_with_its_states(steps):
    plan = validate(bundled("monkey/bananas"), steps(BANANAS), states=True)
    assert (plan.cost, plan.steps[0]) == (4, "(go loc4 loc1)")
    assert [("has-bananas",) in state.atoms for state in plan.states] == [False] * 4 + [True]


def test_the_failing_step_and_condition(steps):
    error = failure(bundled("monkey/bananas"), steps("go loc4 loc2, push loc2 loc3"), states=True)
    assert str(error) == "step 2, (push loc2 loc3), cannot be done: (at box loc2) does not hold"
    assert (error.index, error.action, len(error.states)) == (1, ("push", "loc2", "loc3"), 2)
    assert error.place.line_text[error.place.column - 1 :].startswith("(at box ?from)")


def test_the_goal_is_not_reached(steps):
    error = failure(bundled("monkey/bananas"), steps("go loc4 loc2"))
    assert str(error) == "the goal is not reached: (has-bananas) does not hold"
    assert (error.index, error.action) == (1, None)
    assert error.place.file.endswith("bananas.pddl")


@pytest.mark.parametrize(
    ("name", "plan", "reason"),
    [
        ("monkey/bananas", "psuh loc1", "the domain has no action psuh; did you mean 'push'?"),
        ("monkey/bananas", "go loc4", "go takes 2 arguments, not 1"),
        ("monkey/bananas", "go loc4 home", "there is no object home"),
        ("monkey/bananas", "go loc4 box", "?to must be of type place, but box is of type thing"),
        ("monkey/bananas", "go loc4 loc4", "(not (= loc4 loc4)) does not hold"),
        ("queens/four", "place c1 r1, place c2 r2", "(not (queen c1 r1)) does not hold"),
        ("queens/four", "place c3 r1", "(filled c2) does not hold"),
        ("jugs/four-three", "empty four", "(> (water four) 0) does not hold, as (water four) is 0"),
    ],
)
def test_reasons(steps, name, plan, reason):
    assert failure(bundled(name), steps(plan)).reason == reason


@pytest.mark.parametrize(
    ("effect", "reason"),
    [
        ("(increase (f) (g))", "(increase (f) (g)) needs (g), which has no value"),
        ("(increase (g) 1)", "(increase (g) 1) needs (g), which has no value"),
        ("(assign (g) (/ 1 (f)))", "(assign (g) (/ 1 (f))) divides by zero, as (f) is 0"),
        (
            "(and (assign (f) 1) (assign (f) 2))",
            "(assign (f) 2) clashes with another effect, which also changes (f)",
        ),
    ],
)
def test_reasons_in_effects(small, effect, reason):
    domain = f"(:functions (f) (g)) (:action act :parameters () :effect {effect})"
    assert failure(small(domain, "(:init (= (f) 0)) (:goal (and))"), [("act",)]).reason == reason


@pytest.mark.parametrize(
    ("metric", "plan", "cost"),
    [
        ("(:metric minimize (total-cost))", "buy a, buy a", 5),
        ("(:metric maximize (+ (total-cost) (* 10 (total-time))))", "buy a, buy a", 25),
        ("(:metric minimize (price b))", "buy a", 1),
        ("(:metric minimize (total-cost))", "buy b", None),
        ("", "buy b, buy a", 2),
    ],
)
def test_cost(small, steps, metric, plan, cost):
    task = small(
        """(:functions (total-cost) (price ?x))
        (:action buy :parameters (?x) :effect (increase (total-cost) (price ?x)))""",
        f"(:objects a b) (:init (= (price a) 2.5)) (:goal (and)) {metric}",
    )
    if cost is None:
        assert "(price b), which has no value" in failure(task, steps(plan)).reason
    else:
        assert validate(task, steps(plan)).cost == cost


def test_a_limit_raises_through_the_tick():
    def tick():
        raise LimitError("timeout")

    with pytest.raises(LimitError):
        validate(bundled("coins/hht"), [("flip", "c3")] * 1001, tick=tick)


@pytest.mark.parametrize(
    ("effect", "objects", "steps", "least_ticks"),
    [
        ("(increase (f) 1)", 0, 5000, 10),
        ("(forall (?x) (p ?x))", 4000, 10, 10),
        ("(scale-up (f) 1e100)", 0, 150, 100),
    ],
    ids=["many-steps", "wide-steps", "long-numbers"],
)
def test_ticks_keep_pace_with_the_work(small, effect, objects, steps, least_ticks):
    task = small(
        f"(:predicates (p ?x)) (:functions (f)) (:action act :effect {effect})",
        f"(:objects {' '.join(f'o{n}' for n in range(objects))}) (:init (= (f) 1)) (:goal (and))",
    )
    ticks = []
    assert validate(task, [("act",)] * steps, tick=lambda: ticks.append(None)).cost == steps
    assert least_ticks <= len(ticks) <= 2 * least_ticks


def test_a_long_plan_is_not_replayed_for_a_change_at_its_end(small):
    task = small(
        """(:functions (f)) (:action up :effect (increase (f) 1))
        (:action down :effect (decrease (f) 1))""",
        "(:init (= (f) 0)) (:goal (and)) (:metric minimize (f))",
    )
    ticks, start = [], [("up",)] * 30_000
    validator = Validator(task, lambda: ticks.append(None))
    assert (validator.validate(start).cost, len(ticks)) == (30_000, 60)
    assert validator.validate([*start[:-5], ("down",)]).cost == 29_994
    assert len(ticks) < 63
    assert validator.validate([*start[:7], ("down",)]).cost == 6
    assert len(ticks) < 63


@pytest.mark.parametrize("seed", range(12))
def test_a_reused_validator_judges_like_a_fresh_one(monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(validation, "MOST_UNDONE", 3)
    task, random = task_from(*random_task(seed, FEATURES)), Random(seed)
    graph, reused = explore_near(task, 100), Validator(task)
    anything = [edge.action for edges in graph.edges for edge in edges]

    def verdict(validator, actions, states):
        try:
            return validator.validate(actions, states)
        except InvalidPlan as error:
            return str(error), error.states

    path = []
    for _ in range(25):
        del path[random.randint(0, len(path)) :]
        for _ in range(4):
            state = path[-1].target if path else 0
            if state < len(graph.edges) and graph.edges[state]:
                path.append(random.choice(graph.edges[state]))
        actions = [edge.action for edge in path] + random.sample(anything, random.randint(0, 1))
        states = random.random() < 0.5
        assert verdict(reused, actions, states) == verdict(Validator(task), actions, states)
