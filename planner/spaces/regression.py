"""The space of subgoals that regressing the goal leads to (Bonet and Geffner 2001).

A state is a set of facts that must hold. An operator that gives one of them, and undoes none, leads
to what must hold before it. A derived fact gives way to the body of one of its axioms, at no cost.
A subgoal with two facts that exclude each other is left out. A path ends where the initial state
has all the subgoal's facts, and read backwards it is a plan.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.ground_task.task import GroundTask
from planner.model.errors import unsupported
from planner.spaces.space import Cursor, Space


def refuse_obstacles(task: GroundTask) -> None:
    conditions = {*task.goal.tolist(), *task.axiom_bodies.items.tolist()}
    conditions.update(task.operators.preconditions.items.tolist())
    first_derived = task.first_fact[task.basic_count]
    obstacles = {
        "numeric fluents": task.numerics.initial,
        "conditional effects": task.has_conditional_effects,
        "costs that are negative or depend on the state": (
            task.numerics.expressions and not task.numerics.initial
        ),
        "negated derived predicates": any(
            fact >= first_derived and task.negative[fact] for fact in conditions
        ),
    }
    if found := [feature for feature, present in obstacles.items() if present]:
        raise unsupported(f"--search backward cannot take {' or '.join(found)}")


@cython.cclass
class RegressionSpace(Space):
    """It starts from the task's goal, and its own goal is the initial fact of each variable.

    A packed state is a number in `subgoals`, which grows, so only one thread may use the space.
    Axioms are operators too, numbered after the task's own.
    """

    task: GroundTask
    subgoals: Sequences  # Each is sorted, so derived facts come last.
    achievers: Lists  # Per fact, as are the next two.
    axioms: Lists
    mutex_groups: Lists

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        refuse_obstacles(task)
        self.task, self.subgoals = task, Sequences(meter)
        self.achievers = task.operators.effects.inverted(task.fact_count, meter)
        self.axioms = grouped(task.axiom_heads, task.fact_count)
        self.mutex_groups = task.mutex_groups.inverted(task.fact_count, meter)
        Space.__init__(self, Ints(1, self.subgoals.insert(task.goal)))

    def cursor(self, meter: Meter) -> RegressionCursor:
        return RegressionCursor(self, meter)

    def plan_of(self, path: list[int]) -> list[int]:
        return [operator for operator in reversed(path) if operator < self.task.operators.count]


@cython.cclass
class RegressionCursor(Cursor):
    space: RegressionSpace
    task: GroundTask
    subgoal: Ints
    wanted: Ints  # Per variable, its fact in the subgoal, or NONE.
    earlier: Ints  # The subgoal that is being put together.
    results: Ints  # Per applicable operator, the subgoal to which it leads.
    relevant: Ints
    is_taken: Ints  # Per mutex group.

    def __init__(self, space: RegressionSpace, meter: Meter) -> None:
        Cursor.__init__(self, 1, meter)
        self.space, self.task = space, space.task
        self.subgoal, self.earlier, self.relevant = Ints(), Ints(), Ints()
        self.wanted = Ints(self.task.variable_count, NONE)
        self.results = Ints(self.task.operators.count + self.task.axiom_heads.size)
        self.is_taken = Ints(self.task.mutex_groups.count)

    @cython.nogil
    def load_from(self, source: Ints, start: cython.int) -> None:
        for fact in self.subgoal:
            self.wanted[self.task.variable_of[fact]] = NONE
        self.words[0] = source[start]
        self.subgoal.clear()
        self.subgoal.extend_list(self.space.subgoals.lists, self.words[0])
        for fact in self.subgoal:
            self.wanted[self.task.variable_of[fact]] = fact

    @cython.ccall
    @cython.nogil
    def satisfies(self, goal: Ints) -> cython.bint:
        for fact in self.subgoal:
            if goal[self.task.variable_of[fact]] != fact:
                return False
        return True

    @cython.ccall
    @cython.nogil
    def find_applicable(self, found: Ints) -> None:
        found.clear()
        self.earlier.assign(self.subgoal)
        if self.words[0] == 0 and self._has_mutex():  # Only the goal has not been checked before.
            return
        last = self.subgoal.last()
        if self.task.variable_of[last] >= self.task.basic_count:
            for axiom in self.space.axioms[last]:
                self.earlier.assign(self.subgoal)
                self.earlier.pop()
                self.earlier.extend_list(self.task.axiom_bodies, axiom)
                self._add_if_possible(self.task.operators.count + axiom, found)
            return
        self.relevant.clear()
        for fact in self.subgoal:
            self.relevant.extend_list(self.space.achievers, fact)
        self.relevant.sort_unique(0)
        for operator in self.relevant:
            self.meter.spend_on_item()
            if not self._undoes_wanted(operator):
                self._regress(operator)
                self._add_if_possible(operator, found)

    @cython.nogil
    def _undoes_wanted(self, operator: cython.int) -> cython.bint:
        for effect in self.task.operators.effects[operator]:
            wanted = self.wanted[self.task.variable_of[effect]]
            if wanted != NONE and wanted != effect:
                return True
        return False

    @cython.nogil
    def _regress(self, operator: cython.int) -> None:
        self.earlier.clear()
        for fact in self.subgoal:
            if not self.task.operators.effects.has(operator, fact):
                self.earlier.push(fact)
        self.earlier.extend_list(self.task.operators.preconditions, operator)

    @cython.nogil
    def _add_if_possible(self, operator: cython.int, found: Ints) -> None:
        self.earlier.sort_unique(0)
        self.meter.spend(15 * self.earlier.size)
        if not self._has_mutex():
            self.results[operator] = self.space.subgoals.insert(self.earlier)
            found.push(operator)

    @cython.nogil
    def _has_mutex(self) -> cython.bint:
        found: cython.bint = False
        last_variable: cython.int = NONE
        for fact in self.earlier:
            found = found or self.task.variable_of[fact] == last_variable
            last_variable = self.task.variable_of[fact]
            for group in self.space.mutex_groups[fact]:
                found = found or self.is_taken[group] != 0
                self.is_taken[group] = True
        for fact in self.earlier:
            for group in self.space.mutex_groups[fact]:
                self.is_taken[group] = False
        return found

    @cython.ccall
    @cython.nogil
    def cost(self, operator: cython.int) -> cython.longlong:
        return self.task.operators.costs[operator] if operator < self.task.operators.count else 0

    @cython.ccall
    @cython.nogil
    def apply(self, operator: cython.int) -> None:
        self.child[0] = self.results[operator]

    def facts(self) -> list[int]:
        return self.subgoal.tolist()
