"""Conditions, numeric expressions and effects."""

from __future__ import annotations

import cython

from planner.model.errors import unsupported
from planner.model.formulas import (
    NAMED_OPERATORS,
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
    Imply,
    Not,
    Or,
    Parameter,
)
from planner.reading import mistakes
from planner.reading.declarations import variable_list
from planner.reading.grammar import ASSIGNMENTS, COMPARISONS, FORMS, OPERANDS, OPERATORS
from planner.reading.limits import MAX_NESTING
from planner.reading.numerals import number
from planner.reading.scope import ANY, Scope
from planner.reading.tree import CLOSE, OPEN


@cython.ccall
def is_atom(scope: Scope, node: cython.int) -> cython.bint:
    """A predicate may be named as a keyword is, such as `assign`, but takes no groups."""
    head = scope.tree.head(node)
    if head not in FORMS and head != "and" and head != "or":
        return True
    return head in scope.predicates and scope.tree.is_flat(node)


@cython.ccall
def has_form(scope: Scope, node: cython.int) -> cython.bint:
    """Whether the keyword has its number of operands. If not, that is reported."""
    form = FORMS.get(scope.tree.head(node))
    if form is None or form[0] == len(scope.tree.operands(node)):
        return True
    scope.error(*mistakes.wording.wrong_form(scope.tree, node, *form))
    return False


@cython.cfunc
def atom(scope: Scope, node: cython.int) -> Atom:
    found = scope.application(node, "predicate", scope.predicates)
    return Atom(found.pop(0), tuple(found), scope.tree.place(node))


@cython.ccall
def condition(scope: Scope, node: cython.int) -> Condition:
    tree = scope.tree
    head = tree.head(node)
    if head is CLOSE:
        return And((), tree.place(node))
    if is_atom(scope, node):
        return atom(scope, node)
    if head == "when" or head in ASSIGNMENTS:
        advice = "use 'imply'" if head == "when" else "compare with <, <=, =, >= or >"
        scope.error(node + 1, f"'{head}' is an effect, and cannot be in a condition: {advice}")
        return TRUE
    if not has_form(scope, node):
        return TRUE
    operands, place = tree.operands(node), tree.place(node)
    if head in COMPARISONS:
        left, right = operands
        if head == "=" and _is_equality(scope, left, right):
            return Atom("=", (scope.term(left, ANY) or "", scope.term(right, ANY) or ""), place)
        return Comparison(head, expression(scope, left, 0), expression(scope, right, 0), place)
    if head == "exists" or head == "forall":
        outer, variables = scope.variables, variable_list(scope, operands[0])
        scope.variables = outer | {variable.name: variable for variable in variables}
        body = condition(scope, operands[1])
        scope.variables = outer
        return (Exists if head == "exists" else ForAll)(variables, body, place)
    parts = [condition(scope, operand) for operand in operands]
    if head == "not":
        return Not(parts[0], place)
    if head == "imply":
        return Imply(parts[0], parts[1], place)
    return (And if head == "and" else Or)(tuple(parts), place)


def _is_equality(scope: Scope, left: int, right: int) -> bool:
    """Tells `=` on objects from `=` on numbers. An object may have a numeral for its name."""
    tree = scope.tree
    sides = tree.words[left], tree.words[right]
    if OPEN in sides:
        return False
    if any(side[0] == "?" for side in sides) or all(side in scope.objects for side in sides):
        return True
    return all(
        tree.words[n] not in scope.functions and number(tree, n) is None for n in (left, right)
    )


@cython.ccall
def function_term(scope: Scope, node: cython.int) -> FunctionTerm:
    """A function with no arguments may go without parentheses."""
    word, place = scope.tree.words[node], scope.tree.place(node)
    if word is OPEN and scope.in_metric and scope.tree.head(node) == "is-violated":
        names = [scope.tree.words[operand] for operand in scope.tree.operands(node)]
        if len(names) == 1 and names[0] is not OPEN:
            return FunctionTerm("is-violated", (names[0],), place)
        scope.expected(node, "(is-violated NAME), with the name of a preference")
        return FunctionTerm("")
    if word is OPEN:
        found = scope.application(node, "function", scope.functions)
        return FunctionTerm(found.pop(0), tuple(found), place)
    if word not in scope.functions or scope.functions[word].parameters:
        scope.misuse(node, "function")
    return FunctionTerm(word, (), place)


@cython.cfunc
def is_operation(scope: Scope, node: cython.int) -> cython.bint:
    """A function may be named `min`, `max` or `abs`, but takes no groups."""
    tree = scope.tree
    head = tree.head(node)
    if head not in NAMED_OPERATORS:
        return head in OPERATORS
    return len(tree.operands(node)) > 0 and not (head in scope.functions and tree.is_flat(node))


