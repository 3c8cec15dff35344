"""When each fluent changes along a plan, and when each part of the goal holds."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import inf
from typing import Any

from planner.model.formulas import Atom, Condition, Number, number_text, parenthesised
from planner.model.syntax import as_tuple, conjuncts
from planner.model.task import Ground, Task
from planner.situations.interpreter import Interpreter


def proportions(numbers: Collection[Number]) -> list[float]:
    """Each as a part of the largest, which a float can hold whatever their size."""
    largest = max(max(numbers), -min(numbers)) or 1
    return [
        n.numerator * largest.denominator / (n.denominator * largest.numerator) for n in numbers
    ]


class Timelines:
    """Only changes are kept, so the size grows with the plan and not with plan times state.

    Time n is the state after n steps. An atom or a goal is false until its first time, and flips
    at each one.
    """

    def __init__(self, task: Task, actions: Sequence[Ground]) -> None:
        self.flips: dict[Ground, list[int]] = defaultdict(list)
        self.numbers: dict[Ground, dict[int, Number]] = defaultdict(dict)
        self.goals: dict[Condition, list[int]] = {}
        interpreter = Interpreter(task)
        queries = {}
        for part in conjuncts(task.goal):
            if isinstance(part, Atom) and part.predicate in interpreter.predicates:
                self.goals[part] = self.flips[as_tuple(part)]
            else:
                queries[part] = interpreter.query(part)
                self.goals[part] = []
        tests = [(query, self.goals[part]) for part, query in queries.items()]

        world = interpreter.world()
        state = interpreter.state(world)
        flipped, values = list(state.atoms), dict(state.values)
        for time in range(len(actions) + 1):
            if time:
                flipped, values = interpreter.changes(world, actions[time - 1], time - 1)
                world.change(flipped, values)
            if time and task.domain.axioms:
                before, state = state, interpreter.state(world)
                flipped = list(before.atoms ^ state.atoms)
            self.record(time, flipped, values)
            for query, times in tests:
                if query.holds(world, {}) != len(times) % 2:
                    times.append(time)

    def record(self, time: int, flipped: list[Ground], values: Mapping[Ground, Number]) -> None:
        for atom in flipped:
            self.flips[atom].append(time)
        for term, value in values.items():
            self.numbers[term][time] = value

    def fluent_data(self) -> list[dict[str, Any]]:
        """In the order in which they first change."""
        rows: list[dict[str, Any]] = [
            {
                "name": parenthesised(*term),
                "times": list(values),
                "values": list(map(number_text, values.values())),
                "numbers": proportions(values.values()),
            }
            for term, values in self.numbers.items()
        ]
        rows += [{"name": parenthesised(*a), "times": times} for a, times in self.flips.items()]
        return sorted(
            rows, key=lambda row: (min(filter(None, row["times"]), default=inf), row["name"])
        )

    def goal_data(self) -> list[dict[str, Any]]:
        return [{"name": str(part), "times": times} for part, times in self.goals.items()]
