"""Which forms in a function become pointer code, and which are left alone."""

import ast
from textwrap import dedent, indent

import pytest

HOLDER = """
@cython.cclass
class Holder:
    facts: Ints
    spare: Ints | None
    names: list[str]
    count: cython.int

    @cython.cfunc
    def made_in_c(self) -> Ints: ...

    def made_in_python(self) -> Ints: ...

@cython.cclass
class Heir(Holder):
    pass

def work(a: Ints, longs: Longs, doubles: Doubles, lists: Lists, rows: Rows, meter: Meter,
         holder: Holder, heir: Heir, unknown):
"""


def normalised(text):
    return ast.unparse(ast.parse(dedent(text)))


@pytest.fixture
def rewritten(translate):
    """What becomes of some statements in the function `work`."""

    def body(text):
        source = translate(HOLDER + indent(dedent(text), "    ")).source
        return ast.unparse(ast.Module(ast.parse(source).body[-1].body, []))

    return body


@pytest.mark.parametrize(
    ("written", "compiled"),
    [
        ("a[i] = longs[a[j]]", "a.data[i] = longs.data[a.data[j]]"),
        ("return doubles[i]", "return doubles.data[i]"),
        ("for x in a: pass", "x: cython.int\nfor x in a.data[:a.size]: pass"),
        ("for x in longs: pass", "x: cython.longlong\nfor x in longs.data[:longs.size]: pass"),
        ("for x in a.between(1, a[0]): pass", "x: cython.int\nfor x in a.data[1:a.data[0]]: pass"),
        (
            "for x in lists[i | 1]: pass",
            "x: cython.int\n"
            "for x in lists.items.data[lists.starts.data[i | 1]:lists.starts.data[(i | 1) + 1]]:"
            " pass",
        ),
        (
            "for x in rows[i + j]: pass",
            "x: cython.int\n"
            "for x in rows.cells.data[(i + j) * rows.width:(i + j + 1) * rows.width]: pass",
        ),
        (
            "for i in meter.each(1, n): pass",
            "for i in range(1, n):\n meter.spend_on_item_inline()\n pass",
        ),
        ("a.push(a.pop())", "a.push_inline(a.pop_inline())"),
        ("holder.count -= i - j", "holder.count = holder.count - (i - j)"),
        ("holder.facts[i] |= 1", "holder.facts.data[i] = holder.facts.data[i] | 1"),
        ("with cython.nogil: unknown.x += 1", "with cython.nogil: unknown.x = unknown.x + 1"),
    ],
)
def test_each_form_is_rewritten(rewritten, written, compiled):
    assert rewritten(written) == normalised(compiled)


@pytest.mark.parametrize(
    "written",
    [
        "unknown[i] = holder.names[i]",
        "row = lists[i]",
        "a.reverse()",
        "unknown.push(1)",
        "for i in unknown.each(n): pass",
        "return [x for x in a]",
        "for x in reversed(a): pass",
        "i += 1",
        # These would be evaluated twice.
        "for x in holder.made_in_c(): pass",
        "for x in lists[next(unknown)]: pass",
        "next(unknown).count += 1",
        # Written out, these would copy the list, and other names for it would miss the change.
        "holder.names += ['x']",
        "unknown[i] += ['x']",
        "with cython.nogil:\n with cython.gil: holder.names += ['x']",
    ],
)
def test_all_else_is_left_alone(rewritten, written):
    assert rewritten(written) == normalised(written)


@pytest.mark.parametrize(
    "written",
    [
        "x = a",
        "x = Ints(3)",
        "x = ints([1])",
        "x = holder.facts",
        "x = holder.spare",
        "x = heir.facts",
        "x = holder.made_in_c()",
        "x = a if i else lists.items",
        "x: Ints = unknown",
        "i, x = 0, a",
        "y = holder\nx = y.facts",
        "x = a\nif i: x = holder.facts",
    ],
)
def test_a_local_is_known_to_be_an_array(rewritten, written):
    assert rewritten(f"{written}\nx[0]").endswith("x.data[0]")


@pytest.mark.parametrize(
    "written",
    [
        "x = unknown",
        "x = holder.made_in_python()",  # To Cython, its result is any object.
        "x = a if i else unknown",
        "x = a\nif i: x = unknown",
        "x = a\nfor x in unknown: pass",
        "x = a\ni, x = unknown",
        "*i, x = a, a, unknown",
        "def inner(): x = a",
    ],
)
def test_a_local_is_not_known_to_be_an_array(rewritten, written):
    assert rewritten(f"{written}\nx[0]").endswith("x[0]")


def test_an_inner_function_sees_outer_names_unless_it_hides_them(rewritten):
    assert rewritten("lambda a: a[longs[0]]") == "lambda a: a[longs.data[0]]"
    assert rewritten("def inner(a):\n for x in longs: a[x]") == normalised(
        "def inner(a):\n x: cython.longlong\n for x in longs.data[:longs.size]: a[x]"
    )


def test_the_variable_of_two_loops_has_the_wider_type(rewritten):
    assert rewritten("for x in longs: pass\nfor x in a: pass").startswith("x: cython.longlong\n")


def test_the_variable_of_a_loop_keeps_its_annotation(rewritten):
    assert "cython.int" not in rewritten("x: cython.longlong\nfor x in a: pass")


def test_a_declaration_comes_after_the_docstring(rewritten):
    assert rewritten("'Counts.'\nfor x in a: pass").startswith('"""Counts."""\nx: cython.int\n')


def test_without_the_gil_every_update_is_written_out(translate):
    text = "@cython.cfunc\n@cython.nogil\ndef count() -> None:\n    table.cells.size += 1"
    assert "table.cells.size = table.cells.size + 1" in translate(text).source


@pytest.mark.parametrize(
    "imports",
    [
        "from elsewhere import Ints\n",
        "if TYPE_CHECKING: from planner.containers.arrays import Ints\n",
    ],
)
def test_a_name_is_a_compiled_class_only_if_that_is_imported(translate, imports):
    text = """
        @cython.cclass
        class Holder:
            facts: Ints

            def first(self, given: Ints):
                return self.facts[0], given[0], Ints()[0]
    """
    assert ".data" not in translate(text, imports).source
