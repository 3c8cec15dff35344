"""The part of a task that projections see: basic variables, and the costs that are always paid.

A condition on a derived variable gives way to the basic facts that it implies, and one on numbers
is dropped. So every plan of the task is a plan of this part, and no dearer there.
"""

from __future__ import annotations

import cython

from planner.analysis.causal_graph import CausalGraph
from planner.containers.arrays import NONE, Ints, Lists, grouped, ints
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask
from planner.heuristics.heuristic import REAL_COSTS, small_costs

MAX_NESTING = 12  # Of axioms. More would find a few more implied facts, by deeper recursion.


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


@cython.cclass
class BasicTask:
    task: GroundTask
    meter: Meter
    goal: Ints
    preconditions: Lists  # Per operator, as are the next two.
    costs: Ints
    useless: Ints  # Set once a projection shows that no plan has the operator.
    graph: CausalGraph
    groups_of: Lists  # Per fact, its mutex groups.

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.meter = task, meter
        self.goal, self.preconditions = task.goal, task.operators.preconditions
        if task.has_derived:
            self._replace_derived()
        self.costs, self.useless = small_costs(task, REAL_COSTS), Ints(task.operators.count)
        self.graph = CausalGraph(task, self.preconditions, meter)
        self.groups_of = task.mutex_groups.inverted(task.fact_count, meter)

    def _replace_derived(self) -> None:
        implications, source = Implications(self.task, self.meter), self.preconditions
        self.goal = ints(sorted(implications.of_all(self.goal.tolist())))
        self.preconditions = Lists()
        first_derived = self.task.first_fact[self.task.basic_count]
        for operator in range(source.count):
            length = source.length(operator)
            if length and source.item(operator, length - 1) >= first_derived:
                self.preconditions.append(ints(sorted(implications.of_all(source[operator]))))
            else:
                self.preconditions.append_list(source, operator)

    def causes(self, variable: cython.int) -> list[int]:
        """The other basic variables that the useful operators test to change this one."""
        self.graph.find_arcs_into(variable)
        found: set[int] = set()
        for arc in range(self.graph.sources.size):
            if not self.useless[self.graph.makers[arc]]:
                found.add(self.graph.sources[arc])
        return [source for source in found if source < self.task.basic_count]

    def conditions(self, operator: cython.int, variable: cython.int) -> list[int]:
        """The basic variables that decide what the operator does to this one."""
        found: list[int] = []
        for effect in self.graph.conditional_changers[variable]:
            if self.graph.owners[effect] == operator:
                for fact in self.task.operators.conditions[effect]:
                    found.append(self.task.variable_of[fact])
        self.meter.spend(self.graph.conditional_changers.length(variable) + 30 * len(found))
        return [source for source in dict.fromkeys(found) if source < self.task.basic_count]
