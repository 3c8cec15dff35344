"""What a state means by the definitions, which try every binding and use no joins."""

import operator
from fractions import Fraction
from itertools import product

from planner.model.formulas import (
    And,
    Arithmetic,
    Atom,
    Comparison,
    Constant,
    Exists,
    ForAll,
    Imply,
    Not,
    Or,
)

OPERATORS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt},
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "scale-up": operator.mul},
    **{"min": min, "max": max, "abs": lambda a, b: abs(a - b)},
    **dict.fromkeys(["/", "scale-down"], lambda a, b: Fraction(a, b) if b else None),
}


class ByDefinition:
    """A state. Truth is 1, falsehood 0 and neither 0.5, so `and` is `min` and `or` is `max`."""

    def __init__(self, task, atoms, values):
        self.task, self.basic, self.atoms, self.values = task, set(atoms), set(atoms), values
        for stratum in sorted({axiom.stratum for axiom in task.domain.axioms}):
            size = None
            while size != len(self.atoms):
                size = len(self.atoms)
                self.atoms |= {
                    (axiom.predicate, *binding.values())
                    for axiom in task.domain.axioms
                    for binding in self.bindings(axiom.parameters, {})
                    if axiom.stratum == stratum and self.truth(axiom.body, binding) == 1
                }

    def bindings(self, variables, outer):
        for objects in product(*(self.task.objects_of(one.types) for one in variables)):
            yield outer | {one.name: name for one, name in zip(variables, objects, strict=True)}

    def value(self, expression, binding):
        match expression:
            case Constant(value):
                return value
            case Arithmetic(name, left, right) | Comparison(name, left, right):
                sides = self.value(left, binding), self.value(right, binding)
                return None if None in sides else OPERATORS[name](*sides)
        return self.values.get(filled(expression.function, expression, binding))

    def truth(self, condition, binding):
        match condition:
            case Atom(predicate):
                atom = filled(predicate, condition, binding)
                return atom[1] == atom[2] if predicate == "=" else atom in self.atoms
            case Comparison():
                return 0.5 if (value := self.value(condition, binding)) is None else value
            case Not(part):
                return 1 - self.truth(part, binding)
            case Imply(premise, conclusion):
                return max(1 - self.truth(premise, binding), self.truth(conclusion, binding))
            case And(parts):
                return min((self.truth(part, binding) for part in parts), default=1)
            case Or(parts):
                return max((self.truth(part, binding) for part in parts), default=0)
            case ForAll(names, body):
                return min((self.truth(body, b) for b in self.bindings(names, binding)), default=1)
            case Exists(names, body):
                return max((self.truth(body, b) for b in self.bindings(names, binding)), default=0)

    def successors(self):
        for action in self.task.domain.actions:
            for binding in self.bindings(action.parameters, {}):
                if self.truth(action.precondition, binding) == 1:
                    if after := self.after(action, binding):
                        yield (action.name, *binding.values()), after

    def after(self, action, outer):
        adds, deletes, changes = set(), set(), {}
        for effect in action.effects:
            for binding in self.bindings(effect.variables, outer):
                if self.truth(effect.condition, binding) == 1:
                    adds |= {filled(a.predicate, a, binding) for a in effect.adds}
                    deletes |= {filled(a.predicate, a, binding) for a in effect.deletes}
                    for one in effect.assignments:
                        term = filled(one.target.function, one.target, binding)
                        change = one.operator, self.value(one.value, binding)
                        changes.setdefault(term, []).append(change)
        if self.task.metric is None:
            changes.pop(("total-cost",), None)
        new = {term: combined(self.values.get(term), changes[term]) for term in changes}
        return None if None in new.values() else (self.basic - deletes | adds, self.values | new)


def filled(name, leaf, binding):
    return (name, *(binding.get(term, term) for term in leaf.arguments))


def combined(old, changes):
    kinds, amounts = zip(*changes, strict=True)
    if set(kinds) == {"assign"} and len(set(amounts)) == 1:
        return amounts[0]
    if old is None or None in amounts or "assign" in kinds:
        return None
    if set(kinds) <= {"increase", "decrease"}:
        return old + sum(by if kind == "increase" else -by for kind, by in changes)
    return OPERATORS[kinds[0]](old, amounts[0]) if len(changes) == 1 else None
