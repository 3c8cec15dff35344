"""The default: a good plan, soon, from unlike searches that are interleaved."""

from planner.search.eager import EagerSearch
from planner.solving.openings import has_small_space
from planner.solving.portfolios.polishing import polish
from planner.solving.portfolios.portfolio import Member, interleaved, member
from planner.solving.run import Run, Steps
from planner.solving.strategies.lazy import lama_steps, yahsp_steps
from planner.solving.strategies.shortening import shortened
from planner.solving.tables import PARTS

# Amounts of work, of which a million take about a millisecond. Each delay lets the cheap searches
# finish an easy task before a dearer one has been set up, and costs a hard task as much.
HEAD_START = 500_000
PRUNING_DELAY = 3_000_000
PATTERN_DELAY = 40_000_000
PATTERN_DELAY_PER_SIZE = 500


def good_plan(run: Run) -> Steps:
    yield from shortened(run, interleaved(run, [] if run.bounds.settled else members(run)))
    if run.bounds.best is not None:
        polish(run)
        yield run.bounds.best


def members(run: Run) -> list[Member]:
    pattern_delay = PATTERN_DELAY + PATTERN_DELAY_PER_SIZE * run.task.size
    usual = [
        member(run, yahsp_steps),
        member(run, lama_then_pruned, delay=HEAD_START),
        member(run, PARTS["width"], delay=HEAD_START),
        member(run, PARTS["greedy on patterns"], share=0.6, delay=pattern_delay),
    ]
    if has_small_space(run.task):  # Nothing shows sooner than a blind search that it has no plan.
        return [member(run, blind, share=2, delay=HEAD_START), *usual]
    return usual


def blind(run: Run) -> Steps:
    return run.follow(EagerSearch(run.problem, run.meter))


def lama_then_pruned(run: Run) -> Steps:
    steps = lama_steps(run)
    for step in steps:
        yield step
        if run.meter.work >= PRUNING_DELAY:
            yield from PARTS["h2 restart"](run, steps, lama_steps)
