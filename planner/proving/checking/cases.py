"""Conditions of which one must come to hold for the goal to."""

from __future__ import annotations

from planner.ground_task.task import GroundTask

MOST_CASES = 12

Case = tuple[int, ...]


def ways_to_refute(task: GroundTask) -> list[list[Case]]:
    """There is no plan if no reachable state has any case of one of these lists.

    The first has the goal itself, and the next its disjunctions written out. Where the goal is one
    fact that a closing action gives, the last has what that action needs.
    """
    goal = tuple(task.goal.tolist())
    ways = [[goal], _written_out(task, [goal]), _written_out(task, _last_steps(task))]
    return [way for n, way in enumerate(ways) if way and way not in ways[:n]]


def _last_steps(task: GroundTask) -> list[Case]:
    operators, goal = task.operators, task.goal.tolist()
    if len(goal) != 1 or goal[0] in task.initial.tolist():
        return []
    if task.variable_of[goal[0]] >= task.basic_count:
        return []
    givers = operators.effects.inverted(task.fact_count, None)[goal[0]]
    effects = operators.conditional_effects.inverted(task.fact_count, None)[goal[0]]
    if len(givers) + len(effects) > MOST_CASES:
        return []
    needs, owners = operators.preconditions, operators.owners()
    cases = [needs[operator] for operator in givers]
    cases += [needs[owners[effect]] + operators.conditions[effect] for effect in effects]
    return list(map(tuple, cases))


def _written_out(task: GroundTask, cases: list[Case]) -> list[Case]:
    """A derived fact holds only with the body of one of its axioms, which may stand for it."""
    axioms: dict[int, list[int]] = {}
    for axiom, head in enumerate(task.axiom_heads.tolist()):
        axioms.setdefault(head, []).append(axiom)
    cases = list(cases)
    for _ in range(MOST_CASES):  # Axioms may be recursive.
        for case, fact in [(one, f) for one in cases for f in one if f in axioms]:
            if len(cases) - 1 + len(axioms[fact]) <= MOST_CASES:
                position, rest = cases.index(case), [one for one in case if one != fact]
                bodies = [task.axiom_bodies[axiom] for axiom in axioms[fact]]
                cases[position : position + 1] = [tuple({*rest, *body}) for body in bodies]
                break
    return cases
