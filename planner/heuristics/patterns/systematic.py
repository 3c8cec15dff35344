"""Lists the patterns that can tell more than their parts, smallest first.

Such a pattern is connected in the causal graph, and each of its variables bears on one of its
goal variables (Pommerening, Röger and Helmert 2013).
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.heuristics.patterns.basic_task import BasicTask

    Pattern = tuple[int, ...]

MAX_PATTERNS = 200_000  # More would take memory, for patterns that are seldom reached in time.


class SystematicPatterns:
    """The causal graph is worked out only as far as patterns are asked for."""

    def __init__(self, basic: BasicTask) -> None:
        self.basic = basic
        self.goals = sorted({basic.task.variable_of[fact] for fact in basic.goal.tolist()})
        self._causes: dict[int, list[int]] = {}

    def patterns(self) -> Iterator[Pattern]:
        queue: list[Pattern] = [(~goal,) for goal in self.goals]
        yield from queue
        caused: dict[int, list[int]] = {}
        for goal in self.goals:
            for cause in self._causes_of(goal):
                caused.setdefault(cause, []).append(goal)
        seen = set()
        for pattern in queue:
            neighbours: set[int] = set()
            for item in pattern:
                neighbours.update(self._causes_of(~item), caused.get(~item, ()))
            self.basic.meter.spend(500 + 50 * len(neighbours))
            for variable in sorted(neighbours.difference([~item for item in pattern])):
                larger = tuple(sorted((*pattern, ~variable)))
                self.basic.meter.spend(300)
                if larger not in seen:
                    seen.add(larger)
                    queue.append(larger)
                    yield larger
            if len(queue) > MAX_PATTERNS:
                return

    def _causes_of(self, variable: int) -> list[int]:
        if variable not in self._causes:
            self._causes[variable] = self.basic.causes(variable)
        return self._causes[variable]
