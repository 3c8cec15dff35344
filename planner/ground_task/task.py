"""The ground task: variables with finite domains, and operators on them, all numbered."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.model.formulas import quotient, simplest
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from planner.ground_task.names import Names
    from planner.ground_task.terms import Term
    from planner.model.formulas import Number

# A comparison is the set of signs that its expression may have.
NEGATIVE = 1
ZERO = 2
POSITIVE = 4

ASSIGN = 0
INCREASE = 1
SCALE = 2  # An assignment that may not meet another on its slot, even of the same value.
CHARGE = 3  # It changes no slot, and its value is a part of the step's cost.

MAX_COST = 1_099_511_627_776  # 2**40, which leaves room for long plans in 60 bits.


class CostScale(Value):
    """A plan's *exact cost* is `credit`, plus its steps' exact costs, plus its final cost. Its
    metric is then `offset + sign * exact cost / factor`, so a lower exact cost is always better.

    Searches add up *search costs*: whole numbers, none negative. Each step's is its exact cost
    rounded down, or 0 if that is negative.

    - `exact`: the two are the same. With `uniform`, all steps also cost the same, and more than 0.
    - `bounded`: no plan's exact cost is below its search cost, so what a search proves holds for
      the metric too. `credit` covers the most that negative steps can gain.
    - `gains`: a step may make the metric better.
    """

    factor: Number = 1
    offset: Number = 0
    sign: int = 1
    credit: Number = 0
    exact: bool = True
    uniform: bool = True
    bounded: bool = True
    gains: bool = False

    def amount(self, cost: Number) -> Number:
        return quotient(cost, self.factor)

    def metric(self, cost: Number) -> Number:
        return simplest(self.offset + self.sign * self.amount(cost))


@cython.final
@cython.cclass
class Operators:
    """Operator `o` has `preconditions[o]`, `effects[o]` and `costs[o]`.

    Its conditional effects are those from `first_conditional[o]` up to that of `o + 1`. Each has
    conditions, effects, and assignments as triples of kind, slot and expression. An assignment to
    the slot NONE only needs its value to be defined. Unconditional assignments are held in a
    conditional effect with no conditions.

    A cost that is negative or depends on the state is the sum of the charges that fire, and
    `costs[o]` is then only the least that the searches count for it.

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
    assignments: Lists

    def __init__(self) -> None:
        self.count = 0
        self.preconditions, self.effects, self.costs = Lists(), Lists(), Longs()
        self.first_conditional = Ints(1)
        self.conditions, self.conditional_effects = Lists(), Lists()
        self.assignments = Lists()

    @cython.ccall
    def close(self, cost: cython.longlong) -> None:
        """Ends an operator whose facts and conditional effects have been pushed."""
        self.preconditions.close()
        self.effects.close()
        self.costs.push(cost)
        self.first_conditional.push(self.conditions.count)
        self.count += 1

    @cython.ccall
    def close_conditional(self) -> None:
        self.conditions.close()
        self.conditional_effects.close()
        self.assignments.close()

    @cython.ccall
    def discard(self) -> None:
        """Forgets all that was pushed since the last operator was closed."""
        conditionals = self.first_conditional[self.count]
        self.preconditions.truncate(self.count)
        self.effects.truncate(self.count)
        self.conditions.truncate(conditionals)
        self.conditional_effects.truncate(conditionals)
        self.assignments.truncate(conditionals)

    @cython.ccall
    def owners(self) -> Ints:
        """The operator of each conditional effect."""
        owners = Ints()
        for operator in range(self.count):
            owners.resize(self.first_conditional[operator + 1], operator)
        return owners

    @cython.ccall
    def is_charged(self, operator: cython.int) -> cython.bint:
        """Whether one of its conditional effects has a charge. It may still be being built."""
        triples, starts = self.assignments.items, self.assignments.starts.data
        start, stop = starts[self.first_conditional[operator]], triples.size
        if operator < self.count:
            stop = starts[self.first_conditional[operator + 1]]
        for i in range(start, stop, 3):
            if triples[i] == CHARGE:
                return True
        return False

    def effects_of(self, operator: int) -> range:
        """The numbers of its conditional effects."""
        return range(self.first_conditional[operator], self.first_conditional[operator + 1])

    def triples(self, effect: int) -> Iterator[tuple[int, int, int]]:
        cells = self.assignments[effect]
        return zip(cells[::3], cells[1::3], cells[2::3], strict=True)


@cython.final
@cython.cclass
class Numerics:
    """The numeric part of a task.

    A state has the first `slot_count` slots. The others are tracked tallies, which a non-linear
    metric reads at the end. They would make most spaces infinite, so a state has them only where
    plans are compared by their exact value.
    """

    slot_count: cython.int
    initial: list[Number | None]  # Per slot, the tracked ones included.
    integral: cython.bint  # No slot ever holds a fraction.
    expressions: list[Term]
    comparison_facts: Ints  # Per comparison: the derived fact that says that it holds,
    comparison_expressions: Ints
    comparison_signs: Ints
    final: cython.int  # The expression that is added to a plan's cost at its end, or NONE.
    # The values that states have met and that fit no machine word, and their positions. A packed
    # state may pass from one space of the task to another, so all of them share these.
    big_numbers: list[Number]
    handles: dict[tuple[int, int], int]

    def __init__(self) -> None:
        self.big_numbers, self.handles = [], {}
        self.slot_count, self.integral, self.final = 0, True, NONE
        self.initial, self.expressions = [], []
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
    exact_costs: list[Number]  # Per operator, its constant cost before rounding, if any is rounded.
    names: Names

    def __init__(self) -> None:
        self.variable_count = self.basic_count = self.fact_count = 0
        self.first_fact, self.variable_of, self.negative = Ints(1), Ints(), Ints()
        self.initial, self.goal, self.operators = Ints(), Ints(), Operators()
        self.axiom_bodies, self.axiom_heads, self.layers = Lists(), Ints(), Ints()
        self.numerics, self.mutex_groups = Numerics(), Lists()
        self.dead_groups, self.dead_facts, self.origins = Lists(), Ints(), Ints()
        self.goal_reachable, self.exact_costs = True, []

    def replace(self, **changes: object) -> GroundTask:
        """A copy that shares all but these fields."""
        copy = GroundTask()
        for name in FIELDS:
            setattr(copy, name, changes.get(name, getattr(self, name, None)))
        return copy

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
    def has_charges(self) -> bool:
        return CHARGE in self.operators.assignments.items.tolist()[::3]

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


FIELDS = (
    "variable_count",
    "basic_count",
    "fact_count",
    "first_fact",
    "variable_of",
    "negative",
    "predicates",
    "initial",
    "goal",
    "goal_reachable",
    "operators",
    "axiom_bodies",
    "axiom_heads",
    "layers",
    "numerics",
    "mutex_groups",
    "dead_groups",
    "dead_facts",
    "origins",
    "scale",
    "exact_costs",
    "names",
)
