"""Uniform-cost search in one direction, a set of equally distant states at a time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator

    from planner.search.symbolic.diagrams import Diagram, Diagrams
    from planner.search.symbolic.relations import Relation

    Image = Callable[[Relation, Diagram], Diagram]


class Direction:
    """`layers[cost]` has the states at that distance, split by the free steps that they end with.

    All that are nearer than `cost` have been expanded. If `complete`, all at `cost` are closed.
    """

    def __init__(
        self,
        diagrams: Diagrams,
        relations: list[Relation],
        image: Image,
        start: Diagram,
        invariants: list[Diagram],
    ) -> None:
        self.diagrams, self.image, self.invariants = diagrams, image, invariants
        self.free = [relation for relation in relations if not relation.cost]
        self.paid = [relation for relation in relations if relation.cost]
        self.layers = {0: [start]}
        self.closed = start
        self.open: dict[int, list[Diagram]] = {}
        self.cost, self.complete, self.exhausted = 0, not self.free, False
        self.size = diagrams.size(start)  # Of the frontier.
        self.work = 0  # Spent on the frontier so far.
        self.rate = 1.0  # The work per node that the frontier before took.

    @property
    def effort(self) -> float:
        """The work that the frontier is expected to take."""
        return max(self.rate * self.size, self.work)

    def explore(self) -> Iterator[tuple[int, Diagram] | None]:
        """Gives states as they are reached, with their cost, and None in between."""
        frontier = yield from self._possible(self.closed)
        while True:
            layer = [frontier]
            while self.free and frontier.satisfiable():
                self._turn_to(frontier)
                images = []
                for relation in self.free:
                    images.append(self._image(relation, frontier))
                    yield None
                frontier = yield from self._unseen(images)
                if frontier.satisfiable():
                    layer.append(frontier)
                    yield self._close(frontier)
            self.complete = True
            frontier = self.diagrams.any_of(layer)
            self._turn_to(frontier)
            yield None
            for relation in self.paid:
                image = self._image(relation, frontier)
                if image.satisfiable():
                    self.open.setdefault(self.cost + relation.cost, []).append(image)
                    yield self.cost + relation.cost, image
            frontier = self.diagrams.false
            while not frontier.satisfiable():
                if not self.open:
                    self.exhausted = True
                    yield None
                    return
                cost = min(self.open)
                frontier = yield from self._unseen(self.open.pop(cost))
            self.cost, self.complete = cost, not self.free
            yield self._close(frontier)

    def _turn_to(self, frontier: Diagram) -> None:
        self.rate = self.work / self.size
        self.size, self.work = self.diagrams.size(frontier), 0

    def _image(self, relation: Relation, states: Diagram) -> Diagram:
        image = self.image(relation, states)
        self.diagrams.account(self.size)
        return image

    def _unseen(self, images: list[Diagram]) -> Generator[None, None, Diagram]:
        states = self.diagrams.any_of(images) & ~self.closed
        self.diagrams.account(self.size)
        return (yield from self._possible(states))

    def _possible(self, states: Diagram) -> Generator[None, None, Diagram]:
        for invariant in self.invariants:
            yield None
            states &= invariant
            self.diagrams.account(self.size)
        return states

    def _close(self, states: Diagram) -> tuple[int, Diagram]:
        self.layers.setdefault(self.cost, []).append(states)
        self.closed |= states
        self.diagrams.account(self.size)
        return self.cost, states
