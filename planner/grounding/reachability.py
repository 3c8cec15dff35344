"""What can be reached if deletes are ignored: the least model of the schemas' rules.

The evaluation is semi-naive, so that each match is found once (Helmert 2009, "Concise
finite-domain representations for PDDL planning tasks", but with whole joins for binary ones).
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.grounding.joins import Query
from planner.grounding.relations import Pattern
from planner.grounding.schemas import Schema


@cython.final
@cython.cclass
class Rule:
    query: Query
    seen: Ints  # Per atom, how many rows have been joined.
    started: cython.bint

    def __init__(self, query: Query) -> None:
        self.query = query
        self.seen = Ints(len(query.atoms))
        self.started = False

    @cython.cfunc
    def is_due(self) -> cython.bint:
        due: cython.bint = not self.started
        for i in range(self.seen.size):
            atom: Pattern = self.query.atoms[i]
            if atom.relation.rows.count == 0:
                return False
            due = due or atom.relation.rows.count > self.seen.data[i]
        return due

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
                if sizes.data[i] > self.seen.data[i]:
                    lows.data[i] = self.seen.data[i]
                    query.plan(lows, highs)
                    query.extend(query.first)
                    lows.data[i], highs.data[i] = 0, self.seen.data[i]
        self.seen, self.started = sizes, True


def explore(schemas: list[Schema]) -> None:
    schema: Schema
    rule: Rule
    rules = [Rule(query) for schema in schemas for query in schema.rules]
    changed = True
    while changed:
        changed = False
        for rule in rules:
            rule.query.database.meter.spend(20)
            if rule.is_due():
                rule.run()
                changed = True
