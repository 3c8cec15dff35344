"""The search that goes goal by goal. Its work is counted, so these tests time nothing."""

import pytest

import planner
from planner.containers.meter import Meter
from planner.lifted.agenda import AgendaSearch
from planner.lifted.backchaining import Backchainer
from planner.lifted.space import LiftedSpace
from planner.search.search import FOUND
from planner.situations.validation import validate
from tests.lifted import huge
from tests.tasks import DOMAINS
from tools import generators
from tools.random_tasks import odd_task


def blocks(count):
    domain = (DOMAINS / "blocks/domain.pddl").read_text()
    return planner.loads(domain, str(generators.blocks(count)))


def agenda_plan(task, work=300_000_000):
    """The plan, or None, and the work that it took."""
    meter = Meter()
    space = LiftedSpace(task, meter, skips_twins=True)
    search = AgendaSearch(Backchainer(space))
    is_found = search.advance(work) == FOUND
    return validate(task, map(space.action, search.plan)) if is_found else None, meter.work


@pytest.mark.parametrize("count", [pytest.param(12, marks=pytest.mark.uncompiled), 500])
def test_towers_are_built_from_the_bottom(count):
    assert len(agenda_plan(blocks(count))[0]) <= 4 * count


def test_a_tower_is_not_built_twice_because_its_foot_stood_on_a_block_that_is_needed():
    task = blocks(300)
    goal = task.goal.replace(parts=tuple(one for one in task.goal.parts if one.predicate == "on"))
    assert len(agenda_plan(task.replace(goal=goal))[0]) <= 4.2 * 300


@pytest.mark.parametrize("size", [pytest.param(3, marks=pytest.mark.uncompiled), 20])
def test_a_floor_is_varnished_towards_the_door(size):
    assert len(agenda_plan(huge.varnish(size))[0]) <= 3 * size * size


@pytest.mark.parametrize("count", [pytest.param(3, marks=pytest.mark.uncompiled), 200])
def test_it_takes_what_it_will_need_before_there_is_no_way_back(count):
    assert len(agenda_plan(huge.river(count))[0]) == 2 * count + 29


def test_what_is_scarce_is_kept_for_those_who_need_it():
    assert len(agenda_plan(huge.pantry(200))[0]) == 400


@pytest.mark.parametrize("count", [pytest.param(1, marks=pytest.mark.uncompiled), 8])
def test_a_barrel_is_pushed_only_where_one_can_get_behind_it(count):
    meter = Meter()
    space = LiftedSpace(task := huge.cellar(count), meter, skips_twins=True)
    search = AgendaSearch(Backchainer(space))
    search.legs.prefers_routes = True
    assert search.advance(100_000_000) == FOUND
    assert len(validate(task, map(space.action, search.plan))) < 100 * count


def test_coordinates_are_followed_one_by_one():
    plan, work = agenda_plan(huge.lattice(60))
    assert len(plan) == 4 * 59 and work < 10_000_000


@pytest.mark.parametrize("make", [blocks, lambda count: huge.lift(count, 20)])
def test_work_grows_in_step_with_the_goals(make):
    assert agenda_plan(make(2000))[1] < 20 * agenda_plan(make(200))[1]


def test_it_solves_most_random_tasks_and_gives_only_plans():
    cases = [odd_task(seed) for seed in range(40)]
    plans = [agenda_plan(case.task, 5_000_000)[0] for case in cases]
    assert sum(map(bool, plans)) >= 0.75 * sum(bool(case.graph.goals) for case in cases)
