import pytest

from planner.model.errors import InputError
from planner.reading.files import text_source
from planner.reading.plans import read_plan
from tests.reading.depot import marked, read


def steps(text):
    return read_plan(text_source(text, "plan"), read())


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
