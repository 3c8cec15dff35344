"""The chain from a goal that never holds back to the likeliest cause.

Dijkstra's algorithm walks back from the goal over conditions that never hold. Any of them could
end the chain, and each end is true; the one chosen is the least doubtful as a slip of the author.
The idea is that of an excuse (Göbelbecker et al. 2010, "Coming up with good excuses").
"""

from __future__ import annotations

from heapq import heappop, heappush

from planner.explaining.claims import (
    Borderline,
    Claim,
    Link,
    NoValue,
    Range,
    Skipped,
    Spent,
    Unprovided,
)
from planner.explaining.conditions import fact_of, terms_of, unsigned
from planner.explaining.near_misses import FAR_FETCHED
from planner.explaining.reach import smallest_conflict
from planner.explaining.ways import FLUENT_LACK, Ways
from planner.model.formulas import And, Atom, Comparison
from planner.model.value import Value
from planner.situations.arithmetic import ground_term

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from planner.explaining.near_misses import InitialFacts
    from planner.explaining.reach import Reach
    from planner.explaining.ways import Way
    from planner.model.formulas import Condition
    from planner.model.task import Ground

MOST_LINKS = 5
LINK_DOUBT = 0.01


class Cause(Value):
    """A chain and its end. It may end in a missing `fact`, or in a `conflict` of needs."""

    doubt: float
    links: tuple[Link, ...]
    end: tuple[Claim, ...]
    fact: Ground | None = None
    conflict: tuple[Condition, ...] = ()

    @property
    def claims(self) -> tuple[Claim, ...]:
        if len(self.links) <= MOST_LINKS:
            return (*self.links, *self.end)
        return (*self.links[:2], Skipped(self.links[2:-2]), *self.links[-2:], *self.end)


