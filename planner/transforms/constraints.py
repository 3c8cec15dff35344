"""A task with constraints and preferences as one without, whose plans and their costs are the same.

A hard constraint becomes preconditions, flags and goals. A preference gets flags too, and is paid
for by *closing steps*, which end every plan and which the user never sees (Keyder and Geffner
2009). All that is added has a space in its name, as nothing in a file can.
"""

from __future__ import annotations

from itertools import product
from math import prod

from planner.model import constraints as pddl3
from planner.model.constraints import priced_names, with_terms
from planner.model.errors import unsupported
from planner.model.formulas import (
    TRUE,
    And,
    Arithmetic,
    Assignment,
    Atom,
    Condition,
    Constant,
    Effect,
    Expression,
    ForAll,
    FunctionTerm,
    Not,
)
from planner.model.negation import literals, opened
from planner.model.strata import stratified
from planner.model.syntax import conjuncts, leaves, substituted, symbols_in
from planner.model.task import CLOSING, Action, Constraint, Ground, Preference, Signature, Task
from planner.model.value import Value
from planner.situations.interpreter import Interpreter
from planner.transforms.monitors import BREACH, Monitor
from planner.transforms.regression import (
    FALSE,
    Regression,
    Scope,
    TooManyCases,
    all_of,
    any_of,
    for_some,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

UNDER_WAY = Atom("plan open")
MOST_SETTLED = 400  # Preferences, with objects for their variables, that get a step each.
MOST_WISHES = 2000  # Of one preference's bindings, if each is to have a fact that says it is kept.


class Compiled(Value):
    """Each plan of the `task` is one of the original, and then so many closing steps."""

    task: Task
    closing_steps: int = 0


def compile_constraints(task: Task, *, exact_states: bool, step_by_step: bool = False) -> Compiled:
    """With `exact_states`, a state is one of the original and how far each constraint has come.

    `step_by_step` settles the preferences one by one, if they are few. Steps then have fixed costs,
    which the provers need. Otherwise one step settles them all.
    """
    compiler = Compiler(task, exact_states)
    for constraint in task.constraints:
        compiler.require(constraint)
    priced = priced_names(task)
    for action in task.domain.actions:
        for preference in [one for one in action.preferences if one.name in priced]:
            compiler.charge_uses(action, preference)
    losses = [compiler.loss_of(one) for one in task.preferences if one.name in priced]
    steps = compiler.close(losses, step_by_step) if losses else 0
    return Compiled(compiler.result(steps), steps)


class Loss(Value):
    """The preference of this name is violated for each binding under which the condition holds."""

    name: str
    variables: Scope
    condition: Condition


def _counter(name: str) -> FunctionTerm:
    return FunctionTerm(f"violations of {name}")


def _count(name: str, variables: Scope = (), condition: Condition = TRUE) -> Effect:
    return Effect(
        variables, condition, (), (), (Assignment("increase", _counter(name), Constant(1)),)
    )


class Compiler:
    def __init__(self, task: Task, exact_states: bool) -> None:
        self.task, self.exact_states, self.regression = task, exact_states, Regression(task)
        self.needs: dict[str, list[Condition]] = {action.name: [] for action in task.domain.actions}
        self.effects: dict[str, list[Effect]] = {name: [] for name in self.needs}
        self.goals, self.closing = [task.goal], list[Action]()
        self.flags: dict[str, Scope] = {}
        self.at_start: list[tuple[Atom | None, Scope, Condition]] = []  # With None, a breach.

    def require(self, constraint: Constraint) -> None:
        for monitor in self._monitors(constraint, (), None):
            self.goals.append(monitor.never(monitor.unmet_at_end()))

    def charge_uses(self, action: Action, preference: Preference) -> None:
        wish, variables = preference.constraints[0].conditions[0], preference.variables
        fails = self.regression.fails(wish, action.parameters + variables)
        self.effects[action.name].append(_count(preference.name, variables, fails))

    def loss_of(self, preference: Preference) -> Loss:
        outer, renaming = self.regression.fresh(preference.variables)
        breach = self._new_flag(
            Atom(f"preference {len(self.flags)}", tuple(renaming.values())), outer
        )
        ways: list[Condition] = []
        for constraint in preference.constraints:
            conditions = tuple([substituted(one, renaming) for one in constraint.conditions])
            for monitor in self._monitors(constraint.replace(conditions=conditions), outer, breach):
                ways.append(for_some(monitor.scope[len(outer) :], monitor.unmet_at_end()))
                if any(rule.flag == BREACH for rule in monitor.rules) and breach not in ways:
                    ways.append(breach)
        return Loss(preference.name, outer, any_of(*ways))

    def _new_flag(self, atom: Atom, scope: Scope) -> Atom:
        self.flags[atom.predicate] = scope
        return atom

    def _monitors(self, whole: Constraint, outer: Scope, breach: Atom | None) -> Iterator[Monitor]:
        """It gives the actions what each needs. With no `breach` to note, they may cause none."""
        for constraint in self._parts(whole):
            name, scope = f"constraint {len(self.flags)}", outer + constraint.variables
            self.flags[name] = ()
            symbols = set[str]().union(*map(symbols_in, constraint.conditions))
            lags = not (self.exact_states or symbols.isdisjoint(self.regression.derived))
            monitor = Monitor(self.regression, constraint, scope, name, lags=lags)
            try:
                self._attach(monitor, breach)
            except TooManyCases:
                if self.exact_states:
                    message = (
                        "an action changes this constraint's numbers in too many ways for its "
                        "states to be listed or told apart: ask for one plan, or give a length"
                    )
                    raise unsupported(message, whole.place) from None
                monitor.lags = True
                self._attach(monitor, breach)
            yield monitor

    def _parts(self, constraint: Constraint) -> Iterator[Constraint]:
        """With variables of their own. The less an `always` says, the fewer actions it concerns."""
        variables, renaming = self.regression.fresh(constraint.variables)
        conditions = tuple([substituted(one, renaming) for one in constraint.conditions])
        waiting = [constraint.replace(conditions=conditions, variables=variables)]
        while waiting:
            part = waiting.pop()
            whole = opened(part.conditions[0])[0] if part.kind == pddl3.ALWAYS else None
            if isinstance(whole, And):
                waiting += [part.replace(conditions=(one,)) for one in reversed(whole.parts)]
            elif isinstance(whole, ForAll):
                inner, renaming = self.regression.fresh(whole.variables)
                body = substituted(whole.body, renaming)
                waiting.append(part.replace(conditions=(body,), variables=part.variables + inner))
            else:
                yield part

    def _attach(self, monitor: Monitor, breach: Atom | None) -> None:
        steps = [
            (action, *fired)
            for action in self.task.domain.actions
            for fired in monitor.on_step(action)
        ]
        for action, rule, fires in steps:
            if rule.flag == BREACH and breach is None:
                self.needs[action.name].append(monitor.never(fires, action.parameters))
            else:
                effect = monitor.effect(rule, fires, breach if rule.flag == BREACH else None)
                self.effects[action.name].append(effect)
        for rule in monitor.rules:
            if rule.flag != BREACH:
                self._new_flag(monitor.flag(rule.flag), monitor.scope)
        for rule, fires in monitor.at_start():
            if rule.value:
                atom = breach if rule.flag == BREACH else monitor.flag(rule.flag)
                self.at_start.append((atom, monitor.scope, fires))

    def close(self, losses: list[Loss], step_by_step: bool) -> int:
        """Adds the closing steps, and tells how many each plan has."""
        sizes = [
            prod([len(self.task.objects_of(v.types)) for v in one.variables]) for one in losses
        ]
        for needs in self.needs.values():
            needs.append(self._new_flag(UNDER_WAY, ()))
        stage = self._new_flag(Atom("plan closed"), ())
        reached, charges = all_of(*self.goals, UNDER_WAY), []
        if step_by_step and sum(sizes) <= MOST_SETTLED:
            last = self._settle_each(losses, stage)
        else:
            last = stage
            for loss, size in zip(losses, sizes, strict=True):
                lost = self._as_wish(loss) if size <= MOST_WISHES else loss.condition
                charges.append(_count(loss.name, loss.variables, lost))
        steps = 1 + len(self.closing) // 2
        ending = Effect(adds=(stage,), deletes=(UNDER_WAY,))
        self.closing.append(Action(CLOSING[0], (), reached, (ending, *charges)))
        self.goals.append(last)
        return steps

    def _as_wish(self, loss: Loss) -> Condition:
        """The loss as the lack of one fact, if it takes facts being reached to avert it."""
        kept = self.regression.fails(loss.condition, loss.variables)
        changing = self.regression.changing | self.regression.derived | self.flags.keys()
        leaves_wanted = [leaf for leaf, positive in literals(kept) if positive]
        is_sought = any(symbols_in(leaf) & changing for leaf in leaves_wanted)
        if isinstance(kept, Atom) or not is_sought:
            return loss.condition
        return Not(self.regression.named(kept, loss.variables))

    def _settle_each(self, losses: list[Loss], stage: Atom) -> Atom:
        """In a fixed order, and each in just one way, so that a plan has just one ending."""
        for loss in losses:
            names = [variable.name for variable in loss.variables]
            for objects in product(*[self.task.objects_of(one.types) for one in loss.variables]):
                lost = substituted(loss.condition, dict(zip(names, objects, strict=True)))
                following = self._new_flag(Atom(f"plan settled {len(self.closing)}"), ())
                step = Effect(adds=(following,), deletes=(stage,))
                kept = all_of(stage, self.regression.fails(lost, ()))
                self.closing += [
                    Action(f"keep {following.predicate}", (), kept, (step,)),
                    Action(
                        f"forgo {following.predicate}",
                        (),
                        all_of(stage, lost),
                        (step, _count(loss.name)),
                    ),
                ]
                stage = following
        return stage

    def result(self, closing_steps: int) -> Task:
        task, domain = self.task, self.task.domain
        axioms = tuple(stratified(self.regression.axioms)[0])
        new = {**self.flags, **{one.predicate: one.parameters for one in axioms}}
        predicates = {name: Signature(name, scope) for name, scope in new.items()}
        predicates.update(domain.predicates)
        counters = [_counter(name).function for name in sorted(priced_names(task))]
        domain = domain.replace(
            constants={**domain.constants, **self._objects_named()},
            predicates=predicates,
            functions={**domain.functions, **{name: Signature(name) for name in counters}},
            axioms=axioms,
        )
        values = dict(task.values)
        values.update(((name,), 0) for name in counters)
        task = task.replace(domain=domain, values=values, constraints=(), preferences=())
        flags, is_broken = self._initial_flags(task)
        actions = [
            action.replace(
                precondition=FALSE
                if is_broken
                else all_of(action.precondition, *self.needs[action.name]),
                effects=(*action.effects, *self.effects[action.name]),
                preferences=(),
            )
            for action in domain.actions
        ]

        def counted(term: FunctionTerm) -> Expression:
            if term.function == "total-time" and term.function not in domain.functions:
                return Arithmetic("-", term, Constant(closing_steps))
            return _counter(term.arguments[0]) if term.function == pddl3.IS_VIOLATED else term

        return task.replace(
            domain=domain.replace(actions=(*actions, *self.closing)),
            init=(*task.init, *flags, *[(UNDER_WAY.predicate,)] * bool(closing_steps)),
            goal=FALSE
            if is_broken
            else And(tuple([c for one in self.goals for c in conjuncts(one)])),
            metric=task.metric
            and task.metric.replace(expression=with_terms(task.metric.expression, counted)),
        )

    def _initial_flags(self, task: Task) -> tuple[list[Ground], bool]:
        """And whether the initial state breaks a hard constraint."""
        interpreter = Interpreter(task)
        world, flags = interpreter.world(), dict[Ground, None]()
        for atom, scope, condition in self.at_start:
            for binding in interpreter.answers_in(world, condition, scope):
                if atom is None:
                    return [], True
                flags[atom.predicate, *[binding[name] for name in atom.arguments]] = None
        return list(flags), False

    def _objects_named(self) -> dict[str, tuple[str, ...]]:
        """Actions now name these, so no search may take them for alike or leave them out."""
        wishes = [one for preference in self.task.preferences for one in preference.constraints]
        conditions = [c for one in (*self.task.constraints, *wishes) for c in one.conditions]
        terms = {
            term
            for one in (*conditions, self.task.goal)
            for leaf, _ in leaves(one)
            for term in leaf.arguments
        }
        return {name: types for name, types in self.task.objects.items() if name in terms}
