"""The ground task as it is first written down: over atoms, before anything is pruned.

Where the ground task has facts, a draft has literals. An atom's two literals are neighbours, so a
sorted list has an atom just before its negation.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import Operators

# What stands in for the layer of an atom that no axiom derives.
BASIC = -2
COMPARED = -1
MAX_ATOMS = 1 << 29  # Their literals and facts must fit in 31 bits.


@cython.inline
def asserted(atom: cython.int) -> cython.int:
    return 2 * atom


@cython.inline
def negated(atom: cython.int) -> cython.int:
    return 2 * atom + 1


@cython.inline
def atom_of(literal: cython.int) -> cython.int:
    return literal >> 1


@cython.inline
def is_negated(literal: cython.int) -> cython.bint:
    return literal & 1 == 1


@cython.inline
def opposite(literal: cython.int) -> cython.int:
    return literal ^ 1


@cython.cclass
class Draft:
    """The atoms of predicates come first, then those made for disjunctions and comparisons.

    Pruning removes nothing. It sets the `kept_` flags, which say what goes into the ground task.
    """

    meter: Meter
    literal_count: cython.int
    layers: Ints  # Per atom: BASIC, COMPARED, or the layer of a derived one.
    initial: Ints  # A flag per atom.
    predicates: Ints  # For each atom of a predicate, the first atom of the same one.
    goal: Ints
    never: cython.int  # A derived atom with no axiom. It is the goal if that cannot hold.
    operators: Operators  # Their costs are positions in `NumericGrounder.costs`.
    operators_of: Lists  # Per action schema.
    rows: Ints  # Per operator, its row among its schema's bindings.
    axiom_bodies: Lists
    axiom_heads: Ints
    defined: Ints  # Per slot, whether it has a value at the start.
    slots_read: Lists  # Per expression.
    compared: dict[int, int]  # The expression of each atom that stands for a comparison.
    final_slots: Ints  # The slots that the metric reads in the last state.
    reached: Ints  # A flag per literal.
    kept_atoms: Ints
    kept_operators: Ints
    kept_conditionals: Ints
    kept_axioms: Ints
    kept_slots: Ints

    def __init__(self, meter: Meter) -> None:
        self.layers, self.initial, self.goal, self.literal_count = Ints(), Ints(), Ints(), 0
        self.meter, self.operators_of, self.rows = meter, Lists(), Ints()
        self.axiom_bodies, self.axiom_heads, self.predicates = Lists(), Ints(), Ints()
        self.defined, self.slots_read, self.compared, self.final_slots = Ints(), Lists(), {}, Ints()

    @cython.cfunc
    def new_atom(self, layer: cython.int, initially: cython.bint) -> cython.int:
        if self.layers.size == MAX_ATOMS:
            raise MemoryError
        self.layers.push(layer)
        self.initial.push(initially)
        self.literal_count += 2
        return self.layers.size - 1

    def may_be(self, truth: cython.bint) -> Ints:
        """Per atom, whether it was reached with this truth value."""
        flags = Ints(self.layers.size)
        for atom in range(flags.size):
            flags[atom] = self.reached[asserted(atom) if truth else negated(atom)]
        return flags
