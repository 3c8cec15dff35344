"""Operators as transition relations, few and large, each over the variables that it changes.

Torralba, Alcázar, Kissmann and Edelkamp, "Efficient symbolic search for cost-optimal planning",
2017.
"""

from __future__ import annotations

from planner.search.symbolic.diagrams import AND, merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from planner.search.symbolic.diagrams import Diagram
    from planner.search.symbolic.encoding import Encoding

    # The variables that may change, the pairs of states, and the size of that diagram.
    Part: TypeAlias = tuple[frozenset[int], Diagram, int]

MOST_NODES = 30_000


class Relation:
    """The transitions of some operators that have the same cost."""

    def __init__(self, encoding: Encoding, cost: int, part: Part) -> None:
        changed, self.pairs, self.size = part
        self.cost = cost
        diagrams = encoding.diagrams
        bit_at, renaming = diagrams.manager.var, self.pairs.make_substitution
        bits = sorted(bit for variable in changed for bit in encoding.bits[variable])
        self.old_bits = diagrams.all_of([bit_at(bit) for bit in bits])
        self.new_bits = diagrams.all_of([bit_at(bit + 1) for bit in bits])
        self.to_old = renaming([(bit + 1, bit_at(bit)) for bit in bits])
        self.to_new = renaming([(bit, bit_at(bit + 1)) for bit in bits])

    def successors(self, states: Diagram) -> Diagram:
        return states.apply_exists(AND, self.pairs, self.old_bits).substitute(self.to_old)

    def predecessors(self, states: Diagram) -> Diagram:
        return states.substitute(self.to_new).apply_exists(AND, self.pairs, self.new_bits)


def transition_relations(encoding: Encoding) -> list[Relation]:
    """In order of cost."""
    diagrams, rank = encoding.diagrams, encoding.rank
    # Operators that change the same variables are united as they are, with no frame to add.
    alike: dict[int, dict[frozenset[int], list[Diagram]]] = {}
    for operator, cost in enumerate(encoding.task.operators.costs.tolist()):
        changed, pairs = _transitions(encoding, operator)
        alike.setdefault(cost, {}).setdefault(changed, []).append(pairs)

    def widened(part: Part, changed: frozenset[int]) -> Diagram:
        kept = sorted(changed - part[0], key=rank.__getitem__)
        return part[1] & diagrams.all_of([encoding.unchanged[variable] for variable in kept])

    def join(first: Part, second: Part) -> Part | None:
        if first[2] + second[2] > MOST_NODES:
            return None
        changed = first[0] | second[0]
        pairs = widened(first, changed) | widened(second, changed)
        size = diagrams.size(pairs)
        return (changed, pairs, size) if size <= MOST_NODES else None

    relations = []
    for cost, groups in sorted(alike.items()):
        parts = []
        for changed in sorted(groups, key=lambda changed: sorted(rank[v] for v in changed)):
            pairs = diagrams.any_of(groups.pop(changed))
            parts.append((changed, pairs, diagrams.size(pairs)))
        relations += [Relation(encoding, cost, part) for part in merged(parts, join)]
    return relations


def _transitions(encoding: Encoding, operator: int) -> tuple[frozenset[int], Diagram]:
    task, after, variable_of = encoding.task, encoding.after, encoding.variable_of
    operators = task.operators
    outcomes = {variable_of[fact]: after[fact] for fact in operators.effects[operator]}
    first = operators.first_conditional
    conditional = [
        (fact, effect)
        for effect in range(first[operator], first[operator + 1])
        for fact in operators.conditional_effects[effect]
    ]
    # Each effect overrides those before it, so the negative ones, which lose, come first.
    for fact, effect in sorted(conditional, key=lambda pair: -task.negative[pair[0]]):
        variable = variable_of[fact]
        otherwise = outcomes.get(variable, encoding.unchanged[variable])
        fires = encoding.holding(operators.conditions[effect])
        outcomes[variable] = fires.ite(after[fact], otherwise)
    pairs = encoding.diagrams.true
    for variable in sorted(outcomes, key=encoding.rank.__getitem__, reverse=True):
        pairs &= outcomes[variable]
        encoding.diagrams.account()
    return frozenset(outcomes), pairs & encoding.holding(operators.preconditions[operator])
