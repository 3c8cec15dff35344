"""The ground task as it is first written down: over atoms, before anything is pruned."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists
from planner.ground_task.task import Operators

BASIC = -2
COMPARED = -1
MAX_ATOMS = 1 << 29  # Their literals and facts must fit in 31 bits.


@cython.final
@cython.cclass
class Draft:
    """Where the ground task has facts, this has literals: `2 * atom`, plus 1 for its negation.

    The atoms of predicates come first, then those made for disjunctions and comparisons. Costs
    are numbers in the numeric grounder's table.
    """

    layers: Ints  # Per atom: BASIC, COMPARED, or the layer of a derived one.
    initial: Ints  # A flag per atom.
    predicates: Ints  # For the atoms of predicates: the first atom of the same one.
    goal: Ints
    never: cython.int  # A derived atom with no axiom.
    operators: Operators
    first_operator: Ints  # Per action schema.
    rows: Ints  # Per operator, its row among its schema's bindings.
    axiom_bodies: Lists
    axiom_heads: Ints
    defined: Ints  # Per slot, whether it has a value at the start.
    slots_read: Lists  # Per expression.
    compared: dict[int, int]  # The expression of each atom that stands for a comparison.
    final_slots: Ints  # Those that the metric reads in the last state.

    def __init__(self) -> None:
        self.layers, self.initial, self.goal = Ints(), Ints(), Ints()
        self.operators, self.first_operator, self.rows = Operators(), Ints(1), Ints()
        self.axiom_bodies, self.axiom_heads, self.predicates = Lists(), Ints(), Ints()
        self.defined, self.slots_read, self.compared, self.final_slots = Ints(), Lists(), {}, Ints()

    @cython.ccall
    def new_atom(self, layer: cython.int, initially: cython.bint) -> cython.int:
        if self.layers.size == MAX_ATOMS:
            raise MemoryError
        self.layers.push(layer)
        self.initial.push(initially)
        return self.layers.size - 1
