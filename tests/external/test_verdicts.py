"""Tasks on which the peers' "unsolvable" or "optimal" is false, and tasks on which it holds."""

import pytest

import planner
from planner.external import doubts
from planner.external.peers import PEERS
from planner.external.programs import program_for
from planner.external.verdicts import Verdict, backed
from planner.model.results import Plan
from tests.tasks import FAULTS, bundled, case, fault

METRIC = "(:metric minimize (total-cost))"


def action(name, effect, precondition="(and)", parameters=""):
    return (
        f"(:action {name} :parameters ({parameters}) :precondition {precondition} :effect {effect})"
    )


def task(*actions, declared="", objects="a b", init="", goal="(done)", metric=""):
    functions = "(:functions (total-cost) (price ?x))" * ("total-cost" in "".join(actions))
    return planner.loads(
        f"(define (domain d) (:requirements :adl :action-costs) {declared}"
        f" (:predicates (done) (half) (at ?x) (near ?x ?y)) {functions} {' '.join(actions)})",
        f"(define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal {goal})"
        f" {metric})",
    )


def paying(cost, name="pay", effect="(done)", precondition="(and)"):
    return action(name, f"(and {effect} (increase (total-cost) {cost}))", precondition)


FINISH = action("finish", "(done)", "(at ?x)", "?x")
# Each has a plan, which Fast Downward says that it has not. With each, a part of our reason.
MISREAD = {
    "a sum": (task(paying("(+ 1 2)"), metric=METRIC), "(+ 1 2)"),
    "an exponent": (task(paying("1e1"), metric=METRIC), "1e1"),
    "an ignored cost": (
        task(paying("(price a)"), declared="(:constants a)", objects="b"),
        "no metric",
    ),
    "a parent": (task(FINISH, declared="(:types t - u)", objects="a - t", init="(at a)"), "'u'"),
    "a dash": (
        task(
            action("finish", "(done)", parameters="?x - t"), declared="(:types t)", objects="a -t"
        ),
        "dash",
    ),
    "an empty type": (
        task(action("finish", "(done)", "(forall (?x - t) (or))"), declared="(:types t)"),
        "?x - t",
    ),
    "an add that restores": (
        task(
            action("go", "(and (not (at ?x)) (at ?y) (done))", "(and (at ?x) (at ?y))", "?x ?y"),
            init="(at a)",
            goal="(and (at a) (done))",
        ),
        "false mutexes",
    ),
    "two deletes": (
        task(
            action(
                "take",
                "(and (not (near ?a ?x)) (not (near ?b ?y)) (near ?a ?y) (at ?b))",
                "(and (near ?a ?x) (near ?b ?y))",
                "?a ?b ?x ?y",
            ),
            init="(near a b)",
            goal="(and (near a b) (at a))",
        ),
        "false mutexes",
    ),
    "a narrow delete": (
        task(
            action("go", "(and (forall (?z - t) (not (at ?z))) (at ?y))", "(at ?x)", "?x ?y"),
            declared="(:types t)",
            objects="c - t a b",
            init="(at a)",
            goal="(and (at a) (at b))",
        ),
        "only some of its objects",
    ),
}


def said(result):
    return " ".join(diagnostic.message for diagnostic in result.diagnostics)


@pytest.mark.parametrize("name", MISREAD)
def test_fast_downward_misses_a_plan(name, need):
    need("fast-downward")
    misread, reason = MISREAD[name]
    assert planner.solve(misread).status == "solved"
    result = planner.solve(misread, engine="fast-downward")
    assert (result.status, result.reasons) == ("gave-up", ())
    assert "no proof" in said(result) and reason in said(result)


@pytest.mark.parametrize(
    ("engine", "misread", "reason"),
    [
        ("symk", MISREAD["a sum"][0], "(+ 1 2)"),
        ("pyperplan", case("type-with-two-parents"), "only one parent"),
        (
            "pyperplan",
            task(
                action("finish", "(done)", "(near ?x ?y)", "?x ?y"),
                objects="a.1 b",
                init="(near a.1 b)",
            ),
            "'a.1'",
        ),
    ],
)
def test_other_peers_miss_a_plan(engine, misread, reason, need):
    need(engine)
    assert planner.solve(misread).status == "solved"
    result = planner.solve(misread, engine=engine)
    assert result.status == "gave-up"
    assert reason in said(result)


def test_enhsp_as_an_engine_of_unified_planning_proves_nothing(need, plan):
    need("enhsp")
    folder = FAULTS / "enhsp-says-unsolvable"
    done = plan(folder / "domain.pddl", folder / "problem.pddl", "--engine", "up:enhsp")
    assert done.returncode == 12
    assert "unsolvable" not in done.stdout + done.stderr


@pytest.mark.parametrize("engine", ["fast-downward", "symk"])
def test_two_increases_of_the_cost(engine, need):
    need(engine)
    result = planner.solve(fault("two-cost-increases"), engine=engine, optimal=True)
    assert (result.status, result.plan.cost, result.optimal) == ("solved", 11, False)
    assert "only one of the increases" in said(result)


