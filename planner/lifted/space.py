"""The space of a task that is not ground: successors come from joins (Corrêa and others 2020).

A state is the set of its atoms, in `SharedSets`. Operators are numbered as they are met. All
cursors share one `LiveState`, and move it to their own state when they need it, by the atoms that
differ. So the space is for one thread, and holds the GIL.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Longs, ints
from planner.containers.meter import Meter
from planner.containers.shared_sets import SET_WORDS, SharedSets
from planner.datalog.relations import AtomPattern, Database
from planner.grounding.schemas import (
    AND,
    FORALL,
    LITERAL,
    NormalEffect,
    NormalFormula,
    NormalSchema,
    action_schema,
    axiom_schemas,
    goal_formula,
)
from planner.lifted.actions import LiftedAction, actions_of
from planner.lifted.numbers import Quantities
from planner.lifted.state import PYTHON_WORK, LiveState
from planner.lifted.symmetry import tell_objects_apart
from planner.model.task import Ground, Task
from planner.spaces.space import Cursor, Problem, Space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WHOLE_GOAL = -1  # Among the literals of a goal, it stands for the task's goal as it was written.
UNDEFINED = -1  # The cost of an operator whose assignments have no result.
UNKNOWN = -2
MOST_SUCCESSORS = 1 << 20  # Of one action in one state. More would only fill the memory.


class TooManySuccessors(Exception):
    """A search that expands whole states cannot go on."""


@cython.cclass
class LiftedSpace(Space):
    """If it `skips_twins`, a state has only one of the successors that differ by twins.

    Search costs are in proportion to the metric if it `has_exact_costs`, and otherwise near it.
    """

    state: LiveState
    database: Database
    sets: SharedSets
    loaded: Ints  # The state that `state` is in, packed.
    schemas: list[NormalSchema]
    actions: list[LiftedAction]
    layers: list[list[LiftedAction]]  # The axioms, by stratum.
    derived: Ints  # The derived atoms that hold.
    whole_goal: NormalFormula
    goal: Ints
    has_exact_costs: cython.bint
    step_cost: cython.longlong
    cost_unit: cython.longlong  # The search cost of a cheap step that is not free.
    action_of: Ints  # Per operator, as are the next two.
    row_of: Ints
    costs: Longs  # Only where that is the same in all states, and else UNKNOWN.
    adds: Ints  # What the operator at hand does, as are the next two.
    deletes: Ints
    fired: list[Any]
    flipped: Ints

    def __init__(self, task: Task, meter: Meter, *, skips_twins: bool = False) -> None:
        quantities = Quantities(task) if task.domain.functions or task.metric else None
        self.has_exact_costs = quantities is None or quantities.is_exact
        self.step_cost = 1 if quantities is None else quantities.cost({})
        self.cost_unit = 1 if quantities is None else quantities.unit
        self.state = LiveState(task, quantities, meter)
        self.database, self.sets = self.state.database, SharedSets(meter)
        self.action_of, self.row_of, self.costs, self.derived = Ints(), Ints(), Longs(), Ints()
        self.adds, self.deletes, self.fired, self.flipped = Ints(), Ints(), [], Ints()
        self.loaded = Ints(SET_WORDS)
        self.sets.flip(self.loaded, ints(range(self.state.holds.size)))
        Space.__init__(self, ints(self.loaded))
        self._add_schemas(task)
        self.whole_goal, self.goal = goal_formula(self.database), Ints()
        is_plain = self._add_goals(self.whole_goal)
        self.goal = ints(dict.fromkeys(self.goal.tolist()))
        if skips_twins:
            tell_objects_apart(self.state, self.goal, is_plain)
            action: LiftedAction
            for action in self.actions:
                action.query.twins = self.state.twins
        if not is_plain:
            self.goal.push(WHOLE_GOAL)
        self._derive()

    @cython.cfunc
    def _add_schemas(self, task: Task) -> None:
        self.schemas, self.actions, quantities = [], [], self.state.quantities
        action: LiftedAction
        for written in task.domain.actions:
            self.schemas.append(action_schema(self.database, written))
            for action in actions_of(self.database, self.schemas[len(self.schemas) - 1]):
                action.number = len(self.actions)
                if action.has_assignments:
                    action.is_same_everywhere = quantities.is_same_everywhere(written)
                self.actions.append(action)
        layers: dict[int, list[LiftedAction]] = {}
        for axiom in task.domain.axioms:
            for schema in axiom_schemas(self.database, axiom):
                layers.setdefault(axiom.stratum, []).extend(actions_of(self.database, schema))
        self.layers = [layers[stratum] for stratum in sorted(layers)]

    @cython.cfunc
    def _add_goals(self, formula: NormalFormula) -> cython.bint:
        """Adds literals that it needs to `goal`, and tells whether they are the whole of it."""
        if formula.kind == LITERAL and formula.pattern.relation.is_live:
            self.goal.push(self.state.literal(formula))
            return True
        is_plain: cython.bint = formula.kind == AND
        if formula.kind == AND or formula.kind == FORALL:
            for part in range(formula.count_parts()):
                is_plain &= self._add_goals(formula.enter_part(part))
        return is_plain

    def problem(self) -> Problem:
        return Problem(self, self.initial, self.goal)

    def cursor(self, meter: Meter) -> LiftedCursor:
        return LiftedCursor(self, meter)

    def instance(self, operator: int) -> tuple[int, list[int]]:
        action: LiftedAction = self.actions[self.action_of[operator]]
        return action.number, action.bindings[self.row_of[operator]][: action.schema.variables.size]

    def action(self, operator: int) -> Ground:
        """In the user's names."""
        number, objects = self.instance(operator)
        action: LiftedAction = self.actions[number]
        return (action.schema.bindings.name, *[self.state.object_names[one] for one in objects])

    @cython.cfunc
    def move_to(self, words: Ints) -> None:
        if words[0] == self.loaded[0] and words[1] == self.loaded[1]:
            return
        self.sets.find_differences(self.loaded, words, self.flipped)
        for atom in self.flipped:
            self.state.flip(atom)
        self.loaded.assign(words)
        if self.layers:
            self._derive()

    @cython.cfunc
    def _derive(self) -> None:
        while self.derived.size:
            self.state.flip(self.derived.pop())
        axiom: LiftedAction
        for layer in self.layers:
            known: cython.int = NONE
            while known < self.derived.size:
                known = self.derived.size
                for axiom in layer:
                    for match in range(axiom.query.find_all()):
                        axiom.query.bind_match(match)
                        atom = self.state.atom(axiom.heads[0])
                        if not self.state.holds[atom] and self.passes_rest(axiom):
                            self.state.flip(atom)
                            self.derived.push(atom)

    # The methods from here on are about the state that it has moved to.

    @cython.cfunc
    def count_missing(self, goal: Ints) -> cython.int:
        missing: cython.int = 0
        for literal in goal:
            if literal == WHOLE_GOAL:
                missing += not self.state.satisfies(self.whole_goal)
            else:
                missing += not self.state.is_true(literal)
        self.state.meter.spend(goal.size)
        return missing

    @cython.cfunc
    def find_applicable(self, found: Ints) -> None:
        found.clear()
        action: LiftedAction
        for action in self.actions:
            count = action.query.find(MOST_SUCCESSORS)
            if count == MOST_SUCCESSORS:
                raise TooManySuccessors
            self.state.meter.spend(20)
            for match in range(count):
                action.query.bind_match(match)
                if self.passes_rest(action):
                    operator = self.operator(action)
                    if self.cost(operator) != UNDEFINED:
                        found.push(operator)

    @cython.cfunc
    def passes_rest(self, action: LiftedAction) -> cython.bint:
        """Whether the current binding meets the conditions that are not joined."""
        return action.rest is None or self.state.satisfies(action.rest)

    @cython.cfunc
    def operator(self, action: LiftedAction) -> cython.int:
        """The action under the current binding."""
        row = action.bindings.insert(self.database.bound(action.variables))
        if row == action.operators.size:
            action.operators.push(self.action_of.size)
            self.action_of.push(action.number)
            self.row_of.push(row)
            self.costs.push(UNKNOWN if action.has_assignments else self.step_cost)
        return action.operators[row]

    @cython.cfunc
    def enter(self, operator: cython.int) -> LiftedAction:
        """Binds the variables of its action."""
        action: LiftedAction = self.actions[self.action_of[operator]]
        action.bind(self.row_of[operator], self.database)
        return action

    @cython.cfunc
    def is_applicable(self, operator: cython.int) -> cython.bint:
        action = self.enter(operator)
        literal: NormalFormula
        for literal in action.literals:
            if not self.state.satisfies(literal):
                return False
        return self.passes_rest(action) and self.cost(operator) != UNDEFINED

    @cython.cfunc
    def cost(self, operator: cython.int) -> cython.longlong:
        if self.costs[operator] != UNKNOWN:
            return self.costs[operator]
        action = self.enter(operator)
        self._fire(action, True)
        results = self.state.quantities.results(self.fired)
        cost: cython.longlong = (
            UNDEFINED if results is None else self.state.quantities.cost(results)
        )
        if action.is_same_everywhere:
            self.costs[operator] = cost
        return cost

    @cython.cfunc
    def find_flipped(self, operator: cython.int) -> None:
        """Fills `flipped` with the atoms that an applicable operator changes, sorted."""
        action = self.enter(operator)
        self._fire(action, not action.is_same_everywhere)
        self.flipped.clear()
        for atom in self.adds:
            if not self.state.holds[atom]:
                self.flipped.push(atom)
        for atom in self.deletes:
            if not self.adds.has(atom):
                self.flipped.push(atom)
        self.state.meter.spend(20 + (self.adds.size * self.deletes.size >> 1))
        if not action.is_same_everywhere:
            quantities = self.state.quantities
            for setting in quantities.flipped_settings(quantities.results(self.fired)):
                self.flipped.push(self.state.setting_atom(setting))
        self.flipped.sort_unique(0)

    @cython.cfunc
    def _fire(self, action: LiftedAction, with_numbers: cython.bint) -> None:
        self.adds.clear()
        self.deletes.clear()
        if self.fired:
            self.fired = []
        effect: NormalEffect
        for effect in action.schema.effects:
            if effect.query is None:
                self._fire_effect(effect, with_numbers)
                continue
            for match in range(effect.query.find_all()):
                effect.query.bind_match(match)
                if self.state.satisfies(effect.condition):
                    self._fire_effect(effect, with_numbers)

    @cython.cfunc
    def _fire_effect(self, effect: NormalEffect, with_numbers: cython.bint) -> None:
        pattern: AtomPattern
        for pattern in effect.adds:
            self.adds.push(self.state.atom(pattern))
        for pattern in effect.deletes:
            atom = self.state.true_atom(pattern)
            if atom != NONE:
                self.deletes.push(atom)
        if effect.assignments and with_numbers:
            binding = self.state.named(effect.scope)
            self.fired += [(assignment, binding) for assignment in effect.assignments]
            self.state.meter.spend(PYTHON_WORK * len(effect.assignments))


@cython.cclass
class LiftedCursor(Cursor):
    space: LiftedSpace

    def __init__(self, space: LiftedSpace, meter: Meter) -> None:
        Cursor.__init__(self, SET_WORDS, meter)
        self.space = space

    @cython.ccall
    @cython.nogil
    def satisfies(self, goal: Ints) -> cython.bint:
        with cython.gil:
            self.space.move_to(self.words)
            return not self.space.count_missing(goal)

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        with cython.gil:
            self.space.move_to(self.words)
            self.space.find_applicable(found)

    @cython.ccall
    @cython.nogil
    def cost(self, operator: cython.int) -> cython.longlong:
        if self.space.costs[operator] != UNKNOWN:
            return self.space.costs[operator]
        with cython.gil:
            self.space.move_to(self.words)
            return self.space.cost(operator)

    @cython.ccall
    @cython.nogil
    def apply(self, operator: cython.int) -> None:
        with cython.gil:
            self.space.move_to(self.words)
            self.space.find_flipped(operator)
        self.child.assign(self.words)
        self.space.sets.flip(self.child, self.space.flipped)
