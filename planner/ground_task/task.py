"""The ground task: variables with finite domains, and operators on them, all numbered.

Nothing changes a task once it is built. `replace` gives a copy that shares the other parts.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.ground_task.names import Names
from planner.model.formulas import Number, quotient, simplest
from planner.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Final

    from planner.ground_task.terms import Term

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


@cython.cclass
class Operators:
    """Operator `o` has `preconditions[o]`, `effects[o]` and `costs[o]`.

    `conditionals[o]` has the numbers of its conditional effects, which run from
    `first_conditional[o]`. Each has conditions, effects, and assignments as triples of kind, slot
    and expression. An assignment to the slot NONE only needs its value to be defined.
    Unconditional assignments are held in a conditional effect with no conditions.

    A cost that is negative or depends on the state is the sum of the charges that fire, and
    `costs[o]` is then only the least that the searches count for it.

    Lists of facts are sorted. Where two effects that fire meet on a variable, one of them is a
    negative fact, and it loses; an unconditional effect that is not negative never loses.
    """

    count: Final[cython.int]
    preconditions: Final[Lists]
    effects: Final[Lists]
    costs: Final[Longs]
    conditionals: Final[Lists]
    first_conditional: Final[Ints]
    conditions: Final[Lists]
    conditional_effects: Final[Lists]
    assignments: Final[Lists]

    def __init__(
        self,
        *,
        preconditions: Lists,
        effects: Lists,
        costs: Longs,
        conditionals: Lists,
        conditions: Lists,
        conditional_effects: Lists,
        assignments: Lists,
    ) -> None:
        self.count, self.costs = costs.size, costs
        self.preconditions, self.effects = preconditions, effects
        self.conditionals, self.first_conditional = conditionals, conditionals.starts
        self.conditions, self.conditional_effects = conditions, conditional_effects
        self.assignments = assignments

    def replace(self, **changes: Any) -> Operators:
        parts = (
            "preconditions effects costs conditionals conditions conditional_effects assignments"
        )
        return Operators(**_parts_of(self, parts) | changes)

    @cython.ccall
    def owners(self) -> Ints:
        """The operator of each conditional effect."""
        return self.conditionals.inverted(self.conditions.count, None).items

    @cython.inline
    def assignment_count(self, effect: cython.int) -> cython.int:
        return self.assignments.length(effect) // 3

    @cython.inline
    def kind_of(self, effect: cython.int, assignment: cython.int) -> cython.int:
        return self.assignments.item(effect, 3 * assignment)

    @cython.inline
    def slot_of(self, effect: cython.int, assignment: cython.int) -> cython.int:
        return self.assignments.item(effect, 3 * assignment + 1)

    @cython.inline
    def expression_of(self, effect: cython.int, assignment: cython.int) -> cython.int:
        return self.assignments.item(effect, 3 * assignment + 2)

    @cython.ccall
    def is_charged(self, operator: cython.int) -> cython.bint:
        """Whether one of its conditional effects has a charge."""
        for effect in self.conditionals[operator]:
            for assignment in range(self.assignment_count(effect)):
                if self.kind_of(effect, assignment) == CHARGE:
                    return True
        return False

    def triples(self, effect: int) -> Iterator[tuple[int, int, int]]:
        cells = self.assignments[effect]
        return zip(cells[::3], cells[1::3], cells[2::3], strict=True)


@cython.cclass
class OperatorsBuilder:
    """Its arrays take the parts of one operator, and of one of its conditional effects, at a time.

    Closing or discarding either of the two empties its arrays for the next.
    """

    preconditions: Ints
    effects: Ints
    conditions: Ints
    conditional_effects: Ints
    assignments: Ints
    closed: Operators  # Its lists grow, so only `build` gives operators that are fit for use.

    def __init__(self) -> None:
        self.preconditions, self.effects = Ints(), Ints()
        self.conditions, self.conditional_effects, self.assignments = Ints(), Ints(), Ints()
        self.closed = Operators(
            preconditions=Lists(),
            effects=Lists(),
            costs=Longs(),
            conditionals=Lists(),
            conditions=Lists(),
            conditional_effects=Lists(),
            assignments=Lists(),
        )

    @cython.cfunc
    def assign(self, kind: cython.int, slot: cython.int, expression: cython.int) -> None:
        self.assignments.push(kind)
        self.assignments.push(slot)
        self.assignments.push(expression)

    @cython.cfunc
    def close_conditional(self) -> None:
        self.closed.conditionals.items.push(self.closed.conditions.count)
        self.closed.conditions.append(self.conditions)
        self.closed.conditional_effects.append(self.conditional_effects)
        self.closed.assignments.append(self.assignments)
        self.discard_conditional()

    @cython.cfunc
    def discard_conditional(self) -> None:
        self.conditions.clear()
        self.conditional_effects.clear()
        self.assignments.clear()

    @cython.cfunc
    def is_idle(self) -> cython.bint:
        """Whether the open operator has no effect of any kind."""
        earlier = self.closed.first_conditional.last()
        return self.effects.size == 0 and self.closed.conditions.count == earlier

    @cython.cfunc
    def close(self, cost: cython.longlong) -> None:
        self.closed.preconditions.append(self.preconditions)
        self.closed.effects.append(self.effects)
        self.closed.conditionals.close()
        self.closed.costs.push(cost)
        self.preconditions.clear()
        self.effects.clear()

    @cython.cfunc
    def discard(self) -> None:
        """Forgets the open operator, with the conditional effects that were closed for it."""
        earlier = self.closed.first_conditional.last()
        self.closed.conditionals.items.truncate(earlier)
        self.closed.conditions.truncate(earlier)
        self.closed.conditional_effects.truncate(earlier)
        self.closed.assignments.truncate(earlier)
        self.preconditions.clear()
        self.effects.clear()
        self.discard_conditional()

    def build(self) -> Operators:
        return self.closed.replace()


@cython.cclass
class Numerics:
    """The numeric part of a task.

    A state has the first `slot_count` slots. The others are tracked tallies, which a non-linear
    metric reads at the end. They would make most spaces infinite, so a state has them only where
    plans are compared by their exact value.
    """

    slot_count: Final[cython.int]
    initial: Final[list[Number | None]]  # Per slot, the tracked ones included.
    integral: Final[cython.bint]  # No slot ever holds a fraction.
    expressions: Final[list[Term]]
    comparison_facts: Final[Ints]  # Per comparison, the derived fact that says that it holds.
    comparison_expressions: Final[Ints]
    comparison_signs: Final[Ints]
    final: Final[cython.int]  # The expression that is added to a plan's cost at its end, or NONE.
    # The values that states have met and that fit no machine word, and their positions. These two
    # grow. A packed state may pass from one space to another, so all spaces and copies share them.
    big_numbers: Final[list[Number]]
    handles: Final[dict[tuple[int, int], int]]

    def __init__(
        self,
        *,
        slot_count: int,
        initial: list[Number | None],
        integral: bool,
        expressions: list[Term],
        comparison_facts: Ints,
        comparison_expressions: Ints,
        comparison_signs: Ints,
        final: int,
        big_numbers: list[Number],
        handles: dict[tuple[int, int], int],
    ) -> None:
        self.slot_count, self.initial, self.integral = slot_count, initial, integral
        self.expressions, self.final = expressions, final
        self.comparison_facts, self.comparison_signs = comparison_facts, comparison_signs
        self.comparison_expressions = comparison_expressions
        self.big_numbers, self.handles = big_numbers, handles

    def replace(self, **changes: Any) -> Numerics:
        """New initial values must be whole if it is `integral`, as those of its states are."""
        parts = """slot_count initial integral expressions comparison_facts comparison_expressions
            comparison_signs final big_numbers handles"""
        return Numerics(**_parts_of(self, parts) | changes)


@cython.cclass
class GroundTask:
    """A fact is a value of a variable, and a state has one fact of each variable.

    Variable `v` has the facts `facts_of[v]`, which run from `first_fact[v]`. Its last may be
    `negative`: it says that none of the variable's atoms holds. The first `basic_count` variables
    are changed by operators. The others are derived, with a positive and a negative fact, and are
    positive only by a comparison or an axiom. An axiom's body negates only variables of a lower
    layer than its head's, and uses none of a higher one.

    Static facts, and all that cannot be reached, are gone. Operators are in the order of their
    actions, then of their objects. Costs are integers: `scale` maps them back to the metric.
    """

    variable_count: Final[cython.int]
    basic_count: Final[cython.int]
    fact_count: Final[cython.int]
    facts_of: Final[Lists]
    first_fact: Final[Ints]
    variable_of: Final[Ints]
    negative: Final[Ints]  # A flag per fact.
    predicates: Final[Ints]  # Per fact, a number that the atoms of one predicate share; or NONE.
    layers: Final[Ints]  # Per variable; NONE for basic ones and comparisons.
    initial: Final[Ints]  # A fact per basic variable.
    goal: Final[Ints]
    goal_reachable: Final[cython.bint]  # If not, no search can reach it.
    operators: Final[Operators]
    axiom_bodies: Final[Lists]
    axiom_heads: Final[Ints]
    numerics: Final[Numerics]
    mutex_groups: Final[Lists]  # At most one fact of each holds in a reachable state.
    scale: Final[CostScale]
    exact_costs: Final[list[Number]]  # Per operator, its constant cost, if any cost is rounded.
    names: Final[Names]

    def __init__(
        self,
        *,
        facts_of: Lists,
        variable_of: Ints,
        negative: Ints,
        predicates: Ints,
        layers: Ints,
        initial: Ints,
        goal: Ints,
        goal_reachable: bool,
        operators: Operators,
        axiom_bodies: Lists,
        axiom_heads: Ints,
        numerics: Numerics,
        mutex_groups: Lists,
        scale: CostScale,
        exact_costs: list[Number],
        names: Names,
    ) -> None:
        self.variable_count, self.basic_count = facts_of.count, initial.size
        self.facts_of, self.first_fact, self.fact_count = facts_of, facts_of.starts, negative.size
        self.variable_of, self.negative = variable_of, negative
        self.predicates, self.layers = predicates, layers
        self.initial, self.goal, self.goal_reachable = initial, goal, goal_reachable
        self.operators, self.axiom_bodies, self.axiom_heads = operators, axiom_bodies, axiom_heads
        self.numerics, self.mutex_groups, self.names = numerics, mutex_groups, names
        self.scale, self.exact_costs = scale, exact_costs

    def replace(self, **changes: Any) -> GroundTask:
        parts = """facts_of variable_of negative predicates layers initial goal goal_reachable
            operators axiom_bodies axiom_heads numerics mutex_groups scale exact_costs names"""
        return GroundTask(**_parts_of(self, parts) | changes)

    @cython.inline
    @cython.nogil
    def end_of_facts(self, variable: cython.int) -> cython.int:
        """One more than the variable's last fact."""
        return self.first_fact[variable + 1]

    @property
    def has_derived(self) -> bool:
        return self.variable_count > self.basic_count

    @property
    def has_conditional_effects(self) -> bool:
        return self.operators.conditional_effects.items.size > 0

    @property
    def has_charges(self) -> bool:
        for operator in range(self.operators.count):
            if self.operators.is_charged(operator):
                return True
        return False

    @property
    def uses_what_it_needs(self) -> bool:
        """Whether few operators keep a fact that they need and that may be false at the start."""
        if self.has_conditional_effects:
            return False
        keeping: cython.int = 0
        changers = Ints(self.variable_count, NONE)
        for operator in range(self.operators.count):
            for fact in self.operators.effects[operator]:
                changers[self.variable_of[fact]] = operator
            for fact in self.operators.preconditions[operator]:
                variable = self.variable_of[fact]
                if variable >= self.basic_count:
                    keeping += self.layers[variable] != NONE
                elif self.initial[variable] != fact:
                    keeping += changers[variable] != operator
        return keeping <= self.operators.count // 20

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


def _parts_of(whole: object, names: str) -> dict[str, Any]:
    return {name: getattr(whole, name) for name in names.split()}