class Tracer:
    """`reach` may start later than :init. `undone` then maps each literal that the steps up to
    there made false to the last that did, the latest literal last."""

    def __init__(
        self, reach: Reach, initial: InitialFacts, undone: Mapping[Condition, Ground] | None = None
    ) -> None:
        self.reach, self.initial, self.undone = reach, initial, undone or {}
        self.ways = Ways(reach)

    def causes(self, goal: Condition) -> list[Cause]:
        """The least doubtful first. The walk takes at most a third of the work that is left."""
        budget = self.reach.budget
        reserve = budget.left * 2 // 3
        chains: dict[Condition, tuple[float, tuple[Link, ...]]] = {}
        ways: dict[Condition, list[Way]] = {}
        causes = []
        queue: list[tuple[float, int, Condition, tuple[Link, ...]]] = [(0, 0, goal, ())]
        pushed = 0
        while queue:
            doubt, _, wanted, links = heappop(queue)
            if wanted in chains:
                continue
            chains[wanted] = doubt, links
            if budget.left < reserve and ways and self.ways.weight(wanted) == FLUENT_LACK:
                continue
            ways[wanted] = self._ways_to(wanted)
            for way in ways[wanted]:
                if way.obstacle:
                    causes.append(self._obstructed(doubt, links, way.obstacle, ways[wanted]))
                elif not way.lacks and not self.reach.where(And(way.needs), {}):
                    causes.append(self._conflict(doubt, links, wanted, way))
                weights = [self.ways.weight(lack) for lack in way.lacks]
                burdens = [0.2 if weight == FLUENT_LACK else 1.5 * weight for weight in weights]
                for lack, own in zip(way.lacks, burdens, strict=True):
                    if lack not in chains:
                        pushed += 1
                        longer = (*links, Link(wanted, way.action, (lack,)))
                        further = doubt + LINK_DOUBT + sum(burdens) - own
                        heappush(queue, (further, pushed, lack, longer))
        fed = _fed(ways)
        for wanted, its_ways in ways.items():
            if budget.left < reserve // 2 and causes:
                break
            doubt, links = chains[wanted]
            if its_ways and isinstance(unsigned(wanted), Atom) and (wanted in fed or not links):
                doubt += FAR_FETCHED
            if cause := self._end(doubt, links, wanted, its_ways):
                causes.append(cause)
        return sorted(causes, key=lambda cause: cause.doubt)

    def _ways_to(self, wanted: Condition) -> list[Way]:
        ways = list(self.ways.to(wanted))
        if isinstance(unsigned(wanted), Comparison):
            return [way for way in ways if way.lacks]  # The others apply, and are not enough.
        return ways

    def _obstructed(
        self, doubt: float, links: tuple[Link, ...], obstacle: Claim, ways: list[Way]
    ) -> Cause:
        """A type is the more suspect if it bars every way."""
        return Cause(doubt + (1 if all(w.obstacle for w in ways) else 4.2), links, (obstacle,))

    def _conflict(
        self, doubt: float, links: tuple[Link, ...], wanted: Condition, way: Way
    ) -> Cause:
        needs = smallest_conflict(self.reach, list(way.needs))
        end: list[Claim] = []
        for need in needs:
            comparison = unsigned(need)
            if isinstance(comparison, Comparison) and not end:
                end += self._numbers(need, comparison, tuple([n for n in needs if n is not need]))
        likely = any(isinstance(claim, Borderline) for claim in end)
        link = Link(wanted, way.action, tuple(needs))
        return Cause(
            doubt + (1.5 if likely else 3.4),
            (*links, link),
            tuple(end),
            None,
            () if likely else link.needs,
        )

    def _end(
        self, doubt: float, links: tuple[Link, ...], wanted: Condition, ways: list[Way]
    ) -> Cause | None:
        atom = unsigned(wanted)
        if isinstance(atom, Comparison):
            end = tuple(self._numbers(wanted, atom, ()))
            likely = any(isinstance(claim, (Borderline, NoValue)) for claim in end)
            return Cause(doubt + (1 if likely else 3.3), links, end)
        if not isinstance(atom, Atom) or atom.predicate in self.reach.derived:
            return None
        if atom.predicate == "=":
            return Cause(doubt + 2 * FAR_FETCHED, links, ())
        fact, changed = fact_of(atom), any(way.action for way in ways)
        missing = fact if atom is wanted else None
        if wanted in self.undone:
            action = self.undone[wanted]
            place = next(a.place for a in self.reach.task.domain.actions if a.name == action[0])
            # A shared resource has few arguments, and was at hand to begin with.
            fresh = (fact in self.initial.facts) == (atom is wanted)
            doubt += 0.5 + len(atom.arguments) / 4 + changed + (not fresh)
            return Cause(doubt, links, (Spent(wanted, action, changed, place),), missing)
        place = self.reach.task.places.get(("init", *fact))
        unprovided = Unprovided(wanted, changed, not (self.undone and changed), place)
        if atom is not wanted or not unprovided.initial:
            return Cause(doubt + 3 + changed + 2 * bool(self.undone), links, (unprovided,), missing)
        own, evidence = self.initial.judge(fact)
        end = (unprovided, evidence) if evidence else (unprovided,)
        return Cause(doubt + own, links, end, fact)

    def _numbers(
        self, need: Condition, comparison: Comparison, given: tuple[Condition, ...]
    ) -> Iterator[Claim]:
        """Why a comparison never holds in the states in which `given` does."""
        reach = self.reach
        states = reach.where(And(given), {})
        known = {t: reach.values(ground_term(t, {}), states) for t in terms_of(comparison)}
        for term, values in known.items():
            if values == {None} and ground_term(term, {}) not in reach.task.values:
                yield NoValue(term)
                if evidence := self.initial.resembling(ground_term(term, {})):
                    yield evidence
                return
        for term, values in known.items():
            if numbers := [value for value in values or () if value is not None]:
                varies = term.function in reach.changed
                yield Range(term, min(numbers), max(numbers), given if varies else ())
        if need is comparison and comparison.operator in ("<", ">") and None not in known.values():
            if states & reach.where(comparison.replace(operator="="), {}):
                yield Borderline(comparison)


def _fed(ways: Mapping[Condition, list[Way]]) -> set[Condition]:
    """The conditions for which all that a way spends is at hand, or fed in turn.

    Such a one lacks only a side condition, as a parcel lacks a van to carry it. It is a symptom:
    to put it in :init would have the parcel in two places.
    """
    fed: set[Condition] = set()
    lacking = [
        (wanted, set(way.spent).intersection(way.lacks))
        for wanted in reversed(list(ways))
        for way in ways[wanted]
        if way.action
    ]
    size = -1
    while size < len(fed):
        size = len(fed)
        fed.update(wanted for wanted, spent in lacking if spent <= fed)
    return fed
