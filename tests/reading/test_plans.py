from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

import planner
from planner.model.errors import InputError
from planner.reading.files import text_source
from planner.reading.plans import read_plan, read_plans
from planner.reading.tasks import read_task
from planner.views.data import json_text, result_data
from planner.views.text import plan_text, statistics_text
from tests.reading.depot import marked, read
from tests.tasks import bundled


def steps(text):
    return read_plans(text_source(text, "plan"), read())[0]


@pytest.mark.parametrize(
    "text",
    [
        "(carry box yard home)\n(lift box)\n; cost = 2 (unit cost)",
        "(CARRY BOX YARD HOME ) (Lift Box)",
        "(carry box yard home), (lift box)",
        "0: (carry box yard home)\n1: (lift box)",
        "0.000: (carry box yard home) [1.000]\n1.001: (lift box)  [1.000] ; done",
        "10 : (lift box)\n9 : (carry box yard home)",
        "0:   (CARRY BOX YARD HOME) [D:1.00; C:0.10]\n1:   (LIFT BOX) [D:1.00; C:0.10]",
        "step    0: CARRY BOX YARD HOME\n        1: LIFT BOX",
        "STEP 0: carry(box,yard,home) lift(box)",
        "carry box yard home (1)\nlift box (1)",
        "SequentialPlan:\n    carry(box, yard, home)\n    lift(box)",
        "1. (carry box yard home)\n2) lift box",
        "```\n- (carry box yard home)\n- (lift box)\n```",
    ],
)
def test_plans_as_planners_and_people_write_them(text):
    found = steps(text)
    assert [step for step, _ in found] == [("carry", "box", "yard", "home"), ("lift", "box")]
    assert marked(found[1][1]).lower() in ("(lift box)", "lift box", "lift(box)")


def test_the_empty_plan():
    assert steps("; cost = 0") == ()


@pytest.mark.parametrize(
    ("text", "symbol", "words"),
    [
        ("(lift box)\n(lfit box)", "lfit", "step 2: unknown action 'lfit'; did you mean 'lift'?"),
        ("1: lift bx", "bx", "did you mean 'box'?"),
        ("(lift box keg)", "lift", "takes 1 argument, but has 2"),
        ("(lift yard)", "yard", "must be of type 'crate'"),
        ("(lift ?c)", "?c", "not bound"),
        ("(lift box\n(lift keg)", "(lift box", "lacks its ')'"),
        ("(lift box))\n(lift keg)", ")", "has no '('"),
        ("()", "()", "expected (action ...)"),
        ("# mine\n(lift box)", "# mine", "starts with ';'"),
    ],
)
def test_mistake(text, symbol, words):
    with pytest.raises(InputError) as raised:
        steps(text)
    [only] = raised.value.diagnostics
    assert marked(only.place) == symbol
    assert words in only.message


def tour(action, rest, places):
    """A task whose plan goes through the places and then rests. Each name has a line to itself."""
    names = "\n".join(places)
    roads = " ".join(f"(road\n{a}\n{b})" for a, b in pairwise(places))
    domain = f"""(define (domain d) (:predicates (at ?x) (road ?x ?y) (rested))
        (:action {action}
          :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y)) :effect (at ?y))
        (:action {rest}
          :effect (rested)))"""
    problem = f"""(define (problem p) (:domain d) (:objects {names})
        (:init (at {places[0]}) {roads}) (:goal (and (rested) (at {places[-1]}))))"""
    return read_task(text_source(domain, "domain"), text_source(problem, "problem"))


PIECES = [
    *"[]{}[]::..--019*/#%\\\"'`|<=>+,_aé\u03a3\u0130\u037e\u2022\u2026\u0663\u205f\x9b",
    *("1", "[1]", "1.5", "0:", "step", "plan:", "d:", "init", "cost", "```", "Cell", "\\xe9"),
]


def odd_names(random, count):
    """Distinct names that the reader of tasks accepts."""
    names = {}
    while len(names) < count:
        name = "".join(random.choices(PIECES, k=random.choice([1, 1, 2, 3])))
        with suppress(InputError):
            task = tour(name, "rest", [name, "end"])
            names[task.domain.actions[0].name] = name
    return list(names.values())


@pytest.mark.parametrize("seed", range(30))
def test_every_plan_that_is_written_is_read_back(seed):
    random = Random(seed)
    task = tour(*odd_names(random, 2), odd_names(random, 8))
    result = planner.solve(task, states=bool(seed % 2))
    for text in (
        statistics_text(result, needs_proof=False) + plan_text(task, result.plan, "Plan"),
        json_text(result_data(result)),
        str(result.plan),
        "\n".join(f"{n}.000: {step} [1.000]" for n, step in enumerate(result.plan)),
    ):
        found = read_plan(text_source(text, "plan"), task)
        assert tuple(found) == result.plan.actions


