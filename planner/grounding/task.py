"""The ground task: variables with finite domains, and operators on them, all numbered."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, Lists, Longs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.grounding.metric import CostScale
    from planner.grounding.names import Names

# An expression is in postfix form. A constant or a slot is followed by its number.
CONSTANT = 0
SLOT = 1
PLUS = 2
MINUS = 3
TIMES = 4
DIVIDED = 5

# A comparison is the set of signs that its expression may have.
NEGATIVE = 1
ZERO = 2
POSITIVE = 4

ASSIGN = 0
INCREASE = 1
SCALE = 2  # An assignment that may not meet another on its slot, even of the same value.

MAX_NUMBER_BITS = 62


@cython.final
@cython.cclass
class Operators:
    """Operator `o` has `preconditions[o]`, `effects[o]` and `costs[o]`.

    Its conditional effects are those from `first_conditional[o]` up to that of `o + 1`. Each has
    conditions, effects, a cost that is added to the operator's, and assignments as triples of
    kind, slot and expression. An assignment to the slot NONE only needs its value to be defined.
    Unconditional assignments are held in a conditional effect with no conditions.

    Lists of facts are sorted. Where two effects that fire meet on a variable, one of them is a
    negative fact, and it loses; an unconditional effect that is not negative never loses.
    """

    count: cython.int
    preconditions: Lists
    effects: Lists
    costs: Longs
    first_conditional: Ints
    conditions: Lists
    conditional_effects: Lists
    conditional_costs: Longs
    assignments: Lists

    def __init__(self) -> None:
        self.count = 0
        self.preconditions, self.effects, self.costs = Lists(), Lists(), Longs()
        self.first_conditional = Ints(1)
        self.conditions, self.conditional_effects = Lists(), Lists()
        self.conditional_costs, self.assignments = Longs(), Lists()

    @cython.ccall
    def close(self, cost: cython.longlong) -> None:
        """Ends an operator whose facts and conditional effects have been pushed."""
        self.preconditions.close()
        self.effects.close()
        self.costs.push(cost)
        self.first_conditional.push(self.conditions.count)
        self.count += 1

    @cython.ccall
    def close_conditional(self, cost: cython.longlong) -> None:
        self.conditions.close()
        self.conditional_effects.close()
        self.assignments.close()
        self.conditional_costs.push(cost)

    @cython.ccall
    def discard(self) -> None:
        """Forgets all that was pushed since the last operator was closed."""
        conditionals = self.first_conditional.data[self.count]
        self.preconditions.truncate(self.count)
        self.effects.truncate(self.count)
        self.conditions.truncate(conditionals)
        self.conditional_effects.truncate(conditionals)
        self.assignments.truncate(conditionals)
        self.conditional_costs.size = conditionals

    @cython.ccall
    def owners(self) -> Ints:
        """The operator of each conditional effect."""
        owners = Ints()
        for operator in range(self.count):
            owners.resize(self.first_conditional.data[operator + 1], operator)
        return owners


@cython.final
@cython.cclass
class Numerics:
    """The numeric part of a task. A number is a reduced fraction, undefined if it is over 0."""

    slot_count: cython.int
    initial: Longs  # Numerator and denominator of each slot.
    constants: Longs  # Likewise.
    integral: cython.bint  # No value is ever a fraction.
    expressions: Lists
    comparison_facts: Ints  # Per comparison: the derived fact that says that it holds,
    comparison_expressions: Ints
    comparison_signs: Ints

    def __init__(self) -> None:
        self.slot_count, self.integral = 0, True
        self.initial, self.constants, self.expressions = Longs(), Longs(), Lists()
        self.comparison_facts, self.comparison_expressions = Ints(), Ints()
        self.comparison_signs = Ints()


@cython.final
@cython.cclass
class GroundTask:
    """A fact is a value of a variable, and a state has one fact of each variable.

    Variable `v` has the facts from `first_fact[v]` up to `first_fact[v + 1]`. Its last may be
    `negative`: it says that none of the variable's atoms holds. The first `basic_count` variables
    are changed by operators. The others are derived, with a positive and a negative fact, and are
    positive only by a comparison or an axiom. An axiom's body negates only variables of a lower
    layer than its head's, and uses none of a higher one.

    Static facts, and all that cannot be reached, are gone. Operators are in the order of their
    actions, then of their objects. Costs are integers: `scale` maps them back to the metric.
    """

    variable_count: cython.int
    basic_count: cython.int
    fact_count: cython.int
    first_fact: Ints
    variable_of: Ints
    negative: Ints  # A flag per fact.
    predicates: Ints  # Per fact, a number that the atoms of one predicate share; or NONE.
    initial: Ints  # A fact per basic variable.
    goal: Ints
    goal_reachable: cython.bint  # If not, no search can reach it.
    operators: Operators
    axiom_bodies: Lists
    axiom_heads: Ints
    layers: Ints  # Per variable; NONE for basic ones and comparisons.
    numerics: Numerics
    mutex_groups: Lists  # At most one fact of each holds in a reachable state.
    # Pruning by pairs fills the next three.
    dead_groups: Lists  # At most one fact of each holds in a state on a plan,
    dead_facts: Ints  # and none of these.
    origins: Ints  # Per operator, its number in the task that was pruned.
    scale: CostScale
    names: Names

    def __init__(self) -> None:
        self.variable_count = self.basic_count = self.fact_count = 0
        self.first_fact, self.variable_of, self.negative = Ints(1), Ints(), Ints()
        self.initial, self.goal, self.operators = Ints(), Ints(), Operators()
        self.axiom_bodies, self.axiom_heads, self.layers = Lists(), Ints(), Ints()
        self.numerics, self.mutex_groups = Numerics(), Lists()
        self.dead_groups, self.dead_facts, self.origins = Lists(), Ints(), Ints()
        self.goal_reachable = True

    @cython.ccall
    def add_variable(self, atoms: cython.int, negative: cython.bint, layer: cython.int) -> None:
        self.negative.resize(self.fact_count + atoms, 0)
        if negative:
            self.negative.push(1)
        self.fact_count = self.negative.size
        self.variable_of.resize(self.fact_count, self.variable_count)
        self.first_fact.push(self.fact_count)
        self.layers.push(layer)
        self.variable_count += 1

    @property
    def has_derived(self) -> bool:
        return self.variable_count > self.basic_count

    @property
    def has_conditional_effects(self) -> bool:
        return self.operators.conditional_effects.items.size > 0

    @property
    def has_conditional_costs(self) -> bool:
        return any(self.operators.conditional_costs.tolist())

    @property
    def has_numeric_fluents(self) -> bool:
        return self.numerics.slot_count > 0

    @property
    def size(self) -> int:
        """A measure of the work in one pass over the task."""
        operators = self.operators
        return (
            self.fact_count
            + operators.count
            + operators.preconditions.items.size
            + operators.effects.items.size
            + operators.conditions.items.size
            + operators.conditional_effects.items.size
            + self.axiom_bodies.items.size
        )
