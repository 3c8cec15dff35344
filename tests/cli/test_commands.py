import pytest

MONKEY = ("domains/monkey/domain.pddl", "domains/monkey/bananas.pddl")
STEPS = ["(go loc4 loc1)", "(push loc1 loc3)", "(climb-on loc3)", "(grab loc3)"]


@pytest.mark.parametrize(
    ("steps", "code", "step", "condition"),
    [
        (STEPS, 0, None, None),
        (STEPS[:1] + STEPS[2:], 1, 2, "(at monkey loc3)"),
        (STEPS[:3], 1, None, "(has-bananas)"),
        ([], 1, None, "(has-bananas)"),
        (["(fly loc4 loc1)"], 1, None, None),
    ],
)
def test_validate(plan, tmp_path, steps, code, step, condition):
    (tmp_path / "plan").write_text("\n".join(steps))
    found, result = plan.json("validate", *MONKEY, tmp_path / "plan")
    assert (found, result["step"], result["condition"]) == (code, step, condition)
    assert (result["valid"], bool(result["diagnostics"])) == (code == 0, code == 1)


def test_a_missing_plan_file_is_an_input_error(plan):
    assert plan("validate", *MONKEY, "no (such) plan").returncode == 31


@pytest.mark.parametrize(
    ("case", "code", "status", "severity"),
    [
        ("wrong-arity", 31, "input-error", "error"),
        ("durative-action", 34, "unsupported", "error"),
        ("costs-without-metric", 0, "ok", "warning"),
    ],
)
def test_check(plan, case, code, status, severity):
    found, result = plan.json("check", "domain.pddl", "problem.pddl", cwd=f"tests/cases/{case}")
    assert (found, result["status"]) == (code, status)
    assert result["diagnostics"][0]["severity"] == severity


def test_check_is_quiet_on_a_sound_domain(plan):
    assert plan("check", MONKEY[0]).stdout == "0 errors, 0 warnings\n"


def test_query_takes_actions_or_their_file(plan, tmp_path):
    (tmp_path / "plan").write_text("\n".join(STEPS[:2]))
    for after in (" ".join(STEPS[:2]), tmp_path / "plan"):
        code, result = plan.json("query", *MONKEY, "(at box ?where)", "--after", after)
        assert (code, result["holds"], result["answers"]) == (0, True, [{"?where": "loc3"}])
        assert result["causes"][0]["action"] == "(push loc1 loc3)"


def test_a_false_formula_is_an_answer_too(plan):
    code, result = plan.json("query", *MONKEY, "(on-box)")
    assert (code, result["holds"], "answers" in result) == (0, False, False)


def test_query_after_an_impossible_action(plan):
    done = plan("query", *MONKEY, "(on-box)", "--after", STEPS[1])
    assert (done.returncode, "step 1, (push loc1 loc3), cannot be done" in done.stdout) == (1, True)


def test_axioms(plan):
    code, result = plan.json("axioms", MONKEY[0])
    assert (code, len(result["preconditions"]), len(result["successor_states"])) == (0, 5, 3)


@pytest.mark.parametrize(
    ("format", "opening"),
    [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("dot", b"digraph")],
)
def test_graph(plan, tmp_path, format, opening):
    done = plan("graph", *MONKEY, "-o", tmp_path / f"states.{format}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "40 states, 137 transitions\n", "")
    assert (tmp_path / f"states.{format}").read_bytes().startswith(opening)


def test_a_picture_that_cannot_be_written_leaves_one_json_object(plan):
    code, result = plan.json("graph", *MONKEY, "-o", "no/such/folder/states.svg")
    assert (code, result["states"]) == (35, 40)


def test_examples_are_copied_but_never_over_an_edit(plan, tmp_path):
    suggestion = plan("examples", tmp_path).stdout.split("Try: plan ")[1]
    assert plan(*suggestion.split()).returncode == 0
    assert plan("examples", tmp_path).returncode == 0
    edited = tmp_path / "monkey" / "bananas.pddl"
    edited.write_text("mine")
    assert (plan("examples", tmp_path).returncode, edited.read_text()) == (2, "mine")


def test_an_infinite_space_is_drawn_but_not_counted(plan, tmp_path):
    walk = ("domains/walk/domain.pddl", "domains/walk/minus-three.pddl")
    code, result = plan.json("graph", *walk, "-o", tmp_path / "walk.dot")
    assert (code, result["complete"]) == (0, False)
    assert "at least" in (tmp_path / "walk.dot").read_text()
    assert plan("graph", *walk, "--time-limit", 0.1).returncode == 23
