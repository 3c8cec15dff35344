import tempfile
from types import SimpleNamespace

import pytest

from planner.external import peers
from planner.external.programs import program_for, split_planners
from planner.external.solving import solve_with
from planner.model.errors import UsageError
from planner.solving.options import Options
from tests.tasks import case


@pytest.mark.parametrize("engine", peers.PEERS)
def test_each_peer_solves_a_task_in_capitals_and_leaves_no_file(
    engine, need, tmp_path, monkeypatch
):
    need(engine)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = solve_with(engine, case("mixed-letter-case"), Options(optimal=engine != "bfws"))
    assert (result.status, result.plan.cost, result.optimal) == ("solved", 2, engine != "bfws")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("engine", "name", "status"),
    [
        ("fast-downward", "contradictory-goals", "unsolvable"),
        ("symk", "contradictory-goals", "unsolvable"),
        ("pyperplan", "contradictory-goals", "unsolvable"),
        ("pyperplan -s ehs", "contradictory-goals", "gave-up"),
        ("bfws", "contradictory-goals", "gave-up"),
        ("enhsp", "add-after-delete", "gave-up"),  # It has a plan, whatever ENHSP says.
        ("fast-downward", "decimal-costs", "unsupported"),
        ("fast-downward --optimal", "nested-forall-when", "unsupported"),
        ("pyperplan", "negative-goal", "unsupported"),
        ("fast-downward", "goal-true-initially", "solved"),
        ("fast-downward --search nonsense()", "goal-true-initially", "internal-error"),
    ],
)
def test_statuses_are_ours(engine, name, status, need):
    need(engine.split()[0])
    assert solve_with(engine, case(name), Options()).status == status


@pytest.mark.parametrize(
    ("engine", "options", "optimal"),
    [
        ("fast-downward --overall-time-limit 5m", {"optimal": True}, True),
        ("fast-downward --search astar(blind()) --overall-memory-limit=2G", {}, False),
        ("fast-downward --alias=lama-first --log-level warning", {}, False),
        ("fast-downward --alias seq-sat-fdss-2023", {}, False),
        (
            "fast-downward --portfolio-single-plan --alias seq-sat-fdss-2023",
            {"time_limit": 60},
            False,
        ),
        ("fast-downward --alias seq-opt-merge-and-shrink --search-time-limit 60", {}, False),
        ("symk --overall-time-limit 300", {}, True),
    ],
)
def test_options_of_fast_downwards_driver(engine, options, optimal, near, need):
    need(engine.split()[0])
    result = solve_with(engine, near, Options(**options))
    assert (result.status, result.plan.cost, result.optimal) == ("solved", 1, optimal)


def test_a_portfolio_in_a_file_gets_the_time_of_the_run(near, need, tmp_path, monkeypatch):
    need("fast-downward")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "OPTIMAL = True\nCONFIGS = [(1, ['--search', 'astar(blind())'])]"
    )
    engine = "fast-downward --portfolio mine.py"
    assert "--search-time-limit 8 " in " ".join(program_for(engine, seconds=7.5).command)
    assert solve_with(engine, near, Options(time_limit=60)).plan.cost == 1


def test_a_portfolio_with_no_time_for_any_search(near, need):
    need("fast-downward")
    engine = "fast-downward --alias seq-sat-fdss-2023 --search-time-limit 0"
    assert solve_with(engine, near, Options()).status == "timeout"


def test_fast_downward_anytime_gives_its_last_plan(need):
    need("fast-downward")
    result = solve_with("fast-downward", case("cost-by-static-function"), Options(anytime=True))
    assert (result.status, result.plan.cost, result.optimal) == ("solved", 11, False)


def test_an_engine_of_unified_planning(need):
    need("fast-downward")
    result = solve_with("fast-downward-opt", case("mixed-letter-case"), Options(optimal=True))
    assert (result.status, result.plan.cost, result.optimal) == ("solved", 2, True)


def test_a_template_gets_its_arguments_without_a_shell(script, near):
    code = "assert plan[1] == '$(date); *'; write('(GO a c)')"
    engine = script(code, arguments="{domain} {problem} {plan} '$(date); *'")
    heard = []
    result = solve_with(engine, near, Options(states=True, on_plan=heard.append))
    assert result.plan.steps == ["(go a c)"]
    assert result.plan.states[-1].atoms == {("at", "c")}
    assert heard == [result.plan]


def test_a_template_may_print_its_plan(script, near):
    code = r"print('searching (slowly)\n0.0: (go a b) [1]\n(go b c)\ndone')"
    result = solve_with(script(code, arguments="{domain} {problem}"), near, Options())
    assert result.plan.steps == ["(go a b)", "(go b c)"]


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("write('(go b c)')", "internal-error", "invalid plan"),
        ("write('(fly a c)')", "internal-error", "invalid plan"),
        ("sys.exit('no licence')", "internal-error", "no licence"),
        ("write('')", "gave-up", ""),
    ],
)
def test_a_failing_template(code, status, message, script, near):
    result = solve_with(script(code), near, Options())
    assert (result.status, result.plan) == (status, None)
    assert message in "".join(map(str, result.diagnostics))


def test_the_latest_whole_plan_counts_at_a_limit(script, near):
    code = (
        "write('(go a b)(go b c)', '.1'); write('(go a c)', '.2'); write('(go a', '.3')\n"
        "held = b'x' * 2**26; time.sleep(60)"
    )
    result = solve_with(script(code), near, Options(memory_limit=2**25))
    assert (result.status, result.plan.cost) == ("solved", 1)


def test_timeout(script, near):
    assert solve_with(script("time.sleep(60)"), near, Options(time_limit=0.1)).status == "timeout"


@pytest.mark.parametrize(
    ("engine", "options", "message"),
    [
        ("bfws", {"optimal": True}, "no optimal configuration|not installed"),
        ("symk --search sym_fw()", {"optimal": True}, "one or the other|not installed"),
        ("true {domain} {problem}", {"optimal": True}, "command template"),
        ("fast-downward --alias", {}, "--alias needs a value|not installed"),
        ("symk", {"max_length": 3}, "--max-length"),
        ("no-such-program {domain} {problem}", {}, "cannot find the program"),
        ("fast-upward", {}, "no planner is called 'fast-upward'.*fast-downward"),
        ("'symk", {}, "quote"),
    ],
)
def test_refusals(engine, options, message, near):
    with pytest.raises(UsageError, match=message):
        solve_with(engine, near, Options(**options))


def test_a_missing_peer_gets_its_install_command(near, monkeypatch):
    monkeypatch.setitem(peers.PEERS, "symk", peers.PEERS["symk"].replace(packages=("absent",)))
    with pytest.raises(UsageError, match=r'pip install "\.\[engines\]"'):
        solve_with("symk", near, Options())


@pytest.mark.parametrize(("code", "remedy"), [(0, None), (1, "it needs `java` on the PATH")])
def test_the_java_of_macos_may_be_a_stub(code, remedy, tmp_path, monkeypatch):
    (tmp_path / "java").write_text(f"#!/bin/sh\nexit {code}\n")
    (tmp_path / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(peers, "sys", SimpleNamespace(platform="darwin"))
    assert peers.PEERS["enhsp"].replace(packages=()).missing() == remedy


def test_commas_in_options_do_not_split_planners():
    text = "plan, fast-downward --search lazy_greedy([ff(),add()]),x 'a,b' {problem}"
    assert split_planners(text) == [
        "plan",
        "fast-downward --search lazy_greedy([ff(),add()])",
        "x 'a,b' {problem}",
    ]
