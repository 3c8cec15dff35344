"""Tries out the likeliest causes: the right one leaves a task that has a plan."""

from __future__ import annotations

from collections.abc import Iterator

from planner.containers.meter import Meter
from planner.explaining.budget import Budget
from planner.explaining.claims import EffectRepair, Repair, Scarce, Unprovided
from planner.explaining.lost_effects import lost_effects
from planner.explaining.reach import Reach
from planner.explaining.walk import Excuse
from planner.ground_task.task import GroundTask
from planner.grounding.ground import ground as ground_task
from planner.model.errors import LimitError
from planner.model.formulas import Atom, Effect
from planner.model.syntax import as_tuple
from planner.model.task import Action, Ground, Task
from planner.proving.supplies import find_supply
from planner.search.search import FOUND
from planner.situations.validation import Validator
from planner.situations.world import ground
from planner.solving.strategies.lazy import lama_search
from planner.spaces.workspace import Workspace

# More trials, or more work for each, would confirm more repairs, and hold up the answer for longer.
MOST_TRIALS = 12  # So many facts are tried, and as many effects.
MOST_ALIKE = 4  # So many of those facts may share a predicate.
NEAR_MISS = 1.5  # Facts with less doubt are tried before effects are.
MOST_DOUBT = 6  # Facts with more doubt are not tried at all.
TRIAL_WORK = 30_000_000
MARGIN = 2.5  # Causes that are more doubtful than the best by this much are not tried.


def quick_plan(task: Task, budget: Budget) -> tuple[Ground, ...] | None:
    """A validated plan, if a short search finds one."""
    budget.tick()
    grounded = ground_task(task, budget.tick)
    plan = _quick_operators(grounded, budget)
    return (
        None if plan is None else Validator(task).validate(map(grounded.names.action, plan)).actions
    )


def _quick_operators(grounded: GroundTask, budget: Budget) -> list[int] | None:
    if not grounded.goal_reachable:
        return None
    meter = Meter(budget.tick)
    search = lama_search(Workspace(grounded, meter), meter, looks_ahead=True)
    return search.plan.tolist() if search.advance(TRIAL_WORK) == FOUND else None


def scarcity(grounded: GroundTask, budget: Budget) -> Iterator[Scarce]:
    """If there is a supply, and a plan with no limit on it."""
    supply = find_supply(grounded, budget.meter)
    if supply and _quick_operators(supply.unlimited, budget) is not None:
        yield Scarce(supply.names)


def best_cause(plain: Reach, causes: list[Excuse]) -> Excuse:
    """The first whose repair works, with that repair, or else the least doubtful."""
    most = min(MOST_DOUBT, causes[0].doubt + MARGIN)
    # A cause that no fact would mend is not passed over for a more doubtful one.
    mendable = _suspect(causes[0]) and isinstance(causes[0].end[0], Unprovided)
    likely = _varied([c for c in causes if c.doubt <= most]) if mendable else []
    try:
        return (
            next(_with_fact(plain, [c for c in likely if c.doubt < NEAR_MISS]), None)
            or next(_with_effect(plain, causes), None)
            or next(_with_fact(plain, [c for c in likely if c.doubt >= NEAR_MISS]), causes[0])
        )
    except LimitError:
        return causes[0]


def with_effect(task: Task, name: str, atom: Atom) -> Task:
    actions = [
        action.replace(effects=(*action.effects, Effect(adds=(atom,))))
        if action.name == name
        else action
        for action in task.domain.actions
    ]
    return task.replace(domain=task.domain.replace(actions=tuple(actions)))


def _varied(causes: list[Excuse]) -> list[Excuse]:
    """Of those that end in a fact that is not the goal itself, a few for each predicate."""
    chosen = []
    predicates: list[str] = []
    for cause in causes:
        if (fact := _suspect(cause)) and cause.links and isinstance(cause.end[0], Unprovided):
            if predicates.count(fact[0]) < MOST_ALIKE:
                predicates.append(fact[0])
                chosen.append(cause)
    return chosen[:MOST_TRIALS]


def _with_fact(plain: Reach, causes: list[Excuse]) -> Iterator[Excuse]:
    for cause in causes:
        fact, init = _suspect(cause), plain.task.init
        if fact and (cause.surplus or fact not in plain.init):
            init = tuple([one for one in init if one != fact]) if cause.surplus else (*init, fact)
            plan = quick_plan(plain.task.replace(init=init), plain.budget)
            if plan is not None:
                yield cause.replace(end=(*cause.end, Repair(fact, plan, bool(cause.surplus))))


def _suspect(cause: Excuse) -> Ground | None:
    return cause.fact or cause.surplus


def _with_effect(plain: Reach, causes: list[Excuse]) -> Iterator[Excuse]:
    if causes[0].conflict:
        return  # What was lost shows only from the nearest state.
    missing = {cause.fact[0] for cause in causes if cause.fact}
    for _, (action, atom) in zip(range(MOST_TRIALS), lost_effects(plain, missing), strict=False):
        plan = quick_plan(with_effect(plain.task, action.name, atom), plain.budget)
        if plan is not None:
            given = _given(action, atom, plan)
            fitting = [cause for cause in causes if cause.fact and cause.fact[0] == atom.predicate]
            cause = min(fitting, key=lambda c: (c.fact not in given, not c.links, len(c.links)))
            yield cause.replace(
                end=(cause.end[0], EffectRepair(action.name, atom, plan, action.place))
            )


def _given(action: Action, atom: Atom, plan: tuple[Ground, ...]) -> set[Ground]:
    """The facts that an effect adds in the course of a plan."""
    names = [parameter.name for parameter in action.parameters]
    steps = [dict(zip(names, step[1:], strict=True)) for step in plan if step[0] == action.name]
    return {ground(as_tuple(atom), binding) for binding in steps}
