"""What can be reached if deletes are ignored: the least model of the schemas' rules.

The evaluation is semi-naive, so that each match is found once (Helmert 2009, "Concise
finite-domain representations for PDDL planning tasks", but with whole joins for binary ones).
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.queues import BucketQueue
from planner.datalog.joins import Query
from planner.datalog.relations import Pattern, Relation
from planner.grounding.schemas import Schema


@cython.final
@cython.cclass
class Rule:
    schema: Schema
    query: Query
    seen: Ints  # Per atom, how many rows have been joined.
    started: cython.bint
    queued: cython.bint

    def __init__(self, schema: Schema, query: Query) -> None:
        self.schema, self.query, self.queued = schema, query, True
        self.seen = Ints(len(query.atoms))
        self.started = False

    @cython.cfunc
    def is_due(self) -> cython.bint:
        due: cython.bint = not self.started
        for i in range(self.seen.size):
            atom: Pattern = self.query.atoms[i]
            if atom.relation.rows.count == 0:
                return False
            due = due or atom.relation.rows.count > self.seen[i]
        return due

    @cython.cfunc
    def run_if_due(self) -> list[Relation]:
        """Gives the relations that have grown."""
        meter = self.query.database.meter
        meter.spend(100)
        if not self.is_due():
            return []
        head: Pattern
        relation: Relation
        before = [(head.relation, head.relation.rows.count) for head in self.query.heads]
        work = meter.work
        try:
            self.run()
        finally:
            self.schema.work += meter.work - work
        return [relation for relation, count in before if relation.rows.count > count]

    @cython.cfunc
    def run(self) -> None:
        """Finds the matches that use a new row, each by the first atom at which it does."""
        query = self.query
        sizes, highs, lows = query.sizes(), query.sizes(), Ints(self.seen.size)
        if not self.started:
            query.plan(lows, highs)
            query.extend(query.first)
        else:
            for i in range(sizes.size):
                if sizes[i] > self.seen[i]:
                    lows[i] = self.seen[i]
                    query.plan(lows, highs)
                    query.extend(query.first)
                    lows[i], highs[i] = 0, self.seen[i]
        self.seen, self.started = sizes, True


def explore(schemas: list[Schema]) -> None:
    """Sweeps over the rules in their order, but visits only those that read what has grown."""
    schema: Schema
    rule: Rule
    pattern: Pattern
    number: cython.int
    reader: cython.int
    rules = [Rule(schema, query) for schema in schemas for query in schema.rules]
    queue = BucketQueue()  # By sweep, then by number.
    for number in range(len(rules)):
        queue.push(0, number, number)
    readers: dict[Relation, set[int]] = {}  # Those that are to hear of its next row.
    while queue.size:
        sweep, number = queue.least_key(), queue.pop()
        rule = rules[number]
        rule.queued = False
        for pattern in rule.query.atoms:
            if not pattern.relation.static or pattern.relation is rule.schema.bindings:
                readers.setdefault(pattern.relation, set()).add(number)
        for relation in rule.run_if_due():
            for reader in readers.pop(relation, ()):
                rule = rules[reader]
                if not rule.queued:
                    rule.queued = True
                    queue.push(sweep + (reader <= number), reader, reader)
