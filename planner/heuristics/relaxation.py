"""The delete relaxation, as rules that make facts true and never false.

It allows all that the task allows, so what it cannot reach is a true dead end. A negated derived
fact is free, and a comparison is reached by any assignment that may move it the right way.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.meter import Meter
from planner.ground_task.task import GroundTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.spaces.workspace import Workspace


@cython.final
@cython.cclass
class Relaxation:
    """Rule `r` needs `conditions[r]`, gives `effects[r]`, and belongs to `operators[r]` or NONE.

    Effects that nothing needs are left out. The numeric rules come last: the `i`th of them
    reaches comparison `comparisons[i]`, whose expression it moves by about `changes[i]`.
    """

    task: GroundTask
    conditions: Lists
    effects: Lists
    operators: Ints
    needed: Ints  # A flag per fact.
    first_numeric: cython.int
    comparisons: Ints
    changes: list[float]

    def __init__(self, task: GroundTask, meter: Meter) -> None:
        self.task, self.conditions, self.effects, self.operators = task, Lists(), Lists(), Ints()
        self.comparisons, self.changes = Ints(), []
        source = task.operators
        self.needed = Ints(task.fact_count)
        facts: Ints
        for facts in (
            task.goal,
            task.axiom_bodies.items,
            source.preconditions.items,
            source.conditions.items,
        ):
            for i in range(facts.size):
                self.needed[facts[i]] = True
        first = source.first_conditional.data
        for operator in range(source.count):
            if self._push_effects(source.effects, operator):
                self._close(operator, NONE)
            for effect in range(first[operator], first[operator + 1]):
                if self._push_effects(source.conditional_effects, effect):
                    self._close(operator, effect)
            meter.spend(30 * (1 + first[operator + 1] - first[operator]))
        starts = task.axiom_bodies.starts.data
        for axiom in range(task.axiom_heads.size):
            self.effects.items.push(task.axiom_heads[axiom])
            self.conditions.items.extend_raw(
                task.axiom_bodies.items.data, starts[axiom], starts[axiom + 1]
            )
            self._close(NONE, NONE)
        for fact in range(task.first_fact[task.basic_count], task.fact_count):
            if task.negative[fact] and self.needed[fact]:
                self.effects.items.push(fact)
                self._close(NONE, NONE)
        self.first_numeric = self.operators.size
        if task.numerics.comparison_facts.size:
            self._add_numeric_rules(meter)

    def _add_numeric_rules(self, meter: Meter) -> None:
        from planner.heuristics.numeric_achievers import numeric_achievers

        owners = self.task.operators.owners()
        for effect, comparison, change in numeric_achievers(self.task, meter):
            self.effects.items.push(self.task.numerics.comparison_facts[comparison])
            self._close(owners[effect], effect)
            self.comparisons.push(comparison)
            self.changes.append(change)

    @cython.cfunc
    def _push_effects(self, effects: Lists, index: cython.int) -> cython.bint:
        size = self.effects.items.size
        for i in range(effects.starts[index], effects.starts[index + 1]):
            if self.needed[effects.items[i]]:
                self.effects.items.push(effects.items[i])
        return self.effects.items.size > size

    @cython.cfunc
    def _close(self, operator: cython.int, conditional: cython.int) -> None:
        target, source = self.conditions.items, self.task.operators
        start = target.size
        if operator != NONE:
            starts = source.preconditions.starts.data
            target.extend_range(source.preconditions.items, starts[operator], starts[operator + 1])
        if conditional != NONE:
            starts = source.conditions.starts.data
            target.extend_raw(
                source.conditions.items.data, starts[conditional], starts[conditional + 1]
            )
            target.sort_range(start, target.size)
        self.conditions.close()
        self.effects.close()
        self.operators.push(operator)


def relaxation_of(workspace: Workspace, meter: Meter) -> Relaxation:
    return workspace.shared("relaxation", lambda: Relaxation(workspace.task, meter))
