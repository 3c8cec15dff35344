"""Tells the jobs of a task from the travel between them.

A *key* variable is one that a goal is about, or that cannot be put back. An operator that changes
one, or moves a number in the goal, or earns a reward, is a *job*: a delivery, a booking. The others
are *auxiliary*: driving, turning, charging. A goal that the other goals' jobs keep undoing, such as
being home at the end, is *late*. It is left until last, and does not make its variable a key.
"""

from __future__ import annotations

import cython

from planner.analysis.resources import Resources
from planner.analysis.transitions import NO_WAY, Distances, Transitions, fact_of, possible_effects
from planner.containers.arrays import NONE, Doubles, Ints, Lists, Longs, grouped
from planner.containers.marks import Marks
from planner.containers.meter import Meter
from planner.ground_task.task import MAX_COST, GroundTask
from planner.ground_task.terms import Linear, approximately
from planner.heuristics.relaxation import Relaxation, relaxation_of
from planner.search.milestones.disturbance import Disturbance
from planner.spaces.ground import GroundCursor, GroundSpace
from planner.spaces.workspace import Workspace

# A *weight* stands for a cost, scaled so that a typical step weighs USUAL_WEIGHT. In a distance,
# each job on the way adds JOB, so that ways with fewer jobs come first.
USUAL_WEIGHT = 4096
MOST_WEIGHT = 1 << 24
FREE_DISCOUNT = 4  # So many typical uses of a resource weigh as much as a typical step.
JOB = 1 << 36

MOST_PAIRS = 1_000_000
MOST_PAIRS_PER_SIZE = 50


