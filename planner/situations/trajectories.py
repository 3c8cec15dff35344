"""Judges a sequence of states by the task's constraints and preferences, as they are defined."""

from __future__ import annotations

from collections import Counter
from itertools import product

from planner.model import constraints as pddl3
from planner.model.formulas import (
    Arithmetic,
    Condition,
    Expression,
    FunctionTerm,
    Number,
    Parameter,
)
from planner.model.results import Violation
from planner.model.syntax import substituted, symbols_in
from planner.model.task import Constraint, Ground, Preference
from planner.model.value import Value
from planner.situations.arithmetic import calculate, evaluate
from planner.situations.failures import why_not
from planner.situations.interpreter import Interpreter, InvalidPlan
from planner.situations.scopes import QueryScope
from planner.situations.world import Binding, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

Bindings = frozenset[Ground]  # Each has an object for each variable.


class Record(Value):
    """What the states so far have shown of one constraint. `noted` has the bindings for which
    `sometime` is met, `at-most-once` has begun, `sometime-before` has its leave, or
    `sometime-after` is owed.
    """

    broken: Bindings = frozenset()
    noted: Bindings = frozenset()
    holding: Bindings = frozenset()  # Those with the first condition in the last state.


class Progress(Value):
    records: tuple[Record, ...]
    uses: Counter[str]  # How often steps have violated the preferences of their actions.


class Watcher:
    """Follows one constraint, which may be a `preference`'s, within an action's parameters."""

    def __init__(
        self,
        interpreter: Interpreter,
        constraint: Constraint,
        preference: Preference | None = None,
        outer: tuple[Parameter, ...] = (),
    ) -> None:
        self.constraint, self.preference, self.kind = constraint, preference, constraint.kind
        self.variables = (preference.variables if preference else ()) + constraint.variables
        self.interpreter, self.names = interpreter, tuple([one.name for one in self.variables])
        self.symbols = set[str]().union(*map(symbols_in, constraint.conditions))
        wants_failures = self.kind in (pddl3.ALWAYS, pddl3.AT_END, pddl3.NOW)
        self.finders = [self._finder(one, outer, wants_failures) for one in constraint.conditions]

    def _finder(
        self, condition: Condition, outer: tuple[Parameter, ...], negated: bool
    ) -> Callable[[World, Binding], Bindings]:
        scope = QueryScope(self.interpreter.background, (*outer, *self.variables))
        query = scope.query(condition, negated=negated)
        if not self.names:
            return lambda world, given: frozenset([()] if query.holds(world, given) else [])
        join = scope.join(query, self.names, self.names)
        return lambda world, given: frozenset(join.answers(world, dict(given)))

    def after(self, record: Record, world: World) -> Record:
        """With one more state."""
        if self.kind == pddl3.AT_END:
            return record
        first, *second = [find(world, {}) for find in self.finders]
        broken, noted = record.broken, record.noted
        if self.kind == pddl3.ALWAYS:
            return record if first <= broken else Record(broken | first)
        if self.kind == pddl3.AT_MOST_ONCE:
            return Record(broken | (first - record.holding) & noted, noted | first, first)
        if self.kind == pddl3.BEFORE:
            return Record(broken | first - noted, noted | second[0])
        return Record(broken, (noted | first).difference(*second))

    def broken_at_end(self, record: Record, world: World) -> Bindings:
        if self.kind == pddl3.AT_END:
            return self.finders[0](world, {})
        if self.kind == pddl3.SOMETIME:
            objects = [self.interpreter.task.objects_of(one.types) for one in self.variables]
            return frozenset(product(*objects)) - record.noted
        return record.noted if self.kind == pddl3.AFTER else record.broken

    def instance(self, objects: Ground) -> Constraint:
        binding = dict(zip(self.names, objects, strict=True))
        conditions = tuple([substituted(one, binding) for one in self.constraint.conditions])
        return self.constraint.replace(conditions=conditions, variables=())

    def fault(self, world: World, broken: Bindings) -> tuple[Constraint, str, Condition]:
        """The constraint with objects for variables, why it is broken, and the part at fault."""
        ground = self.instance(min(broken))
        first, *second = ground.conditions
        if self.kind in (pddl3.ALWAYS, pddl3.AT_END):
            reason, culprit, _ = why_not(world, first)
            return ground, reason.replace(f"{first} does", "that does", 1), culprit or first
        reasons = {
            pddl3.SOMETIME: f"{first} holds in no state",
            pddl3.AT_MOST_ONCE: f"{first} comes to hold a second time",
            pddl3.BEFORE: f"{first} holds, and no earlier state has {second and second[0]}",
            pddl3.AFTER: f"{first} has held, and no state since has {second and second[0]}",
        }
        return ground, reasons[self.kind], first


