"""The members that show that there is no plan, and when they get their turns.

They start small, so that a task with a plan loses little, and grow while no plan comes.
"""

from __future__ import annotations

from planner.solving.bounds import INFINITY
from planner.solving.portfolios.portfolio import Member, member
from planner.solving.run import Run, Steps
from planner.solving.tables import PARTS

# Amounts of work. Delays are in that of one member, and growth in that of all the others.
INVARIANT_DELAY = 20_000_000
INVARIANT_DELAY_PER_SIZE = 30
INVARIANT_SPRINT = 45_000_000  # The arguments that a teacher gives take less.
EXHAUSTION_DELAY = 60_000_000
EXHAUSTION_DELAY_PER_SIZE = 500
GROWTH_STARTS = 300_000_000
GROWTH_TAKES = 2_000_000_000
LEAST_PART = 0.03  # Of its full share, which each has at first.
# Full shares. Those of the default's searches add up to about 5.
SHARES = {"supply": 2.5, "exhaustion": 0.15, "dead ends": 0.3, "symbolic reachability": 0.7}
PLAIN_INVARIANTS_SHARE = 6  # They are soon found, or never.
DEAR_INVARIANTS_SHARE = 0.15
TRIAL = 200_000_000  # Of its own work. Past this, a share below 1 shrinks by the next factor.
AFTER_TRIAL = 0.25
LATE_GROWTH_TAKES = 20_000_000_000  # Each share then grows by as much again, up to MOST_PART.
MOST_PART = 8


class Refuters:
    """They end when there is a plan. `weight` scales their shares, and `lateness` their delays."""

    def __init__(
        self, run: Run, others: list[Member], weight: float = 1, lateness: float = 1
    ) -> None:
        self.others, self.weight, size = others, weight, run.task.size
        self.tried_plain: list[bool] = []  # The member notes it here, and does not refer to us.
        self.invariants = _until_plan(run, "invariants", self.tried_plain)
        self.invariants.clock = INVARIANT_DELAY + INVARIANT_DELAY_PER_SIZE * size
        self.invariants.sprint = INVARIANT_SPRINT
        self.full_shares = {_until_plan(run, part): share for part, share in SHARES.items()}
        for one, share in self.full_shares.items():
            one.clock = (EXHAUSTION_DELAY + EXHAUSTION_DELAY_PER_SIZE * size) / max(1, share)
        self.members = [self.invariants, *self.full_shares]
        for one in self.members:
            one.clock *= lateness
        self.rebalance()

    def rebalance(self) -> None:
        work = sum([one.meter.work for one in self.others])
        part = min(1, LEAST_PART + max(0, work - GROWTH_STARTS) / GROWTH_TAKES)
        part = min(MOST_PART, part + work / LATE_GROWTH_TAKES)
        now = min([one.clock for one in self.others])
        invariants_share = DEAR_INVARIANTS_SHARE if self.tried_plain else PLAIN_INVARIANTS_SHARE
        for one, full_share in (self.full_shares | {self.invariants: invariants_share}).items():
            share = self.weight * part * full_share
            if full_share < 1 and one.meter.work > TRIAL:
                share *= AFTER_TRIAL
            if one.meter.work and now < one.clock < INFINITY:
                # A long turn at a small share would otherwise keep it waiting after that has grown.
                one.clock = now + (one.clock - now) * one.share / share
            one.share = share


def _until_plan(run: Run, part: str, *arguments: object) -> Member:
    def start(run: Run) -> Steps:
        steps = PARTS[part](run, *arguments)
        try:
            while run.bounds.best is None:
                yield next(steps)
        except StopIteration:
            pass
        finally:
            steps.close()

    return member(run, start)
