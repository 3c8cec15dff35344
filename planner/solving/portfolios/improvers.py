"""The searches that look for a better plan. They share the work as each has lately paid."""

from __future__ import annotations

from math import log

from planner.ground_task.terms import approximately
from planner.model.formulas import Number, quotient
from planner.search.milestones.roles import roles_of
from planner.solving.portfolios.counters import counting_members
from planner.solving.portfolios.polishing import neighbourhoods
from planner.solving.portfolios.portfolio import Member, lasting_member, member
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import restarts
from planner.solving.strategies.shortening import shorten_best
from planner.solving.tables import PARTS

EARNED_SHARE = 2  # Shared out by gains. More would leave less to those that are slow to start.
WISHES_SHARE = 4
SHORTENING = 100_000_000  # Work that may go into shortening plans, whatever the searches have had.
NUMERIC_SPRINT = 25_000_000  # About a pass of the beam. Its legs are long where places are numbers.
RECENT = 3  # A gain is recent until the work has grown by this factor.


class Improvers:
    def __init__(self, run: Run, *, annealing_share: float = 1) -> None:
        self.run = run
        roles_of(run.workspace, run.meter)  # Several need it, so none should wait for having paid.
        self.annealing = member(run, PARTS["annealing"], share=annealing_share)
        sprint = NUMERIC_SPRINT if run.task.has_numeric_fluents else 0
        self.members = [
            self.annealing,
            lasting_member(run, "beam", share=0.5, sprint=sprint),
            *counting_members(run, has_plan=True),
            member(run, restarts, share=0.5),
            member(run, neighbourhoods, share=0.7),
        ]
        if run.has_wishes:
            self.members.append(member(run, PARTS["wishes"], share=WISHES_SHARE))
            self.members.append(member(run, PARTS["all wishes"]))
        self._plain_shares = [one.share for one in self.members]
        self._gains: list[tuple[float, Member | None, float]] = []  # Each after so much work.
        self._value = run.bounds.best_value()

    @property
    def work(self) -> float:
        """What all would have done if none were ahead: a long set-up is no sign of failure."""
        return sum(self._plain_shares) * min([one.clock for one in self.members])

    def plans(self, steps: Steps) -> Steps:
        """Offers each plan of their portfolio, and gives the best after one that is better."""
        run, start = self.run, self.run.meter.work
        for plan in steps:
            if plan is None or not run.bounds.offer(plan):
                continue
            finder = next((one for one in self.members if one.has_result), None)
            # With preferences, gains are many and small, and most steps are free.
            may_wait = run.has_wishes and run.meter.work - start > SHORTENING + self.work / 16
            if not may_wait and finder is not self.annealing:  # That drops needless steps itself.
                shorten_best(run)
            value = run.bounds.best_value()
            self._gains.append((self.work, finder, _gain(self._value, value)))
            self._value = value
            yield run.bounds.best

    def recent_gain(self, finder: Member | None = None) -> float:
        """As the logarithm of a ratio of costs, so 0.01 is about one percent."""
        work = self.work
        while self._gains and RECENT * self._gains[0][0] < work:
            self._gains.pop(0)
        return sum([gain for _, one, gain in self._gains if finder in (None, one)])

    def rebalance(self) -> None:
        total = self.recent_gain()
        for one, share in zip(self.members, self._plain_shares, strict=True):
            one.share = share + (EARNED_SHARE * self.recent_gain(one) / total if total else 0)


def _gain(old: Number | None, new: Number | None) -> float:
    """At most 1, which is also what it is where the two have no ratio."""
    if not (old and new and (old > 0) == (new > 0)):
        return 1
    return min(1, abs(log(approximately(quotient(old, new)) or 3)))
