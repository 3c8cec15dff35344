"""The default: a plan from unlike searches that are interleaved, improved while that pays."""

from planner.search.eager import EagerSearch
from planner.solving.bounds import INFINITY
from planner.solving.openings import has_small_space
from planner.solving.portfolios.counters import counting_members
from planner.solving.portfolios.portfolio import (
    Member,
    interleaved,
    lasting_member,
    member,
    renewing_member,
)
from planner.solving.portfolios.refuters import Refuters
from planner.solving.portfolios.unground import LiftedMember
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import lama_steps, yahsp_steps
from planner.solving.strategies.shortening import shortened
from planner.solving.tables import PARTS

# Amounts of work, of which a million take about a millisecond. Each delay lets the cheap searches
# finish an easy task before a dearer one has been set up, and costs a hard task as much.
HEAD_START = 1_500_000
PRUNING_DELAY = 3_000_000
BEAM_DELAY = 3_000_000
BEAM_DELAY_PER_SIZE = 10
PATTERN_DELAY = 40_000_000
PATTERN_DELAY_PER_SIZE = 500
BLIND_DELAY = 20_000_000  # Unless the state space is small.
# About what the beam's first pass takes, after which it seldom finds a first plan.
BEAM_SPRINT = 3_000_000
BEAM_SPRINT_PER_SIZE = 150
PROBE_WORK = 1_000_000  # After this, and each doubling of it, a space must still look narrow.
NARROW_SHARE = 8
AGENDA_DELAY = 6_000_000
FRESH_DELAY = 30_000_000
FRESH_DELAY_PER_SIZE = 20
SECOND_TRIAL = 5_000_000
LONGEST_TRIAL = 1_000_000_000
FRESH_SHARE = 0.6
STALLED = 0.6  # The part of its share that a member keeps while it gets no nearer to the goal.
LARGE_SIZE = 10_000_000  # On a task of this size, a lifted search is as quick as a ground one.


def good_plan(run: Run) -> Steps:
    options, bounds = run.options, run.bounds
    if options.max_cost is not None:
        yield from PARTS["plans within cost"](run)
    else:
        yield from first_plan(run, [])
    if bounds.has_answer and not (options.first or bounds.finished):
        PARTS["improvement"](run)
    yield bounds.best


def first_plan(run: Run, others: list[Member]) -> Steps:
    """Offers one unless there is one from before grounding, and shortens it."""
    lifted = run.lasting.pop("lifted", None) or LiftedMember(run.source, run.options, run.monitor)
    is_unground = run.bounds.best is not None
    if is_unground or run.bounds.settled:
        yield from shortened(run, interleaved(run, []))
    else:
        yield from shortened(run, _first_search(run, lifted, others))
        is_unground = lifted.has_plan
    if is_unground and not (run.options.first or run.bounds.settled):
        if lifted.may_be_dear(len(run.bounds.best or ())):
            _second_opinion(run)


def _first_search(run: Run, lifted: LiftedMember, others: list[Member]) -> Steps:
    usual, delay = members(run), FRESH_DELAY + FRESH_DELAY_PER_SIZE * run.task.size
    everyone, shares = [*usual, *others], [one.share for one in usual]
    for part in ("fresh", "fresh on landmarks"):
        everyone.append(renewing_member(run, PARTS[part], share=FRESH_SHARE, delay=delay))
    if lifted.clock < INFINITY:
        lifted.join(run, delay=0 if lifted.steps else AGENDA_DELAY)
        everyone.append(lifted)
    refuters = Refuters(run, everyone)
    stalled_share = 0.1 + min(1, (run.task.size / LARGE_SIZE) ** 2)

    def rebalance() -> None:
        lifted.rebalance(stalled_share)
        refuters.rebalance()
        for one, share in zip(usual, shares, strict=True):
            one.share = share * (STALLED if run.monitor.has_stalled(one.meter) else 1)

    return interleaved(run, everyone + refuters.members, rebalance=rebalance)


def _second_opinion(run: Run) -> None:
    """The searches whose first plans tend to be cheap get about as long as those would take."""
    finders = [member(run, yahsp_steps, share=0.3), lasting_member(run, "beam")]
    budget = BEAM_SPRINT + SECOND_TRIAL + BEAM_SPRINT_PER_SIZE * run.task.size
    run.try_all(shortened(run, interleaved(run, finders, budget=min(2 * budget, LONGEST_TRIAL))))


def members(run: Run) -> list[Member]:
    task = run.task
    pattern_delay = PATTERN_DELAY + PATTERN_DELAY_PER_SIZE * task.size
    usual = [
        renewing_member(run, yahsp_steps),
        renewing_member(run, lama_then_pruned, delay=HEAD_START),
        member(run, PARTS["width"], delay=HEAD_START),
        lasting_member(
            run,
            "beam",
            share=0.3,
            delay=BEAM_DELAY + BEAM_DELAY_PER_SIZE * task.size,
            sprint=BEAM_SPRINT + BEAM_SPRINT_PER_SIZE * task.size,
        ),
        *counting_members(run, has_plan=False),
        member(run, PARTS["greedy on patterns"], share=1.3, delay=pattern_delay),
    ]
    if task.has_numeric_fluents:
        usual.append(member(run, PARTS["undominated"], share=0.4, delay=BLIND_DELAY))
    else:
        usual.append(member(run, blind_if_narrow, share=NARROW_SHARE, delay=BLIND_DELAY))
    if has_small_space(task):  # Nothing shows sooner than a blind search that it has no plan.
        return [member(run, blind, share=2, delay=HEAD_START), *usual]
    return usual


def blind(run: Run) -> Steps:
    return run.follow(EagerSearch(run.problem, run.meter))


def blind_if_narrow(run: Run) -> Steps:
    """For as long as the states within so many steps are no more than the square of that number.

    Such a space is a long thin maze, as in the towers of Hanoi, where estimates only mislead. A
    numeric task may be as narrow, and have no end.
    """
    search = EagerSearch(run.problem, run.meter)
    next_look = PROBE_WORK
    for step in run.follow(search):
        yield step
        if run.meter.work >= next_look:
            next_look *= 2
            search.nodes.find_path(search.node, search.plan)
            if search.successors.expanded > len(search.plan) ** 2:
                return


def lama_then_pruned(run: Run, seed: int = 0) -> Steps:
    steps = lama_steps(run, seed)
    for step in steps:
        yield step
        if run.meter.work >= PRUNING_DELAY:
            yield from PARTS["h2 restart"](run, steps, lambda smaller: lama_steps(smaller, seed))