@cython.ccall
def expression(scope: Scope, node: cython.int, depth: cython.int) -> Expression:
    tree = scope.tree
    head, place = tree.head(node), tree.place(node)
    if not is_operation(scope, node):
        value = number(scope.tree, node)
        return function_term(scope, node) if value is None else Constant(value, place)
    operands = tree.operands(node)
    count = len(operands)
    least, most, wanted = OPERANDS[head]
    if not least <= count <= (most or count):
        scope.error(node + 1, f"'{head}' takes {wanted}, but has {count}")
        return Constant(0)
    depth += max(1, int(count - 1).bit_length())
    if depth > MAX_NESTING:
        raise unsupported(f"arithmetic nests deeper than the limit of {MAX_NESTING}", place)
    parts = [expression(scope, operand, depth) for operand in operands]
    if head == "-" and count == 1:
        parts.insert(0, Constant(0, place))
    elif head == "abs":
        parts.append(Constant(0, place))
    # Pairing neighbours keeps a long sum shallow.
    while len(parts) > 1:
        pairs: list[Expression] = [
            Arithmetic(head, parts[i], parts[i + 1], place) for i in range(0, len(parts) - 1, 2)
        ]
        parts = pairs + parts[2 * len(pairs) :]
    return parts[0]


def effects(
    scope: Scope, node: cython.int, variables: list[Parameter], guards: list[Condition]
) -> list[Effect]:
    """Flattens an effect that lies within `forall` of `variables` and `when` of `guards`."""
    tree = scope.tree
    adds, deletes, assignments = [], [], []
    nested: list[Effect] = []
    waiting = [node]
    while waiting:
        part: cython.int = waiting.pop()
        head = tree.head(part)
        if head is CLOSE:
            continue
        if is_atom(scope, part):
            adds.append(basic_atom(scope, part))
            continue
        operands = tree.operands(part)
        if head == "and":
            waiting += reversed(operands)
        elif head in COMPARISONS or head in ("or", "exists", "imply"):
            _not_an_effect(scope, part)
        elif not has_form(scope, part):
            continue
        elif head == "not":
            deletes.append(basic_atom(scope, operands[0]))
        elif head == "when":
            guard = condition(scope, operands[0])
            nested += effects(scope, operands[1], variables, [*guards, guard])
        elif head == "forall":
            outer = scope.variables
            nested += effects(
                scope, operands[1], variables + bind_apart(scope, operands[0]), guards
            )
            scope.variables = outer
        else:
            assignments.append(_assignment(scope, part))
    if adds or deletes or assignments:
        guard = guards[0] if len(guards) == 1 else And(tuple(guards)) if guards else TRUE
        changes = tuple(adds), tuple(deletes), tuple(assignments)
        nested.insert(0, Effect(tuple(variables), guard, *changes, tree.place(node)))
    return nested


@cython.cfunc
def basic_atom(scope: Scope, node: cython.int) -> Atom:
    """An atom that an effect adds or deletes."""
    head = scope.tree.head(node)
    if not is_atom(scope, node):
        scope.error(node + 1, f"'not' in an effect deletes one atom, and cannot hold '{head}'")
        return Atom(head)
    if head in scope.derived:
        scope.error(
            node + 1, f"'{head}' is a derived predicate: its rules set it, and no effect can"
        )
    return atom(scope, node)


def _not_an_effect(scope: Scope, node: int) -> None:
    head = scope.tree.head(node)
    advice = {
        "or": "write one action for each choice",
        "exists": "use a parameter, or 'forall'",
        "imply": "use 'when'",
    }.get(head, "use 'assign', 'increase' or 'decrease' to change a number")
    scope.error(node + 1, f"'{head}' is a condition, and cannot be an effect: {advice}")


def bind_apart(scope: Scope, node: int) -> list[Parameter]:
    """Brings variables into scope. One that hides another gets a name that the file lacks."""
    bound = {}
    for variable in variable_list(scope, node):
        name = variable.name
        if name in scope.variables:
            name = scope.variables[name].name
            taken = {other.name for other in scope.variables.values()}
            while name in scope.tree.spellings or name in taken:
                name += "_"
        bound[variable.name] = variable.replace(name=name)
    scope.variables = scope.variables | bound
    return list(bound.values())


def _assignment(scope: Scope, node: int) -> Assignment:
    tree = scope.tree
    target, value = tree.operands(node)
    name = tree.head(target) or tree.words[target]
    if name == "total-cost" and name not in scope.functions:
        mistakes.habits.declare_total_cost(scope, target)
    return Assignment(
        tree.head(node), function_term(scope, target), expression(scope, value, 0), tree.place(node)
    )
