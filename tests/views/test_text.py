import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planner.model.errors import Diagnostic
from planner.model.places import Place, Source
from planner.views.data import json_text
from planner.views.mistakes import diagnostic_text
from planner.views.text import comment

SCALARS = st.none() | st.booleans() | st.integers() | st.text() | st.floats(-1e300, 1e300)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)))
def test_json_reads_back(data):
    assert json.loads(json_text(data)) == data


def test_json_keeps_decimals_exact():
    numbers = [Fraction("12345678901234567890.1"), Fraction(1, 3)]
    assert json_text(numbers) == "[12345678901234567890.1, 0.3333333333333333]"


def test_no_text_leaves_a_comment():
    lines = comment("a\n(b)\r(c)\x0b(d)\u2028(e)\x1b[2J").splitlines()
    assert lines == ["; a", "; (b)\ufffd(c)\ufffd(d)\ufffd(e)\ufffd[2J"]


def shown(text, marked, **options):
    place = Place(Source("d.pddl", text), text.index(marked), len(marked))
    return diagnostic_text(Diagnostic("error", "wrong", place), **options).split("\n")


def test_a_mistake_has_its_place_line_and_marker():
    assert shown("(define\n  (at ?x))\n", "?x") == [
        "d.pddl:2:7: error: wrong",
        "    2 |   (at ?x))",
        "      |       ^^",
    ]


@pytest.mark.parametrize(
    ("line", "columns"),
    [("\t\t?x", 8), ("co\u0301rdoba ?x", 8), ("東京 ?x", 5), ("a" * 9999 + "?x" + "b" * 9999, 73)],
    ids=["tabs", "accent", "wide", "long"],
)
def test_the_marker_stands_under_the_symbol(line, columns):
    _, source, marker = shown(line + "\n", "?x")
    assert marker == "      | " + " " * columns + "^^"
    assert len(source) < 160


def test_a_marker_ends_with_its_line():
    assert shown("(and a\n b)\n", "(and a\n b)")[2] == "      | ^^^^^^"


def test_colour_only_on_request():
    assert "\x1b[1;31merror:\x1b[0m" in shown("a\n", "a", colour=True)[0]
