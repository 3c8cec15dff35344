"""A problem of unified-planning as our task, with no PDDL text in between, and plans back."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from unified_planning import model as up
from unified_planning.plans import ActionInstance, SequentialPlan

from planner.interop.up_formulas import (
    INTEGER_VALUE,
    OBJECT_RANK,
    TranslationScope,
    Vocabulary,
    conjunction,
    for_all,
    is_numeric,
)
from planner.interop.up_undefined import Evaluation, partial_fluents
from planner.model import constraints as pddl3
from planner.model import formulas as pddl
from planner.model.errors import unsupported
from planner.model.formulas import Number
from planner.model.results import Plan
from planner.model.syntax import formulas_read, function_terms
from planner.model.task import (
    Action,
    Constraint,
    Domain,
    Ground,
    Metric,
    Preference,
    Signature,
    Task,
)

_TOTAL_COST = pddl.FunctionTerm("total-cost")
_KINDS = {
    "ALWAYS": pddl3.ALWAYS,
    "SOMETIME": pddl3.SOMETIME,
    "AT_MOST_ONCE": pddl3.AT_MOST_ONCE,
    "SOMETIME_BEFORE": pddl3.BEFORE,
    "SOMETIME_AFTER": pddl3.AFTER,
}


class Translation:
    """`task` has the same plans, at the same costs, as a problem within the engine's kind.

    With `decimals`, a float is the decimal that its author wrote, and not its binary fraction.
    """

    def __init__(self, problem: up.Problem, decimals: bool = True) -> None:
        if len(problem.quality_metrics) > 1:
            raise unsupported("a problem may have only one quality metric")
        self._problem = problem
        self._metric: Any = next(iter(problem.quality_metrics), None)
        self._vocabulary = Vocabulary(decimals)
        self._scope = TranslationScope(self._vocabulary)
        self._watched: dict[up.Fluent, None] = {}  # Those whose bounds are kept as invariants.
        self._evaluation = Evaluation(partial_fluents(problem), len(problem.all_objects))
        static = frozenset(problem.get_static_fluents())
        self._with_parameters = self._evaluation.replace(simplifies=True, static=static)
        self.task = self._task()
        self.has_floats = self._vocabulary.met_floats

    def plan_of(self, plan: Plan) -> SequentialPlan:
        things = self._vocabulary.things
        steps = [
            ActionInstance(things[action], [things[name] for name in arguments])
            for action, *arguments in plan.actions
        ]
        return SequentialPlan(steps, self._problem.environment)

    def _task(self) -> Task:
        problem, scope = self._problem, self._scope
        signatures = {fluent: self._signature(fluent) for fluent in problem.fluents}
        actions = list(map(self._action, problem.actions))
        constraints = [
            c for node in problem.trajectory_constraints for c in self._constraints(node, scope)
        ]
        bounds = [self._bounds_hold(fluent, signatures[fluent]) for fluent in self._watched]
        constraints += [Constraint(pddl3.ALWAYS, (one,)) for one in bounds]
        goals, preferences = _required(problem.goals, scope, self._evaluation), self._preferences()
        metric = self._final_metric()
        if (
            metric
            and metric.expression is not _TOTAL_COST
            and not self._metric.is_oversubscription()
        ):
            goals.append(self._evaluation.defined(self._metric.expression, scope))
        goal = conjunction(goals)
        types, objects = self._types_and_objects()
        predicates = {s.name: s for f, s in signatures.items() if not is_numeric(f.type)}
        functions = {s.name: s for f, s in signatures.items() if is_numeric(f.type)}
        values: dict[Ground, Number] = {}
        if metric and metric.expression is _TOTAL_COST:
            functions["total-cost"], values["total-cost",] = Signature("total-cost"), 0
        for name, thing in self._vocabulary.things.items():
            if type(thing) is int:
                functions[INTEGER_VALUE] = Signature(INTEGER_VALUE, (pddl.Parameter("?n"),))
                values[INTEGER_VALUE, name] = thing
        domain = Domain("domain", (), types, objects, predicates, functions, tuple(actions))
        task = Task(domain, problem.name or "problem", objects, (), values, goal, metric)
        task = task.replace(constraints=tuple(constraints), preferences=preferences)
        return self._with_ranks(self._with_initial_state(task, signatures))

    def _constraints(self, node: up.FNode, scope: TranslationScope) -> Iterator[Constraint]:
        """unified-planning simplifies each, so it may be a constant."""
        if node.is_and() or node.is_forall():
            inner = scope.within(node.variables()) if node.is_forall() else scope
            for part in node.args:
                for one in self._constraints(part, inner):
                    outer = tuple(inner.variables) if node.is_forall() else ()
                    yield one.replace(variables=outer + one.variables)
            return
        kind, parts = _KINDS.get(node.node_type.name), node.args
        if kind is None:
            kind, parts = pddl3.ALWAYS, [node]
        expanded = self._evaluation.replace(simplifies=True, expands=True)
        yield Constraint(kind, tuple([conjunction(_required([p], scope, expanded)) for p in parts]))

    def _preferences(self) -> tuple[Preference, ...]:
        if not (self._metric and self._metric.is_oversubscription()):
            return ()
        goals = [
            conjunction(_required([g], self._scope, self._evaluation)) for g in self._metric.goals
        ]
        return tuple(
            Preference(f"goal-{number}", (Constraint(pddl3.AT_END, (goal,)),))
            for number, goal in enumerate(goals)
        )

    def _with_ranks(self, task: Task) -> Task:
        """Numbers the objects if a condition asks, since that makes no two of them alike."""
        terms = itertools.chain.from_iterable(map(function_terms, formulas_read(task)))
        if all(term.function != OBJECT_RANK for term in terms):
            return task
        rank = {OBJECT_RANK: Signature(OBJECT_RANK, (pddl.Parameter("?object"),))}
        domain = task.domain.replace(functions={**task.domain.functions, **rank})
        ranks = {(OBJECT_RANK, name): index for index, name in enumerate(task.objects)}
        return task.replace(domain=domain, values={**task.values, **ranks})

    def _signature(self, fluent: up.Fluent) -> Signature:
        typed = [(parameter.name, parameter.type) for parameter in fluent.signature]
        if fluent.type.is_user_type():
            typed.append(("value", fluent.type))
        parameters = tuple(itertools.starmap(self._vocabulary.variable, typed))
        return Signature(self._vocabulary.name(fluent), parameters)

    def _types_and_objects(self) -> tuple[dict[str, frozenset[str]], dict[str, tuple[str, ...]]]:
        vocabulary, name = self._vocabulary, self._vocabulary.name
        objects = {name(thing): (name(thing.type),) for thing in self._problem.all_objects}
        memberships: dict[str, tuple[str, ...]] = dict(objects)
        types = {"object": frozenset(["object"])}
        for kind, members in vocabulary.value_types.items():
            types[kind] = frozenset([kind, "object"])
            for member in members:
                memberships[member] = (*memberships.get(member, ()), kind)
        for thing in [*self._problem.user_types, *vocabulary.things.values()]:
            if isinstance(thing, up.Type):
                types[name(thing)] = frozenset(["object", *map(name, thing.ancestors)])
        return types, memberships

    def _with_initial_state(self, task: Task, signatures: dict[up.Fluent, Signature]) -> Task:
        """`initial_values` would list every false atom, and add them all to the problem."""
        given: dict[Ground, up.FNode] = {}
        for fluent, default in self._problem.fluents_defaults.items():
            if not default.is_false():
                given |= dict.fromkeys(_instances(task, signatures[fluent], fluent.arity), default)
        name = self._vocabulary.name
        for node, value in self._problem.explicit_initial_values.items():
            given[name(node.fluent()), *[name(a.constant_value()) for a in node.args]] = value
        init, values = [], dict(task.values)
        for term, value in given.items():
            if value.is_true():
                init.append(term)
            elif value.is_object_exp():
                init.append((*term, name(value.object())))
            elif not value.is_false():
                values[term] = self._vocabulary.number(value.constant_value())
        for fluent in self._watched:
            if not values.keys() >= set(_instances(task, signatures[fluent], fluent.arity)):
                raise unsupported(f"the bounded fluent {fluent.name} lacks some initial values")
        return task.replace(init=tuple(init), values=values)

    def _final_metric(self) -> Metric | None:
        metric = self._metric
        if metric is None or metric.is_minimize_sequential_plan_length():
            return None
        if metric.is_minimize_action_costs():
            return Metric(_TOTAL_COST)
        if metric.is_oversubscription():
            return Metric(
                _sum_of_gains(list(map(self._vocabulary.number, metric.goals.values()))), False
            )
        scope = self._scope.within()
        expression = scope.expression(metric.expression)
        if scope.variables:
            raise unsupported(f"the metric {metric} has a fluent inside a fluent")
        return Metric(expression, metric.is_minimize_expression_on_final_state())

    def _action(self, action: up.InstantaneousAction) -> Action:
        scope = self._scope.within(action.parameters)
        evaluation = self._with_parameters if action.parameters else self._evaluation
        conditions = _required(action.preconditions, scope, evaluation)
        conditions += [evaluation.effect_demands(effect, scope) for effect in action.effects]
        effects = [part for effect in action.effects for part in self._effects(effect, scope)]
        changes: dict[up.Fluent, list[up.Effect]] = {}
        for effect in action.effects:
            changes.setdefault(effect.fluent.fluent(), []).append(effect)
        for fluent, group in changes.items():
            if fluent.type.is_user_type():
                conditions += self._assignments_agree(group, scope)
            elif self._bounds(fluent, _TOTAL_COST):
                conditions += self._stays_in_bounds(fluent, group, scope)
        if self._metric and self._metric.is_minimize_action_costs():
            cost, inner = self._metric.get_action_cost(action), scope.within()
            if cost is None:
                raise unsupported(f"the metric gives no cost for the action {action.name}")
            conditions.append(self._evaluation.arguments_defined(cost, scope))
            increase = pddl.Assignment("increase", _TOTAL_COST, inner.expression(cost))
            effects.append(_effect(inner, assignments=(increase,)))
        name = self._vocabulary.name(action)
        return Action(name, tuple(scope.variables), conjunction(conditions), _merged(effects))

    def _effects(self, effect: up.Effect, outer: TranslationScope) -> Iterator[pddl.Effect]:
        scope, name, arguments = _target(effect, outer)
        kind, value = effect.fluent.type, effect.value
        if is_numeric(kind):
            target = pddl.FunctionTerm(name, arguments)
            change = pddl.Assignment(effect.kind.name.lower(), target, scope.expression(value))
            yield _effect(scope, assignments=(change,))
        elif kind.is_user_type():
            yield _effect(scope, adds=(pddl.Atom(name, (*arguments, scope.term(value, kind))),))
            scope.variables.append(old := self._vocabulary.variable("old", kind))
            yield _effect(scope, deletes=(pddl.Atom(name, (*arguments, old.name)),))
        else:
            atom = (pddl.Atom(name, arguments),)
            if not value.is_true():
                yield _effect(scope, deletes=atom)  # The add below wins, where it fires.
            if not value.is_false():
                scope.guards.append(scope.condition(value))
                yield _effect(scope, adds=atom)

    def _assignments_agree(
        self, group: list[up.Effect], outer: TranslationScope
    ) -> Iterator[pddl.Condition]:
        """An action does not apply where it would give one fluent two objects."""
        for first, second in itertools.combinations_with_replacement(group, 2):
            if first is second and not first.is_forall():
                continue
            (one, _, terms), (two, _, others) = _target(first, outer), _target(second, outer)
            kind = first.fluent.type
            agree = pddl.Atom("=", (one.term(first.value, kind), two.term(second.value, kind)))
            same = [pddl.Atom("=", pair) for pair in zip(terms, others, strict=True)]
            clash = conjunction([*one.guards, *two.guards, *same, pddl.Not(agree)])
            yield for_all(one.variables + two.variables, pddl.Not(clash))

    def _stays_in_bounds(
        self, fluent: up.Fluent, group: list[up.Effect], outer: TranslationScope
    ) -> Iterator[pddl.Condition]:
        """A precondition guides a search better than an invariant, but needs a lone effect."""
        if len(group) > 1 or group[0].is_forall():
            self._watched[fluent] = None
            return
        scope, name, arguments = _target(group[0], outer)
        value = scope.expression(group[0].value)
        if not group[0].is_assignment():
            operator = "+" if group[0].is_increase() else "-"
            value = pddl.Arithmetic(operator, pddl.FunctionTerm(name, arguments), value)
        fires, fits = conjunction(scope.guards), conjunction(self._bounds(fluent, value))
        yield for_all(scope.variables, fits if fires == pddl.TRUE else pddl.Imply(fires, fits))

    def _bounds_hold(self, fluent: up.Fluent, signature: Signature) -> pddl.Condition:
        term = pddl.FunctionTerm(signature.name, tuple(p.name for p in signature.parameters))
        return for_all(signature.parameters, conjunction(self._bounds(fluent, term)))

    def _bounds(self, fluent: up.Fluent, value: pddl.Expression) -> list[pddl.Condition]:
        sides = ((">=", "lower_bound"), ("<=", "upper_bound"))
        return [
            pddl.Comparison(operator, value, pddl.Constant(self._vocabulary.number(bound)))
            for operator, side in sides
            if (bound := getattr(fluent.type, side, None)) is not None
        ]


def _sum_of_gains(gains: list[Number], first: int = 0) -> pddl.Expression:
    """Of the goals that are kept. It is split in halves, as a long sum must not nest deeply."""
    if len(gains) > 1:
        half = len(gains) // 2
        left, right = _sum_of_gains(gains[:half], first), _sum_of_gains(gains[half:], first + half)
        return pddl.Arithmetic("+", left, right)
    kept = pddl.Arithmetic("-", pddl.Constant(1), pddl3.violations(f"goal-{first}"))
    return pddl.Arithmetic("*", kept, pddl.Constant(gains[0])) if gains else pddl.Constant(0)


def _instances(task: Task, signature: Signature, arity: int) -> Iterable[Ground]:
    choices = [task.objects_of(parameter.types) for parameter in signature.parameters[:arity]]
    return itertools.product([signature.name], *choices)


def _required(
    nodes: Iterable[up.FNode], scope: TranslationScope, evaluation: Evaluation
) -> list[pddl.Condition]:
    """The conditions hold, and unified-planning can tell that they do."""
    return [
        part for node in nodes for part in (scope.condition(node), evaluation.demands(node, scope))
    ]


def _target(
    effect: up.Effect, outer: TranslationScope
) -> tuple[TranslationScope, str, tuple[str, ...]]:
    """A scope whose guards say when the effect fires, and the fluent that it changes."""
    scope = outer.within(effect.forall)
    scope.guards.append(scope.condition(effect.condition))
    return (scope, *scope.application(effect.fluent))


def _effect(
    scope: TranslationScope, **changes: tuple[pddl.Atom | pddl.Assignment, ...]
) -> pddl.Effect:
    return pddl.Effect(tuple(scope.variables), conjunction(scope.guards)).replace(**changes)


def _merged(effects: list[pddl.Effect]) -> tuple[pddl.Effect, ...]:
    """One effect for all that share their variables and their condition."""
    groups: dict[tuple[tuple[pddl.Parameter, ...], pddl.Condition], list[pddl.Effect]] = {}
    for effect in effects:
        groups.setdefault((effect.variables, effect.condition), []).append(effect)
    return tuple(
        pddl.Effect(
            variables,
            condition,
            tuple(atom for effect in group for atom in effect.adds),
            tuple(atom for effect in group for atom in effect.deletes),
            tuple(change for effect in group for change in effect.assignments),
        )
        for (variables, condition), group in groups.items()
    )
