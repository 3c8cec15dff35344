"""Likely slips in a model that is valid PDDL. Each test is narrow, to stay quiet on sound ones."""

from collections.abc import Iterable, Iterator

from planner.explaining.answer_warnings import warnings_for_answer
from planner.explaining.dead_actions import dead_actions, listed, needed_atoms
from planner.model.errors import Diagnostic, more_like_it, warning
from planner.model.formulas import Atom, Formula
from planner.model.syntax import effects_in, leaves, symbol, variables_in
from planner.model.task import Action, Domain, Task

MAX_OF_A_KIND = 5  # More warnings of one kind would hide those of the other kinds.


def likely_slips(domain: Domain, task: Task | None = None) -> list[Diagnostic]:
    kinds = [
        warnings_for_answer(task) if task else (),
        dead_actions(domain, task),
        _moves_that_leave_a_copy(domain, task),
        _idle_actions(domain),
        _unused_parameters(domain),
        _unused_declarations(domain, task),
    ]
    return [slip for kind in kinds for slip in _first_few(kind)]


def _first_few(slips: Iterable[Diagnostic]) -> list[Diagnostic]:
    found = list(slips)
    if len(found) > MAX_OF_A_KIND:
        last = found[MAX_OF_A_KIND - 1]
        more = more_like_it(len(found) - MAX_OF_A_KIND)
        found[MAX_OF_A_KIND - 1 :] = [last.replace(message=last.message + more)]
    return found


def _formulas(action: Action) -> Iterator[Formula]:
    yield action.precondition
    for effect in action.effects:
        yield from (effect.condition, *effect.adds, *effect.deletes, *effect.assignments)


def _idle_actions(domain: Domain) -> Iterator[Diagnostic]:
    for action in domain.actions:
        if not action.effects:
            yield warning(f"the action '{action.name}' has no effect", action.place)


def _unused_parameters(domain: Domain) -> Iterator[Diagnostic]:
    for action in domain.actions:
        if not action.parameters or not action.effects:
            continue
        used = {name for formula in _formulas(action) for name in variables_in(formula)}
        for parameter in action.parameters:
            if parameter.name not in used:
                message = f"the action '{action.name}' never uses its parameter '{parameter.name}'"
                yield warning(message, parameter.place)


def _unused_declarations(domain: Domain, task: Task | None) -> Iterator[Diagnostic]:
    formulas = [formula for action in domain.actions for formula in _formulas(action)]
    formulas += [axiom.body for axiom in domain.axioms]
    used = {axiom.predicate for axiom in domain.axioms} | {"total-cost"}
    if task:
        formulas += [task.goal, task.metric.expression] if task.metric else [task.goal]
        # Problems often state more than this version of their domain asks.
        used |= {fact[0] for fact in (*task.init, *task.values)}
    used |= {symbol(leaf) for formula in formulas for leaf, _ in leaves(formula)}
    for kind, declared in (("predicate", domain.predicates), ("function", domain.functions)):
        unused = [name for name in declared if name not in used]
        if unused:
            yield warning(f"no action uses {listed(kind, unused)}", declared[unused[0]].place)


def _moves_that_leave_a_copy(domain: Domain, task: Task | None) -> Iterator[Diagnostic]:
    """An action needs (at x from) and adds (at x to), but deletes no other atom of `at`."""
    shrinking: set[str] = set()
    for effect in effects_in(domain):
        added = {atom.predicate for atom in effect.adds}
        shrinking |= {atom.predicate for atom in effect.deletes} - added
    for action in domain.actions:
        needed: dict[str, list[Atom]] = {}
        for atom in needed_atoms(action):
            needed.setdefault(atom.predicate, []).append(atom)
        adds = dict.fromkeys(atom for effect in action.effects for atom in effect.adds)
        deletes = [atom for effect in action.effects for atom in effect.deletes]
        vacated = {atom.predicate for atom in deletes if atom not in adds}
        for new in adds:
            olds = [] if new.predicate in vacated else needed.get(new.predicate, [])
            if len(olds) != 1 or olds[0] == new or not _is_move(action, olds[0], new, task):
                continue
            # As a stack is pushed: something else does make the move, and a pop deletes the copy.
            moves = [_shift(a, b) for a in deletes for b in adds if a.predicate == b.predicate]
            if new.predicate not in shrinking or _shift(olds[0], new) not in moves:
                yield warning(
                    f"the action '{action.name}' adds {new} but never deletes {olds[0]}, "
                    f"so both hold afterwards: is (not {olds[0]}) missing from its effect?",
                    new.place,
                )


def _shift(old: Atom, new: Atom) -> dict[str, str]:
    """Each argument that differs, and what takes its place."""
    return {a: b for a, b in zip(old.arguments, new.arguments, strict=True) if a != b}


def _is_move(action: Action, old: Atom, new: Atom, task: Task | None) -> bool:
    """They differ in one argument, of one type, and at the start each thing is in one place."""
    changed = [at for at, term in enumerate(old.arguments) if term != new.arguments[at]]
    if len(changed) != 1:
        return False
    at = changed[0]
    types = {parameter.name: parameter.types for parameter in action.parameters}
    kinds = [types[term] for term in (old.arguments[at], new.arguments[at]) if term in types]
    if len(set(kinds)) > 1:
        return False
    if task is None:
        return True
    things = [atom[: at + 1] + atom[at + 2 :] for atom in task.init if atom[0] == old.predicate]
    return 0 < len(things) == len(set(things))
