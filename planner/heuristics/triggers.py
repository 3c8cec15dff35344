"""The delete relaxation, laid out for the additive heuristics and for finding landmarks."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Doubles, Ints, Lists, Longs, grouped
from planner.containers.meter import Meter
from planner.containers.tables import Sequences
from planner.heuristics.heuristic import LARGE, cost_unit, small_costs
from planner.heuristics.relaxation import Relaxation, relaxation_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.spaces.workspace import Workspace


@cython.final
@cython.cclass
class Triggers:
    """The rules, merged where they have the same conditions, so that these are counted once.

    An outcome is a position in `outcomes.items`, which holds pairs of a fact and its cost.
    """

    relaxation: Relaxation
    unit: cython.longlong
    size: cython.longlong  # The work of one exploration, roughly.
    conditions: Lists  # Per trigger.
    outcomes: Lists  # Per trigger.
    trigger_of: Ints  # Per outcome, halved.
    operator_of: Ints  # Likewise.
    watchers: Lists  # Per fact, the triggers that need it and more.
    sole: Ints  # Per fact, the trigger that needs just it, or NONE. Last, the one that needs none.
    counts: Longs  # Per watching trigger, its number of conditions.
    ceiling: cython.int  # A cost at which no counter can overflow.
    numeric: Ints  # Triples: an outcome, its comparison, and its cost for one application.
    changes: Doubles  # Per such triple.

    def __init__(self, relaxation: Relaxation, mode: cython.int, meter: Meter) -> None:
        self.relaxation, task = relaxation, relaxation.task
        self.unit = cost_unit(task, mode)
        distinct, trigger_of_rule = Sequences(), Ints()
        starts = relaxation.conditions.starts.data
        for several in range(1, -1, -1):  # Only triggers with several conditions need counters.
            trigger_of_rule.resize(relaxation.operators.size, NONE)
            for rule in range(relaxation.operators.size):
                if (starts[rule + 1] - starts[rule] > 1) == several:
                    trigger_of_rule[rule] = distinct.insert_list(relaxation.conditions, rule)
                    meter.spend(30)
        self.conditions = distinct.lists
        self._add_watchers(meter)
        rules = grouped(trigger_of_rule, self.conditions.count)
        self._add_outcomes(rules, small_costs(task, mode), meter)
        self.size = self.conditions.items.size + self.trigger_of.size + task.fact_count

    @cython.cfunc
    def _add_watchers(self, meter: Meter) -> None:
        facts, conditions = self.relaxation.task.fact_count, self.conditions
        self.sole, self.counts = Ints(facts + 1, NONE), Longs()
        longest: cython.longlong = 1
        for trigger in range(conditions.count):
            length = conditions.length(trigger)
            longest = max(longest, length)
            if length > 1:
                self.counts.push(length)
            else:
                start = conditions.starts[trigger]
                self.sole[conditions.items[start] if length else facts] = trigger
        self.ceiling = min(LARGE, 64 * cython.cast(cython.longlong, LARGE) // longest)
        counted = Lists()
        counted.items.extend_range(conditions.items, 0, conditions.starts[self.counts.size])
        counted.starts, counted.count = conditions.starts, self.counts.size
        self.watchers = counted.inverted(facts, meter)

    @cython.cfunc
    def _add_outcomes(self, rules: Lists, costs: Ints, meter: Meter) -> None:
        relaxation, effects = self.relaxation, self.relaxation.effects
        self.outcomes, self.trigger_of, self.operator_of = Lists(), Ints(), Ints()
        self.numeric, changes = Ints(), []
        pairs, latest = self.outcomes.items, Ints(relaxation.task.fact_count, NONE)
        for trigger in range(rules.count):
            first = pairs.size
            for i in range(rules.starts[trigger], rules.starts[trigger + 1]):
                rule = rules.items[i]
                operator = relaxation.operators[rule]
                cost = 0 if operator == NONE else costs[operator]
                for j in range(effects.starts[rule], effects.starts[rule + 1]):
                    fact = effects.items[j]
                    if rule >= relaxation.first_numeric:
                        self._note_numeric(pairs.size, rule - relaxation.first_numeric, cost)
                        changes.append(relaxation.changes[rule - relaxation.first_numeric])
                    elif latest[fact] >= first:
                        if cost < pairs[latest[fact] + 1]:
                            pairs[latest[fact] + 1] = cost
                            self.operator_of[latest[fact] >> 1] = operator
                        continue
                    latest[fact] = pairs.size
                    pairs.push(fact)
                    pairs.push(cost)
                    self.trigger_of.push(trigger)
                    self.operator_of.push(operator)
                meter.spend(30)
            self.outcomes.close()
        self.changes = Doubles(changes)

    @cython.cfunc
    def _note_numeric(self, outcome: cython.int, index: cython.int, cost: cython.int) -> None:
        self.numeric.push(outcome)
        self.numeric.push(self.relaxation.comparisons[index])
        self.numeric.push(cost)


def triggers_of(workspace: Workspace, meter: Meter, costs: int) -> Triggers:
    return workspace.shared(
        ("triggers", costs), lambda: Triggers(relaxation_of(workspace, meter), costs, meter)
    )
