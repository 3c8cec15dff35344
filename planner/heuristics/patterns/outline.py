"""The part of a task that projections see: basic variables, and the costs that are always paid.

A condition on a derived variable gives way to the basic facts that it implies, and one on numbers
is dropped. So every plan of the task is a plan of its outline, and no dearer there.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped, ints
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.heuristics.heuristic import REAL_COSTS, small_costs

MAX_NESTING = 12


@cython.final
@cython.cclass
class Implications:
    """Finds basic facts that hold wherever a given fact does."""

    task: GroundTask
    meter: Meter
    axioms_for: Lists  # Per fact, the axioms with that head.
    known: dict[int, set[int]]

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter, self.known = task, meter, {}
        self.axioms_for = grouped(task.axiom_heads, task.fact_count)

    def of_all(self, facts: list[int], depth: int = 0) -> set[int]:
        implied: set[int] = set()
        for fact in facts:
            if self.task.variable_of[fact] < self.task.basic_count:
                implied.add(fact)
            elif depth < MAX_NESTING:
                if fact not in self.known:
                    self.known[fact] = set()  # What a recursive axiom gets to see.
                    self.known[fact] = self._of_derived(fact, depth + 1)
                implied |= self.known[fact]
        self.meter.spend(200 + 30 * (len(facts) + len(implied)))
        return implied

    def _of_derived(self, fact: int, depth: int) -> set[int]:
        task = self.task
        if task.negative[fact]:  # Every body fails, which says most of a body of one fact.
            bodies = [task.axiom_bodies[axiom] for axiom in self.axioms_for[fact - 1]]
            self.meter.spend(100 * len(bodies))
            opposites = [self._opposite(body[0]) for body in bodies if len(body) == 1]
            return self.of_all([other for other in opposites if other != NONE], depth)
        shared: set[int] | None = None
        for axiom in self.axioms_for[fact]:
            implied = self.of_all(task.axiom_bodies[axiom], depth)
            shared = implied if shared is None else shared & implied
            if not shared:
                break
        return shared or set()

    def _opposite(self, fact: int) -> int:
        variable = self.task.variable_of[fact]
        first, stop = self.task.first_fact[variable], self.task.first_fact[variable + 1]
        return 2 * first + 1 - fact if stop - first == 2 else NONE


@cython.final
@cython.cclass
class Outline:
    task: GroundTask
    meter: Meter
    goal: Ints
    preconditions: Lists  # Per operator, as are the next three.
    changed: Lists  # Variables.
    costs: Ints
    useless: Ints  # Set once a projection shows that no plan has the operator.
    changers: Lists  # Per variable, the operators that may change it.
    groups_of: Lists  # Per fact, its mutex groups.
    marks: Ints

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter = task, meter
        operators = task.operators
        self.goal, self.preconditions = task.goal, operators.preconditions
        if task.has_derived:
            self._replace_derived()
        self.costs, self.useless = small_costs(task, REAL_COSTS), Ints(operators.count)
        self.changed, self.marks = Lists(), Ints(task.variable_count)
        first = operators.first_conditional.data
        for operator in range(operators.count):
            start = self.changed.items.size
            self._note(operators.effects, operator, operator + 1, self.changed.items)
            self._note(
                operators.conditional_effects,
                first[operator],
                first[operator + 1],
                self.changed.items,
            )
            self._unmark(self.changed.items, start)
            self.changed.close()
        self.changers = self.changed.inverted(task.basic_count, meter)
        self.groups_of = task.mutex_groups.inverted(task.fact_count, meter)

    def _replace_derived(self) -> None:
        implications, source = Implications(self.task, self.meter), self.preconditions
        self.goal = ints(sorted(implications.of_all(self.goal.tolist())))
        self.preconditions = Lists()
        derived = self.task.first_fact[self.task.basic_count]
        for operator in range(source.count):
            start, stop = source.starts[operator], source.starts[operator + 1]
            if start < stop and source.items[stop - 1] >= derived:
                for fact in sorted(implications.of_all(source[operator])):
                    self.preconditions.items.push(fact)
                self.preconditions.close()
            else:
                self.preconditions.append_raw(source.items.data, start, stop)

    def causes(self, variable: cython.int) -> list[int]:
        """The other variables that are tested by the operators that change this one."""
        found = Ints()
        self.marks[variable] = True
        for i in range(self.changers.starts[variable], self.changers.starts[variable + 1]):
            operator = self.changers.items[i]
            if not self.useless[operator]:
                self._note(self.preconditions, operator, operator + 1, found)
                self._note_conditions(operator, variable, found)
        self._unmark(found, 0)
        self.marks[variable] = False
        return found.tolist()

    def conditions(self, operator: cython.int, variable: cython.int) -> list[int]:
        """The variables that decide what the operator does to this one."""
        found = Ints()
        self._note_conditions(operator, variable, found)
        self._unmark(found, 0)
        return found.tolist()

    @cython.cfunc
    def _note_conditions(self, operator: cython.int, variable: cython.int, found: Ints) -> None:
        first = self.task.operators.first_conditional.data
        effects = self.task.operators.conditional_effects
        for effect in range(first[operator], first[operator + 1]):
            for i in range(effects.starts[effect], effects.starts[effect + 1]):
                if self.task.variable_of[effects.items[i]] == variable:
                    self._note(self.task.operators.conditions, effect, effect + 1, found)
        self.meter.spend(3 * (first[operator + 1] - first[operator]))

    @cython.cfunc
    def _note(self, facts: Lists, start: cython.int, stop: cython.int, found: Ints) -> None:
        """Marks and pushes the unmarked basic variables of a range of lists."""
        for i in range(facts.starts[start], facts.starts[stop]):
            variable = self.task.variable_of[facts.items[i]]
            if variable < self.task.basic_count and not self.marks[variable]:
                self.marks[variable] = True
                found.push(variable)
        self.meter.spend(4 + 2 * (facts.starts[stop] - facts.starts[start]))

    @cython.cfunc
    def _unmark(self, variables: Ints, start: cython.int) -> None:
        for i in range(start, variables.size):
            self.marks[variables[i]] = False