def test_enhsp_misses_a_plan_that_needs_an_add_to_win(need):
    need("enhsp")
    shortcut = task(
        action("stay", "(and (not (at ?x)) (at ?y) (done))", "(at ?x)", "?x ?y"),
        action("begin", "(half)", "(at ?x)", "?x"),
        action("finish", "(done)", "(half)"),
        objects="a",
        init="(at a)",
        goal="(and (at a) (done))",
    )
    result = planner.solve(shortcut, engine="enhsp", optimal=True)
    assert planner.solve(shortcut, optimal=True).plan.cost == 1
    assert (result.plan.cost, result.optimal) == (2, False)


@pytest.mark.parametrize(
    ("peer", "doubted", "reason"),
    [
        (doubts.FAST_DOWNWARD, task(paying(2**31), metric=METRIC), "whole costs"),
        (doubts.FAST_DOWNWARD, task(paying(0.5), metric=METRIC), "0.5"),
        (doubts.ENHSP, task(paying(-1), metric=METRIC), "-1"),
        (doubts.ENHSP, task(paying("(total-cost)"), metric=METRIC), "unlike"),
        (doubts.ENHSP, task(paying(1), metric="(:metric maximize (total-cost))"), "minimised"),
        (doubts.ENHSP, task(paying(1), metric="(:metric minimize (total-time))"), "minimised"),
        (doubts.ENHSP, case("numeric-goal-and-negated-comparison"), "STRIPS"),
        (doubts.PYPERPLAN, task(paying(1), metric=METRIC), "counts steps"),
        (
            doubts.FAST_DOWNWARD,
            task(
                action("pay", "(and (done) (when (half) (increase (total-cost) 1)))"), metric=METRIC
            ),
            "'when'",
        ),
        (
            doubts.through_unified_planning(doubts.FAST_DOWNWARD),
            task(FINISH, goal="(exists (?x ?y) (and (= ?x ?y) (at ?x)))"),
            "equality",
        ),
    ],
)
def test_reasons_to_doubt_that_a_plan_is_optimal(peer, doubted, reason):
    assert reason in peer.about(doubted, cost=1)


def test_costs_that_are_miscounted_do_not_hide_a_plan():
    assert doubts.FAST_DOWNWARD.about(fault("two-cost-increases"), cost=None) is None


@pytest.mark.parametrize(
    "sound",
    [
        bundled("blocks/sussman"),
        bundled("hanoi/three"),
        *map(case, ["cost-by-static-function", "derived-recursion", "add-after-delete"]),
    ],
)
def test_fast_downward_is_believed_on_ordinary_tasks(sound):
    assert doubts.FAST_DOWNWARD.about(sound, cost=10) is None


def test_a_move_to_the_same_place_is_no_reason_to_doubt(near):
    assert doubts.ENHSP.about(near, cost=1) is None
    move = action("go", "(and (not (at ?x)) (at ?y))", "(at ?x)", "?x ?y")
    assert doubts.ENHSP.about(task(move), cost=1) is None


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--search astar(blind())", "unsolvable"),
        ("--search astar(blind()) --translate-options --relaxed", "gave-up"),
    ],
)
def test_options_for_the_translator_void_a_proof(options, status, need):
    need("fast-downward")
    # With its delete dropped, the goal is out of reach.
    problem = task(action("leave", "(not (half))"), init="(half)", goal="(not (half))")
    stuck = problem if status == "gave-up" else case("contradictory-goals")
    assert planner.solve(stuck, engine=f"fast-downward {options}").status == status


def test_an_older_release_is_not_believed(near, need, monkeypatch):
    need("pyperplan")
    monkeypatch.setitem(PEERS, "pyperplan", PEERS["pyperplan"].replace(studied=(999,)))
    result = planner.solve(near, engine="pyperplan", optimal=True)
    assert (result.plan.cost, result.optimal) == (1, False)
    assert "older" in said(result)


def test_a_command_cannot_call_its_own_plan_optimal(script, near):
    result = planner.solve(
        near, engine=script("print('; Optimal plan'); write('(go a b)(go b c)')")
    )
    assert (result.plan.cost, result.optimal) == (2, False)


def test_our_own_claims_stand():
    verdict = Verdict("solved", Plan((("once",),), 5), optimal=True)
    assert backed(verdict, program_for("plan"), lambda: fault("two-cost-increases")) == verdict


def test_a_comparison_records_no_claim_that_is_in_doubt(need, tmp_path):
    need("fast-downward")
    problem, results = FAULTS / "two-cost-increases" / "problem.pddl", tmp_path / "runs.jsonl"
    for _ in range(2):
        (run,) = planner.compare(problem, ["fast-downward"], optimal=True, results=results).runs
        assert (run.status, run.cost, run.optimal) == ("solved", 11, False)
        saved = results.read_text("utf-8")
        assert '"optimal": false' in saved
        # As the first release would have saved it.
        results.write_text(saved.replace('"optimal": false', '"optimal": true'), "utf-8")
