"""A task with other facts, values, objects or goal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias, TypedDict, TypeVar, Unpack

from planner.model.errors import UsageError, mistake
from planner.model.formulas import Condition, Exists, number_text, parenthesised
from planner.model.places import Place, Source
from planner.model.spelling import did_you_mean
from planner.model.syntax import formulas_read, leaves
from planner.model.task import Ground, Task
from planner.reading.changes import read_facts, read_objects
from planner.reading.files import text_source
from planner.reading.queries import read_formula
from planner.situations.interpreter import Interpreter
from planner.solving.precedents import Precedent

Fact: TypeAlias = str | Ground  # As in "(at box loc1)" or ("at", "box", "loc1").
AnyTask = TypeVar("AnyTask", bound=Task)


class Changes(TypedDict, total=False):
    add: Iterable[Fact] | Fact
    remove: Iterable[Fact] | Fact
    values: Mapping[Fact, int | float | Fraction | Decimal | None]  # None takes a value away.
    objects: Mapping[str, str | None] | str  # By name, a type. None takes an object away.
    goal: str | Condition | Iterable[Fact]


def changed(task: AnyTask, **changes: Unpack[Changes]) -> AnyTask:
    for name in changes.keys() - Changes.__annotations__.keys():
        raise UsageError(f"changed takes {', '.join(Changes.__annotations__)}, and not {name}")
    new = task
    objects = changes.get("objects") or {}
    if isinstance(objects, Mapping):
        gone = [str(name).lower() for name, kind in objects.items() if kind is None]
        objects = " ".join([f"{name} - {kind}" for name, kind in objects.items() if kind])
    else:
        if not isinstance(objects, str):
            raise UsageError(f"objects maps each name to its type, and is not {objects!r}")
        gone = []
    if objects:
        new = new.replace(objects=read_objects(_source(f"(:objects {objects})", "objects"), new))

    def facts(name: str, given: object) -> tuple[list[Ground], dict[Ground, int | Fraction]]:
        return read_facts(_source(_text(given, name), name), new) if given else ([], {})

    added, given = facts("add", changes.get("add"))
    removed, unset = facts("remove", changes.get("remove"))
    numbers = changes.get("values") or {}
    if not isinstance(numbers, Mapping):
        raise UsageError(f"values maps each function term to a number, and is not {numbers!r}")
    stated = {term: f"(= {_fact(term, 'values')} {_numeral(v)})" for term, v in numbers.items()}
    given |= facts("values", [stated[term] for term in stated if numbers[term] is not None])[1]
    unset |= facts("values", [stated[term] for term in stated if numbers[term] is None])[1]
    goal = _goal(new, changes["goal"]) if changes.get("goal") is not None else task.goal

    atoms, values = dict.fromkeys(task.init), dict(task.values)
    for atom in removed:
        atoms.pop(atom, None)
    for term in unset:
        values.pop(term, None)
    atoms.update(dict.fromkeys(added))
    new = new.replace(init=tuple(atoms), values=values | given, goal=goal)
    new = _without(new, gone) if gone else new
    Precedent.of(task).pass_to(new)
    return new


def _source(text: str, name: str) -> Source:
    return text_source(text, f"<{name}>")


def _fact(given: object, name: str) -> str:
    if isinstance(given, str):
        return given if "(" in given or ")" in given else f"({given})"
    if isinstance(given, tuple | list) and all(isinstance(word, str | int) for word in given):
        return parenthesised(*given)
    raise UsageError(f"{name} takes text or tuples of names, and not {given!r}")


def _text(given: object, name: str) -> str:
    """One fact need not come in a list."""
    is_one = isinstance(given, tuple) and all(
        isinstance(word, str) and "(" not in word for word in given
    )
    if is_one or isinstance(given, str) or not isinstance(given, Iterable):
        return _fact(given, name)
    return "\n".join([_fact(one, name) for one in given])


def _numeral(value: object) -> str:
    """A float is the decimal that was written. The reader says what is wrong with all else."""
    try:
        return "0" if value is None else number_text(Fraction(str(value)))
    except (ValueError, ZeroDivisionError):
        return str(value)


def _goal(task: Task, given: str | Condition | Iterable[Fact]) -> Condition:
    """Any objects may stand for its free variables."""
    if isinstance(given, Condition):
        return given
    text = given if isinstance(given, str) else f"(and {_text(given, 'goal') if given else ''})"
    goal = read_formula(_source(text, "goal"), task)
    free = tuple(Interpreter(task).free_variables(goal)) if "?" in text else ()
    return Exists(free, goal, goal.place) if free else goal


def _without(task: AnyTask, names: list[str]) -> AnyTask:
    """Their facts and values go with them."""
    formulas = [*formulas_read(task), *([task.metric.expression] if task.metric else [])]
    uses = {term: leaf for one in formulas for leaf, _ in leaves(one) for term in leaf.arguments}
    for name in names:
        place = Place(_source(name, "objects"), 0, len(name))
        if name not in task.objects:
            raise mistake(f"there is no object {name}{did_you_mean(name, task.objects)}", place)
        if name in task.domain.constants:
            raise mistake(f"{name} is a constant of the domain, and cannot be taken away", place)
        if name in uses:
            message = f"{name} cannot be taken away while {uses[name]} names it"
            raise mistake(message, uses[name].place)
    is_kept = set(names).isdisjoint
    return task.replace(
        objects={name: types for name, types in task.objects.items() if is_kept([name])},
        init=tuple([atom for atom in task.init if is_kept(atom[1:])]),
        values={term: value for term, value in task.values.items() if is_kept(term[1:])},
    )
