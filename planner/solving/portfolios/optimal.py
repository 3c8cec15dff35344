"""`--optimal`: searches that prove lower bounds, interleaved, under the best plan known.

LM-cut goes first, as it needs no set-up. If the task outlasts it, h² prunes the task, and pattern
databases and symbolic search join in. Whichever has proved the most gets the most turns.
"""

from planner.heuristics.lmcut import lmcut
from planner.search.eager import EagerSearch
from planner.solving.portfolios.polishing import cheaper_plans, try_lmcut
from planner.solving.portfolios.portfolio import interleaved, member
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import lama_steps, restarts
from planner.solving.strategies.shortening import shorten_best
from planner.solving.tables import PARTS

# Amounts of work, of which a million take about a millisecond. The first three let LM-cut finish an
# easy task before the dearer provers have been set up, and cost a hard task as much.
OPENING = 1_000_000
PLAIN_LMCUT = 120_000_000
SYMBOLIC_DELAY = 60_000_000
SYMBOLIC_TRIAL = 300_000_000  # Its bound starts from nothing, so it gets time to show its pace.


def lmcut_astar(run: Run) -> Steps:
    """Plain at first: where LM-cut is nearly perfect, it is done before pruning could pay."""
    search = EagerSearch(run.problem, run.meter, lmcut(run.workspace, run.meter))
    yield from run.follow(search, budget=PLAIN_LMCUT)
    del search
    yield from PARTS["pruned A*"](run, "lmcut")


class Provers:
    """The members that prove bounds, and their shares."""

    def __init__(self, run: Run) -> None:
        self.bounds, exact = run.bounds, run.scale.exact
        self.scp = member(run, PARTS["pruned A*" if exact else "exact A* on patterns"])
        self.lmcut = member(run, lmcut_astar if exact else PARTS["exact A*"])
        self.symbolic = member(run, PARTS["symbolic"], delay=SYMBOLIC_DELAY)
        self.members = [self.scp, self.lmcut, self.symbolic] if exact else [self.scp, self.lmcut]

    def rebalance(self) -> None:
        members = self.scp, self.lmcut, self.symbolic
        scp, lmcut, symbolic = [self.bounds.proved_by.get(one.meter, 0) for one in members]
        # The two A* are alike but for their estimates, so the one behind seldom catches up.
        self.scp.share = 1 if scp >= lmcut else 0.5
        self.lmcut.share = 1 if lmcut > scp else 0.3 if lmcut == scp else 0.08
        if symbolic > max(scp, lmcut):
            self.symbolic.share = 2
        elif self.symbolic.meter.work > SYMBOLIC_TRIAL and 2 * symbolic < max(scp, lmcut):
            self.symbolic.share = 0.15
        else:
            self.symbolic.share = 0.5


def upper_bounds(run: Run) -> Steps:
    yield from lama_steps(run)
    yield from restarts(run)


def cheapest_plan(run: Run) -> Steps:
    try_lmcut(run, OPENING)
    shorten_best(run)
    yield run.bounds.best
    if run.bounds.finished:
        return
    provers, finder = Provers(run), member(run, upper_bounds, share=0.5)

    def rebalance() -> None:
        provers.rebalance()
        finder.share = 0.15 if run.bounds.best is None else 0.04

    yield from cheaper_plans(run, interleaved(run, [finder, *provers.members], rebalance=rebalance))
