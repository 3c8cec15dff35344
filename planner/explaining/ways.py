"""The ways in which a condition could come to hold, and what each of them lacks."""

from __future__ import annotations

from planner.explaining.claims import Claim, Misfit, NoObjects
from planner.explaining.conditions import conjuncts, opened, requirements, terms_of, unsigned
from planner.model.formulas import TRUE, And, Atom, Comparison, Exists, ForAll, Not, Or
from planner.model.value import Value
from planner.situations.interpreter import Interpreter
from planner.situations.syntax import substituted, symbols_in, variables_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from planner.explaining.reach import Reach
    from planner.model.formulas import Condition, Effect, Parameter
    from planner.model.task import Action, Ground
    from planner.situations.world import Binding

MOST_TESTS = 1500  # In the search for the instances of one action.
MOST_INSTANCES = 40
# How much an instance is marked down for each need that never holds.
FLUENT_LACK = 1
STATIC_LACK = 2
EQUALITY_LACK = 8
SLACK = 2  # Instances are kept if they are within this of the best.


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
        self._functions = Interpreter(self.task).functions
        # By symbol and sign, which is None for a function.
        self._effects: dict[tuple[str, bool | None], list[tuple[Action, Effect, Ground]]] = {}
        for action in self.task.domain.actions:
            for effect in action.effects:
                changes = [(atom.predicate, True, atom.arguments) for atom in effect.adds]
                changes += [(atom.predicate, False, atom.arguments) for atom in effect.deletes]
                changes += [
                    (a.target.function, None, a.target.arguments) for a in effect.assignments
                ]
                for name, sign, terms in changes:
                    self._effects.setdefault((name, sign), []).append((action, effect, terms))

    def to(self, wanted: Condition) -> Iterator[Way]:
        """For a ground condition that does not hold. Only the most promising are listed."""
        whole = opened(wanted)
        atom = unsigned(whole)
        if isinstance(whole, (And, ForAll)):
            yield from self._cases((), whole, {})
        elif isinstance(whole, Or):
            for part in whole.parts:
                yield from self._cases((), part, {})
        elif isinstance(whole, Exists):
            yield from self._cases(whole.variables, whole.body, {})
        elif isinstance(atom, Atom) and atom.predicate in self.reach.derived:
            yield from self._rules(atom, atom is whole)
        elif isinstance(atom, Atom):
            yield from self._changes(atom.predicate, atom is whole, atom.arguments)
        elif isinstance(atom, Comparison):
            for term in terms_of(atom):
                yield from self._changes(term.function, None, term.arguments)

    def weight(self, lack: Condition) -> int:
        atom = unsigned(lack)
        if not isinstance(atom, Atom):
            return FLUENT_LACK
        if atom.predicate == "=":
            return EQUALITY_LACK
        changing = self.reach.added if atom is lack else self.reach.deleted
        return FLUENT_LACK if atom.predicate in changing else STATIC_LACK

    def _changes(self, name: str, sign: bool | None, objects: Ground) -> Iterator[Way]:
        for action, effect, terms in self._effects.get((name, sign), ()):
            self.reach.budget.step(2)
            binding = _matched(terms, objects)
            if binding is not None:
                yield from self._instances(action, effect, binding)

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
            if isinstance(opened(body), (Or, Exists)):
                yield from self.to(body)
            else:
                yield from self._cases((), body, {})

    def _cases(
        self, variables: Sequence[Parameter], body: Condition, binding: Binding
    ) -> Iterator[Way]:
        if obstacle := self._obstacle("exists", variables, binding):
            yield Way(None, obstacle=obstacle)
            return
        for full in self._best_bindings(variables, conjuncts(body), binding):
            yield self._way(None, body, full, ())

    def _instances(self, action: Action, effect: Effect, binding: Binding) -> Iterator[Way]:
        variables = action.parameters + effect.variables
        if obstacle := self._obstacle(action.name, variables, binding):
            yield Way(None, obstacle=obstacle)
            return
        fired = [
            e for e in action.effects if e is effect or (e.condition == TRUE and not e.variables)
        ]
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
        for full in self._best_bindings(variables, conjuncts(body), binding):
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

    def _best_bindings(
        self, variables: Sequence[Parameter], needs: list[Condition], start: Binding
    ) -> list[Binding]:
        """Those under which the needs lack least, by a branch and bound that may be cut short."""
        order, due = _schedule([v for v in variables if v.name not in start], needs)
        found: list[tuple[int, Binding]] = []
        bound, tests = float("inf"), 0

        def extend(depth: int, binding: Binding, lacking: int) -> None:
            nonlocal bound, tests
            if depth == len(order):
                found.append((lacking, binding))
                bound = min(bound, lacking + SLACK)
                return
            options = []
            for name in self.task.objects_of(order[depth].types):
                longer = {**binding, order[depth].name: name}
                lacks = [need for need in due[depth] if not self.reach.where(need, longer)]
                options.append((lacking + sum(map(self.weight, lacks)), longer))
                tests += len(due[depth]) or 1
                self.reach.budget.step(2)
            for total, longer in sorted(options, key=lambda option: option[0]):
                if total <= bound and (tests < MOST_TESTS or not found or depth + 1 == len(order)):
                    extend(depth + 1, longer, total)

        extend(0, start, 0)
        found.sort(key=lambda pair: pair[0])
        return [binding for lacking, binding in found[:MOST_INSTANCES] if lacking <= bound]


def _matched(terms: Ground, objects: Ground) -> Binding | None:
    binding: dict[str, str] = {}
    for term, name in zip(terms, objects, strict=True):
        if (binding.setdefault(term, name) if term[0] == "?" else term) != name:
            return None
    return binding


def _schedule(
    variables: list[Parameter], needs: list[Condition]
) -> tuple[list[Parameter], list[list[Condition]]]:
    """An order that lets needs be tested early, and those that each variable completes."""
    names = {variable.name for variable in variables}
    waiting = [(need, names.intersection(variables_in(need))) for need in needs]
    order, due = [], []
    while variables:
        chosen = max(variables, key=lambda v: sum(free == {v.name} for _, free in waiting))
        variables.remove(chosen)
        order.append(chosen)
        due.append([need for need, free in waiting if free == {chosen.name}])
        waiting = [(need, free - {chosen.name}) for need, free in waiting]
    return order, due
