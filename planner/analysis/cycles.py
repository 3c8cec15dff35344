"""How far a sum can fall to which each operator adds a known amount.

Each operator that adds something is left to one variable that it changes. A plan is then a walk
through each variable's domain transition graph, and if no cycle there is negative, the shortest
path bounds that variable's part of the sum. So a van's load, which rises when a parcel goes in and
falls when it comes out, is never negative, and a reward that sets a flag is collected only once.
"""

from __future__ import annotations

from planner.containers.arrays import NONE
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.model.formulas import Number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


INFINITY = float("inf")
# The transitions that may be looked at in all. Past that, a bound is given up to save time.
LEAST_LOOKS = 100_000
LOOKS_PER_SIZE = 2
LOOK_WORK = 150


class Cycles:
    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.looks_left = LEAST_LOOKS + LOOKS_PER_SIZE * task.size
        operators = task.operators
        self._achievers = operators.effects.inverted(task.fact_count, meter)
        # An operator's effect on these may not be the one that it lists.
        self._unsure = {
            task.variable_of[f] for f in set(operators.conditional_effects.items.tolist())
        }
        self._transitions: dict[int, list[tuple[int, int, int]]] = {}

    def least_total(
        self, amounts: Mapping[int, Number | float], distances: dict[int, Number] | None = None
    ) -> Number | float:
        """No path from the start has a lower sum of its operators' amounts. It may be -INFINITY.

        `distances` gets the proof: no path has a lower sum than the facts at its end have there.
        """
        left = {op: amount for op, amount in amounts.items() if not isinstance(amount, float)}
        if -INFINITY in amounts.values():
            return -INFINITY
        task = self.task
        total: Number = 0
        lowered = [f for op in left if left[op] < 0 for f in task.operators.effects[op]]
        for variable in sorted({task.variable_of[fact] for fact in lowered} - self._unsure):
            transitions = self._transitions_of(variable)
            if any(left.get(operator, 0) < 0 for _, _, operator in transitions):
                if shortest := self._shortest(variable, left):
                    total += shortest.pop(NONE)
                    if distances is not None:
                        distances.update(shortest)
                    for _, _, operator in transitions:
                        left.pop(operator, None)
        return -INFINITY if any(amount < 0 for amount in left.values()) else total

    def _transitions_of(self, variable: int) -> list[tuple[int, int, int]]:
        """Each is the fact before or NONE for any, the fact after, and the operator."""
        if variable not in self._transitions:
            task, found = self.task, []
            facts = set(task.facts_of[variable])
            for after in task.facts_of[variable]:
                for operator in self._achievers[after]:
                    required = [f for f in task.operators.preconditions[operator] if f in facts]
                    found.append((required[0] if required else NONE, after, operator))
            self._transitions[variable] = found
        return self._transitions[variable]

    def _shortest(self, variable: int, amounts: Mapping[int, Number]) -> dict[int, Number]:
        """To each fact, and under NONE to the nearest, by Bellman and Ford.

        Nothing if a cycle is negative, or there is no time to find out.
        """
        transitions = self._transitions[variable]
        distances: dict[int, Number] = {self.task.initial[variable]: 0, NONE: 0}
        for _ in range(len(self.task.facts_of[variable]) + 1):
            self.looks_left -= len(transitions)
            if self.looks_left < 0:
                break
            self.meter.spend(LOOK_WORK * len(transitions))
            changed = False
            for before, after, operator in transitions:
                if before in distances:
                    distance = distances[before] + amounts.get(operator, 0)
                    if after not in distances or distance < distances[after]:
                        distances[after], changed = distance, True
                        distances[NONE] = min(distances[NONE], distance)
            if not changed:
                return distances
        return {}
