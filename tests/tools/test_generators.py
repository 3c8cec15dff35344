import pytest

from tests.tasks import DOMAINS
from tools import generators
from tools.reference import explore, task_from


def generated(capsys, command):
    generators.main(command.split())
    domain = DOMAINS / command.split()[0] / "domain.pddl"
    return task_from(domain.read_text(), capsys.readouterr().out)


@pytest.mark.parametrize(
    ("command", "bundled"),
    [("hanoi 10", "hanoi/ten"), ("queens 8", "queens/eight")],
)
def test_they_match_the_bundled_problems(capsys, command, bundled):
    task, problem = generated(capsys, command), DOMAINS / f"{bundled}.pddl"
    expected = task_from(problem.with_name("domain.pddl").read_text(), problem.read_text())
    assert (task.objects, set(task.init)) == (expected.objects, set(expected.init))


@pytest.mark.parametrize(
    ("command", "states", "cost"),
    [
        ("hanoi 4", 81, 15),
        ("hanoi 1", 3, 1),
        ("queens 1", 2, 1),
        ("queens 3", 6, None),
        ("jugs 4 5 3", 16, 6),
        ("puzzles 2 3 --moves 4 --seed 1", 360, 4),
        ("blocks 1", 2, 0),
    ],
)
def test_states_and_optimal_cost(capsys, command, states, cost):
    graph = explore(generated(capsys, command))
    assert (len(graph.states), graph.optimal_cost) == (states, cost)


@pytest.mark.parametrize("seed", range(3))
def test_a_blocks_goal_is_one_reachable_state(capsys, seed):
    graph = explore(generated(capsys, f"blocks 4 --seed {seed}"))
    assert (len(graph.states), len(graph.goals)) == (125, 1)


def test_cells_of_a_large_board_have_distinct_names(capsys):
    assert len(generated(capsys, "puzzles 11 11").objects_of(("cell",))) == 121


def test_a_bad_size_is_a_usage_error(capsys):
    with pytest.raises(SystemExit):
        generators.main(["puzzles", "1", "5"])
    assert "at least 2 by 2" in capsys.readouterr().err
