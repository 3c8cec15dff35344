"""The ways in which a condition could come to hold, and what each of them lacks."""

from collections.abc import Iterator, Sequence

from planner.explaining.claims import Claim, Misfit, NoObjects
from planner.explaining.conditions import opened_conjuncts, requirements, terms_of
from planner.explaining.instances import Instances
from planner.explaining.reach import Reach
from planner.model.formulas import (
    And,
    Atom,
    Comparison,
    Condition,
    Effect,
    Exists,
    ForAll,
    FunctionTerm,
    Imply,
    Not,
    Or,
    Parameter,
)
from planner.model.negation import opened
from planner.model.syntax import changes_of, matched, substituted, symbol, symbols_in
from planner.model.task import Action, Ground
from planner.model.value import Value
from planner.situations.arithmetic import ASSIGNMENT_OPERATORS
from planner.situations.interpreter import Interpreter
from planner.situations.world import Binding


class Way(Value):
    """`action` is None for a rule or a case of a formula. `lacks` are the `needs` that never hold.

    `spent` are the needs that the action deletes. With an `obstacle`, there is no instance at all.
    """

    action: Ground | None
    needs: tuple[Condition, ...] = ()
    lacks: tuple[Condition, ...] = ()
    spent: tuple[Condition, ...] = ()
    obstacle: Claim | None = None


class Ways:
    def __init__(self, reach: Reach) -> None:
        self.reach, self.task = reach, reach.task
        interpreter = Interpreter(self.task)
        self.instances = Instances(reach, interpreter.background)
        self._functions = interpreter.functions
        # The effects that make each kind of change to each symbol, with the terms of its target.
        self._effects: dict[tuple[str, str], list[tuple[Action, Effect, Ground]]] = {}
        for action in self.task.domain.actions:
            for effect in action.effects:
                for change, target, _ in changes_of(effect):
                    found = (action, effect, target.arguments)
                    self._effects.setdefault((symbol(target), change), []).append(found)

    def to(self, wanted: Condition) -> Iterator[Way]:
        """For a ground condition that does not hold. Only the most promising are listed."""
        whole, positive = opened(wanted)
        if isinstance(whole, (And, ForAll)):
            yield from self._cases((), whole, {})
        elif isinstance(whole, Or):
            # An author means the conclusion to be met, not the premise to be escaped.
            for part in whole.parts[1:] if isinstance(wanted, Imply) else whole.parts:
                yield from self._cases((), part, {})
        elif isinstance(whole, Exists):
            yield from self._cases(whole.variables, whole.body, {})
        elif isinstance(whole, Atom) and whole.predicate in self.reach.derived:
            yield from self._rules(whole, positive)
        elif isinstance(whole, Atom):
            change = "add" if positive else "delete"
            yield from self._changes(whole.predicate, change, whole.arguments)
        else:
            for term in terms_of(whole):
                for change in _helpful_changes(whole, positive, term):
                    yield from self._changes(term.function, change, term.arguments)

    def _changes(self, name: str, change: str, objects: Ground) -> Iterator[Way]:
        for action, effect, terms in self._effects.get((name, change), ()):
            self.reach.budget.step(2)
            binding = matched(terms, objects)
            if binding is not None:
                lost = Atom(name, objects) if change == "delete" else None
                yield from self._of_effect(action, effect, binding, lost)

    def _rules(self, atom: Atom, positive: bool) -> Iterator[Way]:
        bodies = []
        for axiom in self.task.domain.axioms:
            if axiom.predicate == atom.predicate:
                names = [parameter.name for parameter in axiom.parameters]
                binding = dict(zip(names, atom.arguments, strict=True))
                obstacle = self._obstacle(axiom.predicate, axiom.parameters, binding)
                if obstacle is None:
                    bodies.append(substituted(axiom.body, binding))
                elif positive:
                    yield Way(None, obstacle=obstacle)
        for body in bodies if positive else [Not(Or(tuple(bodies)))]:
            if isinstance(opened(body)[0], (Or, Exists)):
                yield from self.to(body)
            else:
                yield from self._cases((), body, {})

    def _cases(
        self, variables: Sequence[Parameter], body: Condition, binding: Binding
    ) -> Iterator[Way]:
        if obstacle := self._obstacle("the condition", variables, binding):
            yield Way(None, obstacle=obstacle)
            return
        for full in self.instances.best(variables, opened_conjuncts(body), binding):
            yield self._way(None, body, full, ())

    def _of_effect(
        self, action: Action, effect: Effect, binding: Binding, lost: Atom | None
    ) -> Iterator[Way]:
        """Since an add wins, an instance is left out if it adds the atom that is to be `lost`."""
        variables = action.parameters + effect.variables
        if obstacle := self._obstacle(action.name, variables, binding):
            yield Way(None, obstacle=obstacle)
            return
        fired = [e for e in action.effects if e is effect or e.is_simple]
        # An expression equals itself just if it has a value.
        defined = [
            Comparison("=", read, read)
            for one in [one for e in fired for one in e.assignments]
            if one.target.function in self._functions
            for read in ([one.value] if one.operator == "assign" else [one.value, one.target])
            if symbols_in(read)
        ]
        body = And((action.precondition, effect.condition, *defined))
        deletes = [atom for e in fired for atom in e.deletes]
        for full in self.instances.best(variables, opened_conjuncts(body), binding):
            if lost and any(substituted(atom, full) == lost for e in fired for atom in e.adds):
                continue
            instance = (action.name, *[full[parameter.name] for parameter in action.parameters])
            yield self._way(instance, body, full, deletes)

    def _way(
        self, action: Ground | None, body: Condition, binding: Binding, deletes: Sequence[Atom]
    ) -> Way:
        needs = requirements(self.task, substituted(body, binding), self.reach.budget.step)
        self.reach.budget.step(15 * (len(needs) + len(deletes)))
        lacks = [need for need in needs if not self.reach.where(need, {})]
        gone = {substituted(atom, binding) for atom in deletes}
        return Way(action, tuple(needs), tuple(lacks), tuple([n for n in needs if n in gone]))

    def _obstacle(
        self, owner: str, variables: Sequence[Parameter], binding: Binding
    ) -> Claim | None:
        for variable in variables:
            objects = self.task.objects_of(variable.types)
            name = binding.get(variable.name)
            if name is not None and name not in objects:
                place = self.task.places.get(("object", name))
                return Misfit(owner, variable, name, self.task.objects[name], place)
        empty = (v for v in variables if not self.task.objects_of(v.types))
        return next((NoObjects(owner, variable) for variable in empty), None)


def _helpful_changes(comparison: Comparison, positive: bool, term: FunctionTerm) -> list[str]:
    """All kinds of assignment, less the one that moves a whole side the wrong way."""
    changes = ["assign", *ASSIGNMENT_OPERATORS]
    if comparison.operator != "=" and term in (comparison.left, comparison.right):
        rises = (">" in comparison.operator) == (positive == (term == comparison.left))
        changes.remove("decrease" if rises else "increase")
    return changes
