"""Every metric counts: costs of any precision, costs that vary, gains, and the last state."""

from fractions import Fraction
from itertools import pairwise

import pytest

import planner
from planner.grounding.ground import ground
from planner.solving import solve
from planner.solving.portfolios import racing
from planner.solving.strategies.lifted import LiftedSearches
from tests.tasks import case, fault, prepared

pytestmark = pytest.mark.uncompiled

PROVING = [
    {"optimal": True},
    {"anytime": True},
    {"top": 1},
    {"optimal": True, "max_length": 12},
    {"optimal": True, "loop_free": True},
    *[{"search": name} for name in ("ucs", "astar", "idastar")],
]
FINISH = (
    "(:action finish :precondition (not (done)) :effect (and (done) (increase (total-cost) 3)))"
)


def task(actions, metric="minimize (total-cost)", goal="(done)", init="(= (x) 0) (= (y) 0)"):
    domain = f"""(define (domain d) (:functions (total-cost) (x) (y))
      (:predicates (done) (bonus) (half)) {actions})"""
    return planner.loads(
        domain, f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) (:metric {metric}))"
    )


def two_ways(direct, first, second):
    def action(name, needs, gives, cost):
        effect = f"(and {gives} (increase (total-cost) {cost}))"
        return f"(:action {name} :precondition {needs} :effect {effect})"

    return task(
        action("direct", "(not (half))", "(done)", direct)
        + action("first", "(and)", "(half)", first)
        + action("second", "(half)", "(done)", second)
    )


@pytest.mark.parametrize("options", [{}, *PROVING, {"search": "backward"}, {"search": "symbolic"}])
@pytest.mark.parametrize(
    ("costs", "length"),
    [
        (("1000", "1.4142135623730951", "0.5"), 2),
        (("2.8284271247461903", "1.4142135623730951", "1.4142135623730951"), 2),
        (("2.8284271247461901", "1.4142135623730951", "1.4142135623730951"), 1),
        (("1", "1", "1e-90"), 1),
        (("(+ 1e60 1)", "1e60", "0.5"), 2),
        (("(/ 10 21)", "(/ 1 3)", "(+ (/ 1 7) 1e-30)"), 1),
    ],
)
def test_the_last_digit_of_a_cost_decides(costs, length, options):
    result = planner.solve(two_ways(*costs), **options)
    assert (len(result.plan), result.optimal) == (length, True)


@pytest.mark.parametrize("options", [{}, *PROVING])
@pytest.mark.parametrize(
    ("name", "best"), [("cost-depends-on-the-state", 4), ("maximize-a-reward", 11)]
)
def test_varying_costs_and_rewards_are_optimised(name, best, options):
    result = planner.solve(case(name), **options)
    assert (result.plan.cost, result.optimal) == (best, True)


def test_the_best_rewards_are_listed_in_order():
    result = planner.solve(case("maximize-a-reward"), top=10)
    assert [plan.cost for plan in result.plans] == [11, 11, 7, 6, 5, 0]
    assert planner.solve(case("maximize-a-reward"), optimal=True, count=True).count == 2


@pytest.mark.parametrize("options", PROVING)
@pytest.mark.parametrize(
    "effect",
    [
        ":precondition (not (bonus)) :effect (and (bonus) (decrease (total-cost) 1))",
        ":effect (when (not (bonus)) (and (bonus) (decrease (total-cost) 1)))",
    ],
)
def test_a_reward_counts_though_the_goal_does_not_need_its_action(effect, options):
    result = planner.solve(task(f"{FINISH} (:action collect {effect})"), **options)
    assert (result.plan.cost, result.optimal) == (2, True)


@pytest.mark.parametrize("options", PROVING[:3])
def test_a_makespan_is_optimised_though_its_tallies_grow_without_end(options):
    jobs = "".join(
        f"(:action {job}-{worker} :effect (and ({job}) (increase ({worker}) {time})))"
        for job, time in (("done", 4), ("bonus", 3), ("half", 2))
        for worker in "xy"
    )
    shop = task(jobs, "minimize (max (x) (y))", "(and (done) (bonus) (half))")
    result = planner.solve(shop, **options)
    assert (result.plan.cost, result.optimal) == (5, True)
    assert planner.graph(shop).state_count == 8


def test_a_metric_on_the_last_state_is_proved_on_an_infinite_space():
    steps = "(:action up :effect (increase (x) 2)) (:action down :effect (decrease (x) 3))"
    near = task(steps, "minimize (+ (total-time) (* 10 (abs (- (x) 7))))", "(> (x) -100)")
    result = planner.solve(near, optimal=True)
    assert (result.plan.cost, result.optimal) == (6, True)


