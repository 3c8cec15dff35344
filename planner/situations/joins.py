"""Finding the objects that satisfy a query, without trying every combination.

A join is a chain of steps, planned once: test whatever is fully bound, then bind more variables
from the part expected to have the fewest matches. A variable runs through all objects of its type
only if no positive atom can supply it. This is the index nested-loop join of databases (Selinger
et al. 1979), ordered greedily.
"""

from __future__ import annotations

from planner.model.task import Ground
from planner.situations.queries import AllOf, AnyOf, Literal, Query, Witness
from planner.situations.world import ATOMS_PER_WORK, Background, Binding, World, ground

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeAlias

    Ranges: TypeAlias = dict[str, frozenset[str]]  # The objects of each variable's type.
    # A step extends the binding in each way that it can and calls the next. The last one adds
    # to the set of answers; given no set, it returns True, which stops the whole chain.
    Answers: TypeAlias = set[Ground] | None
    JoinStep: TypeAlias = Callable[[World, dict[str, str], Answers], bool]


class Join:
    """Binds the `unbound` variables in every way that satisfies the query.

    `order` lists the variables as its steps bind them, and so may list one more than once.
    """

    def __init__(
        self,
        background: Background,
        ranges: Ranges,
        query: Query,
        unbound: set[str],
        output: Ground,
    ) -> None:
        self._background, self._ranges = background, ranges
        self.order: list[str] = []
        self._first = self._plan([query], unbound, unbound.intersection(output), _report(output))

    def succeeds(self, world: World, binding: Binding) -> bool:
        return self._first(world, dict(binding), None)

    def answers(self, world: World, binding: Binding) -> set[Ground]:
        """Every instance of the output pattern."""
        answers: set[Ground] = set()
        self._first(world, dict(binding), answers)
        return answers

    def _plan(
        self, parts: list[Query], unbound: set[str], wanted: set[str], last: JoinStep
    ) -> JoinStep:
        """Steps that satisfy all parts, bind at least the `wanted` variables, and call `last`."""
        tests: list[Query] = []
        rest: list[Query] = []
        for part in AllOf(parts).parts:
            (tests if unbound.isdisjoint(part.free()) else rest).append(part)
        if tests:
            test = tests[0] if len(tests) == 1 else AllOf(tests)
            return _test(test, self._plan(rest, unbound, wanted, last))

        best = min(rest, key=lambda part: self._matches(part, unbound), default=None)
        others = [part for part in rest if part is not best]
        new = unbound & (best.free() if best else wanted)
        if not new:
            return last
        if isinstance(best, Witness) and best.positive:
            return self._plan([best.body, *others], unbound | best.variables, wanted, last)
        if isinstance(best, AnyOf):
            then = self._plan(others, unbound - new, wanted, last)
            needed = new & (wanted | AllOf(others).free())
            return _union([self._plan([part], new, needed, then) for part in best.parts])
        ranges = self._ranges
        if isinstance(best, Literal) and _binds(best, unbound):
            self.order += [term for term in best.pattern if term in new]
            then = self._plan(others, unbound - new, wanted, last)
            return _match(best.pattern, {name: ranges[name] for name in new}, then)
        variable = min(new, key=lambda name: (len(ranges[name]), name))
        self.order.append(variable)
        then = self._plan(rest, unbound - {variable}, wanted, last)
        return _each(variable, ranges[variable], then)

    def _matches(self, part: Query, unbound: set[str]) -> float:
        """A rough guess at how many ways there are to go on, if this part binds next."""
        new = unbound & part.free()
        if not new:
            return 1
        if isinstance(part, Literal) and _binds(part, unbound):
            predicate, *terms = part.pattern
            background = self._background
            if predicate not in background.initial:  # It is equality, or a relation of changes.
                return predicate == "="
            size = len(background.initial[predicate]) or len(background.task.objects)
            return float(size ** (len(new) / len(terms)))
        if isinstance(part, Witness) and part.positive:
            return self._matches(part.body, unbound | part.variables)
        if isinstance(part, AllOf):
            return min(self._matches(one, unbound) for one in part.parts if new & one.free())
        if isinstance(part, AnyOf):
            return sum(
                self._matches(one, unbound) * self._combinations(new - one.free())
                for one in part.parts
            )
        return self._combinations(new) + 1

    def _combinations(self, variables: set[str]) -> float:
        count = 1.0
        for variable in variables:
            count *= len(self._ranges[variable])
        return count


def _binds(literal: Literal, unbound: set[str]) -> bool:
    """Whether the literal can supply objects for its unbound variables."""
    predicate, *terms = literal.pattern
    return literal.positive and not (predicate == "=" and unbound.issuperset(terms))


def _test(query: Query, then: JoinStep) -> JoinStep:
    def step(world: World, binding: dict[str, str], answers: Answers) -> bool:
        return query.holds(world, binding) and then(world, binding, answers)

    return step


def _match(pattern: Ground, new: Ranges, then: JoinStep) -> JoinStep:
    """Bind the `new` variables, each within its range, from the true atoms that fit the pattern."""
    predicate = pattern[0]
    positions = tuple([at for at in range(1, len(pattern)) if pattern[at] not in new])
    known = tuple([pattern[at] for at in positions])
    slots = [(pattern.index(variable), variable, objects) for variable, objects in new.items()]
    repeats = len(positions) + len(slots) < len(pattern) - 1

    def step(world: World, binding: dict[str, str], answers: Answers) -> bool:
        world.background.work()
        key = ground(known, binding)
        atoms: Iterable[Ground] = (
            [("=", *key, *key)] if predicate == "=" else world[predicate].matching(positions, key)
        )
        for count, atom in enumerate(atoms, 1):
            if not count % ATOMS_PER_WORK:
                world.background.work()
            for at, variable, objects in slots:
                if atom[at] not in objects:
                    break
                binding[variable] = atom[at]
            else:
                if repeats and ground(pattern, binding) != atom:
                    continue
                if then(world, binding, answers):
                    return True
        return False

    return step


def _each(variable: str, objects: frozenset[str], then: JoinStep) -> JoinStep:
    def step(world: World, binding: dict[str, str], answers: Answers) -> bool:
        world.background.work()
        for count, binding[variable] in enumerate(objects, 1):
            if not count % ATOMS_PER_WORK:
                world.background.work()
            if then(world, binding, answers):
                return True
        return False

    return step


def _union(branches: list[JoinStep]) -> JoinStep:
    def step(world: World, binding: dict[str, str], answers: Answers) -> bool:
        for branch in branches:
            if branch(world, binding, answers):
                return True
        return False

    return step


def _report(output: Ground) -> JoinStep:
    def step(world: World, binding: dict[str, str], answers: Answers) -> bool:
        if answers is None:
            return True
        answers.add(ground(output, binding))
        return False

    return step
