"""The bundled models say what they should, by the interpreter alone."""

import runpy

import pytest

from planner.situations.interpreter import Interpreter
from tests.tasks import DOMAINS, bundled
from tools.reference import explore, explore_near


@pytest.mark.parametrize(
    ("name", "states", "cost"),
    [
        ("coins/hht", 8, 1),
        ("monkey/bananas", 40, 4),
        ("jugs/four-three", 14, 6),
        ("blocks/sussman", 22, 6),
        ("blocks/reverse", 866, 10),
        ("stacks/cab", 60, 4),
        ("stacks/tables", 60, 3),
        ("puzzles/two-by-three", 360, 7),
        ("hanoi/three", 27, 7),
        ("graph/tree", 11, 2),
        ("graph/either-start", 6, 1),
        ("travel/sevilla-almeria", 8, 470),
    ],
)
def test_states_and_optimal_cost(name, states, cost):
    graph = explore(bundled(name))
    assert (len(graph.states), graph.optimal_cost) == (states, cost)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("coins/hht", {0: 0, 1: 1, 2: 2, 3: 7, 4: 20}),
        ("monkey/bananas", {3: 0, 4: 1, 5: 5, 6: 34}),
        ("queens/four", {4: 2}),
        ("queens/eight", {8: 92}),
    ],
)
def test_plans_by_length(name, counts):
    graph = explore(bundled(name))
    assert {length: graph.count_plans(length) for length in counts} == counts


@pytest.mark.parametrize(("name", "count"), [("jugs/four-three", 27), ("graph/cyclic", 2)])
def test_loop_free_plans(name, count):
    assert len(explore(bundled(name)).loop_free_plans()) == count


@pytest.mark.parametrize(
    ("name", "first"),
    [
        (
            "jugs/four-three",
            "fill four, fill three, empty four, pour-into four three, fill three, "
            "top-up four three, empty four, pour-into four three",
        ),
        ("graph/cyclic", "move a b, move b e, move e j"),
        (
            "travel/sevilla-almeria",
            "drive sevilla cordoba, drive cordoba jaen, drive jaen granada, drive granada almeria",
        ),
    ],
)
def test_the_first_plan_in_depth_first_order(name, first):
    assert ", ".join(map(" ".join, explore(bundled(name)).loop_free_plans()[0])) == first


def test_the_eight_puzzle_is_five_moves_from_its_goal():
    graph = explore_near(bundled("puzzles/eight"), 150)
    (goal,) = graph.goals
    assert graph.depths[goal] == 5


def test_the_walk_in_breadth_first_order():
    graph = explore_near(bundled("walk/minus-three"), 8)
    assert [state.values["position",] for state in graph.states[:7]] == [0, 1, -1, 2, -2, 3, -3]
    assert graph.goals == {6}


def test_manhattan_distance():
    manhattan = runpy.run_path(str(DOMAINS / "puzzles/manhattan.py"))["manhattan"]
    fifteen, small = bundled("puzzles/fifteen"), bundled("puzzles/two-by-three")
    assert manhattan(Interpreter(fifteen).initial, fifteen) == 17
    graph = explore(small)
    for state, distance in zip(graph.states, graph.distances, strict=True):
        assert manhattan(state, small) <= distance
