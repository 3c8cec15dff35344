"""Best-first width search, BFWS(f5) (Lipovetzky and Geffner 2017).

States are ordered by novelty, then by goals left. Novelty is measured among the states with as
many goals left and as many facts of the last relaxed plan reached. A relaxed plan is worked out
only where a goal was just gained, so a step is far cheaper than in a search on FF. States that
are not novel are dropped: the search is polynomial, and incomplete.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue
from planner.heuristics.additive import RelaxationHeuristic
from planner.heuristics.heuristic import DEAD_END
from planner.heuristics.novelty import NOT_NOVEL, Novelty
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Nodes, Search
from planner.spaces.ground import GroundCursor
from planner.spaces.space import Problem

SUCCESSOR_WORK = 35  # For its place in the tables of novelty, and in the open list.


@cython.cclass
class WidthSearch(Search):
    heuristic: RelaxationHeuristic
    cursor: GroundCursor  # `state`, as what it is.
    novelty: Novelty
    nodes: Nodes
    open: BucketQueue  # Of edges, each of which is a position in the next two.
    edge_parents: Ints
    edge_operators: Ints
    goals_left: Ints  # Per node, as are the next three.
    depths: Ints
    relaxed_plan_of: Ints
    last_gain_of: Ints
    relaxed_plans: Lists  # The facts that each reaches.
    # A gain is a fact of its relaxed plan that a path has reached. Each links to the one before.
    gain_facts: Ints
    earlier_gains: Ints
    pending: Marks  # The facts of the relaxed plan at hand that its path has not reached.
    is_goal: Ints
    has_derived_goals: cython.bint
    successor: GroundCursor
    gained: Ints

    def __init__(
        self, problem: Problem, meter: Meter, heuristic: RelaxationHeuristic, *, width: int
    ) -> None:
        Search.__init__(self, problem, meter, complete=False)
        self.cursor, task = cython.cast(GroundCursor, self.state), heuristic.task
        self.heuristic, self.is_goal = heuristic, heuristic.is_goal
        self.novelty = Novelty(task, heuristic.unary.relaxation.is_needed, meter, pairs=width == 2)
        self.nodes, self.open = Nodes(problem.start, meter), BucketQueue()
        self.edge_parents, self.edge_operators = Ints(), Ints()
        self.goals_left, self.depths, self.relaxed_plan_of = Ints(), Ints(), Ints()
        self.last_gain_of, self.gain_facts, self.earlier_gains = Ints(), Ints(), Ints()
        self.relaxed_plans, self.pending = Lists(), Marks(task.fact_count)
        first_derived = task.first_fact[task.basic_count]
        self.has_derived_goals = max(task.goal.tolist(), default=NONE) >= first_derived
        self.successor, self.gained = cython.cast(GroundCursor, problem.cursor(meter)), Ints()

    @cython.nogil
    def step(self) -> cython.int:
        node: cython.int = 0
        self.gained.clear()
        if self.depths.size:
            if not self.open.size:
                return EXHAUSTED
            node = self._follow(self.open.pop())
            if node == NONE:
                return RUNNING
        self.nodes.load(node, self.cursor)
        goals_left = self._count_goals_left(self.cursor)
        self.note_estimate(goals_left)
        self.show(self.nodes, node, goals_left)
        if not goals_left:
            self.nodes.find_path(node, self.plan)
            return FOUND
        reached = self._enter(node, goals_left)
        if reached != DEAD_END:
            self._expand(node, goals_left, reached)
        return RUNNING

    @cython.nogil
    def _follow(self, edge: cython.int) -> cython.int:
        """The new node at the end of the edge, or NONE."""
        parent, operator = self.edge_parents[edge], self.edge_operators[edge]
        self.nodes.load(parent, self.cursor)
        self.successors.take(operator)
        self.meter.spend_on_item()
        node = self.nodes.add(self.cursor.child)
        if not self.nodes.is_new(node):
            return NONE
        cost = self.nodes.costs[parent] + self.successors.cost
        self.nodes.link(node, parent, operator, cost)
        self.cursor.find_gained(self.gained)
        return node

    @cython.nogil
    def _enter(self, node: cython.int, goals_left: cython.int) -> cython.int:
        """Records a new node, and fills `pending`. Gives its number of gains, or DEAD_END."""
        parent = self.nodes.parents[node]
        needs_plan: cython.bint = parent == NONE or goals_left < self.goals_left[parent]
        plan = self.relaxed_plans.count if needs_plan else self.relaxed_plan_of[parent]
        self.goals_left.push(goals_left)
        self.depths.push(0 if parent == NONE else self.depths[parent] + 1)
        self.relaxed_plan_of.push(plan)
        self.last_gain_of.push(NONE if needs_plan else self.last_gain_of[parent])
        if needs_plan:
            if self.heuristic.evaluate(self.cursor) == DEAD_END:
                return DEAD_END
            self.relaxed_plans.append(self.heuristic.traced)
        self.pending.clear()
        for fact in self.relaxed_plans[plan]:
            self.pending.add(fact)
        reached: cython.int = 0
        gain = self.last_gain_of[node]
        while gain != NONE:
            self.pending.remove(self.gain_facts[gain])
            gain = self.earlier_gains[gain]
            reached += 1
        for fact in self.gained:
            if self.pending.has(fact):
                self.pending.remove(fact)
                self.earlier_gains.push(self.last_gain_of[node])
                self.last_gain_of[node] = self.gain_facts.size
                self.gain_facts.push(fact)
                reached += 1
        self.meter.spend(self.relaxed_plans.length(plan) + 2 * reached)
        return reached

    @cython.nogil
    def _expand(self, node: cython.int, goals_left: cython.int, reached: cython.int) -> None:
        self.novelty.enter(self.cursor)
        if not node:
            self.novelty.record(self.novelty.table(goals_left, 0), self.cursor, self.gained, False)
            self.novelty.record_gaps(self.cursor)
        self.successors.start()
        while self.successors.advance():
            self.meter.spend(SUCCESSOR_WORK + self.cursor.child.size)
            self.cursor.find_gained(self.gained)
            left: cython.int = goals_left
            count: cython.int = reached
            for fact in self.gained:
                lost = self.cursor.values[self.cursor.task.variable_of[fact]]
                left += self.is_goal[lost] - self.is_goal[fact]
                count += self.pending.has(fact)
            if self.has_derived_goals or self.cursor.has_numbers:
                self.successor.load(self.cursor.child)
                left = self._count_goals_left(self.successor)
            table = self.novelty.table(left, 0 if left < goals_left else count)
            inherits: cython.bint = left == goals_left and count == reached
            novelty = self.novelty.record(table, self.cursor, self.gained, inherits)
            if self.cursor.has_numbers and self.novelty.record_gaps(self.successor):
                novelty = 1
            if novelty != NOT_NOVEL or not left:
                rank = cython.cast(cython.longlong, novelty if left else 0) << 31 | left
                self.open.push(rank, self.depths[node], self.edge_parents.size)
                self.edge_parents.push(node)
                self.edge_operators.push(self.successors.operator)

    @cython.nogil
    def _count_goals_left(self, state: GroundCursor) -> cython.int:
        self.meter.spend(self.problem.goal.size)
        missing: cython.int = 0
        for fact in self.problem.goal:
            missing += not state.holds[fact]
        return missing
