"""Linear programs, whole values for them, and what is assumed of HiGHS."""

import subprocess
import sys
from itertools import product
from random import Random

import pytest

from planner.containers.meter import Meter
from planner.counting import linear_program
from planner.counting.branching import best_whole_values
from planner.counting.diving import Dive
from planner.counting.linear_program import LinearProgram
from planner.runtime.finishing import finish


def covering(seed, size=4, meter=None):
    random = Random(seed)
    columns = [{row: float(random.randint(1, 9)) for row in range(3)} for _ in range(size)]
    costs = [float(random.randint(5, 20)) for _ in columns]
    demands = [float(random.randint(10, 25)) for _ in range(3)]
    program = LinearProgram(columns, 3, meter or Meter())
    program.set_costs(costs)
    program.demand(demands)

    def cost_if_enough(counts):
        given = [sum(columns[c][row] * n for c, n in counts.items()) for row in range(3)]
        is_enough = all(amount >= demand for amount, demand in zip(given, demands, strict=True))
        return sum(costs[c] * n for c, n in counts.items()) if is_enough else float("inf")

    return program, cost_if_enough


@pytest.mark.parametrize("seed", range(8))
def test_diving_meets_the_rows_and_branching_finds_the_best(seed):
    program, cost = covering(seed)
    best = min(cost(dict(enumerate(counts))) for counts in product(range(9), repeat=4))
    assert finish(program.solve()) and program.objective() <= best + 1e-6
    assert best <= cost(finish(Dive(program).whole_values())) < float("inf")
    assert cost(best_whole_values(program)) <= best


def test_the_simplex_method_goes_on_where_a_slice_ended(monkeypatch):
    whole, _ = covering(1, 30)
    monkeypatch.setattr(linear_program, "ITERATIONS_PER_SLICE", 1)
    sliced, _ = covering(1, 30)
    assert len(list(sliced.solve())) > len(list(whole.solve())) == 1
    assert sliced.objective() == pytest.approx(whole.objective())


def test_a_program_with_no_whole_values_gives_none():
    program = LinearProgram([{0: 2.0, 1: -2.0}], 2, Meter())
    program.set_costs([1.0])
    program.demand([3.0, -3.0])
    assert finish(Dive(program).whole_values()) is None
    assert best_whole_values(program) is None


def test_a_limit_stops_branching():
    meter = Meter()
    program, _ = covering(2, 30, meter)

    def tick():
        raise KeyboardInterrupt

    meter.tick, meter.next_tick = tick, 0
    with pytest.raises(KeyboardInterrupt):
        best_whole_values(program)


OURS = """
from planner.containers.meter import Meter
from planner.counting.linear_program import LinearProgram
program = LinearProgram([{0: 2.0}], 1, Meter())
program.set_costs([3.0])
program.demand([1.0])
list(program.solve())
assert program.objective() == 1.5
"""
THEIRS = """
import highspy
highs = highspy.Highs()
highs.silent()
highs.setOptionValue("threads", {threads})
highs.minimize(highs.addVariable(lb=2))
assert highs.getObjectiveValue() == 2
"""


@pytest.mark.parametrize(
    "code",
    [
        OURS + "import sys; assert 'numpy' not in sys.modules",
        THEIRS.format(threads=2) + OURS,
        OURS + THEIRS.format(threads=2),
    ],
    ids=["alone", "after theirs", "before theirs"],
)
def test_it_needs_no_numpy_and_shares_highs_with_the_users_program(code):
    subprocess.run([sys.executable, "-c", code], check=True)
