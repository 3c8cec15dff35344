"""The names in force at a point of a file, and the checks on each use of one.

A mistake is noted and reading goes on, so that one run finds them all. What is returned after a
mistake is a stand-in, and never leaves the reader.
"""

from __future__ import annotations

import cython

from planner.model.errors import Diagnostic, InputError, unsupported
from planner.model.formulas import Parameter
from planner.reading.tree import CLOSE, OPEN, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TypeAlias

    from planner.model.formulas import Number
    from planner.model.task import Signature

    Types: TypeAlias = tuple[str, ...]

MAX_ARITY = 128
MAX_DIGITS = 100
MAX_ERRORS = 50
ANY = ("object",)


class Misuse:
    """A name that is undeclared, or whose declaration does not fit its use at `nodes`.

    Which of the two is at fault can be judged only once every use is known.
    """

    def __init__(self, scope: Scope, kind: str, name: str) -> None:
        self.scope = scope
        self.kind = kind
        self.name = name
        self.variables = scope.variables
        self.owner = scope.owner
        self.nodes: list[int] = []


@cython.final
@cython.cclass
class Scope:
    """`variables` is keyed by names as written, and is replaced, never changed.

    `owner` is the node of the section being read. `declared` gives the node that declares each
    type and object of this file.
    """

    tree: Tree
    types: Mapping[str, frozenset[str]]
    objects: dict[str, Types]
    predicates: dict[str, Signature]
    functions: dict[str, Signature]
    derived: set[str]
    variables: dict[str, Parameter]
    owner: cython.int
    declared: dict[tuple[str, ...], int]
    errors: list[Diagnostic]
    warnings: list[Diagnostic]
    misuses: dict[tuple[object, ...], Misuse]
    fitting: dict[tuple[object, ...], bool]

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.types = {"object": frozenset(ANY)}
        self.objects = {}
        self.predicates = {}
        self.functions = {}
        self.derived = set()
        self.variables = {}
        self.owner = 0
        self.declared = {}
        self.errors = []
        self.warnings = []
        self.misuses = {}
        self.fitting = {}

    def error(self, node: int, message: str) -> None:
        if len(self.errors) < MAX_ERRORS:
            self.errors.append(Diagnostic("error", message, self.tree.place(node)))

    def warn(self, node: int, message: str) -> None:
        if len(self.warnings) < MAX_ERRORS:
            self.warnings.append(Diagnostic("warning", message, self.tree.place(node)))

    def expected(self, node: int, what: str) -> None:
        self.error(node, f"expected {what}, but found {self.tree.shown(node)}")

    def fatal(self, node: int, message: str) -> InputError:
        return InputError(Diagnostic("error", message, self.tree.place(node)))

    def refusal(self, node: int, feature: str) -> Exception:
        word = self.tree.head(node) or self.tree.words[node]
        return unsupported(f"{feature} are not supported ('{word}')", self.tree.place(node))

    def misuse(self, node: int, kind: str, name: str) -> None:
        key = (kind, name, self.owner if f"?{name.lstrip('?')}" in self.variables else -1)
        if kind == "variable":
            key = (kind, name, self.owner)
        if key not in self.misuses:
            self.misuses[key] = Misuse(self, kind, name)
        self.misuses[key].nodes.append(node)

    def check_arity(self, node: int, count: int) -> None:
        if count > MAX_ARITY:
            message = f"{count} variables are more than the limit of {MAX_ARITY}"
            raise unsupported(message, self.tree.place(node))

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

    @cython.ccall
    def term(self, node: cython.int, wanted: Types, user: cython.int) -> str:
        """An object or a variable, as an argument in the group `user`."""
        word: str = self.tree.words[node]
        given = self.objects.get(word)
        if given is not None:
            if not self.fits(given, wanted, False):
                self.mistyped(node, user)
            return word
        variable = self.variables.get(word)
        if variable is not None:
            if not self.fits(variable.types, wanted, True):
                self.mistyped(node, user)
            return variable.name
        if word is OPEN:
            self.expected(node, f"an object or a variable in '{self.tree.head(user)}'")
        else:
            self.misuse(node, "variable" if word[0] == "?" else "object", word)
        return word

    def mistyped(self, node: int, user: int) -> None:
        key = ("type of argument", user)
        if key not in self.misuses and len(self.misuses) < MAX_ERRORS:
            self.misuses[key] = Misuse(self, "argument", self.tree.head(user))
            self.misuses[key].nodes += [user, node]

    @cython.ccall
    def application(
        self, node: cython.int, kind: str, signatures: Mapping[str, Signature]
    ) -> list[str]:
        """The name and the arguments of an atom, a function term or a step, from its group."""
        tree = self.tree
        name: str = tree.head(node)
        found = [name]
        signature = signatures.get(name)
        if signature is None:
            if name is OPEN or name is CLOSE or not name:
                self.expected(node, f"({kind} argument ...)")
            else:
                self.misuse(node + 1, kind, name)
            return found
        parameters: tuple[Parameter, ...] = signature.parameters
        if tree.ends.data[node] - node - 3 != len(parameters):
            self.misuse(node, f"arity of {kind}", name)
            return found
        argument: cython.int = node + 2
        for parameter in parameters:
            found.append(self.term(argument, parameter.types, node))
            if tree.words[argument] is OPEN:
                break
            argument += 1
        return found

    def number(self, node: int) -> Number | None:
        """The value of a numeral. Anything else gives None."""
        word = self.tree.words[node]
        mantissa, marked, exponent = word.partition("e")
        whole, _, decimals = _unsigned(mantissa).partition(".")
        if not (word.isascii() and (whole + decimals).isdigit()):
            return None
        if marked and not _unsigned(exponent).isdigit():
            return None
        if len(word) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            message = f"this number has more than the limit of {MAX_DIGITS} digits"
            raise unsupported(message, self.tree.place(node))
        if not marked and not decimals.strip("0"):
            return -int(whole or 0) if word[0] == "-" else int(whole or 0)
        from fractions import Fraction

        value = Fraction(word)
        return value.numerator if value.denominator == 1 else value

    def typed_list(self, nodes: list[int], declaring: bool = False) -> list[tuple[int, str, Types]]:
        """Reads `a b - type c` as the node, the name and the types of each item.

        Types must be known, unless the list is `declaring` them.
        """
        words = self.tree.words
        typed: list[tuple[int, str, Types]] = []
        waiting: list[tuple[int, str]] = []
        rest = iter(nodes)
        for node in rest:
            word = words[node]
            if word is OPEN:
                self.expected(node, "a name")
                continue
            if word[0] != "-":
                if not (word.endswith("-") and words[node + 1] in self.types):
                    waiting.append((node, word))
                    continue
                waiting.append((node, word.removesuffix("-")))
                word = "-"
            type_node = next(rest, -1) if word == "-" else node
            if type_node < 0:
                self.error(node, "a type must follow this '-'")
                break
            types = self.type_of(type_node, declaring)
            typed += [(item, name, types) for item, name in waiting]
            waiting = []
        return typed + [(item, name, ANY) for item, name in waiting]

    def type_of(self, node: int, declaring: bool) -> Types:
        tree = self.tree
        names = []
        for part in tree.operands(node) or [node] if tree.head(node) == "either" else [node]:
            name = tree.words[part].removeprefix("-")
            if name == OPEN or name[:1] in ("", "?", ":"):
                self.expected(part, "a type after '-'")
                names.append("")
                continue
            if not declaring and name not in self.types:
                if name in ("number", "int", "integer", "float", "real"):
                    raise self.refusal(part, "numbers as parameters or objects")
                self.misuse(part, "type", name)
            names.append(name)
        return ANY if "object" in names else tuple(names)

    def parameters(self, nodes: list[int], distinct: bool = True) -> tuple[Parameter, ...]:
        found: dict[object, Parameter] = {}
        for node, name, types in self.typed_list(nodes):
            if name[0] != "?":
                if name in self.types and found:
                    self.error(node, f"a type needs a dash before it: write '- {name}'")
                    continue
                self.error(node, f"a variable starts with '?': write '?{name}'")
                name = f"?{name}"
            elif name == "?":
                self.error(node, "a variable's name must follow its '?' with no space")
            elif distinct and name in found:
                self.error(node, f"the variable '{name}' is listed twice")
            found[name if distinct else node] = Parameter(name, types, self.tree.place(node))
            self.check_arity(node, len(found) + len(self.variables))
        return tuple(found.values())

    def variable_list(self, node: int) -> tuple[Parameter, ...]:
        if self.tree.words[node] is not OPEN:
            self.expected(node, "variables in parentheses")
        return self.parameters(self.tree.children(node))

    def declare_objects(self, nodes: list[int]) -> None:
        """An object that is declared again with another type has both."""
        for node, name, types in self.typed_list(nodes):
            if name[0] in "?:":
                self.error(node, f"an object's name cannot start with '{name[0]}': '{name}'")
                name = name[1:]
            before = self.objects.get(name)
            if before is None:
                self.objects[name] = types
                self.declared["object", name] = node
            elif not self.fits(before, types, False):
                if not self.fits(types, before, False):
                    self.warn(node, f"'{name}' is declared as both {before[0]} and {types[0]}")
                self.objects[name] = before + types


def _unsigned(text: str) -> str:
    return text[1:] if text[:1] in ("+", "-") else text


def _overlap(
    types: Mapping[str, frozenset[str]],
    given: Types,
    wanted: Types,
    loosely: bool,
) -> bool:
    if any(name not in types for name in given + wanted):
        return True  # Already reported.
    if any(not types[name].isdisjoint(wanted) for name in given):
        return True
    return loosely and any(
        not above.isdisjoint(given) and not above.isdisjoint(wanted) for above in types.values()
    )
