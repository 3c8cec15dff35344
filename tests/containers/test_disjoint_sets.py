from random import Random

import pytest

from planner.containers.disjoint_sets import DisjointSets


@pytest.mark.uncompiled
def test_each_set_goes_by_its_least_member():
    random, sets = Random(1), DisjointSets(40)
    expected = [{member} for member in range(40)]
    for _ in range(60):
        one, other = random.randrange(40), random.randrange(40)
        sets.unite(one, other)
        united = expected[one] | expected[other]
        expected = [united if member in united else expected[member] for member in range(40)]
        assert [sets.find(member) for member in range(40)] == list(map(min, expected))
