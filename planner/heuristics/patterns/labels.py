"""What operators do to the codes of a projection's states."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.tables import Sequences
from planner.ground_task.task import Operators
from planner.heuristics.patterns.outline import Outline
from planner.heuristics.patterns.projection import Projection

# A rule applies to a code with `code & TESTED == REQUIRED`, and gives `code & ~CHANGED | GIVEN`.
TESTED = 0
REQUIRED = 1
CHANGED = 2
GIVEN = 3
KIND = 4
RULE = 5

ADDS = 0
DELETES = 1
UNCERTAIN = 2  # It has a condition that the pattern does not name, so it may fire or not.


@cython.final
@cython.cclass
class Labeller:
    """A label is a list of rules: the operator's own, then one per conditional effect."""

    outline: Outline
    source: Operators
    labels: Sequences
    fields: Ints  # Per fact: the bits of its variable, or 0 outside the pattern,
    values: Ints  # what they are when it holds,
    named: Ints  # and whether it then must hold.
    seen: Ints  # Per operator, the `stamp` of the last projection to look at it.
    stamp: cython.int
    rules: Ints
    outcomes: Ints

    def __init__(self, outline: Outline) -> None:
        task = outline.task
        self.outline, self.source = outline, task.operators
        self.fields, self.values = Ints(task.fact_count), Ints(task.fact_count)
        self.named, self.stamp = Ints(task.fact_count), 0
        self.seen, self.rules, self.outcomes = Ints(task.operators.count), Ints(), Ints()

    @cython.cfunc
    def label(self, projection: Projection) -> None:
        """Fills `labels`, and the projection's lists of operators."""
        self.labels, self.stamp = Sequences(), self.stamp + 1
        with cython.nogil:
            self._place(projection, True)
            for i in range(projection.variables.size):
                self._label_changers(projection, projection.variables[i])
            self._place(projection, False)

    @cython.cfunc
    @cython.nogil
    def _place(self, projection: Projection, inside: cython.bint) -> None:
        first_fact = self.outline.task.first_fact.data
        for i in range(projection.variables.size):
            variable, field = projection.variables[i], projection.field(i)
            for fact in range(first_fact[variable], first_fact[variable + 1]):
                self.fields[fact] = inside * field
                self.values[fact] = inside * projection.parts[projection.bases[i] + fact]
        for i in range(projection.meanings.items.size):
            if projection.meanings.items[i] != NONE:
                self.named[projection.meanings.items[i]] = inside
        self.outline.meter.spend(2 * projection.parts.size)

    @cython.cfunc
    @cython.nogil
    def _label_changers(self, projection: Projection, variable: cython.int) -> None:
        starts, first = self.outline.changers.starts.data, self.source.first_conditional.data
        for i in range(starts[variable], starts[variable + 1]):
            operator = self.outline.changers.items[i]
            if self.seen[operator] == self.stamp or self.outline.useless[operator]:
                continue
            self.seen[operator] = self.stamp
            self.rules.clear()
            self._push_facts(self.outline.preconditions, operator)
            self._push_facts(self.source.effects, operator)
            self.rules.push(ADDS)
            for effect in range(first[operator], first[operator + 1]):
                self._push_conditional(effect)
            work = 10 + 2 * (first[operator + 1] - first[operator])
            rules = self.rules.data
            moved = rules[CHANGED] & (~rules[TESTED] | rules[REQUIRED] ^ rules[GIVEN])
            if moved or self.rules.size > RULE:
                projection.operators.push(operator)
                projection.labels.push(self.labels.insert(self.rules))
                work += 15 + self.rules.size
            self.outline.meter.spend(work)

    @cython.cfunc
    @cython.nogil
    def _push_facts(self, facts: Lists, index: cython.int) -> None:
        fields: cython.int = 0
        values: cython.int = 0
        for i in range(facts.starts[index], facts.starts[index + 1]):
            fields |= self.fields[facts.items[i]]
            values |= self.values[facts.items[i]]
        self.rules.push(fields)
        self.rules.push(values)

    @cython.cfunc
    @cython.nogil
    def _push_conditional(self, effect: cython.int) -> None:
        starts = self.source.conditional_effects.starts.data
        conditions = self.source.conditions.starts.data
        for i in range(starts[effect], starts[effect + 1]):
            fact = self.source.conditional_effects.items[i]
            if self.fields[fact]:
                kind: cython.int = DELETES if self.outline.task.negative[fact] else ADDS
                for j in range(conditions[effect], conditions[effect + 1]):
                    if not self.named[self.source.conditions.items[j]]:
                        kind = UNCERTAIN
                self._push_facts(self.source.conditions, effect)
                self.rules.push(self.fields[fact])
                self.rules.push(self.values[fact])
                self.rules.push(kind)

    @cython.cfunc
    @cython.nogil
    def find_outcomes(self, label: cython.int, code: cython.int, most: cython.int) -> cython.int:
        """Fills `outcomes`, though it stops once it has more than `most`. Gives the work done."""
        rules, starts = self.labels.lists.items.data, self.labels.lists.starts.data
        start, count = starts[label], (starts[label + 1] - starts[label]) // RULE
        result = code & ~rules[start + CHANGED] | rules[start + GIVEN]
        added: cython.int = 0
        uncertain: cython.bint = False
        for i in range(1, count):
            rule = start + i * RULE
            if code & rules[rule + TESTED] == rules[rule + REQUIRED]:
                if rules[rule + KIND] == UNCERTAIN:
                    uncertain = True
                elif not rules[rule + CHANGED] & added:
                    result = result & ~rules[rule + CHANGED] | rules[rule + GIVEN]
                    added |= rules[rule + CHANGED] * (rules[rule + KIND] == ADDS)
        self.outcomes[0], self.outcomes.size = result, 1
        work: cython.int = count
        for i in range(1, count * uncertain):
            rule = start + i * RULE
            if code & rules[rule + TESTED] == rules[rule + REQUIRED] and self.outcomes.size <= most:
                if rules[rule + KIND] == UNCERTAIN and not rules[rule + CHANGED] & added:
                    work += self._branch(rules[rule + CHANGED], rules[rule + GIVEN])
        return work

    @cython.cfunc
    @cython.nogil
    def _branch(self, field: cython.int, value: cython.int) -> cython.int:
        """The outcomes are all combinations of some values of each variable. Adds a value."""
        count, present = self.outcomes.size, self.outcomes[0] & field
        if not self.outcomes.has_between(self.outcomes[0] & ~field | value, 0, count):
            for i in range(count):
                if self.outcomes[i] & field == present:
                    self.outcomes.push(self.outcomes[i] & ~field | value)
        return 4 + count
