"""Uniform-cost search from the goal back to the start, by regression (Waldinger 1977).

A node is a subgoal: a set of facts. An operator that gives one of them and undoes none leads to the
subgoal of the rest and its preconditions. A derived fact is replaced by the body of an axiom, for
nothing. Subgoals with two facts of a mutex group are dropped, since no reachable state has both.
The first subgoal that holds at the start gives a cheapest plan.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.containers.tables import Sequences
from planner.ground_task.task import GroundTask
from planner.model.errors import unsupported
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.ground import Space, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.model.results import State as Described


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


@cython.final
@cython.cclass
class Backward(Search):
    """An observer sees a subgoal as a state that has only its facts."""

    task: GroundTask
    achievers: Lists  # Per fact, as are the next two.
    axioms: Lists
    groups: Lists
    subgoals: Sequences  # Each sorted, so derived facts come last.
    nodes: Nodes  # Only for its links. An axiom's operator is NONE.
    closed: Ints
    open: BucketQueue
    start: State
    wanted: Ints  # Per variable, its fact in the subgoal at hand, or NONE.
    taken: Ints  # Per mutex group.
    facts: Ints
    relevant: Ints

    def __init__(self, space: Space, meter: Meter) -> None:
        Search.__init__(self, space, meter)
        self.task = task = space.task
        refuse_obstacles(task)
        self.achievers = task.operators.effects.inverted(task.fact_count, meter)
        self.axioms = grouped(task.axiom_heads, task.fact_count)
        self.groups = task.mutex_groups.inverted(task.fact_count, meter)
        self.subgoals, self.nodes, self.closed = Sequences(), Nodes(self.state), Ints()
        self.open, self.start = BucketQueue(), State(space, meter)
        self.wanted, self.taken = Ints(task.variable_count, NONE), Ints(task.mutex_groups.count)
        self.facts, self.relevant = Ints(), Ints()
        self.facts.assign(task.goal)
        self._reach(NONE, NONE, 0)

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        if not self.open.size:
            return EXHAUSTED
        self.lower_bound = self.open.least_key()
        node = self.open.pop()
        if self.closed[node]:
            return RUNNING
        self.closed[node] = True
        if self.observed:
            with cython.gil:
                self._trace_plan(node)
                self._show(node, self.state)
                self.observer(self.plan.size, self.nodes.costs[node], None)
        if self.start.all_hold(self.subgoals.lists, node):
            self._trace_plan(node)
            return FOUND
        self.expanded += 1
        last = self.subgoals.lists.items[self.subgoals.lists.starts[node + 1] - 1]
        if self.task.variable_of[last] >= self.task.basic_count:
            self._unfold(node, last)
        else:
            self._regress(node)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def _unfold(self, node: cython.int, derived: cython.int) -> None:
        for i in range(self.axioms.starts[derived], self.axioms.starts[derived + 1]):
            self.facts.clear()
            self.facts.extend_list(self.subgoals.lists, node)
            self.facts.pop()
            self.facts.extend_list(self.task.axiom_bodies, self.axioms.items[i])
            self._reach(node, NONE, self.nodes.costs[node])

    @cython.cfunc
    @cython.nogil
    def _regress(self, node: cython.int) -> None:
        start, stop = (
            self.subgoals.lists.starts[node],
            self.subgoals.lists.starts[node + 1],
        )
        wanted, variable_of = self.wanted.data, self.task.variable_of.data
        self.relevant.clear()
        for i in range(start, stop):
            fact = self.subgoals.lists.items[i]
            wanted[variable_of[fact]] = fact
            self.relevant.extend_list(self.achievers, fact)
        self.relevant.sort_unique(0)
        for j in range(self.relevant.size):
            operator = self.relevant[j]
            self.meter.spend(20)
            if not self._undoes_wanted(operator):
                self.facts.clear()
                for i in range(start, stop):
                    if not self.task.operators.effects.has(operator, self.subgoals.lists.items[i]):
                        self.facts.push(self.subgoals.lists.items[i])
                self.facts.extend_list(self.task.operators.preconditions, operator)
                self._reach(node, operator, self.nodes.costs[node] + self.start.cost(operator))
        for i in range(start, stop):
            wanted[variable_of[self.subgoals.lists.items[i]]] = NONE

    @cython.cfunc
    @cython.nogil
    def _undoes_wanted(self, operator: cython.int) -> cython.bint:
        starts = self.task.operators.effects.starts.data
        for i in range(starts[operator], starts[operator + 1]):
            effect = self.task.operators.effects.items[i]
            wanted = self.wanted[self.task.variable_of[effect]]
            if wanted != NONE and wanted != effect:
                return True
        return False

    @cython.cfunc
    @cython.nogil
    def _reach(self, parent: cython.int, operator: cython.int, cost: cython.longlong) -> None:
        """Opens the subgoal in `facts`, if it can hold and this way to it is its best."""
        self.facts.sort_unique(0)
        self.meter.spend(30 + 15 * self.facts.size)
        if self._has_mutex():
            return
        self.generated += 1
        node = self.subgoals.insert(self.facts)
        if node == self.closed.size:
            self.closed.push(False)
        elif cost >= self.nodes.costs[node]:
            return
        self.nodes.link(node, parent, operator, cost)
        self.open.push(cost, 0, node)

    @cython.cfunc
    @cython.nogil
    def _has_mutex(self) -> cython.bint:
        facts, variable_of = self.facts.data, self.task.variable_of.data
        starts, groups = self.groups.starts.data, self.groups.items.data
        found: cython.bint = False
        for i in range(self.facts.size):
            found = found or (i > 0 and variable_of[facts[i]] == variable_of[facts[i - 1]])
            for j in range(starts[facts[i]], starts[facts[i] + 1]):
                found = found or self.taken[groups[j]] != 0
                self.taken[groups[j]] = True
        for i in range(self.facts.size):
            for j in range(starts[facts[i]], starts[facts[i] + 1]):
                self.taken[groups[j]] = False
        return found

    @cython.cfunc
    @cython.nogil
    def _trace_plan(self, node: cython.int) -> None:
        self.plan.clear()
        while node != NONE:
            if self.nodes.operators[node] != NONE:
                self.plan.push(self.nodes.operators[node])
            node = self.nodes.parents[node]

    @cython.cfunc
    def _show(self, node: cython.int, shown: State) -> None:
        shown.values.clear()
        shown.values.extend_list(self.subgoals.lists, node)

    def tested_path(self) -> None:
        return None

    def describe_waiting(self, describe: Callable[[State], Described]) -> list[Described]:
        described = []
        for node in dict.fromkeys(self.open.tolist()):
            if not self.closed[node]:
                self._show(node, self.state)
                described.append(describe(self.state))
        return described
