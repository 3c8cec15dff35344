"""What in a task keeps us from believing another planner's "unsolvable" or "optimal".

A plan can be validated, but those two words cannot. They are true of the task as that planner
understood it, which is not always ours. Each function here looks for one known difference, and
says what it found. The table of peers names the releases that they are about.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable

from planner.external.collisions import Collision, collisions
from planner.model import formulas as pddl
from planner.model.formulas import Formula, Number
from planner.model.negation import literals
from planner.model.syntax import (
    assignments_in,
    conjuncts,
    effects_in,
    formulas_read,
    function_terms,
    subformulas,
)
from planner.model.task import Task
from planner.model.value import Value

TOTAL_COST = pddl.FunctionTerm("total-cost")
# The peers add costs up in 32-bit integers or in floats of 24 binary digits, unchecked.
_DEAREST_ACTION = 10**6
_DEAREST_PLAN = 2**24
_TOUCHING_DASH = re.compile(r"(?:(?<=[\s()])-|(?<=[^\s()])-\s+)([^\s()]+)")
_SECTION = re.compile(r"\(\s*(:(?:types|constants|predicates|functions|objects|init))\b")
_TYPES = re.compile(r"\(\s*:types\b([^()]*)")
_PLAIN_COST = re.compile(r"\(\s*increase\s*\(\s*total-cost\s*\)\s*(\d+|\(?\s*[a-z][^()]*\)?)\s*\)")


class Doubts(Value):
    """`misreadings` can make a planner miss plans. `miscounts` can make it rank them wrongly."""

    misreadings: tuple[Callable[[Task], str | None], ...] = ()
    miscounts: tuple[Callable[[Task, Number], str | None], ...] = ()

    def about(self, task: Task, cost: Number | None) -> str | None:
        """A reason to doubt that no plan costs less than `cost`, or for None, that none exists."""
        reason = next(filter(None, (find(task) for find in self.misreadings)), None)
        if reason or cost is None:
            return reason
        return next(filter(None, (find(task, cost) for find in self.miscounts)), None)


def _bare(text: str) -> str:
    """In lower case, and without comments."""
    return re.sub(r";.*", "", text).lower()


def _texts(task: Task) -> list[str]:
    return [_bare(place.source.text) for place in (task.domain.place, task.place) if place]


def _bound_in(formula: Formula) -> list[pddl.Parameter]:
    quantifiers = (p for p in subformulas(formula) if isinstance(p, pddl.Exists | pddl.ForAll))
    return [variable for quantifier in quantifiers for variable in quantifier.variables]


def _quantified(task: Task) -> list[pddl.Parameter]:
    in_effects = [variable for effect in effects_in(task.domain) for variable in effect.variables]
    return in_effects + [v for formula in formulas_read(task) for v in _bound_in(formula)]


def _asked_for(*conditions: pddl.Condition) -> list[pddl.Atom]:
    """The atoms that the conditions may need to be true."""
    parts = (part for condition in conditions for part in literals(condition))
    return [part for part, positive in parts if positive and isinstance(part, pddl.Atom)]


def _loose_syntax(task: Task) -> str | None:
    """Our reader takes these as they were meant. Others take them, silently, as something else."""
    for text in _texts(task):
        sections = _SECTION.findall(text)
        if len(set(sections)) < len(sections):
            return "it may read only one of two sections of the same name"
        if not task.domain.types.keys().isdisjoint(_TOUCHING_DASH.findall(text)):
            return "it takes a dash that touches a name for a part of that name"
        if not text.isascii():
            return "it may misread characters outside ASCII"
    if several := [name for name, types in task.objects.items() if len(types) > 1]:
        return f"it gives '{several[0]}' only one of its types"
    if len(task.domain.types["object"]) > 1:
        return "it does not expect the type 'object' to have a parent"
    return None


def _undeclared_parent(task: Task) -> str | None:
    """Fast Downward puts a type under `object` only if it is declared, and not just a parent."""
    lists = " ".join(_TYPES.findall(_texts(task)[0]))
    declared = {"object", *re.sub(r"\s-\s+\S+", " ", lists).split()}
    variables = _quantified(task)
    variables += [parameter for action in task.domain.actions for parameter in action.parameters]
    variables += [parameter for axiom in task.domain.axioms for parameter in axiom.parameters]
    undeclared = [name for name in task.domain.types if name not in declared]
    if undeclared and any(variable.types == ("object",) for variable in variables):
        return f"it leaves the type '{undeclared[0]}', which is only a parent, out of 'object'"
    return None


def _several_parents(task: Task) -> str | None:
    """In a chain of ancestors, no two have as many ancestors as each other."""
    types = task.domain.types
    for name, above in types.items():
        if len({len(types[ancestor]) for ancestor in above}) < len(above):
            return f"it keeps only one parent of a type, and '{name}' has several"
    return None


def _unusual_names(task: Task) -> str | None:
    """pyperplan finds static facts with regular expressions that it builds from names."""
    for name in (*task.objects, *task.domain.predicates):
        if not re.fullmatch(r"[\w-]+", name):
            return f"it misreads the name '{name}'"
    return None


def _empty_quantifier(task: Task) -> str | None:
    """Simplifying drops a quantifier whose variable does not matter, which needs an object."""
    for variable in _quantified(task):
        if not task.objects_of(variable.types):
            return f"it may take '{variable}' to have an object, and there is none"
    return None


def _beyond_strips(task: Task) -> str | None:
    conditions = (task.goal, *(action.precondition for action in task.domain.actions))
    parts = (part for condition in conditions for part in conjuncts(condition))
    if (
        task.domain.axioms
        or not all(effect.is_simple for effect in effects_in(task.domain))
        or any(not isinstance(part, pddl.Atom) or part.predicate == "=" for part in parts)
    ):
        return "it is relied on only for STRIPS, with or without costs"
    return None


def _numbers_beyond_costs(task: Task) -> str | None:
    """Fast Downward takes `1e3` or `(+ 1 2)` for an undefined function, and drops the action."""
    costs: list[Number] = []
    prices = set()
    for change in assignments_in(task.domain):
        place, value = change.place, change.value
        text = place.source.text[place.offset : place.offset + place.length] if place else ""
        plain = _PLAIN_COST.fullmatch(_bare(text))
        if plain and isinstance(value, pddl.Constant):
            costs.append(value.value)
        elif plain and isinstance(value, pddl.FunctionTerm) and value != TOTAL_COST:
            prices.add(value.function)
        else:
            return f"it is relied on only for costs that are digits or a function, unlike {text}"
    costs += [value for term, value in task.values.items() if term[0] in prices]
    if any(cost.denominator != 1 or not 0 <= cost <= _DEAREST_ACTION for cost in costs):
        return f"it is relied on only for whole costs from 0 to {_DEAREST_ACTION}"
    parts = (part for formula in formulas_read(task) for part in subformulas(formula))
    if any(isinstance(part, pddl.Comparison) for part in parts):
        return "it is not relied on for numeric conditions"
    return None


def _ignored_cost_undefined(task: Task) -> str | None:
    """Without a metric we ignore costs, but others still drop an action whose cost is undefined."""
    if task.metric is not None:
        return None
    for term in (t for change in assignments_in(task.domain) for t in function_terms(change.value)):
        parameters = task.domain.functions[term.function].parameters
        instances = math.prod(len(task.objects_of(parameter.types)) for parameter in parameters)
        if sum(valued[0] == term.function for valued in task.values) < instances:
            return f"it drops an action whose cost {term} has no value, though there is no metric"
    return None


def _delete_wins(task: Task) -> str | None:
    if found := next(collisions(task), None):
        name, atom = found.action.name, found.add.atom
        return f"it lets a delete win over an add, and '{name}' may do both to {atom}"
    return None


def _mutex_broken_by_add(task: Task) -> str | None:
    """Fast Downward proves atoms exclusive by pairing each add with the delete of a true atom.

    Two adds may share one deleted atom, if it can tell that one of them only restores that atom.
    It overlooks that both are then true.
    """
    for found in itertools.chain(collisions(task), collisions(task, deletes=2)):
        if _taken_as_restoring(found):
            return (
                f"it may find false mutexes, as '{found.action.name}' can need, delete and add"
                f" {found.add.atom} at once"
            )
    return None


def _taken_as_restoring(found: Collision) -> bool:
    action, add = found.action, found.add
    if add in found.deletes:
        return False  # The translator drops a delete that the same effect undoes word for word.
    needed = _asked_for(action.precondition, add.effect.condition)
    if all(atom.predicate != add.atom.predicate for atom in needed):
        return False
    # The added atom must be asked for as written, or be tied to such an atom in some other way.
    asked = _asked_for(action.precondition, *(effect.condition for effect in action.effects))
    return (
        any(atom == add.atom or atom.predicate == "=" for atom in asked)
        or len(found.deletes) > 1
        or bool(found.deletes[0].effect.variables)
    )


def _mutex_broken_by_type(task: Task) -> str | None:
    """In that pairing, it also takes a quantified delete to reach objects of every type."""
    for action in task.domain.actions:
        for effect in (effect for effect in action.effects if effect.deletes):
            types = {v.name: v.types for v in (*effect.variables, *_bound_in(effect.condition))}
            tests = [part for part, _ in literals(effect.condition) if isinstance(part, pddl.Atom)]
            for atom in (atom for atom in (*effect.deletes, *tests) if atom.predicate != "="):
                declared = task.domain.predicates[atom.predicate].parameters
                for term, parameter in zip(atom.arguments, declared, strict=True):
                    reached = task.objects_of(types.get(term, parameter.types))
                    if not set(reached).issuperset(task.objects_of(parameter.types)):
                        return (
                            f"it may find false mutexes, as '{action.name}' quantifies {atom} over"
                            " only some of its objects"
                        )
    return None


def _quantified_equality(task: Task) -> str | None:
    """unified-planning simplifies `(exists (?x - t) (and (= ?x ?y) ...))` without regard to `t`."""
    for formula in formulas_read(task):
        for part in subformulas(formula):
            if isinstance(part, pddl.Exists):
                if any(isinstance(p, pddl.Atom) and p.predicate == "=" for p, _ in literals(part)):
                    return "unified-planning may lose the type of a variable in an equality"
    return None


def _costs_not_summed(task: Task, cost: Number) -> str | None:
    """The peers give each action one fixed cost, or count steps if there is no metric."""
    if cost > _DEAREST_PLAN:
        return f"its sums may be wrong above {_DEAREST_PLAN}"
    if task.metric is None:
        return None
    if not task.metric.minimize or task.metric.expression != TOTAL_COST:
        return "the only metric that it is known to optimise is a minimised (total-cost)"
    for action in task.domain.actions:
        paid = [effect for effect in action.effects for _ in effect.assignments]
        if len(paid) > 1:
            return f"it counts only one of the increases of (total-cost) in '{action.name}'"
        if paid and not paid[0].is_simple:
            return f"it does not count the cost of '{action.name}' under its 'when' or 'forall'"
    return None


def _counts_steps(task: Task, cost: Number) -> str | None:
    return None if task.metric is None else "it counts steps, whatever the metric"


def _always(reason: str) -> Doubts:
    return Doubts((lambda task: reason,))


def through_unified_planning(doubts: Doubts) -> Doubts:
    """The library reads the files, simplifies the task, and writes it out again for the planner."""
    return doubts.replace(
        misreadings=(*doubts.misreadings, _empty_quantifier, _quantified_equality)
    )


NONE = Doubts()
UNKNOWN = _always("nothing is known of the tasks on which its word holds")
OUTDATED = _always("its release is older than any whose word is relied on")
RECONFIGURED = _always("its options may change how it reads the task")
_COMMON = (_loose_syntax, _undeclared_parent, _numbers_beyond_costs, _ignored_cost_undefined)
# SymK has the same translator.
FAST_DOWNWARD = Doubts(
    (*_COMMON, _empty_quantifier, _mutex_broken_by_type, _mutex_broken_by_add), (_costs_not_summed,)
)
ENHSP = Doubts((_beyond_strips, *_COMMON, _several_parents, _delete_wins), (_costs_not_summed,))
PYPERPLAN = Doubts((_beyond_strips, *_COMMON, _several_parents, _unusual_names), (_counts_steps,))
