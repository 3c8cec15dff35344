"""The names in force at a point of a file, and the checks on each use of one.

A mistake is noted and reading goes on, so that one run finds them all. What is returned after a
mistake is a stand-in, and never leaves the reader.
"""

from __future__ import annotations

import cython

from planner.model.errors import Diagnostic, UnsupportedError, unsupported
from planner.model.formulas import Parameter
from planner.model.places import Place
from planner.model.task import Action, Signature
from planner.reading.limits import MAX_MESSAGES
from planner.reading.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TypeAlias


Types = tuple[str, ...]
Signatures: TypeAlias = "Mapping[str, Signature | Action]"
# The node, the kind of thing that it should be, the variables in scope and the section.
Misuse = tuple[int, str, dict[str, Parameter], int]

ANY = ("object",)


@cython.cclass
class Scope:
    """`variables` is keyed by names as written, and is replaced, never changed.

    `section` is the node of the section being read. `type_nodes` and `object_nodes` give the
    declarations of this file. `repairs` are the mistakes that were mended to get a tree at all, and
    `guessed` the stretches of text in which that took a guess.

    `misuses` are uses that fit no declaration. They are put into words last, because only all of
    them together tell whether the use or the declaration is at fault.
    """

    tree: Tree
    types: Mapping[str, frozenset[str]]
    objects: dict[str, Types]
    predicates: dict[str, Signature]
    functions: dict[str, Signature]
    actions: dict[str, Action]
    derived: set[str]
    variables: dict[str, Parameter]
    section: cython.int
    in_metric: cython.bint
    type_nodes: dict[str, int]
    object_nodes: dict[str, int]
    fitting: dict[tuple[Types, Types, bool], bool]

    repairs: list[Diagnostic]
    guessed: list[range]
    errors: list[Diagnostic]
    warnings: list[Diagnostic]
    misuses: list[Misuse]

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.types = {"object": frozenset(ANY)}
        self.objects, self.predicates, self.functions, self.actions = {}, {}, {}, {}
        self.derived = set()
        self.variables = {}
        self.section, self.in_metric = 0, False
        self.type_nodes, self.object_nodes, self.fitting = {}, {}, {}
        self.repairs, self.guessed, self.errors, self.warnings, self.misuses = [], [], [], [], []

    def error(self, node: int, message: str) -> None:
        self.error_at(self.tree.place(node), message)

    def error_at(self, place: Place, message: str) -> None:
        if len(self.errors) <= MAX_MESSAGES:
            self.errors.append(Diagnostic("error", message, place))

    def warn(self, node: int, message: str) -> None:
        if len(self.warnings) < MAX_MESSAGES:
            self.warnings.append(Diagnostic("warning", message, self.tree.place(node)))

    def repaired(self, offset: int, length: int, message: str) -> None:
        self.repairs.append(Diagnostic("error", message, Place(self.tree.source, offset, length)))

    def expected(self, node: int, what: str) -> None:
        self.error(node, f"expected {what}, but found {self.tree.shown(node)}")

    def refusal(self, node: int, feature: str) -> UnsupportedError:
        message = f"{feature} are not supported: found {self.tree.shown(node)}"
        return unsupported(message, self.tree.place(node))

    def misuse(self, node: int, kind: str) -> None:
        self.misuses.append((node, kind, self.variables, self.section))

    @cython.ccall
    def fits(self, given: Types, wanted: Types, loosely: cython.bint) -> cython.bint:
        """Whether an object of the `given` types is a `wanted` one, or `loosely`, might be."""
        if wanted is ANY or given is wanted:
            return True
        key = (given, wanted, loosely)
        known = self.fitting.get(key)
        if known is None:
            known = self.fitting[key] = _overlap(self.types, given, wanted, loosely)
        return known

    @cython.cfunc
    def term(self, node: cython.int, wanted: Types) -> str | None:
        """The object or the variable at `node`, or None if it cannot be of a `wanted` type."""
        word: str = self.tree.words[node]
        given = self.objects.get(word)
        if given is not None:
            return word if self.fits(given, wanted, loosely=False) else None
        variable = self.variables.get(word)
        if variable is not None:
            return variable.name if self.fits(variable.types, wanted, loosely=True) else None
        self.misuse(node, "term")
        return word

    @cython.ccall
    def application(self, node: cython.int, kind: str, signatures: Signatures) -> list[str]:
        """The name and the arguments of an atom, a function term or a step."""
        tree = self.tree
        name: str = tree.head(node)
        found = [name]
        signature = signatures.get(name)
        last: cython.int = tree.ends[node] - 1
        if (
            signature is None
            or last - node - 2 != len(signature.parameters)
            or not tree.is_flat(node)
        ):
            self.misuse(node, kind)
            return found
        argument: cython.int = node + 2
        for parameter in signature.parameters:
            term = self.term(argument, parameter.types)
            if term is None:
                self.misuse(node, kind)
                break
            found.append(term)
            argument += 1
        return found


def _overlap(
    types: Mapping[str, frozenset[str]], given: Types, wanted: Types, loosely: bool
) -> bool:
    if any(name not in types for name in given + wanted):
        return True  # The unknown type has already been reported.
    if any(not types[name].isdisjoint(wanted) for name in given):
        return True
    return loosely and any(
        not above.isdisjoint(given) and not above.isdisjoint(wanted) for above in types.values()
    )
