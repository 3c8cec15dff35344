"""The user's names for the numbers of a ground task, worked out only when they are asked for."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.model.errors import unsupported
from planner.model.formulas import MOST_BITS, parenthesised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.containers.arrays import Ints
    from planner.datalog.relations import Relation
    from planner.model.errors import UnsupportedError
    from planner.model.formulas import FunctionTerm, Number
    from planner.model.task import Domain, Ground


class Numbering:
    """Consecutive numbers, shared out among relations. `starts` ends with their count."""

    def __init__(self, objects: list[str], relations: list[Relation], starts: list[int]) -> None:
        self.objects, self.relations, self.starts = objects, relations, starts

    def relation_of(self, number: int) -> int:
        low, high = 0, len(self.relations)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.starts[middle] <= number else (low, middle)
        return low

    def name(self, index: int, row: int) -> Ground:
        relation = self.relations[index]
        return (relation.name, *[self.objects[value] for value in relation.row(row)])


class Names:
    """`slots` names each numeric slot. `fixed_values` holds the terms that have none."""

    def __init__(
        self,
        atoms: Numbering,
        actions: Numbering,
        atom_of: Ints,
        reached: Ints,
        origins: Ints,
        rows: Ints,
        slots: list[Ground],
        fixed_values: dict[Ground, Number],
        domain: Domain,
    ) -> None:
        self._atoms, self._atom_of, self._reached = atoms, atom_of, reached
        self._actions, self._origins, self._rows = actions, origins, rows
        self.slots, self.fixed_values, self._domain = slots, fixed_values, domain

    def action(self, operator: int) -> Ground:
        origin = self._origins[operator]
        return self._actions.name(self._actions.relation_of(origin), self._rows[origin])

    def too_large(self, operator: int, slot: int) -> UnsupportedError:
        """The refusal of an operator that takes a slot past the limit on numbers."""
        step, term = self.action(operator), self.slots[slot]
        action = next(action for action in self._domain.actions if action.name == step[0])
        objects = dict(zip([p.name for p in action.parameters], step[1:], strict=True))
        assignments = [one for effect in action.effects for one in effect.assignments]

        def resemblance(target: FunctionTerm) -> int:
            named = (target.function, *[objects.get(name, name) for name in target.arguments])
            return sum(map(str.__eq__, named, term)) if target.function == term[0] else 0

        place = max(assignments, key=lambda one: resemblance(one.target)).place
        return unsupported(
            f"{parenthesised(*step)} makes {parenthesised(*term)} a number of more than "
            f"{MOST_BITS:,} bits, which is too large or has too many digits",
            place,
        )

    def of_operators(self, operators: Ints) -> Names:
        """The names for a task that has only these operators."""
        origins = ints([self._origins[operator] for operator in operators.tolist()])
        shared = self._atoms, self._actions, self._atom_of, self._reached
        return Names(*shared, origins, self._rows, self.slots, self.fixed_values, self._domain)

    def atom(self, fact: int) -> Ground | None:
        """None for a negative fact, a comparison, or a fact made for a disjunction."""
        number = self._atom_of[fact]
        return self._atom(number) if 0 <= number < self._atoms.starts[-1] else None

    def constant_atoms(self) -> Iterator[Ground]:
        """The atoms of changing predicates that are true in every reachable state."""
        for number in range(self._atoms.starts[-1]):
            if not self._reached[2 * number + 1]:
                yield self._atom(number)

    def reachable_atoms(self) -> Iterator[Ground]:
        """The atoms of changing predicates that can be made true if deletes are ignored."""
        for number in range(self._atoms.starts[-1]):
            if self._reached[2 * number]:
                yield self._atom(number)

    def _atom(self, number: int) -> Ground:
        index = self._atoms.relation_of(number)
        return self._atoms.name(index, number - self._atoms.starts[index])
