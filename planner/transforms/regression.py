"""What must hold before an action for a condition to hold after it (Rintanen 2008).

It works on schemas, with equalities between their parameters and the condition's terms. The
grounder folds those away.
"""

from __future__ import annotations

from itertools import product
from math import prod

from planner.model.constraints import with_terms
from planner.model.formulas import (
    TRUE,
    And,
    Arithmetic,
    Assignment,
    Atom,
    Comparison,
    Condition,
    Constant,
    Effect,
    Exists,
    Expression,
    ForAll,
    FunctionTerm,
    Not,
    Or,
    Parameter,
)
from planner.model.negation import literals, opened
from planner.model.syntax import (
    assignments_in,
    changed_predicates,
    function_terms,
    subformulas,
    substituted,
    symbols_in,
    variables_in,
)
from planner.model.task import Action, Axiom, Ground, Task
from planner.situations.arithmetic import ASSIGNMENT_OPERATORS

Scope = tuple[Parameter, ...]  # The variables that may be free in a condition.

FALSE = Or(())
MOST_ASSIGNMENTS = 8  # That may meet the terms of one comparison. Each doubles its cases.


class TooManyCases(Exception):
    pass


def all_of(*parts: Condition) -> Condition:
    kept = [part for part in parts if part != TRUE]
    clashes = any(isinstance(part, Not) and part.part in kept for part in kept)
    return FALSE if clashes or FALSE in kept else kept[0] if len(kept) == 1 else And(tuple(kept))


def any_of(*parts: Condition) -> Condition:
    kept = [part for part in parts if part != FALSE]
    is_sure = any(isinstance(part, Not) and part.part in kept for part in kept if _is_plain(part))
    return TRUE if is_sure or TRUE in kept else kept[0] if len(kept) == 1 else Or(tuple(kept))


def _is_plain(part: Condition) -> bool:
    """Whether it is the negation of an atom, which unlike a comparison is true or false."""
    return isinstance(part, Not) and isinstance(part.part, Atom)


def for_some(variables: Scope, body: Condition) -> Condition:
    return Exists(variables, body) if variables and body != FALSE else body


def same(terms: Ground, others: Ground) -> Condition:
    pairs = [pair for pair in zip(terms, others, strict=True) if pair[0] != pair[1]]
    if any(one[0] != "?" != other[0] for one, other in pairs):
        return FALSE
    return all_of(*[Atom("=", pair) for pair in pairs])


