"""Uniform-cost search in one direction, a set of equally distant states at a time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator

    from planner.search.symbolic.diagrams import Diagram, Diagrams
    from planner.search.symbolic.relations import ChangedBits, TransitionRelation

MOST_GROWTH = 10  # Small frontiers mostly take overhead, so they say little of large ones.
FADING = 0.1


class Direction:
    """`layers[cost]` has the states at that distance, split by the free steps that they end with.

    All that are nearer than `cost` have been expanded. If `complete`, all at `cost` are closed.
    """

    def __init__(
        self,
        diagrams: Diagrams,
        relations: list[TransitionRelation],
        heading: int,
        start: Diagram,
        invariants: Callable[[], list[Diagram]] = list,
    ) -> None:
        self.diagrams, self.heading = diagrams, heading
        self.find_invariants = invariants
        self.free = [relation for relation in relations if not relation.cost]
        self.paid = [relation for relation in relations if relation.cost]
        self.layers = {0: [start]}
        self.closed = start
        self.open: dict[int, list[Diagram]] = {}
        self.cost, self.complete, self.exhausted = 0, not self.free, False
        self.size = diagrams.size(start)  # Of the frontier.
        self.work = 0  # Spent on the frontier so far.
        self.expected = 0.0
        self.waited = 0  # The work of the other direction since this one's last turn.

    @property
    def effort(self) -> float:
        """The work that the frontier is expected to take. A wrong guess fades with waiting."""
        return max(self.expected, self.work) - FADING * self.waited

    def explore(self) -> Iterator[tuple[int, Diagram] | None]:
        """Gives states as they are reached, with their cost.

        It gives None between any two operations, so that the other direction can take over from
        one whose diagrams explode.
        """
        self.invariants = self.find_invariants()
        frontier = self.closed
        for invariant in self.invariants:
            self.expected = self.size * self.diagrams.size(invariant)
            yield None
            frontier &= invariant
            self.size = self.diagrams.size(frontier)
        yield None
        self.work = 0
        while True:
            if self.free:
                frontier = yield from self._follow_free_steps(frontier)
            for cost, image in self._images(self.paid, frontier):
                if image.satisfiable():
                    self.open.setdefault(cost, []).append(image)
                    yield cost, image
                else:
                    yield None
            frontier = self.diagrams.false
            while self.open and not frontier.satisfiable():
                cost = min(self.open)
                frontier = yield from self._unseen(self.open.pop(cost))
            if not frontier.satisfiable():
                self.exhausted = True
                return
            self.cost, self.complete = cost, not self.free
            yield self._close(frontier)

    def _follow_free_steps(
        self, frontier: Diagram
    ) -> Generator[tuple[int, Diagram] | None, None, Diagram]:
        """Closes all states at the frontier's cost, and returns them."""
        layer = [frontier]
        while True:
            images = []
            for _, image in self._images(self.free, layer[-1]):
                images.append(image)
                yield None
            reached = yield from self._unseen(images)
            if not reached.satisfiable():
                self.complete = True
                return (yield from self._united(layer))
            layer.append(reached)
            yield self._close(reached)

    def _images(
        self, relations: list[TransitionRelation], states: Diagram
    ) -> Iterator[tuple[int, Diagram]]:
        """The first is empty, and comes as soon as the effort of the others is known."""
        size = self.diagrams.size(states)
        self.expected = self.work * min(size / self.size, MOST_GROWTH)
        self.size, self.work = size, 0
        yield self.cost, self.diagrams.false
        renamed: dict[ChangedBits, Diagram] = {}
        for relation in relations:
            if relation.bits not in renamed:
                renamed[relation.bits] = states.substitute(relation.bits.to_odd)
            image = relation.image(renamed[relation.bits], self.heading)
            self.diagrams.account(self.size + image.node_count() * relation.breadth)
            yield self.cost + relation.cost, image

    def _unseen(self, images: list[Diagram]) -> Generator[None, None, Diagram]:
        states = (yield from self._united(images)) & ~self.closed
        self.diagrams.account(self.size)
        for invariant in self.invariants:
            yield None
            states &= invariant
            self.diagrams.account(self.size)
        return states

    def _united(self, parts: list[Diagram]) -> Generator[None, None, Diagram]:
        while len(parts) > 1:
            parts.append(parts.pop(0) | parts.pop(0))
            self.diagrams.account(self.size)
            yield None
        return parts[0]

    def _close(self, states: Diagram) -> tuple[int, Diagram]:
        self.layers.setdefault(self.cost, []).append(states)
        self.closed |= states
        self.diagrams.account(self.size)
        return self.cost, states