@cython.cclass
class Roles:
    """A *part* of a state is a variable, or a slot numbered after the variables."""

    task: GroundTask
    space: GroundSpace
    relaxation: Relaxation
    resources: Resources
    effects: Lists  # Per operator, as are the next five: the facts that it may make true.
    changed: Lists  # Parts.
    weights: Longs
    costs: Doubles  # What it would add to the metric at the start, which may be negative.
    is_auxiliary: Ints
    refills: Ints  # The resource that an auxiliary operator adds to, or NONE.
    weight_per_cost: cython.double
    achievers: Lists  # Per fact, as is the next: operators.
    axioms: Lists
    refillers: Lists  # Per slot.
    goals: Ints  # Those that are not late.
    goal_of: Ints  # Per variable, its fact among them, or NONE.
    in_goal: Ints  # Per slot, whether one of them reads it.
    is_key: Ints  # Per variable.
    needs: Lists  # Per part, those that it is worked out from, or that auxiliary changes test.
    graph: Transitions
    # Per comparison: the lightest achiever, and the least weight for a unit of gap.
    least_weights: Longs
    rates: Doubles

    def __init__(
        self, space: GroundSpace, relaxation: Relaxation, resources: Resources, meter: Meter
    ) -> None:
        self.space, self.task, task = space, space.task, space.task
        self.resources, self.effects = resources, possible_effects(task, meter)
        self.relaxation, self.axioms = relaxation, grouped(task.axiom_heads, task.fact_count)
        start = space.cursor(meter)
        self._weigh(start)
        self._find_changed(meter)
        self._find_achievers(relaxation, meter)
        self._find_goals(start)
        self._find_keys(meter)
        self._find_auxiliaries(meter)
        weights = Longs(task.operators.count)
        for operator in range(weights.size):
            weights[operator] = self.weights[operator] + JOB * (1 - self.is_auxiliary[operator])
        self.graph = Transitions(task, self.achievers, weights, meter)
        self._rate_comparisons(relaxation, weights)
        self._find_needs(meter)

    @cython.cfunc
    def _weigh(self, start: GroundCursor) -> None:
        task, changes = self.task, self.resources.changes
        final = task.numerics.expressions[task.numerics.final] if start.numbers.final.size else None
        worth = Doubles([0.0] * len(task.numerics.initial))
        if isinstance(final, Linear):
            for slot, each in final.weights.items():
                worth[slot] = approximately(each * task.scale.factor)
        self.weights = Longs(task.operators.count)
        self.costs = Doubles([0.0] * task.operators.count)
        total: cython.double = 0
        paid: cython.double = 0
        for operator in start.meter.each(task.operators.count):
            cost: cython.double = start.signed_cost(operator)
            for change in changes.of_operator[operator]:
                cost += worth[changes.slots[change]] * changes.amounts[change]
            self.costs[operator] = cost = cost if cost < MAX_COST else 0  # Or else it is undefined.
            if cost:
                total, paid = total + abs(cost), paid + 1
        self.weight_per_cost = USUAL_WEIGHT * paid / total if paid else 1
        for operator in range(task.operators.count):
            weight: cython.double = self.costs[operator] * self.weight_per_cost
            if weight <= 0:  # A step that is free may still take time or fuel.
                weight = USUAL_WEIGHT * self.resources.relative_use(operator) / FREE_DISCOUNT
            self.weights[operator] = 1 + cython.cast(cython.longlong, min(weight, MOST_WEIGHT))

    @cython.cfunc
    def _find_changed(self, meter: Meter) -> None:
        self.changed = Lists()
        for operator in meter.each(self.effects.count):
            start = self.changed.items.size
            for fact in self.effects[operator]:
                self.changed.items.push(self.task.variable_of[fact])
            for change in self.resources.changes.of_operator[operator]:
                slot = self.resources.changes.slots[change]
                self.changed.items.push(self.task.variable_count + slot)
            self.changed.items.sort_unique(start)
            self.changed.close()

    @cython.cfunc
    def _find_goals(self, start: GroundCursor) -> None:
        """A goal is late if several other goals or rewards undo it, but not if most goals are."""
        task, disturbance = self.task, Disturbance(start, self.effects, self.resources)
        for goal in task.goal:
            disturbance.start(goal)
            for operator in self.achievers[goal]:
                disturbance.add(operator)
        has_rewards: cython.bint = False
        for operator in range(task.operators.count):
            if self.costs[operator] < 0:
                has_rewards = True
                disturbance.start(NONE)
                disturbance.add(operator)
        self.goal_of, self.goals = Ints(task.variable_count, NONE), Ints()
        for goal in task.goal:
            # One of several vehicles may serve only some of the goals.
            if disturbance.of(goal) < max(2, task.goal.size // 8):
                self.goals.push(goal)
        if 2 * self.goals.size < task.goal.size and not has_rewards:
            self.goals.assign(task.goal)
        self.in_goal = Ints(self.resources.directions.size)
        for goal in self.goals:
            self.goal_of[task.variable_of[goal]] = goal
            for slot in self.resources.read[task.variable_of[goal]]:
                self.in_goal[slot] = True

    @cython.cfunc
    def _find_achievers(self, relaxation: Relaxation, meter: Meter) -> None:
        reached, relaxed = Lists(), relaxation.first_numeric
        for operator in range(self.effects.count):
            reached.items.extend_list(self.effects, operator)
            while relaxed < relaxation.operators.size and relaxation.operators[relaxed] == operator:
                reached.items.extend_list(relaxation.effects, relaxed)
                relaxed += 1
            reached.close()
        self.achievers = reached.inverted(self.task.fact_count, meter)

    @cython.cfunc
    def _find_keys(self, meter: Meter) -> None:
        task = self.task
        graph = Transitions(task, self.achievers, self.weights, meter)
        onward = Distances(graph, meter, backward=False)
        back = Distances(graph, meter, backward=True)
        self.is_key = Ints(task.variable_count)
        for variable in range(task.basic_count):
            start, stranded = task.initial[variable], 0
            for fact in task.facts_of[variable]:
                stranded += onward.between(start, fact) < NO_WAY <= back.between(start, fact)
            self.is_key[variable] = stranded or self.goal_of[variable] != NONE

    @cython.cfunc
    def _find_auxiliaries(self, meter: Meter) -> None:
        """An operator that reaches a goal in passing, whatever was before, is auxiliary too."""
        task, resources, changes = self.task, self.resources, self.resources.changes
        self.is_auxiliary = Ints(task.operators.count)
        self.refills = Ints(task.operators.count, NONE)
        for operator in meter.each(task.operators.count):
            is_job: cython.bint = self.costs[operator] < 0
            moves: cython.bint = False
            for fact in self.effects[operator]:
                variable = task.variable_of[fact]
                moves |= not self.is_key[variable]
                if self.is_key[variable]:
                    before = fact_of(task, variable, task.operators.preconditions, operator)
                    is_job |= fact != self.goal_of[variable] or before != NONE
            is_job |= not moves and self.effects.length(operator) > 0
            refilled: cython.int = NONE
            for change in changes.of_operator[operator]:
                is_job |= self.in_goal[changes.slots[change]] != 0
                if resources.is_refill(change):
                    refilled = changes.slots[change]
            self.is_auxiliary[operator] = not is_job
            self.refills[operator] = NONE if is_job else refilled
        self.refillers = grouped(self.refills, resources.directions.size)

    @cython.cfunc
    def _rate_comparisons(self, relaxation: Relaxation, weights: Longs) -> None:
        count = self.task.numerics.comparison_facts.size
        self.least_weights = Longs(count, NO_WAY)
        self.rates = Doubles([MOST_WEIGHT * 1.0] * count)
        for number in range(relaxation.comparisons.size):
            operator = relaxation.operators[relaxation.first_numeric + number]
            comparison = relaxation.comparisons[number]
            if self.resources.is_deadline(self.task.numerics.comparison_facts[comparison]):
                continue
            stride: cython.double = abs(relaxation.changes[number]) or 1
            self.least_weights[comparison] = min(self.least_weights[comparison], weights[operator])
            self.rates[comparison] = min(self.rates[comparison], self.weights[operator] / stride)

    @cython.cfunc
    def _find_needs(self, meter: Meter) -> None:
        task, self.needs = self.task, Lists()
        part_count = task.variable_count + self.resources.directions.size
        changers, listed = self.changed.inverted(part_count, meter), Marks(part_count)
        for part in range(part_count):
            listed.clear()
            for operator in changers[part]:
                if self.is_auxiliary[operator]:
                    self._list_variables(task.operators.preconditions, operator, listed)
            if task.basic_count <= part < task.variable_count:
                for axiom in self.axioms[task.first_fact[part]]:
                    self._list_variables(task.axiom_bodies, axiom, listed)
                for slot in self.resources.read[part]:
                    self.needs.items.push(task.variable_count + slot)
            self.needs.close()
            meter.spend(10 + 8 * changers.length(part))

    @cython.cfunc
    def _list_variables(self, facts: Lists, index: cython.int, listed: Marks) -> None:
        for fact in facts[index]:
            if listed.add(self.task.variable_of[fact]):
                self.needs.items.push(self.task.variable_of[fact])

    @cython.nogil
    def shared_parts(self, one: cython.int, other: cython.int) -> cython.int:
        """How many parts both operators change."""
        count: cython.int = 0
        for part in self.changed[one]:
            count += self.changed.has(other, part)
        return count


def roles_of(workspace: Workspace, meter: Meter) -> Roles | None:
    """None if operators are very wide, since it takes the square of an operator's size."""

    def build() -> Roles | None:
        task = workspace.task
        if _pairs_of_facts(task) > MOST_PAIRS + MOST_PAIRS_PER_SIZE * task.size:
            return None
        space, relaxation = workspace.exact_space(meter), relaxation_of(workspace, meter)
        return Roles(space, relaxation, resources_of(workspace, meter), meter)

    return workspace.shared("roles", build)


def resources_of(workspace: Workspace, meter: Meter) -> Resources:
    return workspace.shared("resources", lambda: Resources(workspace.task, meter))


def _pairs_of_facts(task: GroundTask) -> int:
    total: cython.longlong = 0
    for operator in range(task.operators.count):
        effects: cython.longlong = task.operators.effects.length(operator)
        for effect in task.operators.conditionals[operator]:
            effects += task.operators.conditional_effects.length(effect)
            effects += task.operators.assignment_count(effect)
        total += effects * (effects + task.operators.preconditions.length(operator))
    return total
