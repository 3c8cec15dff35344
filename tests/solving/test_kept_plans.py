"""A plan that was found is shown, whenever and however the run is stopped."""

import sys
from threading import Thread

import pytest

import planner
from planner.model.errors import LimitError
from planner.runtime import limits
from planner.search.search import UNBOUNDED
from planner.situations.validation import Validator
from planner.solving.bounds import Bounds
from planner.solving.portfolios import default
from tests.tasks import bundled, fault, prepared

MODES = [{}, {"optimal": True}, {"anytime": True}, {"search": "symbolic"}, {"search": "lama"}]


def counter(steps):
    task = fault("interrupt-validating")
    return task.replace(goal=task.goal.replace(right=task.goal.right.replace(value=steps)))


def stop_once_there_is_a_plan(monkeypatch, error):
    keep = Bounds.keep
    stops = [error]

    def keep_and_stop(self, plan):
        is_better = keep(self, plan)
        if stops:
            raise stops.pop()
        return is_better

    monkeypatch.setattr(Bounds, "keep", keep_and_stop)


@pytest.mark.parametrize("options", MODES)
@pytest.mark.parametrize("error", [LimitError("timeout"), MemoryError()])
def test_a_limit_right_after_a_plan_was_found(monkeypatch, options, error):
    stop_once_there_is_a_plan(monkeypatch, error)
    task = bundled("puzzles/eight")
    assert planner.validate(task, planner.solve(task, **options).plan)


@pytest.mark.parametrize("options", [*MODES, {"top": 2}])
def test_ctrl_c_right_after_a_plan_was_found(monkeypatch, options):
    stop_once_there_is_a_plan(monkeypatch, KeyboardInterrupt())
    found = []
    with pytest.raises(KeyboardInterrupt):
        planner.solve(bundled("blocks/sussman"), on_plan=found.append, **options)
    assert len(found) == 1


def test_ctrl_c_half_way_through_validating(monkeypatch):
    stops, replay, found = [KeyboardInterrupt()], Validator.replay, []

    def replay_and_stop(self, actions, states=False):
        replay(self, actions[:2] if stops else actions, states)
        if stops:
            raise stops.pop()

    monkeypatch.setattr(Validator, "replay", replay_and_stop)
    with pytest.raises(KeyboardInterrupt):
        planner.solve(counter(5), on_plan=found.append)
    assert [len(plan) for plan in found] == [5]


def test_the_first_plan_is_validated_to_its_end_past_the_time_limit(monkeypatch):
    clock, validate = [0.0], Validator.validate

    def validate_late(self, actions, states=False):
        clock[0] += 100
        return validate(self, actions, states)

    monkeypatch.setattr(limits.Limits, "elapsed", lambda self: clock[0])
    monkeypatch.setattr(Validator, "validate", validate_late)
    result = planner.solve(counter(20_000), time_limit=1)
    assert (result.status, len(result.plan)) == ("solved", 20_000)


def test_a_plan_is_validated_before_it_is_polished_and_time_is_kept_for_the_next(monkeypatch):
    clock, validate, deadlines = [0.0], Validator.validate, []

    def validate_slowly(self, actions, states=False):
        clock[0] += 3
        return validate(self, actions, states)

    def polish(run):
        deadlines.append(run.monitor.limits.time_limit)
        raise LimitError("timeout")

    monkeypatch.setattr(limits.Limits, "elapsed", lambda self: clock[0])
    monkeypatch.setattr(Validator, "validate", validate_slowly)
    monkeypatch.setitem(default.PARTS, "improvement", polish)
    walk = fault("long-plan-lost")
    parts = [p.replace(right=p.right.replace(value=500)) for p in walk.goal.parts]
    result = planner.solve(walk.replace(goal=walk.goal.replace(parts=tuple(parts))), time_limit=10)
    assert (result.status, len(result.plan), deadlines) == ("solved", 1000, [7])


def test_a_number_that_grows_too_large_does_not_cost_the_best_plan():
    task = planner.loads(
        "(define (domain d) (:functions (x)) (:action square :effect (scale-up (x) (x))))",
        """(define (problem p) (:domain d) (:init (= (x) 2)) (:goal (> (x) 3))
          (:metric maximize (x)))""",
    )
    result = planner.solve(task, optimal=True)
    assert (result.status, result.optimal) == ("unsupported", False)
    assert result.plan.cost >= 4 and "(square) makes (x)" in result.diagnostics[0].message


def test_no_thread_erases_anothers_proof():
    shared = prepared(bundled("monkey/bananas")).bounds

    def prove_little():
        for _ in range(3000):
            shared.prove(1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for _ in range(30):
            shared.lower = 0
            other = Thread(target=prove_little)
            other.start()
            shared.prove(UNBOUNDED)
            other.join()
            assert shared.lower == UNBOUNDED
    finally:
        sys.setswitchinterval(interval)


def test_fluents_that_nothing_needs_are_in_no_state():
    objects = [f"o{n}" for n in range(300)]
    task = planner.loads(
        """(define (domain d) (:functions (f ?x))
          (:action a :parameters (?x) :precondition (< (f ?x) 3) :effect (increase (f ?x) 1)))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(objects)})
          (:init {" ".join(f"(= (f {name}) 0)" for name in objects)}) (:goal (>= (f o0) 3)))""",
    )
    ground = prepared(task).task
    assert (ground.numerics.slot_count, ground.operators.count) == (1, 1)


def test_a_state_with_thousands_of_successors_does_not_hold_up_the_portfolio():
    task = planner.loads(
        """(define (domain d) (:predicates (p ?x) (q ?x))
          (:action a :parameters (?x) :effect (p ?x))
          (:action b :parameters (?x) :precondition (p ?x) :effect (q ?x)))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(f"o{n}" for n in range(3000))})
          (:init) (:goal (exists (?x) (and (p ?x) (q ?x)))))""",
    )
    result = planner.solve(task, optimal=True, jobs=1)
    assert (result.plan.cost, result.optimal) == (2, True)
    assert result.statistics["evaluated"] < 300