@pytest.mark.parametrize(
    ("action", "rest", "places", "text"),
    [
        ("go", "rest", ["c[0]", "c[1]"], "step 0: GO C[0] C[1]\n1: REST"),
        ("go", "rest", ["c[0]", "c[1]"], "go(c[0], c[1])[2]\nrest [1]"),
        ("go", "rest", ["a:", "b:"], "(go a: b:) (rest)"),
        ("go", "rest", ["a:", "b:"], "go(a:, b:) rest()"),
        ("go", "rest", ["[a", "b]"], "(go [a b]) (rest)"),
        ("go", "1", ["a[1]", "2"], "(go a[1] 2) (3)\n(1)"),
        ("step", "rest", ["1", "2"], "step 1 2 (1)\nrest (1)"),
    ],
)
def test_names_that_look_like_decoration(action, rest, places, text):
    found = read_plan(text_source(text, "plan"), tour(action, rest, places))
    assert found == [(action, *places), (rest,)]


def test_a_number_as_the_only_argument_is_no_cost_or_label():
    task = read(("box keg", "box 1 keg"), ("(:action lift", "(:action step"))
    found = read_plan(text_source("step(1)\nstep 1 (5)", "plan"), task)
    assert found == [("step", "1")] * 2


def test_a_misspelt_name_keeps_its_brackets():
    with pytest.raises(InputError, match=r"unknown object 'cell\[7\]'"):
        read_plan(text_source("(go cell[0] cell[7])", "plan"), tour("go", "r", ["cell[0]", "b"]))


ENDING = "\n; cost = 1 (unit cost)\n"


@pytest.mark.parametrize(
    ("text", "plans"),
    [
        (f"(lift box){ENDING}(lift keg){ENDING}; 2 plans", [["box"], ["keg"]]),
        (f"{ENDING}(lift keg){ENDING}", [[], ["keg"]]),
        (f"(lift box){ENDING}(lift keg){ENDING}(lift box)", [["box"], ["keg"], ["box"]]),
        (f"1: lift box\n0: lift keg{ENDING}0: lift box{ENDING}", [["keg", "box"], ["box"]]),
        (f"(lift box){ENDING}(lift keg)", [["box", "keg"]]),
        ('{"plans": [{"steps": []},\n {"cost": 1, "steps": ["(lift b\\u006fx)"]}]}', [[], ["box"]]),
    ],
)
def test_where_one_plan_ends_and_the_next_starts(text, plans):
    found = read_plans(text_source(text, "plan"), read())
    assert [[step[1] for step, _ in plan] for plan in found] == plans


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"status": "timeout", "plans": []}', "holds no plan"),
        ('{"plans": [{"steps": ["(lift box)"]}, {"steps": [', "plan:1:50: .* cut short"),
    ],
)
def test_json_that_gives_no_plan(text, words):
    with pytest.raises(InputError, match=words):
        steps(text)


def test_each_of_several_plans_is_validated():
    task = bundled("coins/hht")
    good = "".join(plan_text(task, one, "Plan") for one in planner.solve(task, top=3).plans)
    valid = planner.validate(task, good)
    assert valid.plan == planner.solve(task, top=3).plan
    assert [note.message for note in valid.diagnostics] == [
        "this is plan 1 of 3, all of which are valid"
    ]
    invalid = planner.validate(task, good + "(flip c1)" + ENDING + good)
    assert (invalid.valid, invalid.actions) == (False, (("flip", "c1"),))
    assert invalid.diagnostics[-1].message == "this is plan 4 of 7"
    with pytest.raises(InputError, match="there are 3 plans here"):
        planner.query(task, "(heads c1)", good)


@pytest.mark.parametrize(
    "options",
    ["--states --statistics", "--anytime", "--trace", "--top 3 --states", "--json --top 2"],
)
def test_the_command_validates_what_it_prints_and_saves(plan, tmp_path, options):
    files = [
        Path(__file__).parents[1] / "faults/bracket-names" / f"{n}.pddl"
        for n in ("domain", "problem")
    ]
    saved, printed = tmp_path / "saved", tmp_path / "printed"
    printed.write_text(plan(*files, *options.split(), "--plan-file", saved).stdout, "utf-8")
    for file in (saved, printed):
        code, answer = plan.json("validate", *files, file)
        assert (code, answer["cost"]) == (0, 1)
