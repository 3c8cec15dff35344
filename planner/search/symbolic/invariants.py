"""What holds in every reachable state. Most states that lead to the goal break it."""

from __future__ import annotations

from planner.search.symbolic.diagrams import merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.search.symbolic.diagrams import Diagram
    from planner.search.symbolic.encoding import Encoding

MOST_NODES = 30_000


def invariants(encoding: Encoding) -> list[Diagram]:
    """Sets of states, each of which includes all that are reachable."""
    diagrams, rank, variable_of = encoding.diagrams, encoding.rank, encoding.variable_of
    groups = [
        sorted(group, key=lambda fact: -rank[variable_of[fact]])
        for group in map(
            encoding.task.mutex_groups.__getitem__, range(len(encoding.task.mutex_groups))
        )
    ]
    never_empty = _never_empty(encoding, groups)
    by_top: dict[int, list[Diagram]] = {}
    for number, group in enumerate(groups):
        none, one = diagrams.true, diagrams.false
        for fact in group:
            holds = encoding.before[fact]
            none, one = none & ~holds, holds.ite(none, one)
        diagrams.account(calls=2 * len(group))
        allowed = one if number in never_empty else one | none
        if not allowed.valid():
            by_top.setdefault(rank[variable_of[group[-1]]], []).append(allowed)

    def join(first: Diagram, second: Diagram) -> Diagram | None:
        both = first & second
        return both if diagrams.size(both) <= MOST_NODES else None

    return merged(
        [part for _, parts in sorted(by_top.items()) for part in merged(parts, join)], join
    )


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
        first = operators.first_conditional
        for effect in range(first[operator], first[operator + 1]):
            own = operators.conditional_effects[effect]
            check(preconditions + operators.conditions[effect], own, effects + own)
    return candidates
