"""Operators as transition relations, few and large, each over the variables that it changes.

Torralba, Alcázar, Kissmann and Edelkamp, "Efficient symbolic search for cost-optimal planning",
2017.
"""

from __future__ import annotations

from math import isqrt

from planner.search.symbolic.diagrams import AND, merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from planner.search.symbolic.diagrams import Diagram
    from planner.search.symbolic.encoding import Encoding

    # The variables that may change, the pairs of states, and the size of that diagram.
    Part: TypeAlias = tuple[frozenset[int], Diagram, int]

FORWARD, BACKWARD = 0, 1
MOST_NODES = 5_000


class TransitionRelation:
    """The transitions of some operators that have the same cost and change only these bits.

    `pairs[FORWARD]` has the state that is left on the odd bits and the one that is reached on the
    even bits, and `pairs[BACKWARD]` the reverse. So both directions rename the states that they
    start from, which are fewer than their image and the same for many relations.
    """

    def __init__(self, cost: int, bits: ChangedBits, pairs: Diagram, size: int) -> None:
        self.cost, self.bits = cost, bits
        self.breadth = 1 + isqrt(size) // 4  # By measurement: the nodes read per node of an image.
        self.pairs = pairs.substitute(bits.swap), pairs

    def image(self, renamed: Diagram, heading: int) -> Diagram:
        return renamed.apply_exists(AND, self.pairs[heading], self.bits.odd)


class ChangedBits:
    """The bits of some variables."""

    def __init__(self, encoding: Encoding, variables: frozenset[int]) -> None:
        diagrams = encoding.diagrams
        bit_at, substitution = diagrams.manager.var, diagrams.true.make_substitution
        even = sorted(bit for variable in variables for bit in encoding.bits[variable])
        up = [(bit, bit_at(bit + 1)) for bit in even]
        self.odd = diagrams.all_of([odd for _, odd in up])
        self.to_odd = substitution(up)
        self.swap = substitution(up + [(bit + 1, bit_at(bit)) for bit in even])


def transition_relations(encoding: Encoding, most: int = MOST_NODES) -> list[TransitionRelation]:
    """In order of cost. They are united as far as they stay within so many nodes."""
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
        if first[2] + second[2] > most:
            return None
        changed = first[0] | second[0]
        pairs = widened(first, changed) | widened(second, changed)
        size = diagrams.size(pairs)
        return (changed, pairs, size) if size <= most else None

    relations = []
    bits: dict[frozenset[int], ChangedBits] = {}
    for cost, groups in sorted(alike.items()):
        parts = []
        for changed in sorted(groups, key=lambda changed: sorted(rank[v] for v in changed)):
            pairs = diagrams.any_of(groups.pop(changed))
            parts.append((changed, pairs, diagrams.size(pairs)))
        for changed, pairs, size in merged(parts, join):
            if changed not in bits:
                bits[changed] = ChangedBits(encoding, changed)
            relations.append(TransitionRelation(cost, bits[changed], pairs, size))
    return relations


def _transitions(encoding: Encoding, operator: int) -> tuple[frozenset[int], Diagram]:
    task, after, variable_of = encoding.task, encoding.after, encoding.variable_of
    operators = task.operators
    outcomes = {variable_of[fact]: after[fact] for fact in operators.effects[operator]}
    conditional = [
        (fact, effect)
        for effect in operators.conditionals[operator]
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
