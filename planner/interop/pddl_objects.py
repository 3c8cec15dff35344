"""Domains and problems of the `pddl` package, as text for our reader."""

from __future__ import annotations

import re
from decimal import Decimal

from pddl.core import Domain, Problem
from pddl.formatter import print_function_skeleton, print_predicates_with_types

from planner.model.errors import UsageError
from planner.model.places import Source
from planner.reading.files import text_source

# Its parser turns an empty precondition or effect into an empty disjunction, which is false.
_EMPTY = re.compile(r"(:precondition|:effect) \(or \)")
# It prints the types of a parameter or a quantified variable without their `either`.
_VARIABLES = re.compile(r"(?:forall|exists|:parameters) \([^()]*")
_SEVERAL_TYPES = re.compile(r" - ([^\s?]+(?: [^\s?]+)+)")
# It prints very small and very large numbers as Python does.
_EXPONENT = re.compile(r"(?<=\s)-?[\d.]+e[-+]\d+")


def source_of(definition: Domain | Problem) -> Source:
    """What the package prints, mended where that is not what the object means."""
    if not isinstance(definition, Domain | Problem):
        kind = type(definition).__name__
        raise UsageError(f"expected a path, or a Domain or Problem of `pddl`, but got a {kind}")
    text = _EMPTY.sub(r"\1 (and)", str(definition))
    text = _VARIABLES.sub(lambda found: _SEVERAL_TYPES.sub(r" - (either \1)", found[0]), text)
    text = _EXPONENT.sub(lambda found: f"{Decimal(found[0]):f}", text)
    if isinstance(definition, Problem):
        return text_source(text, f"<problem {definition.name}>")
    for function in definition.functions:  # Of an `either`, it declares only the first type.
        text = text.replace(
            print_function_skeleton(function), print_predicates_with_types([function]), 1
        )
    return text_source(text, f"<domain {definition.name}>")
