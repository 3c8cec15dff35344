"""Walks back from a goal over the conditions that never hold, and keeps a chain to each.

Doubts are on the scale of `near_misses`. A chain has the sum of those of its links.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush

from planner.explaining.claims import Claim, Link, Skipped
from planner.explaining.conditions import unsigned
from planner.explaining.instances import FLUENT_LACK
from planner.explaining.reach import Reach
from planner.explaining.ways import Way, Ways
from planner.model.formulas import Atom, Comparison, Condition
from planner.model.syntax import symbols_in
from planner.model.task import Ground
from planner.model.value import Value

MOST_LINKS = 5  # A longer chain is shown without its middle.
LINK = 0.01  # Each link adds this doubt, so that of two equal chains the shorter wins.
# A link adds more if its action lacks something else too. A fluent may be missing for the same
# reason, but a static fact would be a second slip.
OTHER_FLUENT_LACK = 0.2
OTHER_STATIC_LACK = 3
CROWDING = 0.1  # More makes the walk turn sooner from one predicate's conditions to another's.


class Excuse(Value):
    """A chain and its end. It may end in a missing `fact`, a `surplus` one, or a `conflict`."""

    doubt: float
    links: tuple[Link, ...]
    end: tuple[Claim, ...]
    fact: Ground | None = None
    conflict: tuple[Condition, ...] = ()
    surplus: Ground | None = None

    @property
    def claims(self) -> tuple[Claim, ...]:
        if len(self.links) <= MOST_LINKS:
            return (*self.links, *self.end)
        return (*self.links[:2], Skipped(self.links[2:-2]), *self.links[-2:], *self.end)


class Chain(Value):
    """From the goal back to `wanted`."""

    wanted: Condition
    doubt: float = 0
    links: tuple[Link, ...] = ()

    def to(self, action: Ground | None, needs: tuple[Condition, ...], doubt: float = 0) -> Chain:
        links, wanted = self.links, self.wanted
        if action is None and links and links[-1].action is None:
            if not isinstance(unsigned(wanted), Atom):  # A case of a case needs no line.
                links, wanted = links[:-1], links[-1].wanted
        return Chain(needs[0], self.doubt + LINK + doubt, (*links, Link(wanted, action, needs)))

    def ended(self, doubt: float, *end: Claim, fact: Ground | None = None) -> Excuse:
        return Excuse(self.doubt + doubt, self.links, end, fact)


class Walk:
    """`ways` has the conditions that were met before the budget fell to the `reserve`."""

    def __init__(self, reach: Reach, goal: Condition, reserve: int) -> None:
        self.budget, self.goal, self._finder = reach.budget, goal, Ways(reach)
        self._weight = self._finder.instances.weight
        self.ways: dict[Condition, list[Way]] = {}
        # Predicates take turns, so that a walk that is cut short has still gone deep.
        crowds: dict[frozenset[str], int] = {}
        queue, met = [(0.0, 0, 0.0, goal)], {goal: 0.0}
        while queue:
            _, _, doubt, wanted = heappop(queue)
            short = self.ways and self.budget.left < reserve
            if wanted in self.ways or (short and self._weight(wanted) == FLUENT_LACK):
                continue
            self.ways[wanted] = self.ways_to(wanted)
            for _, lack, burden in self._steps(wanted):
                if doubt + burden < met.get(lack, float("inf")):
                    crowd = frozenset(symbols_in(lack))
                    crowds[crowd] = crowds.get(crowd, 0) + (lack not in met)
                    met[lack] = doubt + burden
                    turn = met[lack] + CROWDING * crowds[crowd]
                    heappush(queue, (turn, self.budget.meter.work, met[lack], lack))

    def ways_to(self, wanted: Condition) -> list[Way]:
        """Without those that lack all that another does, and more."""
        ways = list(self._finder.to(wanted))
        if isinstance(unsigned(wanted), Comparison):
            # An action that can be done, and is not enough, explains nothing.
            done = {way.action[0] for way in ways if way.action and not way.lacks}
            ways = [way for way in ways if way.action and way.action[0] not in done]
        lacks = [frozenset(way.lacks) for way in ways]
        self.budget.step(len(ways) ** 2 // 10)
        return [
            way
            for way, own in zip(ways, lacks, strict=True)
            if not any(other and other < own for other in lacks)
        ]

    def chains(self) -> Iterator[Chain]:
        """The least doubtful to each condition that was met, by Dijkstra's algorithm."""
        queue, done = [(0.0, 0, Chain(self.goal))], set()
        while queue:
            chain = heappop(queue)[2]
            if chain.wanted not in done:
                done.add(chain.wanted)
                yield chain
                for action, lack, burden in self._steps(chain.wanted):
                    if lack in self.ways and lack not in done:
                        longer = chain.to(action, (lack,), burden)
                        heappush(queue, (longer.doubt, self.budget.meter.work, longer))

    def fed(self) -> set[Condition]:
        """Those for which all that a way spends is at hand, or fed in turn.

        Such a one lacks only a side condition, as a parcel lacks a van to carry it. It is a
        symptom: to put it in :init would have the parcel in two places.
        """
        fed: set[Condition] = set()
        lacking = [
            (wanted, set(way.spent).intersection(way.lacks))
            for wanted in reversed(list(self.ways))
            for way in self.ways[wanted]
            if way.action
        ]
        size = -1
        while size < len(fed):
            self.budget.step(len(lacking) // 2)
            size = len(fed)
            fed.update(wanted for wanted, spent in lacking if spent <= fed)
        return fed

    def _steps(self, wanted: Condition) -> Iterator[tuple[Ground | None, Condition, float]]:
        """Each lack of each way, with its doubt. Work is spent on each, so it can break ties."""
        for way in self.ways[wanted]:
            burdens = [
                OTHER_FLUENT_LACK if self._weight(lack) == FLUENT_LACK else OTHER_STATIC_LACK
                for lack in way.lacks
            ]
            for lack, own in zip(way.lacks, burdens, strict=True):
                self.budget.step(12)
                yield way.action, lack, sum(burdens) - own
