"""Actions that may add and delete one atom in one step, which some planners get wrong.

The test is on the lifted task. It may find a collision that no reachable state has, but never
misses one.
"""

import itertools
from collections.abc import Iterator, Mapping

from planner.model.formulas import Atom, Effect, Not
from planner.model.syntax import changed_predicates, conjuncts, matched, substituted
from planner.model.task import Action, Task
from planner.model.value import Value


class Change(Value):
    """An atom that an effect adds or deletes."""

    effect: Effect
    atom: Atom


class Collision(Value):
    action: Action
    add: Change
    deletes: tuple[Change, ...]


def collisions(task: Task, deletes: int = 1) -> Iterator[Collision]:
    """Each add that may be of the same atom as that many deletes of its action.

    A step that would change nothing, such as a move from a place to itself, does not count.
    """
    facts = _static_facts(task)
    for action in task.domain.actions:
        adds = [Change(effect, atom) for effect in action.effects for atom in effect.adds]
        removals = [Change(effect, atom) for effect in action.effects for atom in effect.deletes]
        for add in adds:
            rivals = [change for change in removals if change.atom.predicate == add.atom.predicate]
            for group in itertools.combinations(rivals, deletes):
                same = _unifier(task, action, (add, *group))
                if same is not None and _may_apply(action, same, facts) and _acts(action, same):
                    yield Collision(action, add, group)


def _static_facts(task: Task) -> dict[str, list[tuple[str, ...]]]:
    """The true arguments of each predicate that nothing changes."""
    changing = changed_predicates(task.domain) | {axiom.predicate for axiom in task.domain.axioms}
    facts: dict[str, list[tuple[str, ...]]]
    facts = {name: [] for name in task.domain.predicates if name not in changing}
    for fact in task.init:
        if fact[0] in facts:
            facts[fact[0]].append(fact[1:])
    return facts


def _unifier(task: Task, action: Action, changes: tuple[Change, ...]) -> dict[str, str] | None:
    """The terms that the parameters must stand for if the atoms are to be one, if they can be."""
    types = {parameter.name: parameter.types for parameter in action.parameters}
    same = {name: name for name in types}
    for terms in zip(*(change.atom.arguments for change in changes), strict=True):
        # The variable of a `forall` is taken to match anything.
        fixed = [term for term in terms if term in types or term[0] != "?"]
        for pair in itertools.pairwise(fixed):
            left, right = (task.objects_of(types[t]) if t in types else [t] for t in pair)
            # If one of the two is an object, it is the one to keep.
            kept, dropped = sorted((same.get(t, t) for t in pair), key=types.__contains__)
            if set(left).isdisjoint(right) or (kept != dropped and dropped not in types):
                return None
            same = {name: kept if term == dropped else term for name, term in same.items()}
    return same


def _may_apply(
    action: Action, same: Mapping[str, str], facts: Mapping[str, list[tuple[str, ...]]]
) -> bool:
    """No inequality in the precondition forbids it, and the static `facts` have what it needs."""
    for part in conjuncts(substituted(action.precondition, same)):
        match part:
            case Not(Atom("=", (left, right))) if left == right:
                return False
            case Atom(predicate, terms) if predicate in facts:
                if all(matched(terms, objects) is None for objects in facts[predicate]):
                    return False
    return True


def _acts(action: Action, same: Mapping[str, str]) -> bool:
    """Whether the step may change the state."""
    if not all(effect.is_simple for effect in action.effects):
        return True
    added = {substituted(atom, same) for effect in action.effects for atom in effect.adds}
    deleted = {substituted(atom, same) for effect in action.effects for atom in effect.deletes}
    return not deleted <= added <= set(conjuncts(substituted(action.precondition, same)))
