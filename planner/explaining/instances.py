"""The instances of an action that come nearest to being possible.

A branch and bound over the variables, which a limit on tests may cut short. So it proves nothing:
it chooses the examples that a reason shows.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from planner.explaining.conditions import unsigned
from planner.explaining.reach import Reach
from planner.model.formulas import Atom, Condition, Parameter
from planner.model.syntax import variables_in
from planner.model.task import Ground
from planner.situations.world import Binding, ground, relations

MOST_TESTS = 1500
MOST_INSTANCES = 20
MOST_STRANGERS = 30  # Objects to try that no static fact relates to those that are bound.
# How much an instance is marked down for each need that never holds.
FLUENT_LACK = 1
STATIC_LACK = 2
EQUALITY_LACK = 8
SLACK = 2  # Instances are kept if they are within this of the best.


class Instances:
    def __init__(self, reach: Reach) -> None:
        self.reach, self.task = reach, reach.task
        fixed = [name for name in self.task.domain.predicates if name not in reach.added]
        reach.budget.step(len(self.task.init) // 2)
        self._fixed = relations(self.task.init, fixed)
        self._indexed: set[tuple[str, tuple[int, ...]]] = set()

    def weight(self, lack: Condition) -> int:
        atom = unsigned(lack)
        if not isinstance(atom, Atom):
            return FLUENT_LACK
        if atom.predicate == "=":
            return EQUALITY_LACK
        changing = self.reach.added if atom is lack else self.reach.deleted
        return FLUENT_LACK if atom.predicate in changing else STATIC_LACK

    def best(
        self, variables: Sequence[Parameter], needs: list[Condition], start: Binding
    ) -> list[Binding]:
        """The extensions of a binding under which the needs lack least."""
        self.reach.budget.step(len(needs) * (5 + len(variables) ** 2))
        order, due = self._schedule([v for v in variables if v.name not in start], needs)
        found: list[tuple[int, Binding]] = []
        bound, tests = float("inf"), 0

        def extend(depth: int, binding: Binding, lacks: dict[int, int]) -> None:
            nonlocal bound, tests
            if depth == len(order):
                found.append((sum(lacks.values()), binding))
                bound = min(bound, found[-1][0] + SLACK)
                return
            options = []
            for name in self._candidates(order[depth], [needs[i] for i in due[depth]], binding):
                longer = {**binding, order[depth].name: name}
                failed = {
                    i: self.weight(needs[i]) for i in due[depth] if self._fails(needs[i], longer)
                }
                options.append((longer, lacks | failed))
                tests += len(due[depth]) or 1
                self.reach.budget.step(3)
            for longer, more in sorted(options, key=lambda option: sum(option[1].values())):
                if sum(more.values()) <= bound:
                    if tests < MOST_TESTS or not found or depth + 1 == len(order):
                        extend(depth + 1, longer, more)

        extend(0, start, {})
        found.sort(key=lambda pair: pair[0])
        return [binding for lacking, binding in found[:MOST_INSTANCES] if lacking <= bound]

    def _fixed_atom(self, need: Condition) -> Atom | None:
        return need if isinstance(need, Atom) and need.predicate in self._fixed else None

    def _matching(
        self, predicate: str, positions: tuple[int, ...], key: Ground
    ) -> Collection[Ground]:
        if (predicate, positions) not in self._indexed:
            self._indexed.add((predicate, positions))
            self.reach.budget.step(3 * len(self._fixed[predicate]))
        return self._fixed[predicate].matching(positions, key)

    def _fails(self, need: Condition, binding: Binding) -> bool:
        """An atom that nothing adds can be tested before all of its variables are bound."""
        atom = self._fixed_atom(need)
        if atom is None:
            return not self.reach.where(need, binding)
        self.reach.budget.step(3)
        terms = ground(atom.arguments, binding)
        known = tuple([at for at, term in enumerate(terms, 1) if term[0] != "?"])
        if len(known) == len(terms):
            return (atom.predicate, *terms) not in self.reach.init
        key = tuple([terms[at - 1] for at in known])
        return not self._matching(atom.predicate, known, key)

    def _candidates(
        self, variable: Parameter, needs: list[Condition], binding: Binding
    ) -> Collection[str]:
        objects = self.task.objects_of(variable.types)
        if len(objects) <= MOST_STRANGERS:
            return objects
        # In any position, since the fact that was meant may have its arguments swapped.
        related: set[Ground] = set()
        for atom in filter(None, map(self._fixed_atom, needs)):
            for name in ground(atom.arguments, binding):
                for at in range(1, len(atom.arguments) + 1):
                    related.update(self._matching(atom.predicate, (at,), (name,)))
        self.reach.budget.step(10 + len(related) + len(objects) // 20)
        if not related:
            return objects
        wanted = {name for fact in related for name in fact[1:]}.union(objects[:MOST_STRANGERS])
        return [name for name in objects if name in wanted]

    def _schedule(
        self, variables: list[Parameter], needs: list[Condition]
    ) -> tuple[list[Parameter], list[list[int]]]:
        """An order that lets needs be tested early, and those to test with each variable."""
        names = {variable.name for variable in variables}
        free = [names.intersection(variables_in(need)) for need in needs]
        fixed = [self._fixed_atom(need) for need in needs]
        order, due = [], []

        def promise(variable: Parameter) -> int:
            own = [i for i, rest in enumerate(free) if variable.name in rest]
            joined = [i for i in own if (atom := fixed[i]) and len(free[i]) < len(atom.arguments)]
            return 2 * len(joined) + sum(len(free[i]) == 1 for i in own)

        while variables:
            chosen = max(variables, key=promise)
            variables.remove(chosen)
            order.append(chosen)
            own = [i for i, rest in enumerate(free) if chosen.name in rest]
            due.append([i for i in own if fixed[i] or len(free[i]) == 1])
            free = [rest - {chosen.name} for rest in free]
        return order, due
