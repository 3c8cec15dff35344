import pytest

from planner.model.errors import InputError
from planner.reading.files import text_source
from planner.reading.queries import read_formula
from planner.situations.interpreter import Interpreter
from tests.reading.depot import read


def formula(text):
    return read_formula(text_source(text, "query"), read())


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("(at box yard)", []),
        ("(not (at ?what ?where))", ["?what - crate", "?where - place"]),
        ("(exists (?c - crate) (at ?c ?p))", ["?p - place"]),
        ("(and (= ?a ?b) (> (length ?b home) 1))", ["?a - object", "?b - place"]),
    ],
)
def test_free_variables_take_the_types_of_their_positions(text, free):
    condition = formula(text)
    variables = Interpreter(read()).free_variables(condition)
    assert (str(condition), [str(variable) for variable in variables]) == (text, free)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "expected a formula in parentheses"),
        ("at box yard", "expected a formula in parentheses"),
        ("(not (free)", "1 more '(' than ')'"),
        ("(free) (held box)", "inside one (and ...)"),
        ("(hedl ?x)", "did you mean 'held'?"),
        ("(at ?x, ?y)", "not commas"),
    ],
)
def test_mistake(text, words):
    with pytest.raises(InputError) as raised:
        formula(text)
    [only] = raised.value.diagnostics
    assert words in only.message
