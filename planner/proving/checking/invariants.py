"""What a finder may claim of all reachable states. Nothing here is believed until it is checked."""

from __future__ import annotations

from planner.ground_task.terms import Linear
from planner.model.formulas import Number
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Count(Value):
    """A number that each state has: the weights of the facts and pairs that hold, plus the slots
    times their weights.

    An `arrangement` gives each of n * n facts a thing and a place, both below n. The count then
    also has the swaps of two things that would put each thing in the place of its own number. Only
    the parity of those is defined.
    """

    facts: Mapping[int, Number] = {}
    slots: Mapping[int, Number] = {}
    pairs: Mapping[tuple[int, int], int] = {}
    arrangement: Mapping[int, tuple[int, int]] = {}


class Invariant(Value):
    """No operator raises the count, or with a `modulus`, changes its remainder. Modulo 0, no
    operator changes it at all.

    `guards` are terms that a condition makes 0 or more, each with how often it is to be taken off
    the count to see what the count is where that condition holds.
    """

    count: Count
    modulus: int | None = None
    guards: tuple[tuple[Linear, Number], ...] = ()


class Contradiction(Value):
    """The checked invariant has one value at the `start`, and the `condition` needs another, or
    with no modulus, at least another.
    """

    invariant: Invariant
    condition: tuple[int, ...]
    start: Number
    needed: Number


class Ceiling(Value):
    """A slot times a sign, plus the weights of the facts that hold, is never more than `most`."""

    most: Number
    facts: Mapping[int, Number] = {}


class SlotLimits(Value):
    """They speak of a slot wherever it has a value.

    `ceilings` is by slot and sign. `strides` has a base and a stride for a slot that is always its
    base plus a whole number of strides.
    """

    ceilings: Mapping[tuple[int, int], Ceiling] = {}
    strides: Mapping[int, tuple[Number, Number]] = {}
