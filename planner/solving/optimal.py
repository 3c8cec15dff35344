"""`--optimal`: searches that prove lower bounds, interleaved, under the best plan known.

LM-cut goes first, as it needs no set-up. If the task outlasts it, the task is pruned by pairs, and
pattern databases and symbolic search join in. Whichever has proved the most gets the most turns.
"""

from __future__ import annotations

from planner.search.eager import BestFirst
from planner.solving import estimates
from planner.solving.improvement import cheaper_plans, restarts, shorten_best
from planner.solving.portfolio import Member, Portfolio
from planner.solving.quick_proofs import try_if_tiny, try_lmcut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.containers.meter import Meter
    from planner.solving.run import Run, Steps

# Amounts of work. A million is about a millisecond.
OPENING = 1_000_000
PLAIN_LMCUT = 120_000_000
SYMBOLIC_DELAY = 60_000_000
SYMBOLIC_TRIAL = 300_000_000


def lmcut_astar(run: Run, meter: Meter) -> Steps:
    """Plain at first: where LM-cut is nearly perfect, it is done before pruning could pay."""
    from planner.solving.pruning import pruned_astar, pruned_if_affordable

    yield from run.follow(BestFirst(run.space, meter, estimates.lmcut(run, meter)), PLAIN_LMCUT)
    view = pruned_if_affordable(run, meter)
    yield from view.follow(pruned_astar(view, meter, estimates.lmcut(view, meter)))


def scp_astar(run: Run, meter: Meter) -> Steps:
    from planner.solving.pruning import pruned_astar, pruned_if_affordable

    view = pruned_if_affordable(run, meter)
    return view.follow(pruned_astar(view, meter, estimates.scp(view, meter)))


def symbolic_search(run: Run, meter: Meter) -> Steps:
    from planner.solving.symbolic import symbolic

    return symbolic(run, meter)


def exact_lmcut_astar(run: Run, meter: Meter) -> Steps:
    from planner.solving.exact import prove_best

    return prove_best(run, meter)


def exact_scp_astar(run: Run, meter: Meter) -> Steps:
    """Patterns see only what steps cost at least, which says little where steps can gain."""
    from planner.solving.exact import better_plans
    from planner.solving.pruning import pruned_if_affordable

    if not run.scale.gains and run.exact_space is run.space:
        view = pruned_if_affordable(run, meter)
        yield from better_plans(view, meter, estimates.scp(view, meter))


class Provers:
    """The members that prove bounds, and their shares."""

    def __init__(self, run: Run) -> None:
        self.run = run
        exact = run.scale.exact
        self.scp = Member(scp_astar if exact else exact_scp_astar)
        self.lmcut = Member(lmcut_astar if exact else exact_lmcut_astar)
        self.symbolic = Member(symbolic_search, 1, SYMBOLIC_DELAY)
        self.members = [self.scp, self.lmcut, *[self.symbolic] * exact]

    def rebalance(self) -> None:
        members = self.scp, self.lmcut, self.symbolic
        scp, lmcut, symbolic = [self.run.proved_by.get(member.meter, 0) for member in members]
        # The two A* are alike but for their estimates, so the one behind seldom catches up.
        self.scp.share = 1 if scp >= lmcut else 0.5
        self.lmcut.share = 1 if lmcut > scp else 0.3 if lmcut == scp else 0.08
        # Symbolic search starts from a bound of nothing, so it gets time to show its pace.
        if symbolic > max(scp, lmcut):
            self.symbolic.share = 2
        elif self.symbolic.meter.work > SYMBOLIC_TRIAL and 2 * symbolic < max(scp, lmcut):
            self.symbolic.share = 0.15
        else:
            self.symbolic.share = 0.5


def upper_bounds(run: Run, meter: Meter) -> Steps:
    from planner.solving.agile import lama

    yield from lama(run, meter)
    yield from restarts(run, meter)


def cheapest_plan(run: Run) -> Steps:
    try_if_tiny(run)
    try_lmcut(run, OPENING)
    if run.best is not None or run.finished:
        shorten_best(run)
        yield run.best
    if run.finished:
        return
    provers, finder = Provers(run), Member(upper_bounds, 0.5)

    def rebalance() -> None:
        provers.rebalance()
        finder.share = 0.15 if run.best is None else 0.04

    yield from cheaper_plans(Portfolio(run, [finder, *provers.members], rebalance))
