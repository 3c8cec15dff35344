"""What actions mean, on the lifted task: the referee of the grounder and the searches."""

from __future__ import annotations

from planner.model.errors import PlannerError
from planner.model.formulas import Condition, Number, Parameter, parenthesised
from planner.model.places import Place
from planner.model.results import State
from planner.model.syntax import (
    assignments_in,
    changed_predicates,
    formulas_read,
    leaves,
    symbol,
    symbols_in,
    variables_in,
)
from planner.model.task import Constraint, Ground, Task
from planner.situations.arithmetic import BadAssignment, NumberTooLarge, evaluate
from planner.situations.queries import Query
from planner.situations.schemas import Instance, Schema
from planner.situations.scopes import QueryScope
from planner.situations.world import Background, Binding, StoredWorld, Tick, World, relations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence


class InvalidPlan(PlannerError):
    """A step that cannot be done, or a goal that is not reached.

    `index` counts from 0; for the goal it is the plan's length, and `action` is None. `condition`
    is the very part that fails, with objects for variables, if a condition is at fault. `place`
    is in the domain or the problem. `states`, if asked for, ends where the failure happens.
    `constraint` is the one that the step breaks, or with no action, the start or the end.
    """

    def __init__(
        self,
        index: int,
        action: Ground | None,
        reason: str,
        condition: Condition | None = None,
        place: Place | None = None,
    ) -> None:
        super().__init__(index, action, reason, condition, place)
        self.index = index
        self.action = action
        self.reason = reason
        self.condition = condition
        self.place = place
        self.states: tuple[State, ...] = ()
        self.constraint: Constraint | None = None
        self.is_at_start = False

    def __str__(self) -> str:
        if self.constraint:
            step = f"step {self.index + 1}, {parenthesised(*self.action)}," if self.action else ""
            who = step or ("the initial state" if self.is_at_start else "the end of the plan")
            return f"{who} breaks the constraint {self.constraint}: {self.reason}"
        if self.action is None:
            return f"the goal is not reached: {self.reason}"
        return (
            f"step {self.index + 1}, {parenthesised(*self.action)}, cannot be done: {self.reason}"
        )


