"""All reachable states as one diagram, to see whether the goal is among them.

With no costs or layers to keep, each relation works on what those before it have just reached. This
*chaining* takes fewer rounds than breadth-first search, on smaller diagrams (Roig, Cortadella and
Pastor 1995). It finds no plan.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.search.search import UNBOUNDED
from planner.search.symbolic.diagrams import Diagrams
from planner.search.symbolic.encoding import Encoding
from planner.search.symbolic.order import variable_order
from planner.search.symbolic.relations import FORWARD, transition_relations
from planner.spaces.ground import GroundSpace
from planner.transforms.costs import with_search_costs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

RELATION_NODES = 300  # Larger relations would be fewer, and chain less.


class Reachability:
    """It is run as `Bidirectional` is. Its `lower_bound` rises only when there is no plan."""

    def __init__(self, space: GroundSpace, capacity: int, meter: Meter) -> None:
        task = with_search_costs(space.task, [1] * space.task.operators.count)
        self.diagrams = Diagrams(capacity, meter)
        encoding = Encoding(task, variable_order(task, meter), self.diagrams)
        self.relations = transition_relations(encoding, RELATION_NODES)
        self.reached = encoding.holding(task.initial.tolist())
        self.goal = encoding.holding(task.goal.tolist())
        self.bound, self.lower_bound = UNBOUNDED, 0

    def plans(self) -> Iterator[None]:
        while not (self.reached & self.goal).satisfiable():
            before, size = self.reached, self.diagrams.size(self.reached)
            for relation in self.relations:
                image = relation.image(self.reached.substitute(relation.bits.to_odd), FORWARD)
                self.reached |= image
                self.diagrams.account(size * (2 + relation.breadth), calls=3)
            if self.reached == before:
                self.lower_bound = UNBOUNDED
                yield None
                return
            yield None
