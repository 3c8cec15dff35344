"""Uniform-cost search from the initial state and from the goal, until the two meet.

Each turn goes to the direction whose frontier looks cheaper to expand. The search is complete and
optimal (Torralba, Alcázar, Kissmann and Edelkamp, "Efficient symbolic search for cost-optimal
planning", 2017).
"""

from __future__ import annotations

from math import gcd

from planner.containers.arrays import Ints
from planner.containers.meter import Meter
from planner.search.search import UNBOUNDED
from planner.search.symbolic.diagrams import Diagrams
from planner.search.symbolic.direction import Direction
from planner.search.symbolic.encoding import Encoding
from planner.search.symbolic.invariants import invariants
from planner.search.symbolic.order import variable_order
from planner.search.symbolic.relations import BACKWARD, FORWARD, transition_relations
from planner.spaces.ground import GroundCursor, GroundSpace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.search.symbolic.diagrams import Diagram

INVARIANT_WORK = 3_000  # Per fact in a mutex group: what the backward direction needs to start.


class Bidirectional:
    """Looks for plans that cost less than `bound`. None costs less than `lower_bound`."""

    def __init__(self, space: GroundSpace, capacity: int, meter: Meter) -> None:
        self.space, self.meter, task = space, meter, space.task
        self.diagrams = diagrams = Diagrams(capacity, meter)
        self.encoding = encoding = Encoding(task, variable_order(task, meter), diagrams)
        relations = transition_relations(encoding)
        initial = encoding.holding(task.initial.tolist())
        goal = encoding.holding(task.goal.tolist())
        self.forward = Direction(diagrams, relations, FORWARD, initial)
        self.backward = Direction(diagrams, relations, BACKWARD, goal, lambda: invariants(encoding))
        self.backward.expected = INVARIANT_WORK * task.mutex_groups.items.size
        self.unit = gcd(*[relation.cost for relation in relations])
        self.bound, self.lower_bound = UNBOUNDED, 0

    def plans(self) -> Iterator[list[int] | None]:
        """Gives ever cheaper plans, and None in between, until the bounds meet."""
        forward, backward = self.forward, self.backward
        steps = {forward: forward.explore(), backward: backward.explore()}
        yield self._meet(forward, backward, 0, forward.closed)
        while self.lower_bound < self.bound:
            direction, other = forward, backward
            if backward.effort < forward.effort:
                direction, other = backward, forward
            started = self.meter.work
            reached = next(steps[direction], None)
            plan = None if reached is None else self._meet(direction, other, *reached)
            direction.work += self.meter.work - started
            direction.waited, other.waited = 0, other.waited + self.meter.work - started
            # A cheaper plan would have a step from a state that one direction has expanded to
            # one that the other has closed, or a state that both have closed.
            lower = forward.cost + backward.cost
            lower += self.unit * (forward.complete and backward.complete)
            self.lower_bound = self.bound if direction.exhausted else min(lower, self.bound)
            yield plan

    def _meet(
        self, direction: Direction, other: Direction, cost: int, states: Diagram
    ) -> list[int] | None:
        """The cheapest plan that the other direction has through these states, if under bound."""
        states &= other.closed
        self.diagrams.account(direction.size)
        if not states.satisfiable():
            return None
        for rest, layer in other.layers.items():
            if cost + rest >= self.bound:
                break
            for part in layer:
                common = states & part
                self.diagrams.account()
                if common.satisfiable():
                    costs = (cost, rest) if direction is self.forward else (rest, cost)
                    self.bound = cost + rest
                    return self._plan(self.encoding.pick(common), *costs)
        return None

    def _plan(self, middle: list[int], before: int, after: int) -> list[int]:
        first = list(self._retrace(self.forward, middle, before))
        second = list(self._retrace(self.backward, middle, after))
        state, layout = GroundCursor(self.space, self.meter), self.space.layout
        plan, applicable = [], Ints()
        for facts in [*reversed(first), middle, *second][1:]:
            words = [0] * layout.width
            for fact in facts:
                words[layout.word_of[fact]] |= layout.bits[fact]
            state.find_applicable(applicable)
            for operator in sorted(applicable.tolist(), key=state.cost):
                state.apply(operator)
                if state.child.tolist() == words:
                    plan.append(operator)
                    break
            state.step(plan[-1])
        return plan

    def _retrace(self, direction: Direction, state: list[int], cost: int) -> Iterator[list[int]]:
        """The states on the way from one that was reached at `cost` to the direction's start."""
        layers, states = direction.layers, self.encoding.holding(state)
        own = layers.get(cost, [])
        depth = next((i for i, part in enumerate(own) if (part & states).satisfiable()), 0)
        while cost or depth:
            cost, depth, states = next(self._steps_back(direction, states, cost, depth))
            state = self.encoding.pick(states)
            states = self.encoding.holding(state)
            yield state

    def _steps_back(
        self, direction: Direction, states: Diagram, cost: int, depth: int
    ) -> Iterator[tuple[int, int, Diagram]]:
        back = BACKWARD if direction is self.forward else FORWARD
        for relation in direction.free if depth else direction.paid:
            layer = direction.layers.get(cost - relation.cost)
            if layer:
                sources = relation.image(states.substitute(relation.bits.to_odd), back)
                for earlier in [depth - 1] if depth else range(len(layer)):
                    common = sources & layer[earlier]
                    self.diagrams.account()
                    if common.satisfiable():
                        yield cost - relation.cost, earlier, common
