"""What operators do to the codes of a projection's states."""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists
from planner.containers.marks import Marks
from planner.containers.tables import Sequences
from planner.ground_task.task import Operators
from planner.heuristics.patterns.basic_task import BasicTask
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


@cython.cclass
class Labeller:
    """A label is a list of rules: the operator's own, then one per conditional effect."""

    basic: BasicTask
    source: Operators
    labels: Sequences
    fields: Ints  # Per fact: the bits of its variable, or 0 outside the pattern,
    values: Ints  # what they are when it holds,
    named: Ints  # and whether it then must hold.
    seen: Marks  # Operators.
    rules: Ints
    outcomes: Ints

    def __init__(self, basic: BasicTask) -> None:
        task = basic.task
        self.basic, self.source = basic, task.operators
        self.fields, self.values = Ints(task.fact_count), Ints(task.fact_count)
        self.named = Ints(task.fact_count)
        self.seen, self.rules, self.outcomes = Marks(task.operators.count), Ints(), Ints()

    @cython.cfunc
    def label(self, projection: Projection) -> None:
        """Fills `labels`, and the projection's lists of operators."""
        self.labels = Sequences(self.basic.meter)
        self.seen.clear()
        with cython.nogil:
            self._place(projection, True)
            for variable in projection.variables:
                self._label_changers(projection, variable)
            self._place(projection, False)

    @cython.nogil
    def _place(self, projection: Projection, inside: cython.bint) -> None:
        for i in range(projection.variables.size):
            variable, field = projection.variables[i], projection.field(i)
            for fact in self.basic.task.facts_of[variable]:
                self.fields[fact] = inside * field
                self.values[fact] = inside * projection.parts[projection.bases[i] + fact]
        for fact in projection.meanings.items:
            if fact != NONE:
                self.named[fact] = inside
        self.basic.meter.spend(2 * projection.parts.size)

    @cython.nogil
    def _label_changers(self, projection: Projection, variable: cython.int) -> None:
        for operator in self.basic.graph.changers[variable]:
            if self.basic.useless[operator] or not self.seen.add(operator):
                continue
            self.rules.clear()
            self._push_facts(self.basic.preconditions, operator)
            self._push_facts(self.source.effects, operator)
            self.rules.push(ADDS)
            for effect in self.source.conditionals[operator]:
                self._push_conditional(effect)
            self.basic.meter.spend(10 + 2 * self.source.conditionals.length(operator))
            differing = ~self.rules[TESTED] | self.rules[REQUIRED] ^ self.rules[GIVEN]
            if self.rules[CHANGED] & differing or self.rules.size > RULE:
                projection.operators.push(operator)
                projection.labels.push(self.labels.insert(self.rules))

    @cython.nogil
    def _push_facts(self, facts: Lists, index: cython.int) -> None:
        fields: cython.int = 0
        values: cython.int = 0
        for fact in facts[index]:
            fields |= self.fields[fact]
            values |= self.values[fact]
        self.rules.push(fields)
        self.rules.push(values)

    @cython.nogil
    def _push_conditional(self, effect: cython.int) -> None:
        for fact in self.source.conditional_effects[effect]:
            if self.fields[fact]:
                kind: cython.int = DELETES if self.basic.task.negative[fact] else ADDS
                for condition in self.source.conditions[effect]:
                    if not self.named[condition]:
                        kind = UNCERTAIN
                self._push_facts(self.source.conditions, effect)
                self.rules.push(self.fields[fact])
                self.rules.push(self.values[fact])
                self.rules.push(kind)

    @cython.nogil
    def find_outcomes(self, label: cython.int, code: cython.int, most: cython.int) -> cython.int:
        """Fills `outcomes`, though it stops once it has more than `most`. Gives the work done."""
        rules = self.labels.lists.items.data  # This runs for each state and label.
        start, count = self.labels.lists.starts[label], self.labels.lists.length(label) // RULE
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
        self.outcomes.clear()
        self.outcomes.push(result)
        work: cython.int = count
        for i in range(1, count * uncertain):
            rule = start + i * RULE
            if code & rules[rule + TESTED] == rules[rule + REQUIRED] and self.outcomes.size <= most:
                if rules[rule + KIND] == UNCERTAIN and not rules[rule + CHANGED] & added:
                    work += self._branch(rules[rule + CHANGED], rules[rule + GIVEN])
        return work

    @cython.nogil
    def _branch(self, field: cython.int, value: cython.int) -> cython.int:
        """The outcomes are all combinations of some values of each variable. Adds a value."""
        count, present = self.outcomes.size, self.outcomes[0] & field
        if not self.outcomes.has(self.outcomes[0] & ~field | value):
            for i in range(count):
                if self.outcomes[i] & field == present:
                    self.outcomes.push(self.outcomes[i] & ~field | value)
        return 4 + count
