from random import Random

import pytest

from planner.containers.arrays import Ints, ints
from planner.containers.meter import Meter
from planner.containers.shared_sets import SharedSets


@pytest.mark.uncompiled
@pytest.mark.parametrize("largest", [20, 200, 10**6])
def test_equal_sets_are_the_same_words_and_others_differ_by_their_members(largest):
    random, sets, differences = Random(largest), SharedSets(Meter()), Ints()
    candidates = random.sample(range(largest), 7)
    known = {frozenset(): (0, 0)}
    for _ in range(300):
        before = random.choice(list(known))
        flipped = sorted(random.sample(candidates, random.randrange(4)))
        words, after = ints(known[before]), before.symmetric_difference(flipped)
        sets.flip(words, ints(flipped))
        assert known.setdefault(after, tuple(words)) == tuple(words)
        other = random.choice(list(known))
        sets.find_differences(words, ints(known[other]), differences)
        assert differences.tolist() == sorted(after ^ other)
    assert len(set(known.values())) == len(known) > 50


def test_a_small_change_to_a_large_set_takes_few_nodes():
    sets, words = SharedSets(Meter()), Ints(2)
    sets.flip(words, ints(range(0, 10**5, 7)))
    count = sets.nodes.count
    sets.flip(words, ints([5000]))
    assert sets.nodes.count - count <= words[0] == 6
