"""Work on a thread of its own takes turns with its caller, and can be left behind."""

from threading import Event

import pytest

from planner.containers.meter import Meter
from planner.model.errors import LimitError
from planner.runtime import sliced
from planner.runtime.sliced import Sliced

TICK = 1 << 21


def test_each_tick_ends_a_slice():
    done, meter = [], Meter()

    def work(own):
        for step in range(3):
            done.append(step)
            own.spend(TICK)

    seen = [(len(done), meter.work // TICK) for _ in Sliced(work).slices(meter, lambda: None)]
    assert seen == [(1, 1), (2, 2), (3, 3), (3, 3)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Sliced(lambda own: 1 / 0).slices(Meter(), lambda: None))


def test_a_stuck_step_lets_others_run_then_meets_a_limit_and_ends(monkeypatch):
    monkeypatch.setattr(sliced, "LONGEST_STEP", 0)
    release, ended, meter, steps = Event(), Event(), Meter(), []

    def work(own):
        try:
            release.wait()
            own.spend(TICK)
            steps.append("went on")
        finally:
            ended.set()

    def check():
        if meter.work:
            raise LimitError("timeout")

    slices = Sliced(work).slices(meter, check)
    assert next(slices) is None
    with pytest.raises(LimitError):
        next(slices)
    release.set()
    assert ended.wait(10)
    assert steps == []
