"""Beam search over jobs, nearest first, with a width that doubles (after Zhang 1998).

A layer has the states with as many jobs left, so that like is compared with like: by the metric so
far, plus what those jobs cost. Width 1 is the script that always takes the cheapest next job. When
a layer comes up empty, the search goes back to the states that were left out last.

Rewards are jobs that need not be done. Each takes a state one layer on, and where few other jobs
are left, a state goes on only if the goal can still be reached from it.
"""

from __future__ import annotations

import cython

from planner.analysis.transitions import NO_WAY
from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.meter import Meter
from planner.containers.queues import Heap
from planner.heuristics.heuristic import DEAD_END, Heuristic
from planner.search.milestones.job_list import JobList
from planner.search.milestones.journey import Journey
from planner.search.milestones.reserves import Reserves
from planner.search.milestones.roles import Roles
from planner.search.pruning.dominance import UndominatedStates
from planner.search.search import EXHAUSTED, FOUND, RUNNING, Search
from planner.spaces.space import Problem

MOST_WIDTH = 1 << 14
MOST_WORDS = 1 << 25  # Of the states and legs of one pass. More would allow a wider last pass.
# More of each of these would find more ways on, and take longer over each state.
LEAST_CHILDREN = 2
MOST_CHILDREN = 8
TRIES_PER_CHILD = 3
ERRAND_DEPTH = 3
PATIENCE = 200
LEAST_RETREATS = 16
FEW_JOBS = 8
TESTING_PART = 4
ALLOWANCE_PER_REWARD = 8  # A reward that can be had for ever must not keep a pass from ending.

STRANDED = 1 << 56  # Added to the rank of a state from which a used resource cannot be refilled.
MOST_RANK = 1 << 53


