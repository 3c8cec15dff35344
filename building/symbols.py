"""What the compiled modules declare, and from that, the class of an expression in them."""

import ast
from dataclasses import dataclass, field

ARITHMETIC = (ast.Constant, ast.Name, ast.Load, ast.BinOp, ast.UnaryOp, ast.operator, ast.USub)


def decorators(node: ast.stmt) -> set[str]:
    return {ast.unparse(d).removeprefix("cython.") for d in getattr(node, "decorator_list", [])}


def is_c_function(node: ast.stmt) -> bool:
    return not decorators(node).isdisjoint({"cfunc", "ccall"})


def type_name(annotation: ast.expr | None) -> str:
    """Without `Final[...]`, `| None` or type arguments."""
    name = ast.unparse(annotation) if annotation else "object"
    if name.startswith("Final["):
        name = name[len("Final[") : -1]
    return name.removesuffix(" | None").partition("[")[0]


@dataclass
class Class:
    """`members` has the type of each attribute, and the result of each method."""

    base: str | None
    members: dict[str, str] = field(default_factory=dict)
    inline: set[str] = field(default_factory=set)  # The methods that are marked so.


class Module:
    """A source file, and the names that it offers at the C level."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.classes: dict[str, Class] = {}
        self.functions: dict[str, str] = {}  # The result of each.
        self.constants: dict[str, int] = {}
        for node in ast.parse(text).body:
            if isinstance(node, ast.ClassDef) and "cclass" in decorators(node):
                self._add_class(node)
            elif isinstance(node, ast.FunctionDef) and is_c_function(node):
                self.functions[node.name] = type_name(node.returns)
            elif isinstance(node, ast.Assign):
                self._add_constant(node)

    def offers(self, name: str) -> bool:
        return name in self.classes or name in self.functions or name in self.constants

    def _add_class(self, node: ast.ClassDef) -> None:
        found = self.classes[node.name] = Class(ast.unparse(node.bases[0]) if node.bases else None)
        for member in node.body:
            if isinstance(member, ast.AnnAssign):
                found.members[ast.unparse(member.target)] = type_name(member.annotation)
            elif isinstance(member, ast.FunctionDef) and "property" not in decorators(member):
                found.members[f"{member.name}()"] = type_name(member.returns)
                if "inline" in decorators(member):
                    found.inline.add(member.name)

    def _add_constant(self, node: ast.Assign) -> None:
        """An upper-case name that is set to a whole number, from literals and earlier constants."""
        name, parts = ast.unparse(node.targets[0]), list(ast.walk(node.value))
        names = {part.id for part in parts if isinstance(part, ast.Name)}
        if name.isupper() and names <= self.constants.keys():
            if all(isinstance(part, ARITHMETIC) for part in parts):
                value = eval(ast.unparse(node.value), dict(self.constants))
                if type(value) is int and abs(value) < 2**63:
                    self.constants[name] = value


class Symbols:
    """The classes and C functions of all compiled modules. A class's name must be unique."""

    def __init__(self, modules: list[Module]) -> None:
        self.modules = {module.name: module for module in modules}
        self.classes: dict[str, Class] = {}
        for module in modules:
            if twins := self.classes.keys() & module.classes.keys():
                raise ValueError(f"{module.name} reuses the name of the class {min(twins)}")
            self.classes |= module.classes

    def functions_in(self, module: Module) -> dict[str, str]:
        """The result of each C function that the module defines or imports."""
        found = dict(module.functions)
        for node in ast.parse(module.text).body:
            if isinstance(node, ast.ImportFrom) and (origin := self.modules.get(node.module or "")):
                names = {alias.name for alias in node.names} & origin.functions.keys()
                found |= {name: origin.functions[name] for name in names}
        return found

    def member(self, owner: str | None, name: str) -> str | None:
        while owner in self.classes:
            found = self.classes[owner]
            if name in found.members:
                return found.members[name]
            owner = found.base
        return None

    def type_of(self, node: ast.expr, names: dict[str, str]) -> str | None:
        """`names` has the type of each variable, and with `()`, the result of each function."""
        match node:
            case ast.Name(id=name):
                return names.get(name)
            case ast.Attribute(value=owner, attr=name):
                return self.member(self.type_of(owner, names), name)
            case ast.Call(func=ast.Name(id=name)):
                return name if name in self.classes else names.get(f"{name}()")
            case ast.Call(func=ast.Attribute(value=owner, attr=name)):
                return self.member(self.type_of(owner, names), f"{name}()")
            case ast.IfExp(body=one, orelse=other):
                kind = self.type_of(one, names)
                return kind if kind == self.type_of(other, names) else None
        return None
