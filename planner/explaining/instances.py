"""The instances of an action that come nearest to being possible.

A branch and bound over the variables, which a limit on tests may cut short. So it proves nothing:
it chooses the examples that a reason shows.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from planner.explaining.conditions import unsigned
from planner.explaining.reach import Reach
from planner.model.formulas import And, Atom, Condition, Parameter
from planner.model.syntax import variables_in
from planner.model.task import Ground
from planner.situations.scopes import QueryScope
from planner.situations.world import Background, Binding, ground

# Raising any of these three finds better examples in large tasks, and takes longer.
MOST_TESTS = 1500
MOST_INSTANCES = 20
MOST_STRANGERS = 30  # So many objects are tried that no static fact relates to those bound.
# How much an instance is marked down for each need that never holds.
FLUENT_LACK = 1
STATIC_LACK = 2
EQUALITY_LACK = 8
SLACK = 2  # Instances are kept if they are within this of the best.


class Instances:
    def __init__(self, reach: Reach, background: Background) -> None:
        self.reach, self.task, self._background = reach, reach.task, background
        reach.budget.step(len(self.task.init) // 2)
        self._fixed = {p: facts for p, facts in background.initial.items() if p not in reach.added}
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
        """The order in which the interpreter would join the atoms that nothing adds, and the needs
        to test as each variable is bound."""
        scope = QueryScope(self._background, variables)
        names = tuple(scope.ranges)
        fixed = And(tuple(filter(None, map(self._fixed_atom, needs))))
        planned = scope.join(scope.query(fixed), names, names).order
        order = sorted(variables, key=lambda variable: planned.index(variable.name))
        due: list[list[int]] = [[] for _ in order]
        for index, need in enumerate(needs):
            free = variables_in(need)
            depths = [depth for depth, variable in enumerate(order) if variable.name in free]
            for depth in depths if self._fixed_atom(need) else depths[-1:]:
                due[depth].append(index)
        return order, due
