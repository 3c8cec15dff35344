"""The least model of a set of rules, by semi-naive evaluation (Bancilhon 1986).

A rule is joined again only with the rows that are new since its last turn, so each match is found
once.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.queues import BucketQueue
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import AtomPattern, IndexedRelation


@cython.cclass
class DatalogRule:
    """A query with heads, and how far it has got."""

    query: ConjunctiveQuery
    seen: Ints | None  # Per atom, how many rows have been joined; None before the first join.
    work: cython.longlong  # What it has spent, which tells what to blame if a limit is met.

    def __init__(self, query: ConjunctiveQuery) -> None:
        self.query, self.seen, self.work = query, None, 0

    @cython.cfunc
    def fire(self) -> list[IndexedRelation]:
        """Adds the heads of the new matches, and gives the relations that have grown."""
        head: AtomPattern
        relation: IndexedRelation
        before = [(head.relation, head.relation.rows.count) for head in self.query.heads]
        work = self.query.database.meter.work
        try:
            self._join_new_rows()
        finally:
            self.work += self.query.database.meter.work - work
        return [relation for relation, count in before if relation.rows.count > count]

    @cython.cfunc
    def _join_new_rows(self) -> None:
        """Finds the matches that use a new row, each by the first atom at which it does."""
        sizes = self.query.sizes()
        for i in self.query.database.meter.each(sizes.size):
            if sizes[i] == 0:
                return
        lows, highs = Ints(sizes.size), self.query.sizes()
        if self.seen is None:
            self.query.join(lows, highs)
        else:
            for i in range(sizes.size):
                if sizes[i] > self.seen[i]:
                    lows[i] = self.seen[i]
                    self.query.join(lows, highs)
                    lows[i], highs[i] = 0, self.seen[i]
        self.seen = sizes


def saturate(rules: list[DatalogRule]) -> None:
    """Sweeps over the rules in their order, but fires only those that read what has grown."""
    rule: DatalogRule
    atom: AtomPattern
    reader: cython.int
    queue, queued = BucketQueue(), Ints(len(rules), True)  # The keys are sweeps, then positions.
    for number in range(len(rules)):
        queue.push(0, number, number)
    readers: dict[IndexedRelation, set[int]] = {}  # The rules that are to hear of its next row.
    while queue.size:
        sweep, current = queue.least_key(), queue.pop()
        rule, queued[current] = rules[current], False
        for atom in rule.query.atoms:
            readers.setdefault(atom.relation, set()).add(current)
        for relation in rule.fire():
            for reader in readers.pop(relation, ()):
                if not queued[reader]:
                    queued[reader] = True
                    queue.push(sweep if reader > current else sweep + 1, reader, reader)
