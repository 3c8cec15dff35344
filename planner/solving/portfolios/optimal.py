"""`--optimal`: searches that prove lower bounds, interleaved, under the best plan known.

LM-cut goes first, as it needs no set-up. If the task outlasts it, h² prunes the task, and pattern
databases, symbolic search and A* with a linear program join in. Whichever has proved the most gets
the most turns.
"""

from __future__ import annotations

from planner.heuristics.lmcut import lmcut
from planner.search.eager import EagerSearch
from planner.solving.openings import try_lmcut
from planner.solving.portfolios.portfolio import Member, interleaved, member
from planner.solving.portfolios.refuters import Refuters
from planner.solving.run import Run, Steps
from planner.solving.strategies.shortening import cheaper_plans, shorten_best
from planner.solving.tables import PARTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Amounts of work, of which a million take about a millisecond. The first five let LM-cut finish an
# easy task before the dearer provers have been set up, and cost a hard task as much.
OPENING = 1_000_000
PLAIN_LMCUT = 120_000_000
COUNTING_DELAY = 10_000_000
PLAIN_COUNTING_DELAY = 80_000_000  # Without numbers, it seldom proves more than LM-cut.
SYMBOLIC_DELAY = 60_000_000
SYMBOLIC_TRIAL = 300_000_000  # Its bound starts from nothing, so it gets time to show its pace.
FRESH_DELAY = 200_000_000  # It runs only while there is no plan.
# The provers exhaust the states as they go, and a first plan comes later than by default.
REFUTERS_WEIGHT = 0.15
REFUTERS_LATENESS = 5
ANNEALING_DELAY = 5_000_000  # In the work of the member that looks for plans.
ANNEALING_DELAY_PER_SIZE = 200


def lmcut_astar(run: Run) -> Steps:
    """Plain at first: where LM-cut is nearly perfect, it is done before pruning could pay."""
    search = EagerSearch(run.problem, run.meter, lmcut(run.workspace, run.meter))
    yield from run.follow(search, budget=PLAIN_LMCUT)
    del search
    yield from PARTS["pruned A*"](run, "lmcut")


class Provers:
    """The members that prove bounds, and their shares."""

    def __init__(self, run: Run, *, share: float = 1, delay: float = 0) -> None:
        def prover(start: Callable[[Run], Steps], own_delay: float = 0) -> Member:
            return member(run, start, share=share, delay=delay + own_delay)

        self.bounds, self.share, exact = run.bounds, share, run.scale.exact
        patterns = "numeric patterns" if run.task.has_numeric_fluents else "pruned A*"
        self.scp = prover(PARTS[patterns if exact else "exact A* on patterns"])
        self.lmcut = prover(lmcut_astar if exact else PARTS["exact A*"])
        self.symbolic = prover(PARTS["symbolic"], SYMBOLIC_DELAY)
        self.is_numeric = run.task.has_numeric_fluents
        counting_delay = COUNTING_DELAY if self.is_numeric else PLAIN_COUNTING_DELAY
        self.counting = prover(PARTS["counting proof"], counting_delay)
        self.members = [self.scp, self.lmcut]
        if exact:
            self.members += [self.counting] if self.is_numeric else [self.symbolic, self.counting]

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
        counting = self.bounds.proved_by.get(self.counting.meter, 0)
        if counting > max(scp, lmcut):
            self.counting.share = 4 if self.is_numeric else 1
        else:
            self.counting.share = 0.3 if self.is_numeric or not counting else 0.02
        for one in (*members, self.counting):
            one.share *= self.share


def upper_bounds(run: Run) -> Steps:
    """Annealing joins late. It seldom helps a proof, but betters the answer if a limit comes."""
    yield from PARTS["lama"](run)
    annealing, start = None, ANNEALING_DELAY + ANNEALING_DELAY_PER_SIZE * run.task.size
    for step in PARTS["restarts"](run):
        yield step
        if run.meter.work > start:
            annealing = annealing or PARTS["annealing"](run)
            yield next(annealing, None)


def cheapest_plan(run: Run) -> Steps:
    try_lmcut(run, OPENING)
    shorten_best(run)
    yield run.bounds.best
    if run.bounds.finished:
        return
    provers, finder = Provers(run), member(run, upper_bounds, share=0.5)

    members = [finder, *provers.members]
    members.append(member(run, PARTS["fresh"], share=0.05, delay=FRESH_DELAY))
    if run.task.has_numeric_fluents:
        members.append(member(run, PARTS["counts"], share=0.3, delay=2 * COUNTING_DELAY))
    refuters = Refuters(run, members, REFUTERS_WEIGHT, REFUTERS_LATENESS)

    def rebalance() -> None:
        provers.rebalance()
        finder.share = 0.15 if run.bounds.best is None else 0.04
        if run.bounds.best is None:
            refuters.rebalance()

    everyone = members + refuters.members
    yield from cheaper_plans(run, interleaved(run, everyone, rebalance=rebalance))
