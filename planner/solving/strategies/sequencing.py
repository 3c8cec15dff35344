"""Turns counts of operators into plans, by scheduling them again and again with other luck."""

from __future__ import annotations

from planner.containers.arrays import ints
from planner.containers.random import Random
from planner.counting.parity import flipped_goals, odd_counts
from planner.counting.scheduling import Scheduler
from planner.search.milestones.roles import Roles, roles_of
from planner.solving.run import Run, Steps

# So many attempts in a row may get no further. More would order more counts, and give up later.
PLAIN_ATTEMPTS = 30
STRAYING_ATTEMPTS = 8  # These come next, and may take steps that were not counted.
BATCH_PERIOD = 4  # One attempt in so many takes each operator in a batch.


class Sequencer:
    """Its plans start with `route`, and the cursor `end` is on the state after that."""

    def __init__(self, run: Run, roles: Roles) -> None:
        self.roles = roles
        self.scheduler, self.random = Scheduler(self.roles, run.meter), Random(6)
        self.route: list[int] = []
        self.end = self.roles.space.cursor(run.meter)
        self.has_plan = False

    def start_over(self) -> None:
        self.route = []
        self.end.load(self.roles.space.initial)

    def plans(self, counts: dict[int, int]) -> Steps:
        """If there is none, the attempt that got furthest is added to the route."""
        scheduler, total = self.scheduler, sum(counts.values())
        scheduler.load(self.end.words, counts)
        furthest: list[int] = []
        most_done = failures = 0
        while failures < PLAIN_ATTEMPTS + STRAYING_ATTEMPTS:
            failures += 1
            strays = failures > PLAIN_ATTEMPTS
            # A few steps as often as most of them, since the slip may lie anywhere.
            retreat = self.random.below(2 << self.random.below(len(furthest).bit_length() + 1))
            kept = ints(furthest[: max(0, len(furthest) - retreat)])
            batches = failures % BATCH_PERIOD == BATCH_PERIOD - 1
            reached = scheduler.attempt(kept, batches=batches, strays=strays)
            steps = scheduler.journey.steps.tolist()
            done = len(steps) - scheduler.detours
            self.has_plan |= reached
            yield self.route + steps if reached else None
            if reached and done == total:
                break
            if done > most_done:
                furthest, most_done, failures = steps, done, PLAIN_ATTEMPTS if strays else 0
        if not self.has_plan:
            self.route = self.route + furthest
            self.end.follow(ints(furthest))


def flipping_plans(run: Run) -> Steps:
    flips = flipped_goals(run.task, run.meter)
    if flips and (roles := roles_of(run.workspace, run.meter)):
        sequencer = Sequencer(run, roles)
        if counts := odd_counts(flips, sequencer.end):
            yield from sequencer.plans(counts)
