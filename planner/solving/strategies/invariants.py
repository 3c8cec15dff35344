"""Invariants in a portfolio: those that refute the goal, and those that tell dead ends."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.proving.checking.counts import CountCheck
from planner.proving.checking.invariants import Contradiction
from planner.proving.dead_ends import LowSums, fits_words
from planner.proving.operator_cases import OperatorCases
from planner.proving.refuter import PAIR_KINDS, SINGLE_KINDS, Refutation, Refuter
from planner.proving.sums import SumProgram
from planner.runtime.sliced import Sliced
from planner.search.search import UNBOUNDED
from planner.solving.run import Run, Steps
from planner.solving.strategies.pruned import pruned_if_affordable

# The work that each kind of invariant may take, round after round, and h² as a multiple of that.
PLAIN_ALLOWANCES = (30_000_000, 300_000_000)
DEAR_ALLOWANCES = (3_000_000_000, 100_000_000_000)
H2_MULTIPLE = 8
MOST_SIZE_FOR_REMAINDERS = 30_000  # On a larger task they wait for the dear rounds.
MOST_SUMS = 32  # Each is added up for every state that is expanded.
MOST_MISSES = 4  # In a row, of states that no sum shows to be dead.
MOST_SAMPLES = 1000
SAMPLE_WORK = 200_000  # In the time that this takes, the searches move on.
MOST_SIZE_FOR_SUMS = 300_000


def invariant_steps(run: Run, tried_plain: list[bool]) -> Steps:
    """It adds an item to `tried_plain` when it goes on to the dear rounds."""
    slices = Sliced(lambda meter: _refutation(run.replace(meter=meter), tried_plain)).slices
    if refutation := (yield from slices(run.meter, run.monitor.tick)):
        run.bounds.refutation = refutation
        run.bounds.prove(UNBOUNDED)


def _refutation(run: Run, tried_plain: list[bool]) -> Refutation | None:
    refuter = None
    for number, allowance in enumerate(PLAIN_ALLOWANCES + DEAR_ALLOWANCES):
        task = pruned_if_affordable(run, H2_MULTIPLE * allowance).task
        if not task.goal_reachable:  # h² has proved it.
            return None
        if refuter is None or refuter.task is not task:
            refuter = Refuter(task, run.meter)
        kinds: tuple[str, ...] = SINGLE_KINDS
        if number >= len(PLAIN_ALLOWANCES):
            kinds += PAIR_KINDS
        elif number and task.size > MOST_SIZE_FOR_REMAINDERS:
            kinds = ("sums", "swaps")  # These soon see that they have nothing to say.
        if refutation := refuter.by_limits() or refuter.by_counts(kinds, allowance):
            return refutation
        if number == len(PLAIN_ALLOWANCES) - 1:
            tried_plain.append(True)
    return None


def dead_end_steps(run: Run) -> Steps:
    if run.task.size <= MOST_SIZE_FOR_SUMS and not run.task.has_numeric_fluents:
        slices = Sliced(lambda meter: _learn_dead_ends(run, meter)).slices
        yield from slices(run.meter, run.monitor.tick)


def _learn_dead_ends(run: Run, meter: Meter) -> None:
    """From the states that the searches are at. Pruning by h² keeps the facts, and all plans."""
    smaller = pruned_if_affordable(run.replace(meter=meter), H2_MULTIPLE * PLAIN_ALLOWANCES[0])
    task, state = smaller.task, run.workspace.start_cursor(meter)
    refuter, goal, live = (
        Refuter(task, meter),
        tuple(task.goal.tolist()),
        range(task.operators.count),
    )
    program = SumProgram(OperatorCases(task, meter), {}, goal, list(live))
    found: list[Contradiction] = []
    misses = 0
    for _ in range(MOST_SAMPLES):
        if misses >= MOST_MISSES + len(found) or len(found) == MOST_SUMS:
            return
        meter.spend(SAMPLE_WORK)
        state.load(run.problem.latest)
        if run.problem.dead_ends.include(state):
            continue
        facts = state.facts()[: task.basic_count]
        misses += 1
        for invariant in program.invariants(facts, ()):
            check = CountCheck(invariant, refuter.box, refuter.outcomes)
            if (contradiction := check.contradiction(goal, live, facts)) and fits_words(
                contradiction
            ):
                found.append(contradiction)
                run.problem.dead_ends = smaller.problem.dead_ends = LowSums(task, found)
                misses = 0
                break
