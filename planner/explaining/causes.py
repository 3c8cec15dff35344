"""The chain from a goal that never holds back to the likeliest cause.

Any condition on the walk back from the goal could end the chain, and each end is true. The one
chosen is the least doubtful as a slip of the author.
The idea is that of an excuse (Göbelbecker et al. 2010, "Coming up with good excuses").
"""

from collections.abc import Iterator, Mapping

from planner.explaining.claims import (
    Borderline,
    Circular,
    Claim,
    Misfit,
    NoValue,
    Spent,
    Unprovided,
)
from planner.explaining.conditions import opposites, unsigned
from planner.explaining.near_misses import FAR_FETCHED, InitialFacts
from planner.explaining.numbers import about_numbers
from planner.explaining.reach import Reach, smallest_conflict
from planner.explaining.walk import Chain, Excuse, Walk
from planner.explaining.ways import Way
from planner.model.formulas import And, Atom, Comparison, Condition
from planner.model.syntax import as_tuple
from planner.model.task import Ground

LONGEST_CIRCLE = 8  # More would find longer circles, and take more time at each link.

# The doubt that each kind of end adds to its chain, on the scale of `near_misses`. Raising one
# makes that kind of reason give way to the others.
NEARLY_GIVEN = 0.15  # For each fact at hand that is spent by a way with only one lack.
USED_UP = 0.5
PLAIN_SLIP = 1  # A missing value, a strict comparison, or a type that bars every way.
CONFLICT = 1.8
NEVER_UNDONE = 3
OUT_OF_RANGE = 3.3
CIRCLE = 3.9
ONE_WAY_BARRED = 4.2


class CauseFinder:
    """`reach` may start later than :init. `undone` then maps each literal that the steps up to
    there made false to the last that did."""

    def __init__(
        self, reach: Reach, initial: InitialFacts, undone: Mapping[Condition, Ground] | None = None
    ) -> None:
        self.reach, self.initial, self.undone = reach, initial, undone or {}

    def causes(self, goal: Condition) -> list[Excuse]:
        """The least doubtful first. A third of the work that is left is kept for trying them."""
        budget = self.reach.budget
        third = budget.left // 3
        walk = Walk(self.reach, goal, 2 * third)
        fed = walk.fed()
        causes: list[Excuse] = []
        for chain in walk.chains():
            if budget.left < third and causes:
                break
            wanted, ways = chain.wanted, walk.ways[chain.wanted]
            causes += self._stops(walk, chain)
            symptom = wanted in fed or (ways and not chain.links)
            if symptom and isinstance(unsigned(wanted), Atom):
                chain = chain.replace(doubt=chain.doubt + FAR_FETCHED)
            if cause := self._end(chain, ways):
                causes.append(cause)
        return sorted(causes, key=lambda cause: cause.doubt)

    def _stops(self, walk: Walk, chain: Chain) -> Iterator[Excuse]:
        """The ways on which the chain cannot go on."""
        ways = walk.ways[chain.wanted]
        self.reach.budget.step(10 * len(ways))
        passed = [chain.wanted, *[link.wanted for link in chain.links[-LONGEST_CIRCLE:]]]
        for way in ways:
            if way.obstacle:
                yield chain.ended(self._doubt_of(way.obstacle, chain, ways), way.obstacle)
            elif pair := opposites(way.needs):
                yield chain.to(way.action, pair).ended(ONE_WAY_BARRED if ways[1:] else PLAIN_SLIP)
            elif not way.lacks and not self.reach.where(And(way.needs), {}):
                yield self._conflict(walk, chain, way)
            elif len(way.lacks) == 1 and way.action and way.lacks[0] in passed:
                if way.lacks[0] not in way.spent:  # That would be only the way back.
                    yield chain.to(way.action, way.lacks).ended(CIRCLE, Circular(way.lacks[0]))

    def _doubt_of(self, obstacle: Claim, chain: Chain, ways: list[Way]) -> float:
        alone = all(way.obstacle for way in ways)
        if isinstance(obstacle, Misfit):
            # If its type is not too wide but of another branch, the action is for other things.
            above = self.reach.task.domain.types[obstacle.variable.types[0]]
            if above.isdisjoint(obstacle.types):
                return ONE_WAY_BARRED if alone and not chain.links else 2 * FAR_FETCHED
        return PLAIN_SLIP if alone else ONE_WAY_BARRED

    def _conflict(self, walk: Walk, chain: Chain, way: Way) -> Excuse:
        needs = tuple(smallest_conflict(self.reach, list(way.needs)))
        chain = chain.to(way.action, needs)
        for need in needs:
            given = tuple([other for other in needs if other is not need])
            if end := tuple(about_numbers(self.reach, self.initial, need, given)):
                if _is_plain_slip(end):
                    return chain.ended(PLAIN_SLIP, *end)
                cause = chain.ended(CONFLICT, *end)
                return cause.replace(conflict=needs) if walk.ways_to(need) else cause
        return chain.ended(CONFLICT).replace(conflict=needs)

    def _end(self, chain: Chain, ways: list[Way]) -> Excuse | None:
        """The chain's own condition as the cause."""
        atom = unsigned(chain.wanted)
        if isinstance(atom, Comparison):
            end = tuple(about_numbers(self.reach, self.initial, chain.wanted))
            return chain.ended(PLAIN_SLIP if _is_plain_slip(end) else OUT_OF_RANGE, *end)
        if not isinstance(atom, Atom) or atom.predicate in self.reach.derived:
            return None
        if atom.predicate == "=":
            return chain.ended(FAR_FETCHED)
        nearly = max(
            [len({*way.spent} - {*way.lacks}) for way in ways if len(way.lacks) == 1] or [0]
        )
        chain = chain.replace(doubt=chain.doubt + NEARLY_GIVEN * nearly)
        return self._literal(chain, atom, any(way.action for way in ways))

    def _literal(self, chain: Chain, atom: Atom, changed: bool) -> Excuse:
        task, wanted, fact = self.reach.task, chain.wanted, as_tuple(atom)
        missing = fact if atom is wanted else None
        if wanted in self.undone:
            action = self.undone[wanted]
            place = next(one.place for one in task.domain.actions if one.name == action[0])
            # A shared resource has few arguments, and was at hand to begin with.
            gained = (fact in self.initial.facts) != (atom is wanted)
            doubt = USED_UP + len(atom.arguments) / 4 + changed + gained
            return chain.ended(doubt, Spent(wanted, action, changed, place), fact=missing)
        initial = task is self.initial.task or not changed
        unprovided = Unprovided(wanted, changed, initial, task.places.get(("init", *fact)))
        if not (missing and initial):
            doubt = NEVER_UNDONE + changed + (2 if self.undone else 0)
            surplus = fact if initial and not (missing or changed) else None
            return chain.ended(doubt, unprovided, fact=missing).replace(surplus=surplus)
        doubt, evidence = self.initial.judge(fact)
        return chain.ended(doubt, unprovided, *filter(None, [evidence]), fact=fact)


def _is_plain_slip(end: tuple[Claim, ...]) -> bool:
    return any(isinstance(claim, (Borderline, NoValue)) for claim in end)
