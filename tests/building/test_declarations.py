"""The `.pxd` file that is derived from a module, and the source that goes with it."""

import pytest


def lines(text):
    return [line.strip() for line in text.split("\n")]


@pytest.mark.parametrize(
    ("annotation", "declared"),
    [
        ("cython.int", "public int"),
        ("cython.longlong", "public long long"),
        ("cython.p_int", "int *"),
        ("Ints | None", "public Ints"),
        ("Final[Ints]", "readonly Ints"),
        ("Final[list[int] | None]", "readonly list"),
        ("dict[str, int]", "public dict"),
        ("int", "public object"),
        ("Callable[[], int]", "public object"),
        ("list[int] | set[int]", "public object"),
    ],
)
def test_an_attribute_moves_to_the_declarations(translate, annotation, declared):
    translation = translate(f"@cython.cclass\nclass Box:\n    held: {annotation}")
    assert f"cdef {declared} held" in lines(translation.pxd)
    assert "held" not in translation.source


@pytest.mark.parametrize(
    ("marks", "result", "declared"),
    [
        ("cfunc", "cython.double", "cdef double f(Ints a, object b) except? INT_MIN"),
        ("cfunc nogil", "None", "cdef int f(Ints a, object b) except? INT_MIN nogil"),
        ("cfunc", "cython.p_int", "cdef int * f(Ints a, object b) except? NULL"),
        ("ccall", "Ints", "cpdef Ints f(Ints a, object b)"),
    ],
)
def test_a_signature_moves_to_the_declarations(translate, marks, result, declared):
    decorators = "".join(f"@cython.{mark}\n" for mark in marks.split())
    translation = translate(f"{decorators}def f(a: Ints, b) -> {result}:\n    pass")
    assert declared in lines(translation.pxd)
    assert "def f(a, b):" in lines(translation.source)
    assert "@" not in translation.source


def test_only_a_function_with_no_result_returns_zero(translate):
    text = """
        @cython.cfunc
        def nothing() -> None:
            def inner():
                return
            return

        @cython.cfunc
        def perhaps() -> Ints | None:
            return
    """
    returns = [line for line in lines(translate(text).source) if line.startswith("return")]
    assert returns == ["return", "return 0", "return"]


def test_only_a_class_that_stands_alone_is_declared_final(translate):
    final = "@cython.cclass\nclass"
    pxd = translate(
        f"{final} Alone: pass\n@cython.cclass\nclass Base: pass\n{final} Heir(Base): pass"
    ).pxd
    assert "@cython.final\ncdef class Alone:" in pxd
    assert "pass\ncdef class Heir(Base):" in pxd


def test_whole_numbers_in_upper_case_are_constants(translate):
    translation = translate("SMALL = -3\nLARGE = 1 << 40\nBOTH = LARGE // 2**38 - SMALL")
    declared = lines(translation.pxd)
    assert {"SMALL = -3", "BOTH = 7", f'const long long LARGE "({2**40}LL)"'} <= set(declared)
    assert "globals()['BOTH'] = 7" in translation.source


@pytest.mark.parametrize(
    "line",
    [
        "small = 3",
        "HALF = 1 / 2",
        "YES = True",
        "HUGE = 1 << 63",
        "SIZE = len(())",
        "NEXT = OTHER + 1",
    ],
)
def test_other_assignments_stay_in_the_source(translate, line):
    translation = translate(line)
    assert line in lines(translation.source)
    assert line.split()[0] not in translation.pxd


def test_an_import_is_split_into_its_c_and_python_parts(translate):
    other = "LIMIT = 3\nNAME = 'x'\n@cython.cfunc\ndef fast() -> None: pass\ndef slow(): pass"
    translation = translate("from other import LIMIT, NAME, fast, slow", "", other=other)
    assert lines(translation.source)[0] == "from other import NAME, slow"
    assert {"from other cimport LIMIT", "from other cimport fast"} <= set(lines(translation.pxd))


def test_an_inline_function_lives_in_the_declarations(translate):
    text = "@cython.cfunc\n@cython.inline\ndef first(a: Ints) -> cython.int:\n    return a[0]"
    translation = translate(text)
    assert "cdef inline int first(Ints a) except? INT_MIN:\n    return a.data[0]" in translation.pxd
    assert "first" not in translation.source


INLINE_METHOD = """
@cython.cclass
class Base:
    @cython.ccall
    @cython.inline
    def size(self) -> cython.int:
        return 1
"""


def test_an_inline_method_also_keeps_its_ordinary_form(translate):
    translation = translate(INLINE_METHOD)
    assert "cdef inline int size_inline(self) except? INT_MIN:" in lines(translation.pxd)
    assert "cpdef int size(self) except? INT_MIN" in lines(translation.pxd)
    assert "def size(self):" in lines(translation.source)


def test_statements_stay_on_their_lines(translate):
    text = '''\
        """A docstring.

        Its second paragraph.
        """
        from planner.containers.arrays import Ints

        @cython.cclass
        class Box:
            held: Ints

            @cython.cfunc
            def first(
                self,
            ) -> cython.int:
                # A comment.
                found = max(
                    1,
                    2,
                )
                return found
        last = 1
    '''
    written, source = lines(text), lines(translate(text, "").source)
    for line in ("Its second paragraph.", "class Box:", "return found", "last = 1"):
        assert source.index(line) == written.index(line)
    assert source.index("found = max(1, 2)") == written.index("found = max(")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@cython.cclass\nclass Ints: pass", "sample reuses the name of the class Ints"),
        ("@cython.cfunc\ndef f(): pass", "sample.f needs a return annotation"),
        ("@cython.cfunc\ndef f() -> cython.short: pass", "cython.short, which C_TYPES lacks"),
        ("@cython.cclass\nclass Box:\n    n: cython.int = 3", "Box.n cannot have a default"),
        ("from planner.containers.arrays import NONE as NO", "cannot import NONE by another name"),
        (
            f"{INLINE_METHOD}\n@cython.cclass\nclass Heir(Base):\n"
            "    @cython.ccall\n    def size(self) -> cython.int: return 2",
            r"Heir.size\(\) overrides a method that is inline",
        ),
    ],
)
def test_what_would_change_its_meaning_is_refused(translate, text, message):
    with pytest.raises(ValueError, match=message):
        translate(text)


def test_a_method_is_called_directly_unless_it_is_overridden(translate):
    method = "    @cython.nogil\n    def {}(self) -> None: pass\n".format
    translation = translate(
        f"@cython.cclass\nclass Base:\n{method('shared')}{method('own')}"
        f"@cython.cclass\nclass Heir(Base):\n{method('shared')}"
    )
    source = [line for line in lines(translation.source) if line]
    assert "cdef int own(self) except? INT_MIN nogil" in lines(translation.pxd)
    assert source.count("@cython.final") == 1
    assert source[source.index("@cython.final") + 1] == "def own(self):"
