"""What the compiled modules declare, and from that, the class of an expression in them."""

import ast
from dataclasses import dataclass, field

ARITHMETIC = (ast.Constant, ast.Name, ast.Load, ast.BinOp, ast.UnaryOp, ast.operator, ast.USub)


def decorators(node: ast.AST) -> set[str]:
    return {ast.unparse(d).removeprefix("cython.") for d in getattr(node, "decorator_list", [])}


def is_c_function(node: ast.stmt) -> bool:
    return not decorators(node).isdisjoint({"cfunc", "ccall", "nogil", "inline"})


def is_final(annotation: ast.expr) -> bool:
    return isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value) == "Final"


def type_name(annotation: ast.expr | None) -> str:
    """Without `Final[...]`, `| None` or type arguments. Any other union is an `object`."""
    match annotation:
        case ast.Subscript(value=generic, slice=argument):
            return type_name(argument if is_final(annotation) else generic)
        case ast.BinOp(left=kind, right=ast.Constant(value=None)):
            return type_name(kind)
        case ast.Name() | ast.Attribute():
            return ast.unparse(annotation)
    return "object"


@dataclass
class Class:
    """`members` has the type of each attribute, and the result of each C method."""

    base: str | None
    members: dict[str, str] = field(default_factory=dict)
    marks: dict[str, set[str]] = field(default_factory=dict)  # The decorators of each C method.


class Module:
    """A source file, and the names that it offers at the C level."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.classes: dict[str, Class] = {}
        self.functions: dict[str, str] = {}  # The result of each.
        self.constants: dict[str, int] = {}
        self.imports: list[tuple[str, str]] = []  # The module and the name of each.
        for node in ast.parse(text).body:
            if isinstance(node, ast.ImportFrom):
                self.imports += [(node.module or "", alias.name) for alias in node.names]
            elif isinstance(node, ast.ClassDef) and "cclass" in decorators(node):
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
            elif isinstance(member, ast.FunctionDef) and is_c_function(member):
                found.members[f"{member.name}()"] = type_name(member.returns)
                found.marks[member.name] = decorators(member)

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
        for module in modules:
            unseen = self.unseen_in(module)
            for types in [module.functions, *(found.members for found in module.classes.values())]:
                types.update({name: "object" for name in types if types[name] in unseen})
        for name, found in self.classes.items():
            for method in found.marks:
                if self.is_inline(found.base, method):
                    raise ValueError(f"{name}.{method}() overrides a method that is inline")

    def unseen_in(self, module: Module) -> set[str]:
        """The classes that the module does not import at its top level.

        If it uses such a name, it means another class, or Cython takes it for a Python object.
        """
        imported = {name for origin, name in module.imports if origin in self.modules}
        return self.classes.keys() - module.classes.keys() - imported

    def lineage(self, owner: str | None) -> list[str]:
        """The class and its bases."""
        return [owner, *self.lineage(self.classes[owner].base)] if owner in self.classes else []

    def is_sealed(self, owner: str) -> bool:
        """Whether it has neither a base nor a subclass."""
        bases = [found.base for found in self.classes.values()]
        return self.classes[owner].base is None and owner not in bases

    def is_virtual(self, owner: str, method: str) -> bool:
        """Whether the method overrides another, or is overridden."""
        return any(
            name in self.lineage(owner) or owner in self.lineage(name)
            for name, found in self.classes.items()
            if method in found.marks and name != owner
        )

    def is_inline(self, owner: str | None, method: str) -> bool:
        return any("inline" in self._marks(name, method) for name in self.lineage(owner))

    def is_wrapped(self, owner: str | None, method: str) -> bool:
        """Whether Python calls it through a wrapper."""
        return any(
            {"ccall", "nogil"} <= self._marks(name, method) and not self.is_sealed(name)
            for name in self.lineage(owner)
        )

    def _marks(self, owner: str, method: str) -> set[str]:
        return self.classes[owner].marks.get(method, set())

    def callables_in(self, module: Module) -> dict[str, str]:
        """The result of calling each class and C function that the module sees, for `type_of`."""
        found = module.functions | {
            name: name for name in self.classes.keys() - self.unseen_in(module)
        }
        for origin, name in module.imports:
            if origin in self.modules and name in self.modules[origin].functions:
                found[name] = self.modules[origin].functions[name]
        return {f"{name}()": kind for name, kind in found.items()}

    def member(self, owner: str | None, name: str) -> str | None:
        members = [self.classes[found].members for found in self.lineage(owner)]
        return next((types[name] for types in members if name in types), None)

    def type_of(self, node: ast.expr, names: dict[str, str]) -> str | None:
        """`names` has the type of each variable, and with `()`, the result of each function."""
        match node:
            case ast.Name(id=name):
                return names.get(name)
            case ast.Attribute(value=owner, attr=name):
                return self.member(self.type_of(owner, names), name)
            case ast.Call(func=ast.Name(id=name)):
                return names.get(f"{name}()")
            case ast.Call(func=ast.Attribute(value=owner, attr=name)):
                return self.member(self.type_of(owner, names), f"{name}()")
            case ast.IfExp(body=one, orelse=other):
                kind = self.type_of(one, names)
                return kind if kind == self.type_of(other, names) else None
        return None
