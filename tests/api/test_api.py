import ast
import itertools
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import planner
from planner.api.keywords import Keywords
from planner.solving.options import Options

MONKEY = [Path("domains/monkey", name) for name in ("domain.pddl", "bananas.pddl")]
STEPS = ["(go loc4 loc1)", "(push loc1 loc3)", "(climb-on loc3)", "(grab loc3)"]


@pytest.fixture(scope="module")
def monkey():
    return planner.load(*MONKEY)


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = {*sys.modules}; import planner; print({*sys.modules} - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'planner'}\n"


def test_type_checkers_see_the_names_that_users_get():
    nodes = ast.walk(ast.parse(Path(planner.__file__).read_text("utf-8")))
    typed = {node.names[0].name: node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert sorted(typed) == sorted(planner.__all__)
    for name, module in typed.items():
        assert getattr(planner, name) is getattr(sys.modules[module], name)
    assert tuple(Keywords.__annotations__) == Options._fields


def test_text_and_files_give_the_same_task(monkey):
    assert planner.loads(*(path.read_text("utf-8") for path in MONKEY)) == monkey


def test_solving_prints_nothing_and_leaves_signals_alone(monkey, capfd):
    handlers = list(map(signal.getsignal, signal.valid_signals()))
    result = planner.solve(monkey, optimal=True, time_limit=60)
    assert (result.status, result.plan.steps, result.plan.cost) == ("solved", STEPS, 4)
    assert capfd.readouterr() == ("", "")
    assert list(map(signal.getsignal, signal.valid_signals())) == handlers


def test_an_unknown_keyword_is_refused(monkey):
    with pytest.raises(TypeError, match="optiml"):
        planner.solve(monkey, optiml=True)


def test_stages_are_text(monkey):
    result = planner.solve(monkey, search="subgoals", stages=["(at box loc3)"])
    assert result.plan.steps[:2] == STEPS[:2]


def test_plans_are_lazy(monkey):
    assert [len(plan) for plan in itertools.islice(planner.plans(monkey, length=40), 3)] == [40] * 3


def test_a_plan_is_validated_in_any_form(monkey, tmp_path):
    file = tmp_path / "plan (1).txt"
    file.write_text("\n".join(STEPS))
    for plan in (STEPS, " ".join(STEPS), file, str(file), planner.validate(monkey, STEPS).plan):
        assert planner.validate(monkey, plan).plan.cost == 4


def test_an_invalid_plan_is_false(monkey):
    validation = planner.validate(monkey, [STEPS[0], STEPS[2]], states=True)
    assert not validation
    assert (validation.step, str(validation.condition)) == (2, "(at monkey loc3)")
    assert (validation.done, len(validation.states)) == ((("go", "loc4", "loc1"),), 2)


def test_situations(monkey):
    start = monkey.initial
    there = start.do(STEPS[0])
    assert (there.holds("(at monkey loc1)"), start.holds("(at monkey loc1)")) == (True, False)
    assert (there.poss("(climb-on loc1)"), start.poss("(climb-on loc1)")) == (True, False)
    assert start.actions() == ["(go loc4 loc1)", "(go loc4 loc2)", "(go loc4 loc3)"]
    assert len({start.do(STEPS), start.do(*STEPS), there.do(STEPS[1:])}) == 1
    assert start.do(STEPS).history == STEPS
    assert ("has-bananas",) in start.do(STEPS).state.atoms


def test_mistakes_about_situations(monkey):
    with pytest.raises(planner.InvalidPlan):
        monkey.initial.do(STEPS[1])
    with pytest.raises(planner.InputError, match="loc9"):
        monkey.initial.holds("(at box loc9)")
    with pytest.raises(planner.UsageError):
        monkey.initial.poss(" ".join(STEPS))