class Regression:
    """It may add derived predicates, whose `axioms` the task must be given."""

    def __init__(self, task: Task) -> None:
        self.task, self.axioms = task, list(task.domain.axioms)
        self.changing = changed_predicates(task.domain)
        self.changing |= {one.target.function for one in assignments_in(task.domain)}
        self.derived: set[str] = set()  # Those that actions can change.
        while more := {a.predicate for a in self.axioms if self.changes(a.body)} - self.derived:
            self.derived |= more
        self._made: dict[object, str] = {}
        self._names = 0
        counts = dict.fromkeys(task.domain.functions, 0)
        for term in task.values:
            counts[term[0]] += 1
        self._partial = {
            name
            for name, function in task.domain.functions.items()
            if counts[name] < prod([len(task.objects_of(one.types)) for one in function.parameters])
        }

    def changes(self, condition: Condition) -> bool:
        return not symbols_in(condition).isdisjoint(self.changing | self.derived)

    def fresh(self, variables: Scope) -> tuple[Scope, dict[str, str]]:
        """Copies with names that nothing else has, and the renaming."""
        self._names += 1
        renaming = {one.name: f"{one.name}#{self._names}" for one in variables}
        return tuple([one.replace(name=renaming[one.name]) for one in variables]), renaming

    def fails(self, condition: Condition, scope: Scope) -> Condition:
        """Its `not`, unless it may be neither true nor false for want of a value."""
        if condition in (TRUE, FALSE):
            return FALSE if condition == TRUE else TRUE
        if not any(map(self._may_be_undefined, subformulas(condition))):
            return condition.part if isinstance(condition, Not) else Not(condition)
        return Not(self.named(condition, scope))

    def _may_be_undefined(self, part: object) -> bool:
        if isinstance(part, Arithmetic) and part.operator == "/":
            return not (isinstance(part.right, Constant) and part.right.value)
        return isinstance(part, FunctionTerm) and part.function in self._partial

    def named(self, condition: Condition, scope: Scope) -> Atom:
        """An atom of a derived predicate that holds just where the condition does."""
        types = {one.name: one for one in scope}
        free = tuple([types[name] for name in variables_in(condition)])
        if (free, condition) not in self._made:
            name = self._made[free, condition] = f"condition {len(self._made)}"
            self.axioms.append(Axiom(name, free, condition))
        return Atom(self._made[free, condition], tuple([one.name for one in free]))

    def after(self, action: Action, condition: Condition, scope: Scope) -> Condition:
        """The scope has the action's parameters, and no variable of the condition shares a name
        with one. Raises `TooManyCases` if that would be too long.
        """
        if not self.changes(condition):
            return condition
        whole, positive = opened(condition)
        if isinstance(whole, (And, Or)):
            parts = [self.after(action, part, scope) for part in whole.parts]
            return all_of(*parts) if isinstance(whole, And) else any_of(*parts)
        if isinstance(whole, (Exists, ForAll)):
            variables, renaming = self.fresh(whole.variables)
            body = self.after(action, substituted(whole.body, renaming), scope + variables)
            return type(whole)(variables, body)
        if isinstance(whole, Comparison):
            return self._comparison_after(action, whole, positive, scope)
        if whole.predicate in self.derived:
            atom = self._derived_after(action, whole)
            return atom if positive else Not(atom)
        added, deleted = (self._fires(action, whole, kind) for kind in ("adds", "deletes"))
        if positive:
            return any_of(added, all_of(whole, self.fails(deleted, scope)))
        return all_of(self.fails(added, scope), any_of(Not(whole), deleted))

    def _fires(self, action: Action, atom: Atom, kind: str) -> Condition:
        """Whether one of the action's adds, or deletes, is this atom."""
        ways = []
        for effect in action.effects:
            for target in getattr(effect, kind):
                if target.predicate == atom.predicate:
                    left, _, hits = self._unified(effect, target.arguments, atom.arguments)
                    ways.append(for_some(left, hits))
        return any_of(*ways)

    def _unified(
        self, effect: Effect, target: Ground, terms: Ground
    ) -> tuple[Scope, dict[str, str], Condition]:
        """The effect's variables that the terms do not fix, a term for each of its variables, and
        the condition for it to fire on these terms.
        """
        variables, binding = self.fresh(effect.variables)
        left, typed = dict(zip(binding, variables, strict=True)), []
        for name, term in zip(target, terms, strict=True):
            if variable := left.pop(name, None):
                binding[name] = term
                if variable.types != ("object",):
                    typed.append(Exists((variable,), Atom("=", (variable.name, term))))
        hits = same(tuple([binding.get(name, name) for name in target]), terms)
        fires = all_of(hits, *typed, substituted(effect.condition, binding))
        return tuple(left.values()), binding, fires

    def _comparison_after(
        self, action: Action, comparison: Comparison, positive: bool, scope: Scope
    ) -> Condition:
        """A case for each set of the assignments that may fire on its terms."""
        meetings = [
            (term, assignment, fires)
            for term in dict.fromkeys(function_terms(comparison))
            for assignment, fires in self._assignments_to(action, term)
        ]
        unsure = [number for number, (_, _, fires) in enumerate(meetings) if fires != TRUE]
        if len(unsure) > MOST_ASSIGNMENTS:
            raise TooManyCases
        cases = []
        for outcomes in product((True, False), repeat=len(unsure)):
            fired, guards = dict(zip(unsure, outcomes, strict=True)), []
            values: dict[FunctionTerm, Expression] = {}
            for number, (term, assignment, fires) in enumerate(meetings):
                guards.append(fires if fired.get(number, True) else self.fails(fires, scope))
                if fired.get(number, True):
                    operator, old = (
                        ASSIGNMENT_OPERATORS.get(assignment.operator),
                        values.get(term, term),
                    )
                    values[term] = (
                        Arithmetic(operator, old, assignment.value)
                        if operator
                        else assignment.value
                    )
            left, right = (
                with_terms(side, lambda term, new=values: new.get(term, term))  # type: ignore[misc]
                for side in (comparison.left, comparison.right)
            )
            test = comparison.replace(left=left, right=right)
            cases.append(all_of(*guards, test if positive else Not(test)))
        return any_of(*cases)

    def _assignments_to(
        self, action: Action, term: FunctionTerm
    ) -> list[tuple[Assignment, Condition]]:
        """Each with the condition for it to fire on the term."""
        found = []
        for effect in action.effects:
            for assignment in [
                one for one in effect.assignments if one.target.function == term.function
            ]:
                left, binding, fires = self._unified(
                    effect, assignment.target.arguments, term.arguments
                )
                choices = [self.task.objects_of(variable.types) for variable in left]
                if prod(map(len, choices)) > MOST_ASSIGNMENTS:
                    raise TooManyCases
                for objects in product(*choices) if fires != FALSE else ():
                    chosen = {one.name: name for one, name in zip(left, objects, strict=True)}
                    own = substituted(substituted(assignment, binding), chosen)
                    found.append((own, substituted(fires, chosen)))
        return found

    def _derived_after(self, action: Action, atom: Atom) -> Atom:
        """An atom of a copy of the predicate, which speaks of the state after the action."""
        key = action.name, atom.predicate
        if key not in self._made:
            name = self._made[key] = f"{atom.predicate} after {action.name}"
            for axiom in [
                one for one in self.task.domain.axioms if one.predicate == atom.predicate
            ]:
                own, renaming = self.fresh(axiom.parameters)
                scope = action.parameters + own
                body = self.after(action, substituted(axiom.body, renaming), scope)
                self.axioms.append(Axiom(name, scope, all_of(action.precondition, body)))
        return Atom(self._made[key], (*[one.name for one in action.parameters], *atom.arguments))

    def triggers(self, action: Action, condition: Condition, wanted: bool) -> set[Condition]:
        """Equalities on its free variables and the action's parameters, of which one set holds
        wherever the action makes the condition true, or if that is not `wanted`, no longer true.
        """
        free = {*variables_in(condition), *[one.name for one in action.parameters]}
        found: set[Condition] = set()

        def meet(leaf: Atom | FunctionTerm, target: Atom | FunctionTerm) -> None:
            pairs = [
                pair
                for pair in zip(leaf.arguments, target.arguments, strict=True)
                if all(term[0] != "?" or term in free for term in pair)
            ]
            found.add(same(tuple([a for a, _ in pairs]), tuple([b for _, b in pairs])))

        for leaf, positive in literals(self._apart(condition)):
            if isinstance(leaf, Atom) and leaf.predicate in self.derived:
                return {TRUE}
            for effect in action.effects:
                if isinstance(leaf, Atom):
                    for target in effect.adds if positive == wanted else effect.deletes:
                        if target.predicate == leaf.predicate:
                            meet(leaf, target)
                    continue
                for term, assignment in product(function_terms(leaf), effect.assignments):
                    if assignment.target.function == term.function:
                        meet(term, assignment.target)
        return found - {FALSE}

    def _apart(self, condition: Condition) -> Condition:
        """With names for its bound variables that no free one has."""
        whole, positive = opened(condition)
        if isinstance(whole, (And, Or)):
            return type(whole)(tuple(map(self._apart, whole.parts)))
        if isinstance(whole, (Exists, ForAll)):
            variables, renaming = self.fresh(whole.variables)
            return type(whole)(variables, self._apart(substituted(whole.body, renaming)))
        return whole if positive else Not(whole)