@cython.cclass
class BeamSearch(Search):
    """It gives FOUND for each pass that ends with a better plan. `dead_ends` is any heuristic."""

    roles: Roles
    journey: Journey
    todo: JobList
    reserves: Reserves
    dead_ends: Heuristic
    testing_work: cython.longlong  # Spent on that heuristic. NONE once it has found one.
    has_plan: cython.bint
    best_value: cython.longlong

    # The rest is about the pass at hand.
    width: cython.int
    has_gained: cython.bint
    was_full: cython.bint  # Some layer has had no room, so a wider pass may find more.
    layer: cython.longlong  # The jobs that are left in it.
    room: cython.int  # For so many more states of the layer.
    retreats: cython.int  # It may go back so many more times.
    nodes: UndominatedStates
    parents: Ints  # Per node, as are the next three.
    allowances: Ints  # It may take so many more rewards.
    costs: Longs
    legs: Lists
    open: Heap  # Most jobs left first.
    left_out: Heap  # Fewest jobs left first.

    def __init__(self, problem: Problem, meter: Meter, roles: Roles, dead_ends: Heuristic) -> None:
        Search.__init__(self, problem, meter, complete=False)
        self.roles, self.dead_ends, self.testing_work = roles, dead_ends, 0
        self.journey = Journey(roles, meter, patience=PATIENCE, seed=1)
        self.todo = JobList(self.journey.gauge, self.journey.state)
        self.reserves, self.has_plan, self.has_gained = Reserves(self.journey), False, False
        self.nodes = UndominatedStates(roles.space, roles.resources, meter)
        self.parents, self.allowances, self.costs, self.legs = Ints(), Ints(), Longs(), Lists()
        self.open, self.left_out, self.width = Heap(), Heap(), 1
        self._start_pass()

    @cython.nogil
    def step(self) -> cython.int:
        if not self.open.size and self.left_out.size and self.retreats:
            self._retreat()
        is_too_large: cython.bint = self.nodes.states.cells.size + self.legs.items.size > MOST_WORDS
        if is_too_large or not self.open.size:
            if self.has_gained:
                self.has_gained = False
                return FOUND
            return EXHAUSTED if is_too_large else self._next_pass()
        jobs_left, rank = -self.open.least_key(), self.open.ties[0]
        node = self.open.pop()
        if jobs_left != self.layer:
            self.layer, self.room = jobs_left, self.width
        if self.nodes.is_dominated[node]:
            return RUNNING
        if not self.room:
            self.left_out.push(jobs_left, rank, node)
            self.was_full = True
        elif not self._is_dead_end(node) and self._expand(node):
            self.room -= 1
        return RUNNING

    @cython.nogil
    def _next_pass(self) -> cython.int:
        """Until there is a plan, each width is tried with both kinds of job."""
        if not self.has_plan:
            self.todo.whole_goals = not self.todo.whole_goals
        if self.has_plan or not self.todo.whole_goals:
            if self.width >= (MOST_WIDTH if self.was_full else 2 * MOST_CHILDREN):
                return EXHAUSTED
            self.width *= 2
        self._start_pass()
        return RUNNING

    @cython.nogil
    def _start_pass(self) -> None:
        self.nodes.clear()
        self.parents.clear()
        self.allowances.clear()
        self.costs.truncate(0)
        self.legs.truncate(0)
        self.left_out.clear()
        self.layer, self.was_full = NO_WAY, False
        self.retreats = LEAST_RETREATS + self.roles.goals.size
        self.journey.restart(self.problem.start, 0, 0)
        self._keep(NONE, ALLOWANCE_PER_REWARD * self.todo.rewards.size, 0)

    @cython.nogil
    def _note_plan(self, node: cython.int) -> None:
        """The journey has gone from the node to the goal."""
        self.retreats = 0
        if self.has_plan and self.journey.value() >= self.best_value:
            return
        self.has_plan, self.has_gained, self.best_value = True, True, self.journey.value()
        self.plan.assign(self.journey.steps)
        self.plan.reverse()
        while node != NONE:
            for position in range(self.legs.length(node) - 1, -1, -1):
                self.plan.push(self.legs.item(node, position))
            node = self.parents[node]
        self.plan.reverse()

    @cython.nogil
    def _retreat(self) -> None:
        """To the last layer from which states were left out."""
        self.retreats -= 1
        jobs_left, self.layer = self.left_out.least_key(), NO_WAY
        while self.left_out.size and self.left_out.least_key() == jobs_left:
            rank = self.left_out.ties[0]
            self.open.push(-jobs_left, rank, self.left_out.pop())

    @cython.nogil
    def _is_dead_end(self, node: cython.int) -> cython.bint:
        """Until the test has found one, it gets only a part of the work."""
        if TESTING_PART * self.testing_work > self.meter.work:
            return False
        before = self.meter.work
        self.state.load_row(self.nodes.states, node)
        is_dead: cython.bint = self.dead_ends.evaluate(self.state) == DEAD_END
        self.evaluated += 1
        if is_dead or self.testing_work == NONE:
            self.testing_work = NONE
        else:
            self.testing_work += self.meter.work - before
        return is_dead

    @cython.nogil
    def _return_to(self, node: cython.int) -> None:
        self.journey.restart(
            self.nodes.states.cells, node * self.nodes.states.width, self.costs[node]
        )

    @cython.nogil
    def _expand(self, node: cython.int) -> cython.bint:
        """False if it turns out to lead to no goal."""
        self.successors.expanded += 1
        self._return_to(node)
        self.todo.fill()
        allowance = self.allowances[node]
        if not self.todo.jobs.size or (allowance and self.layer - allowance <= FEW_JOBS):
            if not self.journey.establish(self.journey.goal, 0, ERRAND_DEPTH):
                return False
            self._note_plan(node)
            self._return_to(node)
        if allowance:
            self.todo.add_rewards()
        wanted = min(LEAST_CHILDREN + self.width // 2, MOST_CHILDREN)
        children: cython.int = 0
        for _ in range(TRIES_PER_CHILD * wanted if self.todo.jobs.size else 0):
            children += self._try(node, self.todo.next_job(children > 0))
            if children == wanted:
                break
        return True

    @cython.nogil
    def _try(self, node: cython.int, job: cython.int) -> cython.bint:
        """If the job would leave a resource too low to refill, it tries refilling it first."""
        is_reward: cython.bint = job >= 0 and self.roles.costs[job] < 0
        allowance: cython.int = max(0, self.allowances[node] - is_reward)
        self._return_to(node)
        if not self._do(job):
            return False
        resource = self.reserves.stranded()
        if resource == NONE:
            return self._keep(node, allowance, 0)
        self._keep(node, allowance, STRANDED)
        self._return_to(node)
        if not (self.reserves.refill(resource) and self._do(job)):
            return False
        return self.reserves.stranded() == NONE and self._keep(node, allowance, 0)

    @cython.nogil
    def _do(self, job: cython.int) -> cython.bint:
        self.successors.generated += 1
        if job < 0:
            return self.journey.approach(~job, ERRAND_DEPTH)
        return self.journey.perform(job, ERRAND_DEPTH)

    @cython.nogil
    def _keep(
        self, parent: cython.int, allowance: cython.int, penalty: cython.longlong
    ) -> cython.bint:
        """Opens the end of the journey, if it has fewer jobs left than the layer at hand."""
        if self.journey.state.satisfies(self.problem.goal):
            self._note_plan(parent)
            if not allowance:
                return True
        jobs_left, value = allowance + self.todo.count_left(), self.journey.value()
        node = self.nodes.add(self.journey.state, value) if jobs_left < self.layer else NONE
        if node == NONE:
            return False
        rank: cython.double = value * self.roles.weight_per_cost + self.todo.weight_left
        rank = max(-MOST_RANK, min(rank, MOST_RANK))
        self.open.push(-jobs_left, cython.cast(cython.longlong, rank) + penalty, node)
        self.parents.push(parent)
        self.allowances.push(allowance)
        self.costs.push(self.journey.cost)
        self.legs.append(self.journey.steps)
        return True
