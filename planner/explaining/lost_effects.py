"""Guesses, from the shapes of the actions, which add effects an author may have left out."""

from collections.abc import Collection, Iterator, Sequence

from planner.explaining.conditions import opened_conjuncts
from planner.explaining.reach import Reach
from planner.model.formulas import Atom
from planner.model.task import Action


class Shape:
    """What an action needs, adds and deletes, leaving aside its universal effects."""

    def __init__(self, action: Action, reach: Reach) -> None:
        self.action = action
        self.needs = opened_conjuncts(action.precondition)
        plain = [effect for effect in action.effects if not effect.variables]
        self.adds = [atom for effect in plain for atom in effect.adds]
        self.deletes = [atom for effect in plain for atom in effect.deletes]
        self.added = sorted(atom.predicate for atom in self.adds)
        self.deleted = sorted(atom.predicate for atom in self.deletes)
        self.kinds = {parameter.name: set(parameter.types) for parameter in action.parameters}
        for need in self.needs:
            if isinstance(need, Atom) and len(need.arguments) == 1:
                if reach.is_static(need.predicate) and need.arguments[0] in self.kinds:
                    self.kinds[need.arguments[0]].add(need.predicate)
        reach.budget.step(10 + 3 * len(self.needs))


def lost_effects(reach: Reach, predicates: Collection[str]) -> Iterator[tuple[Action, Atom]]:
    """Effects on these predicates, the likeliest first. Sound domains have few."""
    shapes = [Shape(action, reach) for action in reach.task.domain.actions]
    guesses = [(shape, _arrivals(shape)) for shape in shapes]
    guesses += [(shape, _returns(shape, shapes, reach)) for shape in shapes]
    idle_first = sorted(shapes, key=lambda shape: len(shape.deletes))
    guesses += [(shape, _purposes(shape, reach)) for shape in idle_first]
    for shape, atoms in guesses:
        for atom in atoms:
            reach.budget.step(10)
            if atom.predicate in predicates and atom not in (*shape.needs, *shape.adds):
                yield shape.action, atom


def _arrivals(shape: Shape) -> Iterator[Atom]:
    """A move deletes the old place, and has a parameter for a new one that it does not add."""
    for atom in shape.deletes:
        if shape.deleted.count(atom.predicate) > shape.added.count(atom.predicate):
            others = [add for add in shape.adds if add.predicate != atom.predicate]
            used = {*atom.arguments, *[term for add in others for term in add.arguments]}
            for old in reversed(atom.arguments):
                for new, kind in shape.kinds.items():
                    if new not in used and kind == shape.kinds.get(old):
                        terms = [new if term == old else term for term in atom.arguments]
                        yield Atom(atom.predicate, tuple(terms))


def _returns(shape: Shape, shapes: list[Shape], reach: Reach) -> Iterator[Atom]:
    """An action deletes just what another adds, but does not add all that the other deletes."""
    if not shape.deleted or shape.deleted == shape.added:
        return
    for other in shapes:
        reach.budget.step()
        if other is not shape and other.added == shape.deleted != other.deleted:
            for atom in other.deletes:
                if other.deleted.count(atom.predicate) > shape.added.count(atom.predicate):
                    choices = [
                        [name for name, kind in shape.kinds.items() if kind == other.kinds[term]]
                        if term in other.kinds
                        else [term]
                        for term in atom.arguments
                    ]
                    yield from _atoms(atom.predicate, choices)


def _purposes(shape: Shape, reach: Reach) -> Iterator[Atom]:
    """An action adds nothing, and a predicate holds of nothing and is added by nothing."""
    if any(effect.adds for effect in shape.action.effects):
        return
    domain = reach.task.domain
    provided = reach.added.union(fact[0] for fact in reach.init)
    reach.budget.step(len(reach.init) // 10)
    for signature in domain.predicates.values():
        if signature.name not in provided and signature.name not in shape.deleted:
            choices = [
                [
                    parameter.name
                    for parameter in shape.action.parameters
                    if not domain.types[parameter.types[0]].isdisjoint(argument.types)
                ]
                for argument in signature.parameters
            ]
            yield from _atoms(signature.name, choices)


def _atoms(
    predicate: str, choices: Sequence[list[str]], terms: tuple[str, ...] = ()
) -> Iterator[Atom]:
    """With one of the choices for each argument, and no term twice."""
    if not choices:
        yield Atom(predicate, terms)
        return
    for term in choices[0]:
        if term not in terms:
            yield from _atoms(predicate, choices[1:], (*terms, term))