@pytest.mark.parametrize("options", [{}, {"optimal": True}, {"anytime": True}, {"top": 3}])
@pytest.mark.parametrize(
    ("actions", "metric", "goal"),
    [
        (
            FINISH + "(:action loop :effect (decrease (total-cost) 1))",
            "minimize (total-cost)",
            "(done)",
        ),
        ("(:action loop :effect (increase (x) 1))", "maximize (x)", "(>= (x) 2)"),
        ("(:action loop :effect (assign (x) (+ (* 1.05 (x)) 1)))", "maximize (x)", "(>= (x) 2)"),
        (
            """(:action buy :precondition (>= (x) 0)
              :effect (and (decrease (x) 2) (increase (y) 1)))
            (:action loop :precondition (>= (y) 1)
              :effect (and (increase (x) 3) (decrease (y) 1)))""",
            "maximize (x)",
            "(>= (x) 1)",
        ),
    ],
)
def test_a_metric_that_can_be_improved_without_end_is_said_to_be(actions, metric, goal, options):
    result = planner.solve(task(actions, metric, goal), **options)
    assert (result.status, result.unbounded, result.optimal) == ("solved", True, False)
    assert result.plan and "(loop)" in result.diagnostics[0].message


@pytest.mark.parametrize(
    ("actions", "goal", "best"),
    [
        ("(:action a :precondition (< (x) 40) :effect (increase (x) 1))", "(>= (x) 2)", 40),
        ("(:action a :effect (when (< (x) 40) (increase (x) 1)))", "(>= (x) 2)", 40),
        ("(:action a :effect (assign (x) (min 40 (+ (x) 1))))", "(>= (x) 2)", 40),
        (
            "(:action a :precondition (< (* (x) (x)) 1600) :effect (increase (x) 1))",
            "(>= (x) 2)",
            40,
        ),
    ],
)
def test_a_loop_that_runs_out_is_not_taken_for_an_endless_one(actions, goal, best):
    result = planner.solve(task(actions, "maximize (x)", goal), optimal=True)
    assert (result.plan.cost, result.optimal, result.unbounded) == (best, True, False)


def test_with_no_proof_the_best_plan_comes_unmarked_at_the_limit():
    capped = task("(:action a :effect (increase (x) 1))", "maximize (x)", "(<= (x) 9)")

    def stop(progress):
        if progress.best_cost == 9:
            raise planner.LimitError("timeout")

    result = planner.solve(capped, optimal=True, on_progress=stop, time_limit=60)
    assert (result.status, result.plan.cost, result.optimal) == ("timeout", 9, False)


def test_a_plan_that_leaves_the_metric_undefined_comes_last():
    work = "(:action work :precondition (< (x) 2) :effect (increase (x) 1))"
    result = planner.solve(task(FINISH + work, "minimize (/ 100 (x))"), optimal=True)
    assert (result.plan.cost, result.optimal, result.diagnostics) == (50, True, ())
    never = planner.solve(task(FINISH + work, "minimize (/ 1 (* (x) (y)))"), optimal=True)
    assert not never.optimal and "no value" in never.diagnostics[0].message


def test_a_trace_gives_the_metrics_own_costs():
    result = planner.solve(two_ways(5, "1.4142135623730951", 1), search="ucs", trace=True)
    root = Fraction("1.4142135623730951")
    assert [visit.cost for visit in result.trace] == [0, root, root + 1]


def test_a_load_is_known_never_to_be_negative():
    """Nothing but the parcels' own places says so. Without it, a proof would need every state."""
    scale = ground(fault("anytime-gets-worse")).scale
    assert (scale.exact, scale.bounded, scale.gains) == (False, True, False)


def test_anytime_only_ever_improves():
    plans = planner.plans(fault("anytime-gets-worse"), anytime=True, jobs=1)
    costs = [plan.cost for plan, _ in zip(plans, range(3), strict=False)]
    assert len(costs) == 3 and all(before > after for before, after in pairwise(costs))


def test_anytime_goes_on_after_a_plan_that_came_without_grounding(monkeypatch):
    monkeypatch.setattr(LiftedSearches, "first_plan", lambda self, meter: [("taxi",)])
    monkeypatch.setattr(racing, "HEAD_START", -(10**9))
    monkeypatch.setattr(solve, "QUICK_GROUNDING", 0)
    whole = fault("anytime-shortcut")
    fewer = whole.replace(objects=dict(list(whole.objects.items())[:14]))
    found = []
    result = planner.solve(fewer, anytime=True, on_plan=found.append)
    assert ([plan.cost for plan in found], result.optimal) == ([1000, 2], True)


def test_a_product_of_6000_digits_is_an_ordinary_number():
    assert planner.solve(fault("huge-product")).plan.steps == ["(a)"]


def test_a_big_number_means_the_same_in_a_space_that_tracks_tallies():
    """Pattern databases load the states of such a space on a cursor of the plain one."""
    grow = "(:action grow :effect (and (scale-up (x) 1e30) (increase (y) 1)))"
    growing = task(
        FINISH + grow,
        "minimize (max (y) (total-cost))",
        "(and (done) (> (x) 1e99))",
        "(= (x) 1) (= (y) 0)",
    )
    run = prepared(growing)
    tracking = run.workspace.exact_space(run.meter).cursor(run.meter)
    plain = run.workspace.space.cursor(run.meter)
    tracking.step(1)
    plain.load(tracking.words)
    assert plain.numbers.value(0) == tracking.numbers.value(0) == 10**30
    assert planner.solve(growing, search="astar", heuristic="scp").plan.cost == 4
