"""Best-first width search, BFWS(f5) (Lipovetzky and Geffner 2017).

States are ordered by novelty, then by goals left. Novelty is measured among the states with as
many goals left and as many facts of the last relaxed plan reached. A relaxed plan is worked out
only where a goal was just gained, so a step is far cheaper than in a search on FF. States that
are not novel are dropped: the search is polynomial, and incomplete.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.heuristics.additive import Additive
from planner.heuristics.heuristic import DEAD_END
from planner.search.novelty import STALE, Novelty
from planner.search.search import EXHAUSTED, FOUND, RUNNING, UNBOUNDED, Nodes, Search
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Problem

# The fields of an edge.
PARENT = 0
OPERATOR = 1
# The fields of a node.
GOALS_LEFT = 0
RELAXED_PLAN = 1
TRAIL = 2
DEPTH = 3
NODE = 4


@cython.final
@cython.cclass
class WidthSearch(Search):
    heuristic: Additive
    cursor: GroundCursor  # `state`, as what it is.
    novelty: Novelty
    nodes: Nodes
    facts: Ints  # NODE fields per node.
    edges: Ints  # The fields of each successor that has waited.
    open: BucketQueue
    relaxed_plans: Lists  # The facts that each reaches.
    trails: Ints  # Pairs: a fact of the relaxed plan that a path has reached, and the pair before.
    pending: Ints  # Per fact, `stamp` if it is in the relaxed plan and not on the trail.
    stamp: cython.int
    is_goal: Ints
    has_derived_goals: cython.bint
    successor: GroundCursor
    gained: Ints

    def __init__(self, problem: Problem, meter: Meter, heuristic: Additive, *, width: int) -> None:
        Search.__init__(self, problem, meter)
        self.cursor, task, pairs = cython.cast(GroundCursor, self.state), heuristic.task, width == 2
        self.complete, self.heuristic = False, heuristic
        self.novelty = Novelty(task, heuristic.triggers.relaxation.needed, meter, pairs)
        self.nodes, self.facts, self.edges = Nodes(problem.start, meter), Ints(), Ints()
        self.open, self.relaxed_plans, self.trails = BucketQueue(), Lists(), Ints()
        self.pending, self.stamp, self.is_goal = Ints(task.fact_count), 0, heuristic.is_goal
        first_derived = task.first_fact[task.basic_count]
        self.has_derived_goals = max(task.goal.tolist(), default=NONE) >= first_derived
        self.successor, self.gained = cython.cast(GroundCursor, problem.cursor(meter)), Ints()

    @cython.cfunc
    @cython.nogil
    def step(self) -> cython.int:
        node: cython.int = 0
        self.gained.clear()
        if self.facts.size:
            if not self.open.size:
                return EXHAUSTED
            node = self._follow(self.open.pop())
            if node == NONE:
                return RUNNING
        self.nodes.load(node, self.cursor)
        goals_left = self._goals_left(self.cursor)
        self.note_estimate(goals_left)
        self.show(self.nodes, node, goals_left)
        if not goals_left:
            self.nodes.find_path(node, self.plan)
            return FOUND
        reached = self._enter(node, goals_left)
        if reached != DEAD_END:
            self._expand(node, goals_left, reached)
        return RUNNING

    @cython.cfunc
    @cython.nogil
    def _follow(self, edge: cython.int) -> cython.int:
        """The new node at the end of the edge, or NONE."""
        parent, operator = self.edges[edge + PARENT], self.edges[edge + OPERATOR]
        self.nodes.load(parent, self.cursor)
        self.successors.take(operator)
        self.meter.spend_on_item()
        node = self.nodes.add(self.cursor.child)
        if self.nodes.costs[node] != UNBOUNDED:
            return NONE
        cost = self.nodes.costs[parent] + self.successors.cost
        self.nodes.link(node, parent, operator, cost)
        self.cursor.find_gained(self.gained)
        return node

    @cython.cfunc
    @cython.nogil
    def _enter(self, node: cython.int, goals_left: cython.int) -> cython.int:
        """Sets the node's fields and `pending`. Gives the length of its trail, or DEAD_END."""
        self.facts.resize(self.facts.size + NODE, NONE)
        facts, own, parent = self.facts.data, NODE * node, NODE * self.nodes.parents[node]
        facts[own + GOALS_LEFT] = goals_left
        facts[own + DEPTH] = facts[parent + DEPTH] + 1 if node else 0
        if not node or goals_left < facts[parent + GOALS_LEFT]:
            if self.heuristic.evaluate(self.cursor) == DEAD_END:
                return DEAD_END
            facts[own + RELAXED_PLAN] = self.relaxed_plans.count
            self.relaxed_plans.append(self.heuristic.traced)
        else:
            facts[own + RELAXED_PLAN] = facts[parent + RELAXED_PLAN]
            facts[own + TRAIL] = facts[parent + TRAIL]
        self.stamp += 1
        plan, starts, pending = (
            facts[own + RELAXED_PLAN],
            self.relaxed_plans.starts.data,
            self.pending.data,
        )
        for i in range(starts[plan], starts[plan + 1]):
            pending[self.relaxed_plans.items[i]] = self.stamp
        reached: cython.int = 0
        pair = facts[own + TRAIL]
        while pair != NONE:
            pending[self.trails[pair]] = 0
            pair = self.trails[pair + 1]
            reached += 1
        for i in range(self.gained.size):
            if pending[self.gained[i]] == self.stamp:
                pending[self.gained[i]] = 0
                self.trails.push(self.gained[i])
                self.trails.push(facts[own + TRAIL])
                facts[own + TRAIL] = self.trails.size - 2
                reached += 1
        self.meter.spend(starts[plan + 1] - starts[plan] + 2 * reached)
        return reached

    @cython.cfunc
    @cython.nogil
    def _expand(self, node: cython.int, goals_left: cython.int, reached: cython.int) -> None:
        values, variable_of = self.cursor.values.data, self.cursor.task.variable_of.data
        self.novelty.enter(self.cursor)
        if not node:
            self.novelty.record(self.novelty.table(goals_left, 0), self.cursor, self.gained, False)
        self.successors.start()
        self.meter.spend(2 * self.cursor.task.basic_count)
        while self.successors.advance():
            self.meter.spend(35 + self.cursor.child.size)
            self.cursor.find_gained(self.gained)
            left: cython.int = goals_left
            count: cython.int = reached
            for j in range(self.gained.size):
                fact = self.gained[j]
                left += self.is_goal[values[variable_of[fact]]] - self.is_goal[fact]
                count += self.pending[fact] == self.stamp
            if self.has_derived_goals:
                self.successor.load(self.cursor.child)
                left = self._goals_left(self.successor)
            table = self.novelty.table(left, 0 if left < goals_left else count)
            inherits: cython.bint = left == goals_left and count == reached
            newness = self.novelty.record(table, self.cursor, self.gained, inherits)
            if newness != STALE or not left:
                rank = cython.cast(cython.longlong, newness if left else 0) << 31 | left
                self.open.push(rank, self.facts[NODE * node + DEPTH], self.edges.size)
                self.edges.push(node)
                self.edges.push(self.successors.operator)

    @cython.cfunc
    @cython.nogil
    def _goals_left(self, state: GroundCursor) -> cython.int:
        self.meter.spend(self.problem.goal.size)
        missing: cython.int = 0
        for fact in self.problem.goal:
            missing += not state.holds[fact]
        return missing
