"""A portfolio of two: the grounder, and a search on the lifted task in case grounding goes on."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.grounding.ground import Grounder
from planner.model.errors import UnsupportedError
from planner.model.results import Plan
from planner.runtime.sliced import Sliced
from planner.situations.validation import InvalidPlan, Validator
from planner.solving.portfolios.portfolio import Member, Portfolio
from planner.solving.referee import Referee
from planner.solving.tables import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import Any


LIFTED_DELAY = 500_000_000  # Work: about half a second, in which most tasks are ground.
LIFTED_SHARE = 1.5


def race(grounder: Grounder, referee: Referee) -> Generator[Plan, None, GroundTask | None]:
    """Gives the lifted search's plan if that comes first. Only `anytime` then goes on grounding."""
    task, options, monitor = referee.task, referee.options, referee.monitor

    def in_slices(work: Callable[[Meter], Any], meter: Meter) -> Iterator[Any]:
        try:
            yield (yield from Sliced(work).slices(meter, monitor.tick))
        except UnsupportedError as refusal:
            if work == grounder.ground:
                yield refusal

    def search(meter: Meter) -> Any:
        return PARTS["lifted search"](task, meter, shortest=options.optimal)

    members = [
        Member(lambda meter: in_slices(grounder.ground, meter)),
        Member(lambda meter: in_slices(search, meter), share=LIFTED_SHARE, delay=LIFTED_DELAY),
    ]
    results = Portfolio(members, monitor).results(is_done=lambda: False)
    try:
        for result in results:
            if isinstance(result, UnsupportedError):
                raise result
            if not isinstance(result, list):
                ground: GroundTask = result
                return ground
            plan = referee.validate(result)
            yield plan if options.optimal else referee.validate(_shortened(plan, referee).actions)
            if options.optimal or not options.anytime:
                break
    finally:
        results.close()
    return None


def _shortened(plan: Plan, referee: Referee) -> Plan:
    """Without each step that it can lose at no cost to the metric."""
    validator, metric = Validator(referee.task, referee.monitor.tick), referee.task.metric
    sign = -1 if metric and not metric.minimize else 1
    for step in reversed(range(len(plan))):
        try:
            shorter = validator.validate(plan.actions[:step] + plan.actions[step + 1 :])
        except InvalidPlan:
            continue
        if sign * shorter.cost <= sign * plan.cost:
            plan = shorter
    return plan
