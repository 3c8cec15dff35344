"""The heuristics by name. Each module is imported only when its heuristic is asked for."""

from __future__ import annotations

from planner.heuristics.heuristic import REAL_COSTS, UNIT_COSTS, GoalCount, Heuristic
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.containers.meter import Meter
    from planner.heuristics.additive import Additive
    from planner.heuristics.landmarks import LandmarkCount
    from planner.heuristics.relaxation import Relaxation
    from planner.heuristics.triggers import Triggers
    from planner.solving.run import Run


class Estimate(Value):
    summary: str
    admissible: bool
    build: Callable[[Run, Meter], Heuristic]


def relaxation(run: Run, meter: Meter) -> Relaxation:
    from planner.heuristics.relaxation import Relaxation

    return run.shared(Relaxation, lambda: Relaxation(run.ground, meter))


def triggers(run: Run, meter: Meter, costs: int) -> Triggers:
    from planner.heuristics.triggers import Triggers

    return run.shared((Triggers, costs), lambda: Triggers(relaxation(run, meter), costs, meter))


def telling_costs(run: Run, costs: int) -> int:
    """Steps, for an estimate that need not be admissible, if no operator has a cost of its own."""
    free = (
        costs == REAL_COSTS and not run.scale.exact and not any(run.ground.operators.costs.tolist())
    )
    return UNIT_COSTS if free else costs


def hmax(run: Run, meter: Meter) -> Additive:
    from planner.heuristics.additive import MAXIMUM, Additive

    return Additive(triggers(run, meter, REAL_COSTS), MAXIMUM)


def hadd(run: Run, meter: Meter, costs: int = REAL_COSTS) -> Additive:
    from planner.heuristics.additive import SUM, Additive

    return Additive(triggers(run, meter, telling_costs(run, costs)), SUM)


def ff(run: Run, meter: Meter, costs: int = REAL_COSTS) -> Additive:
    from planner.heuristics.additive import RELAXED_PLAN, Additive

    return Additive(triggers(run, meter, telling_costs(run, costs)), RELAXED_PLAN)


def landmarks(run: Run, meter: Meter, costs: int = REAL_COSTS) -> LandmarkCount:
    from planner.heuristics.landmark_graph import LandmarkGraph
    from planner.heuristics.landmarks import LandmarkCount
    from planner.spaces.ground import State

    def build() -> LandmarkGraph:
        return LandmarkGraph(triggers(run, meter, costs), State(run.space, meter).holds, meter)

    return LandmarkCount(run.shared(LandmarkGraph, build))


def lmcut(run: Run, meter: Meter, costs: int = REAL_COSTS) -> Heuristic:
    from planner.heuristics.lmcut import LandmarkCut

    return LandmarkCut(relaxation(run, meter), meter, costs)


def scp(run: Run, meter: Meter) -> Heuristic:
    from planner.heuristics.patterns.growth import saturated_patterns

    return saturated_patterns(run.space, meter, run.limits.spare_memory)


HEURISTICS = {
    "blind": Estimate("0 everywhere", True, lambda run, meter: Heuristic()),
    "goal-count": Estimate("the goals that do not hold", False, lambda run, meter: GoalCount()),
    "hmax": Estimate("the costliest goal, if deletes are ignored", True, hmax),
    "hadd": Estimate("the sum of the goals' costs, if deletes are ignored", False, hadd),
    "ff": Estimate("the cost of a plan that ignores deletes", False, ff),
    "landmarks": Estimate("the landmarks that are still to be reached", False, landmarks),
    "lmcut": Estimate("a sum of disjunctive action landmarks", True, lmcut),
    "scp": Estimate("pattern databases that share out the costs", True, scp),
}


def chosen_heuristic(run: Run, meter: Meter, default: str) -> Heuristic:
    name = run.options.heuristic or default
    if isinstance(name, str) and name in HEURISTICS:
        return HEURISTICS[name].build(run, meter)
    from planner.solving.custom import custom_heuristic

    return custom_heuristic(run, name)
