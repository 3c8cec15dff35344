"""How far an atom is from holding, where its arguments are coordinates.

Places such as `(at ?x ?y ?z)` are as many as a product, and a search that spreads evenly drowns in
them. Each coordinate by itself has few values, which static facts link to their neighbours. So this
adds up how far each argument is from that of the atom that holds in its stead.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, grouped
from planner.datalog.relations import HashIndex, IndexedRelation
from planner.lifted.exclusions import Exclusions
from planner.lifted.state import LiveState

MOST_DISTANCES = 1 << 22  # That are remembered.


@cython.cclass
class Bearings:
    state: LiveState
    # Per live relation, its true rows by the columns that are not coordinates; or None.
    indexes: list[HashIndex | None]
    neighbours: Lists | None  # Per object.
    distances: dict[int, Ints]  # From an object to each other, or 0 where there is no way.

    def __init__(self, exclusions: Exclusions) -> None:
        self.state, self.indexes, self.neighbours, self.distances = exclusions.state, [], None, {}
        relation: IndexedRelation
        for relation in self.state.relations:
            keys = [tuple(sorted(columns)) for _, columns in exclusions.parts[relation.number]]
            key, index = min(keys, key=len, default=None), None
            if key is not None and relation.rows.width - len(key) > 1:
                index = relation.followed(relation.index(key, (None,) * relation.rows.width))
            self.indexes.append(index)

    @cython.cfunc
    def distance(self, atom: cython.int) -> cython.int:
        index: HashIndex | None = self.indexes[self.state.relation_of[atom]]
        if index is None:
            return 0
        relation, row = self.state.relation(atom), self.state.row_of[atom]
        relation.project(row, index.columns, index.key)
        key = index.keys.find(index.key)
        if key == NONE or index.newest[key] == NONE:
            return 0
        total: cython.int = 0
        for column in range(relation.rows.width):
            here, there = (
                relation.rows.cell(index.newest[key], column),
                relation.rows.cell(row, column),
            )
            if here != there:
                distances = self._from(here)
                total += distances[there]
        return total

    @cython.cfunc
    def _from(self, source: cython.int) -> Ints:
        distances: Ints | None = self.distances.get(source)
        if distances is not None:
            return distances
        if self.neighbours is None:
            self.neighbours = self._find_neighbours()
        neighbours: Lists = self.neighbours
        if len(self.distances) * neighbours.count > MOST_DISTANCES:
            self.distances.clear()
        distances, queue = Ints(neighbours.count), Ints(1, source)
        done: cython.int = 0
        while done < queue.size:
            nearer = queue[done]
            done += 1
            for other in neighbours[nearer]:
                if not distances[other] and other != source:
                    distances[other] = distances[nearer] + 1
                    queue.push(other)
            self.state.meter.spend(4 + neighbours.length(nearer))
        self.distances[source] = distances
        return distances

    @cython.cfunc
    def _find_neighbours(self) -> Lists:
        database, ends = self.state.database, Ints()
        relation: IndexedRelation
        for relation in database.relations.values():
            if relation.static and relation.rows.width == 2:
                ends.extend(relation.rows.cells)
        neighbours = grouped(ends, database.object_count)
        for position in database.meter.each(ends.size):
            neighbours.items[position] = ends[neighbours.items[position] ^ 1]
        return neighbours
