"""Changed tasks, situations as tasks, and repairs."""

import pickle
from fractions import Fraction
from random import Random

import pytest

import planner
from planner.situations.validation import Validator
from planner.views.problems import problem_text
from tests.tasks import BUNDLED, DOMAINS, bundled
from tools.random_constraints import Definitions, constrained_task
from tools.random_tasks import odd_task, random_task

WAREHOUSE = next(name for name in BUNDLED if name.startswith("warehouse"))


@pytest.fixture
def blocks():
    return bundled("blocks/sussman")


def test_text_and_tuples_make_the_same_change(blocks):
    text = blocks.changed(remove=["(ON c a)"], add="(on-table c) (clear a)")
    tuples = blocks.changed(remove=("on", "c", "a"), add=[("on-table", "c"), ("clear", "a")])
    assert text == tuples != blocks
    assert planner.solve(text, optimal=True).plan.cost == 4
    assert planner.solve(blocks, optimal=True).plan.cost == 6


def test_objects_come_and_go(blocks):
    kind = blocks.objects["a"][0]
    more = blocks.changed(objects={"d": kind}, add=["(on-table d)", "(clear d)"], goal="(on d b)")
    assert planner.solve(more).plan.steps == ["(pick-up d)", "(stack d b)"]
    assert more.changed(objects={"d": None}, goal=blocks.goal) == blocks
    with pytest.raises(planner.InputError, match=r"while \(on d b\) names it"):
        more.changed(objects={"d": None})


def test_a_float_is_the_decimal_that_was_written():
    task = bundled(WAREHOUSE)
    term = next(iter(task.values))
    assert task.changed(values={term: 0.1}).values[term] == Fraction(1, 10)
    assert term not in task.changed(values={term: None}).values
    with pytest.raises(planner.InputError, match="a number"):
        task.changed(values={term: float("nan")})


@pytest.mark.parametrize(
    "change",
    [
        {"add": ["(on a nothing)"]},
        {"add": [("onn", "a", "b")]},
        {"remove": ["(on a)"]},
        {"add": ["(on a b"]},
        {"add": ["(not (on a b))"]},
        {"add": ["(on ?x b)"]},
        {"values": {"(weight a)": 1}},
        {"objects": {"d": "brick"}},
        {"objects": {"e": None}},
        {"goal": "(on a z)"},
    ],
    ids=str,
)
def test_a_bad_change_has_a_place(blocks, change):
    with pytest.raises(planner.InputError) as raised:
        blocks.changed(**change)
    assert raised.value.diagnostics[0].place.file == f"<{next(iter(change))}>"


@pytest.mark.parametrize(
    "change", [{"adds": []}, {"add": [3]}, {"add": 3}, {"values": [1]}, {"objects": ["d"]}], ids=str
)
def test_a_change_of_the_wrong_form_is_a_usage_error(blocks, change):
    with pytest.raises(planner.UsageError):
        blocks.changed(**change)


def test_a_situation_serves_as_a_task(blocks):
    plan = planner.solve(blocks, optimal=True).plan
    now = blocks.initial.do(plan[:2])
    assert planner.solve(now, optimal=True).plan.steps == plan[2:]
    assert planner.validate(now, plan[2:]).plan.cost == 4
    assert len(next(planner.plans(now, length=4))) == 4
    assert planner.graph(now).state_count == planner.graph(blocks).state_count
    assert planner.query(now, "(holding b)", after=plan[2]).holds


@pytest.mark.parametrize("seed", range(40))
def test_what_is_left_of_constraints_allows_the_same_plans(seed):
    task = planner.loads(*constrained_task(seed))
    sequences = [steps for steps, _ in Definitions(task).sequences()]
    whole, random = Validator(task), Random(seed)

    def outcome(validator, steps):
        try:
            violated = validator.validate(steps).violated
        except planner.InvalidPlan:
            return None
        of_steps = {one.name for action in task.domain.actions for one in action.preferences}
        return {name: count for name, count in violated.items() if name not in of_steps}

    for steps in random.sample(sequences, min(25, len(sequences))):
        cut = random.randint(0, len(steps))
        try:
            rest = task.initial.do(planner.Plan(steps[:cut], 0)).task
        except planner.InvalidPlan:
            assert outcome(whole, steps) is None
        else:
            assert outcome(Validator(rest), steps[cut:]) == outcome(whole, steps)


