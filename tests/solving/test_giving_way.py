"""Under a memory limit, the hungriest member of a portfolio gives way. Memory is only pretended."""

import pytest

from planner.model.errors import LimitError
from planner.runtime import limits
from planner.solving.monitor import Monitor
from planner.solving.options import Options
from planner.solving.portfolios.portfolio import Member, Portfolio

MB = 1 << 20


@pytest.fixture
def held(monkeypatch):
    """The megabytes that each member holds, by its name."""
    held = {}
    monkeypatch.setattr(limits, "memory_in_use", lambda: (10 + sum(held.values())) * MB)
    monkeypatch.setattr(limits, "MEMORY_PERIOD", 0)
    return held


def eater(held, name, bite, turns=10**6):
    """It takes so many megabytes a turn, and gives its name after so many turns."""

    def steps(meter):
        try:
            for _ in range(turns):
                held[name] = held.get(name, 0) + bite
                meter.spend(1 << 22)
                yield None
            yield name
        finally:
            held.pop(name, None)

    return Member(steps)


def first_result(*members):
    portfolio = Portfolio(list(members), Monitor(Options(memory_limit=500 * MB)))
    return next(portfolio.results(lambda: False), None)


@pytest.mark.parametrize("bite", [5, 200])
def test_the_others_go_on(held, bite):
    assert first_result(eater(held, "glutton", bite), eater(held, "modest", 1, 400)) == "modest"


def test_the_last_member_may_take_all_that_there_is(held):
    assert first_result(eater(held, "glutton", 5), eater(held, "last", 1, 485)) == "last"
    with pytest.raises(LimitError, match="out-of-memory"):
        first_result(eater(held, "glutton", 5), eater(held, "last", 1, 495))


def test_it_is_out_of_memory_if_only_one_that_gave_way_could_have_gone_on(held):
    quitter = eater(held, None, 0, 200)
    with pytest.raises(LimitError, match="out-of-memory"):
        first_result(eater(held, "glutton", 5), quitter)


def test_one_that_renews_starts_again_with_nothing(held):
    turns = iter([1000, 1000, 50])
    fresh = Member(lambda meter: eater(held, "fresh", 5, next(turns)).start(meter))
    fresh.renews = True
    assert first_result(fresh) == "fresh"
