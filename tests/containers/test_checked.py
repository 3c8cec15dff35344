"""Uncompiled, each use of an array that would corrupt memory in C is an error."""

import importlib.util
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "planner" / "containers" / "arrays.py"
SPEC = importlib.util.spec_from_file_location("uncompiled_arrays", SOURCE)
uncompiled = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(uncompiled)


@pytest.fixture(params=["Ints", "Longs", "Doubles"])
def array(request):
    """Three items, with room for more where the array can grow."""
    kind = getattr(uncompiled, request.param)
    return kind([7.0] * 3) if request.param == "Doubles" else kind(3, 7)


@pytest.mark.parametrize("index", [-1, 3])
def test_an_index_out_of_range_is_an_error(array, index):
    for indexed in (array, array.data):
        assert indexed[0] == indexed[2] == 7
        with pytest.raises(IndexError):
            indexed[index]
        with pytest.raises(IndexError):
            indexed[index] = 1


@pytest.mark.parametrize("kind", ["Ints", "Longs"])
def test_a_stale_pointer_is_an_error(kind):
    array = getattr(uncompiled, kind)(3, 7)
    stale = array.data
    array.resize(1000, 0)
    assert array.data[0] == 7
    with pytest.raises(IndexError):
        stale[0]
    with pytest.raises((IndexError, TypeError)):
        stale[0] = 1


def test_a_loop_over_an_array_that_moves_is_an_error():
    array = uncompiled.Ints(3, 7)
    with pytest.raises(IndexError):
        for _ in array:
            array.resize(1000, 0)


def test_the_last_item_of_an_empty_array_is_an_error():
    with pytest.raises(IndexError):
        uncompiled.Ints().pop()
