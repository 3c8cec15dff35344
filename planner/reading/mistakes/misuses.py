"""Words for a use that fits no declaration.

The declaration is blamed in place of the use when the evidence is against it: nothing uses it as it
stands, and several uses agree with each other.
"""

from planner.model.errors import Diagnostic, more_like_it
from planner.model.formulas import NAMED_OPERATORS, Parameter, counted
from planner.model.places import Place
from planner.model.spelling import closest, did_you_mean, misspelt_as
from planner.model.task import Action, Signature
from planner.reading.grammar import COMPARISONS, FORMS, NUMBER_TYPES, OPERATORS
from planner.reading.mistakes.keywords import FOREIGN, MISPLACED, UNSUPPORTED_HEADS
from planner.reading.mistakes.usage import Usage
from planner.reading.mistakes.wording import declaration
from planner.reading.numerals import number
from planner.reading.scope import Misuse, Scope, Signatures
from planner.reading.tree import CLOSE, OPEN

_KEYWORDS = ("and", "or", *(word for word in FORMS if word.replace("-", "").isalpha()))


def signatures(scope: Scope, kind: str) -> Signatures:
    tables: dict[str, Signatures] = {
        "predicate": scope.predicates,
        "function": scope.functions,
        "action": scope.actions,
    }
    return tables[kind]


