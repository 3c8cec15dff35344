"""Reads constraints, and the preferences in goals, preconditions and constraints."""

from __future__ import annotations

from planner.model import constraints as pddl3
from planner.model.formulas import TRUE, And, Arithmetic, Condition, ForAll, Parameter
from planner.model.spelling import did_you_mean
from planner.model.syntax import function_terms
from planner.model.task import Constraint, Metric, Preference
from planner.reading.formulas import bind_apart, condition, has_form
from planner.reading.grammar import TIMED_CONSTRAINTS
from planner.reading.scope import Scope
from planner.reading.tree import CLOSE, OPEN

Variables = tuple[Parameter, ...]

# How many conditions each takes.
KINDS = {pddl3.ALWAYS: 1, pddl3.SOMETIME: 1, pddl3.AT_MOST_ONCE: 1, pddl3.BEFORE: 2, pddl3.AFTER: 2}


class ConstraintReader:
    """It gathers the `constraints` and `preferences` of all that it reads."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.tree = scope, scope.tree
        self.constraints: list[Constraint] = []
        self.preferences: list[Preference] = []

    def read_sections(self, sections: list[int]) -> None:
        """Several constraints with no `and` around them are read as if they had one."""
        for section in sections:
            self.scope.section, self.scope.variables = section, {}
            for node in self.tree.operands(section):
                self._read(node, (), self.constraints)

    def hard_goal(self, node: int) -> Condition:
        return self._hard_part(node, pddl3.AT_END)

    def hard_precondition(self, node: int) -> Condition:
        return self._hard_part(node, pddl3.NOW)

    def _hard_part(self, node: int, kind: str, variables: Variables = ()) -> Condition:
        """A goal or a precondition without its preferences, which get constraints of this kind."""
        scope, tree = self.scope, self.tree
        head, operands = tree.head(node), tree.operands(node)
        if "preference" not in tree.words[node : tree.ends[node]]:
            return condition(scope, node)
        if head == "and":
            parts = [self._hard_part(operand, kind, variables) for operand in operands]
            return And(tuple([part for part in parts if part is not TRUE]), tree.place(node))
        if head == "forall" and has_form(scope, node):
            outer, own = scope.variables, tuple(bind_apart(scope, operands[0]))
            body = self._hard_part(operands[1], kind, variables + own)
            scope.variables = outer
            return TRUE if body == TRUE else ForAll(own, body, tree.place(node))
        if head != "preference" or (tree.is_flat(node) and head in scope.predicates):
            return TRUE if head == "forall" else condition(scope, node)
        if named := self._name_and_body(node):
            wish = Constraint(kind, (condition(scope, named[1]),), (), tree.place(named[1]))
            self.preferences.append(Preference(named[0], (wish,), variables, tree.place(node)))
        return TRUE

    def _name_and_body(self, node: int) -> tuple[str, int] | None:
        *names, body = self.tree.operands(node) or [node + 1]
        words = [self.tree.words[name] for name in names]
        if len(names) > 1 or OPEN in words or self.tree.words[body] is not OPEN:
            self.scope.expected(node, "(preference NAME CONDITION)")
            return None
        return words[0] if words else pddl3.UNNAMED, body

    def _read(self, node: int, variables: Variables, found: list[Constraint]) -> None:
        scope, tree = self.scope, self.tree
        head, operands = tree.head(node), tree.operands(node)
        if head == "and":
            for operand in operands:
                self._read(operand, variables, found)
        elif head == "forall":
            if has_form(scope, node):
                outer, own = scope.variables, tuple(bind_apart(scope, operands[0]))
                self._read(operands[1], variables + own, found)
                scope.variables = outer
        elif head == "preference" and found is self.constraints:
            if named := self._name_and_body(node):
                self._read(named[1], (), wishes := list[Constraint]())
                preference = Preference(named[0], tuple(wishes), variables, tree.place(node))
                self.preferences.append(preference)
        elif head in TIMED_CONSTRAINTS:
            raise scope.refusal(node + 1, "constraints that speak of time")
        elif head is not CLOSE and (constraint := self._constraint(node)):
            found.append(constraint.replace(variables=variables))

    def _constraint(self, node: int) -> Constraint | None:
        scope, tree = self.scope, self.tree
        kind, operands = tree.head(node), tree.operands(node)
        if kind == "at" and operands and tree.words[operands[0]] == "end":
            kind, operands = pddl3.AT_END, operands[1:]
        elif kind not in KINDS:
            known = f"(always CONDITION){did_you_mean(kind, KINDS)}"
            wanted = "a preference may not stand in another" if kind == "preference" else ""
            scope.error(node, wanted or f"{tree.shown(node)} is no constraint, such as {known}")
            return None
        count = KINDS.get(kind, 1)
        if len(operands) != count:
            scope.expected(node, f"({kind}{' CONDITION' * count})")
            return None
        conditions = tuple([condition(scope, operand) for operand in operands])
        return Constraint(kind, conditions, (), tree.place(node))


def priced_metric(scope: Scope, metric: Metric, names: set[str]) -> Metric:
    """Each violation of a preference with no name makes it worse by 1."""
    for term in function_terms(metric.expression):
        if term.function == pddl3.IS_VIOLATED and term.arguments[0] not in names and term.place:
            name = term.arguments[0]
            scope.error_at(
                term.place, f"no preference is named '{name}'{did_you_mean(name, names)}"
            )
    if pddl3.UNNAMED not in names:
        return metric
    operator, count = "+" if metric.minimize else "-", pddl3.violations(pddl3.UNNAMED)
    return metric.replace(expression=Arithmetic(operator, metric.expression, count))
