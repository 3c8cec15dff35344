import pytest

from tools.random_tasks import FEATURES, STRIPS, random_task
from tools.reference import explore, task_from


def test_a_seed_gives_one_task():
    assert random_task(7) == random_task(7) != random_task(8)


def test_tasks_are_small_and_of_both_kinds():
    graphs = [explore(task_from(*random_task(seed)), limit=5000) for seed in range(20)]
    lengths = [min(graph.depths[goal] for goal in graph.goals) for graph in graphs if graph.goals]
    assert 8 <= len(lengths) <= 18
    assert sum(length >= 3 for length in lengths) >= 6


def test_features_can_be_switched():
    marks = [
        "(either",
        "(or",
        "(imply",
        "(exists",
        "(forall",
        "(when",
        ":derived",
        "(= ",
        "(assign",
    ]
    everything = "".join("".join(random_task(seed, FEATURES)) for seed in range(8))
    strips = "".join("".join(random_task(seed, STRIPS)) for seed in range(8))
    assert [mark for mark in marks if mark not in everything or mark in strips] == []
    assert "level" not in "".join(random_task(0, FEATURES, without=["numeric"]))


def test_an_unknown_feature_is_refused():
    with pytest.raises(ValueError, match="durative"):
        random_task(0, ["durative"])
