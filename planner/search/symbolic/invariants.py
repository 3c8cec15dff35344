"""What holds in every reachable state. Most states that lead to the goal break it."""

from __future__ import annotations

from planner.search.symbolic.diagrams import merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.search.symbolic.diagrams import Diagram
    from planner.search.symbolic.encoding import Encoding

    Sized = tuple[Diagram, int]

MOST_NODES = 10_000
MOST_PAIRS = 2_000_000  # Of nodes. A conjunction may have to visit them all.


def invariants(encoding: Encoding) -> list[Diagram]:
    """Sets of states, each of which includes all that are reachable."""
    diagrams, rank, variable_of = encoding.diagrams, encoding.rank, encoding.variable_of
    mutex_groups = encoding.task.mutex_groups
    groups = []
    for number in range(mutex_groups.count):
        groups.append(sorted(mutex_groups[number], key=lambda fact: -rank[variable_of[fact]]))
        diagrams.account()
    never_empty = _never_empty(encoding, groups)
    by_top: dict[int, list[Sized]] = {}
    for number, group in enumerate(groups):
        none, one = diagrams.true, diagrams.false
        for fact in group:
            holds = encoding.before[fact]
            none, one = none & ~holds, holds.ite(none, one)
        diagrams.account(calls=2 * len(group))
        allowed = one if number in never_empty else one | none
        if not allowed.valid():
            by_top.setdefault(rank[variable_of[group[-1]]], []).append(
                (allowed, diagrams.size(allowed))
            )

    def join(first: Sized, second: Sized) -> Sized | None:
        if first[1] * second[1] > MOST_PAIRS:
            return None
        both = first[0] & second[0]
        size = diagrams.size(both)
        return (both, size) if size <= MOST_NODES else None

    parts = [part for _, alike in sorted(by_top.items()) for part in merged(alike, join)]
    return [states for states, _ in merged(parts, join)]


def _never_empty(encoding: Encoding, groups: list[list[int]]) -> set[int]:
    """The groups that start with a fact, and gain one whenever they may lose one."""
    task, variable_of = encoding.task, encoding.variable_of
    operators, initial = task.operators, set(task.initial.tolist())
    candidates = {n for n, group in enumerate(groups) if not initial.isdisjoint(group)}
    of_fact: list[set[int]] = [set() for _ in variable_of]
    of_variable: list[set[int]] = [set() for _ in range(task.variable_count)]
    for number in sorted(candidates):
        for fact in groups[number]:
            of_fact[fact].add(number)
            of_variable[variable_of[fact]].add(number)
        encoding.diagrams.account(calls=len(groups[number]))
    candidates.difference_update(*of_variable[task.basic_count :])

    def check(conditions: list[int], effects: list[int], certain: list[int]) -> None:
        required = {variable_of[fact]: of_fact[fact] for fact in conditions}
        gained = [of_fact[fact] for fact in certain if not task.negative[fact]]
        for fact in effects:
            lost = required.get(variable_of[fact], of_variable[variable_of[fact]])
            candidates.difference_update((lost & candidates).difference(*gained))
        encoding.diagrams.account(calls=2 + len(effects))

    for operator in range(operators.count):
        preconditions, effects = operators.preconditions[operator], operators.effects[operator]
        check(preconditions, effects, effects)
        for effect in operators.conditionals[operator]:
            own = operators.conditional_effects[effect]
            check(preconditions + operators.conditions[effect], own, effects + own)
    return candidates
