"""The user's names for the numbers of a ground task, worked out only when they are asked for."""

from __future__ import annotations

from planner.containers.arrays import Ints, ints
from planner.datalog.relations import IndexedRelation
from planner.model.errors import UnsupportedError, unsupported
from planner.model.formulas import MOST_BITS, FunctionTerm, Number, parenthesised
from planner.model.task import Domain, Ground
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


class Numbering(Value):
    """Consecutive numbers, shared out among relations. `starts` ends with their count."""

    objects: list[str]
    relations: list[IndexedRelation]
    starts: list[int]

    def name(self, number: int, row: int | None = None) -> Ground:
        """Unless a row is given, a relation's numbers are in the order of its rows."""
        position = self.relation_of(number)
        relation = self.relations[position]
        values = relation.rows[number - self.starts[position] if row is None else row]
        return (relation.name, *[self.objects[value] for value in values])

    def relation_of(self, number: int) -> int:
        low, high = 0, len(self.relations)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.starts[middle] <= number else (low, middle)
        return low


class Names(Value):
    """Atoms and instances of actions keep the numbers that they had before anything was pruned."""

    domain: Domain
    atoms: Numbering
    atom_of: Ints  # Per fact; NONE for negative ones.
    may_be_true: Ints  # A flag per atom, as is the next.
    may_be_false: Ints
    instances: Numbering
    instance_of: Ints  # Per operator.
    rows: Ints  # Per instance, its row among the bindings of its action.
    slots: list[Ground]  # The function term of each slot.
    fixed_values: dict[Ground, Number]  # The values of the terms that have no slot.

    def action(self, operator: int) -> Ground:
        instance = self.instance_of[operator]
        return self.instances.name(instance, self.rows[instance])

    def instance(self, operator: int) -> tuple[int, list[int]]:
        """The numbers of its action and of its objects. Operators are sorted by these."""
        instance = self.instance_of[operator]
        action = self.instances.relation_of(instance)
        return action, self.instances.relations[action].rows[self.rows[instance]]

    def operators(self, actions: Iterable[Ground]) -> list[int]:
        """Those of these actions that the ground task has."""
        from bisect import bisect_left  # A plain solve has no need of it.

        numbers = {name: number for number, name in enumerate(self.instances.objects)}
        every, instance_of, rows = range(len(self.instance_of)), self.instance_of, self.rows
        ends = [bisect_left(every, n, key=instance_of.__getitem__) for n in self.instances.starts]
        schemas = {
            relation.name: (relation.rows, ends[number], ends[number + 1])
            for number, relation in enumerate(self.instances.relations)
        }

        def objects_of(operator: int) -> list[int]:
            return bindings[rows[instance_of[operator]]]

        found = []
        for name, *objects in actions:
            if name in schemas:
                bindings, first, end = schemas[name]
                wanted = [numbers.get(one, -1) for one in objects]
                operator = bisect_left(every, wanted, first, end, key=objects_of)
                if operator < end and objects_of(operator) == wanted:
                    found.append(operator)
        return found

    def too_large(self, operator: int, slot: int) -> UnsupportedError:
        """The refusal of an operator that takes a slot past the limit on numbers."""
        step, term = self.action(operator), self.slots[slot]
        action = next(action for action in self.domain.actions if action.name == step[0])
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

    def of_operators(self, operators: list[int]) -> Names:
        """The names for a task that has only these operators."""
        return self.replace(instance_of=ints(map(self.instance_of.__getitem__, operators)))

    def atom(self, fact: int) -> Ground | None:
        """None for a negative fact, a comparison, or a fact made for a disjunction."""
        number = self.atom_of[fact]
        return self.atoms.name(number) if 0 <= number < self.atoms.starts[-1] else None

    def constant_atoms(self) -> Iterator[Ground]:
        """The atoms of changing predicates that are true in every reachable state."""
        numbers = range(self.atoms.starts[-1])
        return (self.atoms.name(atom) for atom in numbers if not self.may_be_false[atom])

    def reachable_atoms(self) -> Iterator[Ground]:
        """The atoms of changing predicates that can be made true if deletes are ignored."""
        numbers = range(self.atoms.starts[-1])
        return (self.atoms.name(atom) for atom in numbers if self.may_be_true[atom])
