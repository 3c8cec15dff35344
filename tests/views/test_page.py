"""Pages in a real browser."""

import itertools

import pytest

import planner

MONKEY = ("domains/monkey/domain.pddl", "domains/monkey/bananas.pddl")
LINE = """(define (domain line) (:predicates (at ?x) (seen ?x) (next ?x ?y))
  (:action move :parameters (?x ?y) :precondition (and (at ?x) (next ?x ?y))
    :effect (and (not (at ?x)) (at ?y) (seen ?y))))"""


@pytest.fixture
def browse(chromium, tmp_path):
    """Opens a page, which may raise no error and ask for nothing but itself."""
    file, page = tmp_path / "page.html", chromium.new_page()
    events = []
    page.on("pageerror", events.append)
    page.on("console", events.append)
    page.on("request", lambda request: events.append(request.url))

    def browse(html=None):
        if html is not None:
            file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    browse.file = file
    yield browse
    page.close()
    assert events == [file.as_uri()]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_stepping_through_a_plan(plan, browse):
    assert plan(*MONKEY, "--html", browse.file).stderr == ""
    page = browse()
    press(page, "ArrowRight", "ArrowRight")
    assert texts(page, "#action") == ["(push loc1 loc3)"]
    assert sorted(texts(page, "#adds li")) == ["(at box loc3)", "(at monkey loc3)"]
    assert sorted(texts(page, "#deletes li")) == ["(at box loc1)", "(at monkey loc1)"]
    assert texts(page, "#keeps li") == ["(at bananas loc3)"]
    assert texts(page, "#graph .current text") == ["(at box loc3)", "(at monkey loc3)"]
    assert texts(page, "#goal .met") == []
    press(page, "End", "ArrowRight")
    assert (texts(page, "#counter"), texts(page, ".met")) == (["step 4 of 4"], ["(has-bananas)"])
    page.fill("#filter", "box loc3")
    assert texts(page, "#timelines .name") == ["(at box loc3)"]
    assert page.get_attribute("#timelines path", "d") == "M2 1V0H5V1Z"


def test_replaying_a_search(browse):
    task = planner.load("domains/graph/domain.pddl", "domains/graph/tree.pddl")
    page = browse(planner.page(task, planner.solve(task, search="dfs"), search="dfs"))
    page.clock.install()
    page.click("#replay")
    page.clock.run_for(60_000)
    assert texts(page, "#tested")[0].startswith("test 7 of 7")
    page.locator("#visit").fill("4")
    assert texts(page, "#graph .testing text") == ["(at h)"]
    assert page.locator("#graph .tested").count() == 4


def test_numbers(browse):
    task = planner.load("domains/jugs/domain.pddl", "domains/jugs/four-three.pddl")
    page = browse(planner.page(task, planner.validate(task, ["(fill four)"])))
    assert texts(page, "#adds li") == ["(= (water four) 4)"]
    assert texts(page, "#deletes li") == ["(= (water four) 0)"]
    assert "the goal is not reached" in texts(page, "#reasons")[0]


def test_an_invalid_plan_opens_at_the_step_that_fails(plan, browse, tmp_path):
    (tmp_path / "plan").write_text("(go loc4 loc1)\n(climb-on loc3)\n(grab loc3)\n")
    assert plan("validate", *MONKEY, tmp_path / "plan", "--html", browse.file).returncode == 1
    page = browse()
    assert texts(page, "#steps .current.failed") == ["2(climb-on loc3)"]
    assert "(at monkey loc3) does not hold" in texts(page, "#reasons")[0]
    assert "(at monkey loc1)" in texts(page, "#keeps li")


def test_an_unsolvable_task_shows_its_reasons(browse):
    folder = "tests/cases/one-way-connection"
    task = planner.load(f"{folder}/domain.pddl", f"{folder}/problem.pddl")
    result = planner.solve(task)
    page = browse(planner.page(task, result))
    assert texts(page, "#reasons li") == list(result.reasons) != []
    assert page.locator("#graph .node").count() == 2


def test_names_stay_text(browse):
    name = '</script><b>&amp;"{{1}}'
    problem = "(define (problem p) (:domain line) (:objects a b) (:init (at a)) (:goal (and)))"
    task = planner.loads(LINE, problem).replace(
        name=name,
        objects={"a": ("object",), name: ("object",)},
        init=(("at", "a"), ("next", "a", name)),
    )
    plan = planner.Plan((("move", "a", name),), 1)
    warning = planner.Diagnostic("warning", name)
    page = browse(planner.page(task, planner.Result("solved", (plan,), diagnostics=(warning,))))
    press(page, "End")
    assert page.locator("b").count() == 0
    assert page.title().startswith(name)
    assert texts(page, "#action") == [f"(move a {name})"]
    assert f"(at {name})" in texts(page, "#graph .current text")


def test_a_long_plan_makes_few_elements(browse):
    cells = [f"c{number}" for number in range(5001)]
    pairs = [" ".join(pair) for pair in itertools.pairwise(cells)]
    task = planner.loads(
        LINE,
        f"(define (problem p) (:domain line) (:objects {' '.join(cells)})"
        f"(:init (at c0) (next {') (next '.join(pairs)})) (:goal (seen c5000)))",
    )
    page = browse(planner.page(task, planner.validate(task, [f"(move {pair})" for pair in pairs])))
    press(page, "End", "ArrowLeft")
    assert texts(page, "#steps .current") == ["4999(move c4998 c4999)"]
    assert texts(page, "#keeps .more") == ["and 4918 more"]
    assert page.locator("*").count() < 2000


def test_a_step_shows_its_links_and_they_lead_to_their_steps(browse):
    task = planner.load(*MONKEY)
    page = browse(planner.page(task, planner.solve(task)))
    press(page, "ArrowRight", "ArrowRight")
    assert "(at monkey loc1) from step 1" in texts(page, "#needs li")
    page.get_by_role("button", name="(at box loc3) for step 3").click()
    assert texts(page, "#action") == ["(climb-on loc3)"]