class Interpreter:
    """`holds` and `do` on states. `tick` is called now and then, and may raise.

    A state holds `(total-cost)` like any other function that actions change, unless neither the
    metric nor anything else reads it.
    """

    def __init__(self, task: Task, tick: Tick | None = None) -> None:
        self.task = task
        self.background = Background(task, tick)
        self.actions = {action.name: action for action in task.domain.actions}
        self._schemas: dict[str, Schema] = {}
        self._instances: dict[Ground, Instance] = {}
        self._rank: dict[str, int] = {}

        # The predicates and functions that actions change.
        self.predicates = changed_predicates(task.domain)
        self.functions = {one.target.function for one in assignments_in(task.domain)}
        if task.metric is None and "total-cost" in self.functions:
            if not any("total-cost" in symbols_in(formula) for formula in formulas_read(task)):
                self.functions.remove("total-cost")
        if task.domain.axioms:
            from planner.situations.derived import Rules  # Few tasks need these modules.

            self.background.rules = Rules(self.background, self.predicates | self.functions)

    @property
    def initial(self) -> State:
        return self.state(self.world())

    def holds(self, state: State, condition: Condition, binding: Binding | None = None) -> bool:
        return self.holds_in(self.world(state), condition, binding or {})

    def do(self, state: State, action: Ground) -> State:
        """The next state. Raises `InvalidPlan` if the action is not possible."""
        world = self.world(state)
        world.change(*self.changes(world, action, 0))
        return self.state(world)

    def applicable(self, state: State) -> list[Ground]:
        """The possible actions, in the order of the domain's actions, then of the objects."""
        return self.applicable_in(self.world(state))

    # The same on worlds, which change in place.

    def world(self, state: State | None = None) -> StoredWorld:
        """A fresh world in this state, or else in the initial one."""
        if state is not None:
            fluents = relations(state.atoms, self.predicates)
            return StoredWorld(self.background, fluents, state.values)
        values = self.task.values.items() if self.functions else ()
        numbers = {term: value for term, value in values if term[0] in self.functions}
        fluents = {name: self.background.initial[name].copy() for name in self.predicates}
        return StoredWorld(self.background, fluents, numbers)

    def state(self, world: StoredWorld) -> State:
        rules = self.background.rules
        derived = [world[name].matching((), ()) for name in rules.predicates] if rules else []
        return State(frozenset().union(*world.fluents.values(), *derived), dict(world.numbers))

    def query(self, condition: Condition) -> Query:
        """The condition, made ready to be tested in many worlds."""
        return QueryScope(self.background).query(condition)

    def holds_in(self, world: World, condition: Condition, binding: Binding) -> bool:
        return self.query(condition).holds(world, binding)

    def answers_in(
        self, world: World, condition: Condition, variables: Sequence[Parameter] | None = None
    ) -> list[dict[str, str]]:
        """The bindings of the free variables under which it holds, in the order of declaration.

        Unless `variables` gives their types, each has those of the arguments that it fills.
        """
        if variables is None:
            variables = self.free_variables(condition)
        names = tuple([variable.name for variable in variables])
        scope = QueryScope(self.background, variables)
        answers = scope.join(scope.query(condition), names, names).answers(world, {})
        return [dict(zip(names, objects, strict=True)) for objects in self._in_order(answers)]

    def poss_in(self, world: World, action: Ground) -> bool:
        return self.attempt(world, action) is not None

    def applicable_in(self, world: World) -> list[Ground]:
        return [
            action
            for name in self.actions
            for action in self._in_order(self.schema(name).candidates(world), skip=1)
            if self.poss_in(world, action)
        ]

    def changes(
        self, world: World, action: Ground, index: int
    ) -> tuple[list[Ground], dict[Ground, Number]]:
        """What step `index` flips and sets. Raises `InvalidPlan` if it is not possible."""
        changes = self.attempt(world, action)
        if changes is None:
            raise self.failure(world, action, index)
        return changes

    def attempt(
        self, world: World, action: Ground
    ) -> tuple[list[Ground], dict[Ground, Number]] | None:
        """What the action flips and sets, or None if it is not possible."""
        self.background.work()
        instance = self._instances.get(action) or self.instance(action)
        try:
            return instance.changes(world) if instance and instance.enabled(world) else None
        except BadAssignment:
            return None
        except NumberTooLarge as refusal:
            raise refusal.during(action) from None

    def failure(self, world: World, action: Ground | None, index: int) -> InvalidPlan:
        """The error for step `index`, which is not possible, or with no action, for the goal."""
        from planner.situations.failures import why_impossible, why_not  # It loads difflib.

        if action is None:
            return InvalidPlan(index, None, *why_not(world, self.task.goal))
        return InvalidPlan(index, action, *why_impossible(world, action, self.instance(action)))

    def metric(
        self, world: World, length: int, violated: Mapping[str, int] | None = None
    ) -> Number | None:
        """The metric after this many steps, if there is one and it is defined."""
        if self.task.metric is None:
            return None
        return evaluate(self.task.metric.expression, self.metric_terms(world, length, violated), {})

    def metric_terms(
        self, world: World, length: int, violated: Mapping[str, int] | None
    ) -> Callable[[Ground], Number | None]:
        def value(term: Ground) -> Number | None:
            if term[0] in self.task.domain.functions:
                return world.value(term)
            return length if term == ("total-time",) else (violated or {}).get(term[-1], 0)

        return value

    def schema(self, name: str) -> Schema:
        if name not in self._schemas:
            self._schemas[name] = Schema(self.background, self.actions[name], self.functions)
        return self._schemas[name]

    def instance(self, action: Ground) -> Instance | None:
        """None unless it is an action of the domain on objects of the right types."""
        instance = self._instances.get(action)
        if instance is None and action and action[0] in self.actions:
            schema = self.schema(action[0])
            if schema.accepts(action[1:]):
                instance = self._instances[action] = Instance(schema, action)
        return instance

    def free_variables(self, condition: Condition) -> list[Parameter]:
        """Each with the types of all the arguments that it fills."""
        domain = self.task.domain
        signatures = {**domain.functions, **domain.predicates}
        types: dict[str, list[str]] = {name: [] for name in variables_in(condition)}
        for leaf, quantified in leaves(condition):
            if signature := signatures.get(symbol(leaf)):
                for term, parameter in zip(leaf.arguments, signature.parameters, strict=True):
                    if term in types and term not in quantified:
                        types[term] += parameter.types
        return [Parameter(name, tuple(kinds or ["object"])) for name, kinds in types.items()]

    def _in_order(self, tuples: set[Ground], skip: int = 0) -> list[Ground]:
        if len(tuples) < 2:
            return list(tuples)
        rank = self._rank = self._rank or {name: n for n, name in enumerate(self.task.objects)}
        return sorted(tuples, key=lambda names: [rank[name] for name in names[skip:]])
