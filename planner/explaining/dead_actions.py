"""Actions that can never apply, and why.

A sound problem often has no use for some of its domain's actions. So while the goal seems
reachable, only plain causes are reported: a contradiction, or a predicate that is never true.
"""

from __future__ import annotations

from collections.abc import Iterator

from planner.ground_task.task import GroundTask
from planner.grounding.ground import ground
from planner.model.errors import Diagnostic, LimitError, UnsupportedError, warning
from planner.model.formulas import Atom, Comparison, Formula, FunctionTerm, Not
from planner.model.places import Place
from planner.model.syntax import assignments_in, conjuncts, effects_in, function_terms
from planner.model.task import Action, Domain, Task

Reason = tuple[str, Place | None]

MAX_TICKS = 500  # The grounder gets a few seconds. More would check larger tasks.


def listed(noun: str, names: list[str]) -> str:
    """As in `the actions 'a', 'b' and 3 more`."""
    shown = [f"'{name}'" for name in names[:4]]
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown)} more")
    if len(shown) == 1:
        return f"the {noun} {shown[0]}"
    return f"the {noun}s {', '.join(shown[:-1])} and {shown[-1]}"


def needed_atoms(action: Action) -> list[Atom]:
    return [part for part in conjuncts(action.precondition) if isinstance(part, Atom)]


def dead_actions(domain: Domain, task: Task | None) -> Iterator[Diagnostic]:
    """One warning for each cause."""
    causes = {action.name: _contradiction(action) for action in domain.actions}
    if task:
        grounded = _ground_briefly(task)
        if isinstance(grounded, str):
            message = f"actions that can never apply were not looked for: {grounded}"
            yield warning(message, task.place)
        else:
            for name, found in _unreachable(task, grounded):
                causes[name] = causes[name] or found
    groups: dict[str, tuple[Place | None, list[str]]] = {}
    for name, cause in causes.items():
        if cause:
            groups.setdefault(cause[0], (cause[1], []))[1].append(name)
    for reason, (place, names) in groups.items():
        yield warning(f"{listed('action', names)} can never apply: {reason}", place)


def _ground_briefly(task: Task) -> GroundTask | str:
    """The ground task, or why there is none."""
    ticks = 0

    def tick() -> None:
        nonlocal ticks
        ticks += 1
        if ticks > MAX_TICKS:
            raise LimitError("timeout", "the task is too large to ground quickly")

    try:
        return ground(task, tick, keep_all_plans=True)
    except UnsupportedError as error:
        return error.diagnostics[0].message
    except LimitError as error:
        if ticks <= MAX_TICKS:
            raise
        return error.detail


def _unreachable(task: Task, grounded: GroundTask) -> Iterator[tuple[str, Reason]]:
    domain = task.domain
    alive = {grounded.names.action(operator)[0] for operator in range(grounded.operators.count)}
    added = {atom.predicate for effect in effects_in(domain) for atom in effect.adds}
    possible = {atom[0] for atom in (*task.init, *grounded.names.reachable_atoms())}
    possible |= {"=", *(axiom.predicate for axiom in domain.axioms)}
    valued = {term[0] for term in task.values}
    valued |= {a.target.function for a in assignments_in(domain) if a.operator == "assign"}
    for action in domain.actions:
        unvalued = [term for term in _needed_terms(task, action) if term.function not in valued]
        if not action.effects or (action.name in alive and not unvalued):
            continue
        needed = needed_atoms(action)
        missing = [atom for atom in needed if atom.predicate not in possible]
        unprovided = [atom for atom in missing if atom.predicate not in added]
        unfilled = [p for p in action.parameters if not task.objects_of(p.types)]
        if unfilled:
            if not grounded.goal_reachable:
                kind = " or ".join(unfilled[0].types)
                yield action.name, (f"there is no object of type '{kind}'", unfilled[0].place)
        elif unprovided:
            reason = f"'{unprovided[0].predicate}' is not in ':init', and no action adds it"
            yield action.name, (reason, unprovided[0].place)
        elif unvalued:
            reason = f"'{unvalued[0].function}' has no value in ':init'"
            yield action.name, (reason, unvalued[0].place)
        elif grounded.goal_reachable:
            continue
        elif missing:
            yield action.name, (f"'{missing[0].predicate}' never becomes true", missing[0].place)
        else:
            yield action.name, ("no reachable state meets the precondition", action.place)


def _needed_terms(task: Task, action: Action) -> list[FunctionTerm]:
    """Function terms that must have a value for the action to apply."""
    formulas: list[Formula] = [
        part for part in conjuncts(action.precondition) if isinstance(part, Comparison)
    ]
    for effect in action.effects:
        if effect.is_simple:
            formulas += [
                a for a in effect.assignments if task.metric or a.target.function != "total-cost"
            ]
    return [term for formula in formulas for term in function_terms(formula)]


def _contradiction(action: Action) -> Reason | None:
    needed = set(needed_atoms(action))
    for part in conjuncts(action.precondition):
        if isinstance(part, Not) and isinstance(atom := part.part, Atom):
            if atom in needed:
                return f"{atom} would have to be both true and false", atom.place
            if atom.predicate == "=" and len(set(atom.arguments)) == 1:
                return f"{atom} is never false", atom.place
    return None