class Trajectory:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, task = interpreter, interpreter.task
        self.watchers = [Watcher(interpreter, one) for one in task.constraints]
        self.watchers += _watchers(interpreter, task.preferences)
        self.of_actions = {
            action.name: _watchers(interpreter, action.preferences, action.parameters)
            for action in task.domain.actions
        }
        self.derived = {axiom.predicate for axiom in task.domain.axioms}
        # The others are judged only at the end.
        self.following = [n for n, one in enumerate(self.watchers) if one.kind != pddl3.AT_END]

    def start(self, world: World) -> Progress:
        return Progress(tuple([one.after(Record(), world) for one in self.watchers]), Counter())

    def before_step(self, progress: Progress, world: World, action: Ground) -> Progress:
        uses = progress.uses
        for watcher in self.of_actions[action[0]]:
            names = [parameter.name for parameter in self.interpreter.actions[action[0]].parameters]
            failures = watcher.finders[0](world, dict(zip(names, action[1:], strict=True)))
            if failures and watcher.preference:
                uses = uses + Counter({watcher.preference.name: len(failures)})
        return Progress(progress.records, uses)

    def after_step(self, progress: Progress, world: World, changed: Iterable[Ground]) -> Progress:
        """A state that is the same to a constraint as the one before it tells nothing new."""
        symbols, records = self.derived.union([name[0] for name in changed]), None
        for number in self.following:
            if not symbols.isdisjoint(self.watchers[number].symbols):
                old = progress.records[number]
                if (new := self.watchers[number].after(old, world)) != old:
                    records = records or list(progress.records)
                    records[number] = new
        return Progress(tuple(records), progress.uses) if records else progress

    def served(self, former: Progress, progress: Progress) -> Iterator[Constraint]:
        """The constraints, with objects for variables, that a step has met or given their leave."""
        if former.records is not progress.records:
            for watcher, old, new in zip(
                self.watchers, former.records, progress.records, strict=True
            ):
                if watcher.kind in (pddl3.SOMETIME, pddl3.BEFORE):
                    yield from map(watcher.instance, sorted(new.noted - old.noted))
                elif watcher.kind == pddl3.AFTER:
                    yield from map(watcher.instance, sorted(old.noted - new.noted))

    def check(
        self, progress: Progress, world: World, steps: Sequence[Ground], *, is_end: bool
    ) -> None:
        """Raises `InvalidPlan` if the last of the steps has broken a hard constraint for good, or
        at the end, if one is not met.
        """
        for number in range(len(self.interpreter.task.constraints)):
            watcher, record = self.watchers[number], progress.records[number]
            if broken := watcher.broken_at_end(record, world) if is_end else record.broken:
                constraint, reason, culprit = watcher.fault(world, broken)
                step = steps[-1] if steps and not is_end else None
                failure = InvalidPlan(
                    len(steps) - bool(step), step, reason, culprit, constraint.place
                )
                failure.constraint, failure.is_at_start = constraint, not (steps or is_end)
                raise failure

    def violations(self, progress: Progress, world: World, length: int) -> tuple[Violation, ...]:
        instances: dict[int, tuple[str, set[Ground]]] = {}
        for watcher, record in zip(self.watchers, progress.records, strict=True):
            if (preference := watcher.preference) and (
                lost := watcher.broken_at_end(record, world)
            ):
                _, found = instances.setdefault(id(preference), (preference.name, set()))
                found.update([objects[: len(preference.variables)] for objects in lost])
        counts = progress.uses.copy()
        for name, found in instances.values():
            counts[name] += len(found)
        return _priced(self.interpreter, world, length, counts)


def _watchers(
    interpreter: Interpreter, preferences: Iterable[Preference], outer: tuple[Parameter, ...] = ()
) -> list[Watcher]:
    return [
        Watcher(interpreter, constraint, preference, outer)
        for preference in preferences
        for constraint in preference.constraints
    ]


def _priced(
    interpreter: Interpreter, world: World, length: int, counts: Counter[str]
) -> tuple[Violation, ...]:
    """Each with how much better the metric would be without it, if all else stayed the same."""
    metric, terms = interpreter.task.metric, interpreter.metric_terms(world, length, counts)

    def values(expression: Expression) -> tuple[Number | None, dict[str, Number | None]]:
        """Its value, and its value without each of the violations that it reads."""
        if not isinstance(expression, Arithmetic):
            value = evaluate(expression, terms, {})
            if isinstance(expression, FunctionTerm) and expression.function == pddl3.IS_VIOLATED:
                return value, {expression.arguments[0]: 0} if value else {}
            return value, {}
        (left, lefts), (right, rights) = values(expression.left), values(expression.right)
        return calculate(expression.operator, left, right), {
            name: calculate(expression.operator, lefts.get(name, left), rights.get(name, right))
            for name in lefts | rights
        }

    whole, without = values(metric.expression) if metric else (0, {})
    sign = 1 if metric is None or metric.minimize else -1
    return tuple(
        Violation(
            name, count, calculate("*", sign, calculate("-", whole, without.get(name, whole)))
        )
        for name, count in counts.items()
    )
