import heapq
import random

import pytest

from planner.containers.arrays import Ints, grouped, ints
from planner.containers.meter import Meter
from planner.containers.queues import BucketQueue, Heap
from planner.containers.random import Random

pytestmark = pytest.mark.uncompiled


def test_arrays_grow_and_check_indices_from_python():
    array = Ints()
    for value in range(1000):
        array.push(value)
    assert array.tolist() == list(range(1000))
    with pytest.raises(IndexError):
        array[1000]


def test_an_array_too_large_to_index_is_out_of_memory():
    with pytest.raises(MemoryError):
        Ints(2**31)


def test_grouping_lists_positions_by_key():
    assert list(grouped(ints([2, 0, -1, 2]), 3)) == [[1], [], [0, 3]]


@pytest.mark.parametrize("newest_first", [False, True])
def test_the_queue_agrees_with_a_heap(newest_first):
    draw, queue, heap = random.Random(1), BucketQueue(newest_first), []
    for item in range(3000):
        key, tie = draw.choice([-3, 0, 1, 7, 2**40, 2**40 + 1]), draw.randrange(3)
        queue.push(key, tie, item)
        heapq.heappush(heap, (key, tie, -item if newest_first else item))
        if draw.random() < 0.45:
            assert queue.least_key() == heap[0][0]
            assert queue.pop() == abs(heapq.heappop(heap)[2])
    assert queue.tolist() == [abs(entry[2]) for entry in sorted(heap)]


def test_a_tick_that_raises_stops_the_work():
    def tick():
        raise TimeoutError

    meter = Meter(tick)
    meter.spend(10)
    with pytest.raises(TimeoutError):
        meter.spend(10**9)


def test_random_numbers_repeat_and_cover_their_range():
    one, other = Random(7), Random(7)
    drawn = [one.below(10) for _ in range(1000)]
    assert drawn == [other.below(10) for _ in range(1000)]
    assert all(60 < drawn.count(digit) < 140 for digit in range(10))
    assert all(0 <= one.fraction() < 1 for _ in range(1000))


def test_a_heap_gives_items_by_key_and_then_tie():
    chance, heap, waiting = random.Random(0), Heap(), []
    for item in range(300):
        priority = chance.randrange(-5, 5) << 40, chance.randrange(1 << 50)
        heap.push(*priority, item)
        heapq.heappush(waiting, (priority, item))
        while waiting and chance.random() < 0.45:
            assert heap.pop() == heapq.heappop(waiting)[1]
    assert heap.size == len(waiting)