class Judge:
    """One misuse, and `alike`, the number of others of its kind on the same name."""

    def __init__(self, scope: Scope, misuse: Misuse, alike: int, usage: Usage) -> None:
        self.scope, self.tree, self.alike, self.usage = scope, scope.tree, alike, usage
        self.node, self.kind, self.variables, self.section = misuse

    def diagnostic(self) -> Diagnostic:
        if self.kind == "type":
            return self.unknown_type()
        if self.kind == "term":
            return self.unknown_term()
        if self.tree.words[self.node] is not OPEN:
            return self.bare_word()
        declared = signatures(self.scope, self.kind).get(self.tree.head(self.node))
        return self.wrong_arguments(declared) if declared else self.unknown_head()

    def at(self, node: int, message: str) -> Diagnostic:
        step = f"step {self.section}: " if self.kind == "action" else ""
        return Diagnostic("error", step + message + more_like_it(self.alike), self.tree.place(node))

    def misdeclared(self, place: Place | None, declared: str, used: str) -> Diagnostic:
        use = self.tree.place(self.node)
        where = (
            f"line {use.line}" if place and place.source is use.source else f"{use.file}:{use.line}"
        )
        message = (
            f"'{declared}' is declared here but never used, while {where} uses '{used}', "
            f"which is not declared; did you mean '{used}'?"
        )
        return Diagnostic("error", message, place)

    def unknown_type(self) -> Diagnostic:
        name = self.tree.words[self.node].removeprefix("-")
        meant = self.alike and misspelt_as(name, filter(self.usage.is_lone_type, self.scope.types))
        if meant and meant != "object":
            return self.misdeclared(self.usage.declared_at("type", meant), meant, name)
        advice = did_you_mean(name, self.scope.types) or ": declare it in the domain's ':types'"
        if self.tree.words[self.node - 2] in self.scope.types and advice[0] == ":":
            advice += ", or write the names first and their type after the dash"
        if name in NUMBER_TYPES:
            advice = ": a number is the value of a function, and cannot be an object"
        return self.at(self.node, f"unknown type '{name}'{advice}")

    def unknown_term(self) -> Diagnostic:
        scope, name = self.scope, self.tree.words[self.node]
        if name[0] == "?":
            return self.unknown_variable(name)
        if f"?{name}" in self.variables:
            return self.at(self.node, f"'{name}' lacks its question mark; did you mean '?{name}'?")
        meant = self.usage.misspelt_as("term", name, scope.objects)
        if meant and (place := self.usage.declared_at("object", meant)):
            return self.misdeclared(place, meant, name)
        advice = did_you_mean(name, [*scope.objects, *self.variables])
        if name in scope.types:
            advice = ": it is a type"
        elif not advice and number(self.tree, self.node) is not None:
            advice = ": an argument is an object, and a number can only be the value of a function"
        elif not advice and self.usage.has_declarations:
            in_domain = self.tree.words[3] == "domain"
            advice = f": declare it in '{':constants' if in_domain else ':objects'}'"
        return self.at(self.node, f"unknown object '{name}'{advice}")

    def unknown_variable(self, name: str) -> Diagnostic:
        tree = self.tree
        section = tree.words[self.section : tree.ends[self.section]]
        unused = [v for v in self.variables if section.count(v) == 1]
        meant = misspelt_as(name, unused)
        if meant and (self.alike or tree.words.count(name) > tree.words.count(meant)):
            return self.misdeclared(self.variables[meant].place, meant, name)
        meant = meant or closest(name, self.variables) or (unused[0] if len(unused) == 1 else None)
        if name[1:] in self.scope.objects and not meant:
            meant = name[1:]
        if tree.head(self.section) == ":action":
            message = f"'{name}' is not a parameter of the action '{section[2]}'"
        else:
            message = f"the variable '{name}' is not bound here"
        for joined, variable in self.variables.items():
            kind = joined[len(name) + 1 :]
            if joined.startswith((f"{name}-", f"{name}:")) and kind in self.scope.types:
                message = f"'{joined}' is read as one name: write '{name} - {kind}'"
                return Diagnostic("error", message, variable.place)
        return self.at(self.node, message + (f"; did you mean '{meant}'?" if meant else ""))

    def bare_word(self) -> Diagnostic:
        name = self.tree.words[self.node]
        declared = signatures(self.scope, self.kind).get(name)
        if self.kind == "function" and name in UNSUPPORTED_HEADS and not declared:
            raise self.scope.refusal(self.node, UNSUPPORTED_HEADS[name])
        if declared or name in _KEYWORDS:
            form = declaration(declared) if declared else f"({name} ...)"
            return self.at(self.node, f"'{name}' goes inside the parentheses, as in {form}")
        wanted = "a number or (function ...)" if self.kind == "function" else "(predicate ...)"
        advice = f": write {FOREIGN[name]}" if name in FOREIGN and self.kind == "predicate" else ""
        return self.at(
            self.node, f"expected {wanted}, but found {self.tree.shown(self.node)}{advice}"
        )

    def unknown_head(self) -> Diagnostic:
        head = self.tree.head(self.node)
        if head in MISPLACED and (self.kind == "function" or not self.tree.is_flat(self.node)):
            return self.at(self.node + 1, f"'{head}' {MISPLACED[head]}")
        scope, tree, node, kind = self.scope, self.tree, self.node, self.kind
        name, operands = tree.head(node), tree.operands(node)
        self.refuse_features()
        operator = tree.words[operands[0]] if operands else ""
        if operator in (*COMPARISONS, *OPERATORS, *FOREIGN, "and", "or") and kind != "action":
            form = FOREIGN.get(operator, f"({operator} A B)")
            return self.at(operands[0], f"an operator comes first in PDDL: write {form}")
        if name is OPEN and kind == "predicate":
            if operands:
                return self.at(node, "an 'and' is missing after this '('")
            return self.at(node, "these parentheses are doubled")
        if name in (OPEN, CLOSE) or name[0] == "?":
            return self.at(node, f"expected ({kind} ...), but found {tree.shown(node)}")
        known = signatures(scope, kind)
        written = [other for other in known if known[other].place]
        meant = self.usage.misspelt_as("head", name, written)
        if meant and name not in FOREIGN:
            return self.misdeclared(known[meant].place, meant, name)
        return self.at(node + 1, self.unknown_name(name))

    def unknown_name(self, name: str) -> str:
        scope, kind = self.scope, self.kind
        message, known = f"unknown {kind} '{name}'", signatures(scope, kind)
        if kind == "action":
            return message + did_you_mean(name, known)
        if name in ("total-cost", "total-time") and kind == "function":
            if name == "total-time":
                return "(total-time) can be used only in ':metric'"
            advice = ": declare it in the domain's ':functions', and increase it in effects"
            return message + (did_you_mean(name, known) or advice)
        if name in scope.functions:
            return f"'{name}' is a function, not a predicate: give it a value, or compare it"
        if name in scope.predicates:
            return f"'{name}' is a predicate, not a function: it is true or false, and has no value"
        computes = name in NAMED_OPERATORS and not self.tree.is_flat(self.node)
        if computes or name in OPERATORS or name in FORMS or name in _KEYWORDS:
            return f"expected ({kind} ...), but found {self.tree.shown(self.node)}"
        if self.tree.is_flat(self.node):
            advice = did_you_mean(name, known)
        else:
            advice = did_you_mean(name, _KEYWORDS)
            message = f"unknown keyword '{name}'" if advice else message
        if name in FOREIGN and not advice.endswith(tuple(f"'{other}'?" for other in known)):
            return f"PDDL has no '{name}': write {FOREIGN[name]}"
        if name in scope.types and kind == "predicate":
            return f"{message}: it is a type, which is given with '- {name}' in a declaration"
        if name in scope.actions and not advice:
            return f"{message}: it is an action"
        return message + (advice or f": declare it in the domain's ':{kind}s'")

    def refuse_features(self) -> None:
        tree, node = self.tree, self.node
        name, operands = tree.head(node), tree.operands(node)
        numeric = self.kind == "function" and operands and name not in self.scope.functions
        if name in UNSUPPORTED_HEADS and (not tree.is_flat(node) or numeric):
            raise self.scope.refusal(node + 1, UNSUPPORTED_HEADS[name])
        if name in ("at", "over") and len(operands) == 2 and tree.words[operands[1]] is OPEN:
            if number(tree, operands[0]) is not None:
                raise self.scope.refusal(node, "timed initial literals")
            if tree.words[operands[0]] in ("start", "end", "all"):
                raise self.scope.refusal(node, "temporal conditions and effects")

    def wrong_arguments(self, declared: Signature | Action) -> Diagnostic:
        tree, node, name = self.tree, self.node, declared.name
        self.refuse_features()
        operands = tree.operands(node)
        for operand in operands:
            if tree.words[operand] is OPEN:
                return self.at(
                    operand,
                    f"an argument of '{name}' is an object or a variable, "
                    f"but found {tree.shown(operand)}",
                )
            if tree.words[operand] == "-":
                return self.at(
                    operand,
                    f"the arguments of '{name}' take no types here: types belong in declarations",
                )
        if len(operands) == len(declared.parameters):
            return self.wrong_type(declared, operands)
        takes = counted(len(declared.parameters), "argument")
        # The count includes this use and the declaration.
        usage = self.usage
        if self.alike and usage.has_declarations and usage.counts["head", name] == self.alike + 2:
            message = (
                f"'{name}' is declared with {takes}, but every use has {len(operands)}, "
                f"as in {tree.shown(node)}"
            )
            return Diagnostic("error", message, declared.place)
        return self.at(
            node + 1,
            f"'{name}' takes {takes}, but has {len(operands)} here: "
            f"it is declared as {declaration(declared)}",
        )

    def fits(self, node: int, parameter: Parameter) -> bool:
        word, scope = self.tree.words[node], self.scope
        if word in self.variables:
            return scope.fits(self.variables[word].types, parameter.types, loosely=True)
        given = scope.objects.get(word)
        return given is None or scope.fits(given, parameter.types, loosely=False)

    def wrong_type(self, declared: Signature | Action, operands: list[int]) -> Diagnostic:
        words, parameters = self.tree.words, declared.parameters
        wrong = [i for i, node in enumerate(operands) if not self.fits(node, parameters[i])]
        if not wrong:  # Only the head of a rule can misfit with no argument at fault.
            return self.at(self.node, f"this does not fit {declaration(declared)}")
        node, wanted = operands[wrong[0]], parameters[wrong[0]].types
        word = words[node]
        given = self.variables[word].types if word in self.variables else self.scope.objects[word]
        if stray := self.misspelt_parent(given, wanted):
            return stray
        has = "has no type" if given == ("object",) else f"is of type '{' and '.join(given)}'"
        message = (
            f"'{word}' {has}, but argument {wrong[0] + 1} of '{declared.name}' must be of type "
            f"'{' or '.join(wanted)}'"
        )
        for other in wrong[1:]:
            partner = operands[other]
            if self.fits(node, parameters[other]) and self.fits(partner, parameters[wrong[0]]):
                message += f"; are '{word}' and '{words[partner]}' the wrong way round?"
                break
        return self.at(node, message)

    def misspelt_parent(self, given: tuple[str, ...], wanted: tuple[str, ...]) -> Diagnostic | None:
        """A slip in `:types` declares a new type in passing, and shows only as a misfit."""
        for name in sorted({above for kind in given for above in self.scope.types.get(kind, ())}):
            meant = closest(name, wanted)
            if meant and name not in given and self.usage.is_lone_type(name):
                message = f"the type '{name}' appears only here; did you mean '{meant}'?"
                return Diagnostic("error", message, self.usage.declared_at("type", name))
        return None
