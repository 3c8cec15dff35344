"""Counterexample-guided abstraction refinement, or CEGAR (Rovner, Sievers and Helmert 2019).

It grows a pattern from one goal, by adding the flaws that make its plans fail.
"""

from __future__ import annotations

from planner.ground_task.task import GroundTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.containers.random import Random
    from planner.heuristics.patterns.systematic import Pattern

FACTS_PER_FLAW = 5  # A pattern of facts takes several at once, or it would be rebuilt too often.


class CegarPattern:
    """A `fine` one adds single facts, and any other their whole variables.

    No choice among the flaws is best everywhere, so each pattern draws its own rule.
    """

    def __init__(self, task: GroundTask, goal: int, random: Random, *, fine: bool) -> None:
        self.task, self.fine, self.random = task, fine, random
        self.from_the_end = random.fraction() < 0.5
        # Alternative ways to a fact tend to need facts of one predicate, and all must be barred.
        self.keeps_to_predicates = random.fraction() < 0.5
        self.predicates: set[int] = set()
        self.pattern: Pattern = ()
        self._add([goal])

    def refine(self, flaws: list[int]) -> None:
        predicates = self.task.predicates
        if self.keeps_to_predicates:
            flaws = [f for f in flaws if f >= 0 and predicates[f] in self.predicates] or flaws
        if self.from_the_end:
            flaws = flaws[::-1]
        count = 1 + self.fine * len(self.pattern) // FACTS_PER_FLAW
        chosen = [flaws[int(self.random.fraction() ** 2 * len(flaws))] for _ in range(count)]
        self.predicates.update([predicates[flaw] for flaw in chosen if flaw >= 0])
        self._add(chosen)

    def _add(self, flaws: list[int]) -> None:
        first_fact, variable_of = self.task.first_fact, self.task.variable_of
        items = set(self.pattern)
        for item in flaws:
            variable = ~item if item < 0 else variable_of[item]
            binary = first_fact[variable + 1] - first_fact[variable] == 2
            items.add(item if self.fine and not binary else ~variable)
        self.pattern = tuple(sorted([i for i in items if i < 0 or ~variable_of[i] not in items]))
