"""The commands that take a plan, or a second domain."""

import csv

import pytest

from tests.tasks import DOMAINS

MONKEY = (DOMAINS / "monkey/domain.pddl", DOMAINS / "monkey/bananas.pddl")
BLOCKS = (DOMAINS / "blocks/domain.pddl", DOMAINS / "blocks/sussman.pddl")
JUGS = (DOMAINS / "jugs/domain.pddl", DOMAINS / "jugs/four-three.pddl")
STEPS = ["(go loc4 loc1)", "(push loc1 loc3)", "(climb-on loc3)", "(grab loc3)"]
DETOUR = ["(go loc4 loc2)", "(go loc2 loc4)"]


@pytest.fixture
def saved(tmp_path):
    def saved(name, lines):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return saved


def test_after_takes_long_text_or_a_file_which_no_output_may_replace(plan, saved, tmp_path):
    text, file = " ".join(200 * DETOUR + STEPS[:1]), saved("done", STEPS[:1])
    for after in (text, file):
        _, result = plan.json(*MONKEY, "--after", after, "--plan-file", tmp_path / "new")
        assert result["plans"][0]["steps"] == STEPS[1:]
    assert plan(*MONKEY, "--after", file, "--plan-file", file).returncode == 2


def test_an_impossible_step_after_is_a_mistake(plan):
    code, result = plan.json(*MONKEY, "--after", STEPS[1])
    assert (code, result["status"]) == (31, "input-error")
    assert "in --after, step 1" in result["diagnostics"][0]["message"]


def test_repair_counts_the_kept_steps_and_proves_that_there_is_no_plan(plan, saved):
    old = saved("old", STEPS)
    code, result = plan.json("repair", *MONKEY, old, "--after", DETOUR[0])
    assert (code, result["kept"], len(result["plans"][0]["steps"])) == (0, 3, 4)
    assert plan.json("repair", *MONKEY, old, "--always", "(not (on-box))")[0] == 11


def test_explain_gives_links_order_and_a_picture(plan, saved, tmp_path):
    file, picture = saved("long", DETOUR + STEPS), tmp_path / "order.dot"
    _, result = plan.json("explain", *MONKEY, file, "-o", picture)
    assert {"from": 6, "to": 7, "fact": "(has-bananas)"} in result["links"]
    assert (result["order"][0], result["needless"]) == ([1, 2], [1, 2])
    assert "6. (grab loc3)" in picture.read_text()
    assert "needs (on-box) from step 5" in plan("explain", *MONKEY, file, "--step", 6).stdout
    assert plan("explain", *MONKEY, file, "--step", 7).returncode == 2
    assert plan("explain", *MONKEY, saved("short", STEPS[:2])).returncode == 1


def test_why_not_compares_with_the_given_plan(plan, saved):
    file = saved("long", DETOUR + STEPS)
    _, result = plan.json("explain", *MONKEY, file, "--why-not", DETOUR[0])
    assert (result["usual_cost"], result["extra_cost"], result["optimal"]) == (6, -1, True)


def test_each_of_many_plans_gets_a_row_whatever_is_wrong_with_it(plan, saved, tmp_path):
    plans = {"good": STEPS, "long": DETOUR + STEPS, "=early": STEPS[1:], "typo": ["(og a)"]}
    for name, steps in plans.items():
        saved(name, steps)
    words = ("validate", *MONKEY, *plans, "missing", "--gap", "--csv", "grades.csv")
    code, result = plan.json(*words, cwd=tmp_path)
    assert (code, result["best"], result["optimal"]) == (1, 4, True)
    assert [one["gap"] for one in result["plans"]] == [0, 2, None, None, None]
    rows = list(csv.reader((tmp_path / "grades.csv").read_text().splitlines()))
    assert rows[2][:5] == ["long", "valid", "6", "6", "2"]
    assert (rows[3][0], rows[3][5]) == ("'=early", "1")


def test_every_unmet_goal_is_listed(plan, saved):
    _, result = plan.json("validate", *BLOCKS, saved("empty", []))
    assert result["unmet"] == ["(on a b)", "(on b c)"]
    assert len(result["diagnostics"]) == 2


def test_diff_exits_by_its_verdict(plan, saved):
    mine = saved("mine.pddl", [MONKEY[0].read_text().replace("(not (on-box))", "(and)")])
    code, result = plan.json("diff", MONKEY[0], mine, MONKEY[1], MONKEY[1])
    assert (code, result["status"], len(result["steps"])) == (1, "different", 2)
    assert len(result["problems"]) == 2
    assert plan.json("diff", MONKEY[0], *MONKEY)[0] == 0


@pytest.mark.parametrize(
    ("expression", "first_line"),
    [
        ("(/ (capacity four) 8)", "0.5"),
        ("(water four)", "0"),
        ("(/ 1 (water four))", "undefined"),
        ("(capacity ?jug)", "?jug = four: 4"),
    ],
)
def test_query_gives_the_value_of_an_expression(plan, expression, first_line):
    assert plan("query", *JUGS, expression).stdout.splitlines()[0] == first_line


def test_axioms_keep_their_own_names_apart(plan, saved):
    action = "(:action go :parameters (?a ?s) :precondition (at ?a) :effect (at ?s))"
    domain = saved("domain.pddl", [f"(define (domain d) (:predicates (at ?s)) {action})"])
    _, result = plan.json("axioms", domain)
    assert result["preconditions"][0].startswith("Poss(go(?a, ?s), sit)")
    assert "at(?s, do(act, sit))" in result["successor_states"][0]
    assert "act = go(?a, ?s)" in result["successor_states"][0]


def test_a_heuristic_imports_the_file_beside_it(plan, saved):
    saved("beside.py", ["ZERO = 0"])
    file = saved("mine.py", ["def h(state):", "    import beside", "    return beside.ZERO"])
    assert plan(*MONKEY, "--heuristic", f"{file}:h").returncode == 0


def test_an_impossible_stage_is_reported(plan):
    stages = ("--stage", "(= a b)", "--stage", "(on b c)", "--stage", "(and (on a b) (on b a))")
    code, result = plan.json(*BLOCKS, "--search", "subgoals", *stages, "--stage", "(= a a)")
    assert code == 0
    assert [one["message"].partition(" cannot be reached")[0] for one in result["diagnostics"]] == [
        "the stage (= a b)",
        "the stage (and (on a b) (on b a))",
    ]
