"""Reads `:init`, which may hold millions of facts."""

from __future__ import annotations

import cython

from planner.model.formulas import Number
from planner.model.task import Ground
from planner.reading.formulas import has_form, is_atom
from planner.reading.limits import heed_signals
from planner.reading.numerals import fraction, number
from planner.reading.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


FirstNodes = dict[Ground, int]


@cython.cclass
class Facts:
    """`atoms` and `terms` give the node that first states each true atom and each value."""

    scope: Scope
    atoms: FirstNodes
    denied: FirstNodes
    terms: FirstNodes
    values: dict[Ground, Number]
    numerals: dict[str, Number | None]

    def __init__(self, scope: Scope, nodes: list[int]) -> None:
        self.scope = scope
        self.atoms, self.denied, self.terms, self.values, self.numerals = {}, {}, {}, {}, {}
        self.read(nodes)
        for atom, node in self.denied.items():
            if atom in self.atoms:
                scope.error(node, f"{scope.tree.shown(node)} is given as both true and false")

    @cython.cfunc
    def read(self, nodes: Iterable[int]) -> None:
        scope, tree = self.scope, self.scope.tree
        node: cython.int
        count: cython.int = 0
        for node in nodes:
            count += 1
            if not count & 0xFFF:
                heed_signals()
            head = tree.head(node)
            if is_atom(scope, node):
                self.add_atom(node, self.atoms)
            elif head == "and":
                self.read(tree.operands(node))
            elif head == "or":
                raise scope.refusal(node + 1, "uncertain initial states")
            elif head != "=" and head != "not":
                scope.error(
                    node + 1,
                    f"':init' lists atoms and (= (function ...) NUMBER), and cannot hold '{head}'",
                )
            elif not has_form(scope, node):
                continue
            elif head == "=":
                # Some generators state that each object equals itself.
                left = tree.words[node + 2]
                if left != tree.words[node + 3] or left not in scope.objects:
                    self.add_value(node)
            elif is_atom(scope, node + 2):
                self.add_atom(node + 2, self.denied)
            else:
                scope.expected(node + 2, "an atom")

    @cython.cfunc
    def add_atom(self, node: cython.int, atoms: FirstNodes) -> None:
        scope, known = self.scope, len(self.scope.misuses)
        atom = tuple(scope.application(node, "predicate", scope.predicates))
        if len(scope.misuses) == known:
            atoms.setdefault(atom, node)
        if atom[0] in scope.derived and atoms is self.atoms:
            scope.error(
                node + 1,
                f"'{atom[0]}' is a derived predicate: its rules set it, and ':init' cannot",
            )

    @cython.cfunc
    def add_value(self, node: cython.int) -> None:
        scope, tree = self.scope, self.scope.tree
        target: cython.int = node + 2
        numeral: cython.int = tree.ends[target]
        word, known = tree.words[target], len(scope.misuses)
        if word in scope.functions and not scope.functions[word].parameters:
            term: Ground = (word,)
        else:
            term = tuple(scope.application(target, "function", scope.functions))
        value = self.numerals.get(tree.words[numeral])
        if tree.words[numeral] == "(":
            value = fraction(tree, numeral)
        elif value is None:
            value = self.numerals[tree.words[numeral]] = number(tree, numeral)
        if len(scope.misuses) == known:
            self.terms.setdefault(term, node)
            if value is None:
                scope.expected(numeral, f"a number as the value of {tree.shown(target)}")
            elif self.values.setdefault(term, value) != value:
                scope.error(numeral, f"{tree.shown(target)} is given two different values")
