"""The default: a plan from unlike searches that are interleaved, improved while that pays."""

from planner.search.eager import EagerSearch
from planner.solving.openings import has_small_space
from planner.solving.portfolios.counters import counting_members
from planner.solving.portfolios.portfolio import Member, interleaved, lasting_member, member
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


def good_plan(run: Run) -> Steps:
    options, bounds = run.options, run.bounds
    if options.max_cost is not None:
        yield from PARTS["plans within cost"](run)
    else:
        yield from shortened(run, interleaved(run, [] if bounds.settled else members(run)))
    if bounds.has_answer and not (options.first or bounds.finished):
        PARTS["improvement"](run)
    yield bounds.best


def members(run: Run) -> list[Member]:
    task = run.task
    pattern_delay = PATTERN_DELAY + PATTERN_DELAY_PER_SIZE * task.size
    usual = [
        member(run, yahsp_steps),
        member(run, lama_then_pruned, delay=HEAD_START),
        member(run, PARTS["width"], delay=HEAD_START),
        lasting_member(
            run,
            "beam",
            share=0.3,
            delay=BEAM_DELAY + BEAM_DELAY_PER_SIZE * task.size,
            sprint=BEAM_SPRINT + BEAM_SPRINT_PER_SIZE * task.size,
        ),
        *counting_members(run, has_plan=False),
        member(run, PARTS["greedy on patterns"], share=0.6, delay=pattern_delay),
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


def lama_then_pruned(run: Run) -> Steps:
    steps = lama_steps(run)
    for step in steps:
        yield step
        if run.meter.work >= PRUNING_DELAY:
            yield from PARTS["h2 restart"](run, steps, lama_steps)