def check_changes(task, seed):
    """Each verdict is that of a task that has no past."""
    random, plan = Random(seed), planner.solve(task, jobs=1).plan
    atoms = sorted({*task.init, *((plan and task.initial.do(plan).task.init) or ())})
    for _ in range(4):
        change = {random.choice(["add", "remove"]): random.sample(atoms, min(len(atoms), 1))}
        if task.values and random.random() < 0.5:
            change = {"values": {random.choice(list(task.values)): random.choice([0, 1, 2, 0.5])}}
        new = task.changed(**change)
        truth = planner.solve(new.replace(), first=True, time_limit=0.5, jobs=1)
        if truth.status not in ("solved", "unsolvable"):
            continue
        for result in (planner.repair(new, plan or [], jobs=1), planner.solve(new, jobs=1)):
            assert result.status == truth.status
            assert result.plan is None or planner.validate(new.replace(), result.plan)


@pytest.mark.parametrize("seed", range(25))
def test_replans_and_repairs_have_the_verdict_of_a_fresh_solve(seed, monkeypatch):
    monkeypatch.setattr("planner.solving.replanning.QUICK_PROOF", 0)
    odd = odd_task(seed)
    for texts in (random_task(seed), (odd.domain, odd.problem), constrained_task(seed)):
        check_changes(planner.loads(*texts), seed)


def test_a_plan_that_still_works_comes_back_as_it_is(blocks):
    steps = ["(pick-up b)", "(put-down b)", *planner.solve(blocks).plan]
    result = planner.repair(blocks, steps)
    assert (result.plan.steps, result.kept) == (steps, 8)


def test_steps_that_were_done_or_whose_objects_are_gone_are_left_out(blocks):
    plan = planner.solve(blocks).plan
    assert planner.repair(blocks.initial.do(plan[:3]), plan).plan.steps == plan[3:]
    assert planner.repair(blocks, ["(pick-up gone)", *plan]).plan == plan
    with pytest.raises(planner.InputError, match="fly"):
        planner.repair(blocks, ["(fly a)"])


def test_a_change_of_state_reuses_the_grounding_and_keeps_the_steps(monkeypatch):
    task = bundled(WAREHOUSE)
    plan = planner.solve(task, jobs=1).plan
    monkeypatch.delattr("planner.grounding.ground.Grounder.ground")
    elsewhere = next(step for step in task.initial.actions() if step not in plan.steps)
    result = planner.repair(task.initial.do(elsewhere), plan)
    assert result.kept >= 0.7 * len(plan)


def test_an_agent_that_replans_at_every_step_arrives():
    now = bundled(WAREHOUSE).initial
    cost = planner.solve(now, jobs=1).plan.cost
    while plan := planner.solve(now, jobs=1).plan.steps:
        now = now.do(plan[0])
        assert len(now.history) <= cost


def test_a_solved_task_can_still_be_pickled(blocks):
    planner.solve(later := blocks.changed(goal="(on c b)"))
    assert planner.solve(pickle.loads(pickle.dumps(later))).plan.cost == 2


@pytest.mark.parametrize("name", BUNDLED)
def test_the_problem_that_an_engine_gets_is_the_task(name):
    task = bundled(name)
    if not (task.constraints or task.preferences):
        domain = (DOMAINS / name).with_name("domain.pddl").read_text()
        assert planner.loads(domain, problem_text(task)) == task


def test_an_engine_is_given_the_changed_problem(blocks):
    pytest.importorskip("pyperplan")
    assert planner.solve(blocks.changed(goal="(on c b)"), engine="pyperplan").plan.cost == 2


def test_a_plan_may_be_given_as_its_actions_but_not_as_a_result(blocks):
    result = planner.solve(blocks)
    assert planner.repair(blocks, result.plan.actions).kept == 6
    with pytest.raises(planner.UsageError, match="a plan, its steps or its file"):
        planner.repair(blocks, result)
