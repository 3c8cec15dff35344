"""Derives each compiled module's C declarations from its annotations.

Cython shares classes between modules only through `.pxd` files, which repeat every attribute and
signature. Here they are generated, along with a copy of the module that no longer has the same
declarations. On top of pure-Python mode this gives:

- An ordinary import of another module's class, C function or constant is a C-level import.
- An upper-case name set to a whole number at module level is a C constant.
- An attribute that is `Final` cannot be set from Python.
- `@cython.nogil` or `@cython.inline` alone makes a C function, with no need of `@cython.cfunc`.
- A class or a method that nothing extends or overrides is final, so that calls of it are direct.
- A function marked `@cython.inline` is compiled into each module that calls it.
- A method that subclasses override may be both `ccall` and `nogil`. Cython refuses that, since it
  would look for an override written in Python. Here it gets a C method and a wrapper for Python.
- Exceptions leave every C function at the price of one comparison. Left to itself, Cython takes
  the GIL to look for one after each call that returns nothing, or -1.
"""

import ast
from textwrap import indent

from building.rewriting import INLINE, NOGIL, expression, own_nodes, rewrite_function
from building.symbols import (
    Module,
    Symbols,
    decorators,
    is_c_function,
    is_final,
    type_name,
)

C_TYPES = {
    "int": "int",
    "longlong": "long long",
    "double": "double",
    "bint": "bint",
    "p_int": "int *",
    "p_longlong": "long long *",
    "p_double": "double *",
    "p_void": "void *",
}
PYTHON_TYPES = {"list", "dict", "set", "tuple", "str", "bytes"}


class Translation:
    """The `.pxd` text of one module, and the source that goes with it."""

    def __init__(self, module: Module, symbols: Symbols) -> None:
        self.module, self.symbols = module, symbols
        self.classes = set(module.classes)
        self.names = symbols.callables_in(module)
        self.declared = ["cimport cython", "from libc.limits cimport INT_MIN"]
        self.declared += [f"cdef class {name}" for name in sorted(module.classes)]
        tree = ast.parse(module.text)
        tree.body = [kept for node in tree.body for kept in self.translate(node)]
        self.source = aligned(tree)
        self.pxd = "\n".join(self.declared) + "\n"

    def translate(self, node: ast.stmt) -> list[ast.stmt]:
        """Declares a statement of the module, and gives what stays of it in the source."""
        match node:
            case ast.ImportFrom(module=str(name)) if name in self.symbols.modules:
                return self.add_import(node, self.symbols.modules[name])
            case ast.ClassDef() if node.name in self.module.classes:
                return [self.add_class(node)]
            case ast.FunctionDef():
                return self.add_function(node, None)
            case ast.Assign(targets=[ast.Name(id=name)]) if name in self.module.constants:
                return [ast.copy_location(self.add_constant(name), node)]
        return [node]

    def c_type(self, annotation: ast.expr | None) -> str:
        name = type_name(annotation)
        if name.startswith("cython."):
            if name.removeprefix("cython.") not in C_TYPES:
                raise ValueError(f"{self.module.name} declares a {name}, which C_TYPES lacks")
            return C_TYPES[name.removeprefix("cython.")]
        return name if name in self.classes or name in PYTHON_TYPES else "object"

    def add_constant(self, name: str) -> ast.stmt:
        value = self.module.constants[name]
        if abs(value) < 2**31:
            self.declared.append(f"cdef enum:\n    {name} = {value}")
        else:
            self.declared.append(f'cdef extern from *:\n    const long long {name} "({value}LL)"')
        return ast.parse(f"globals()[{name!r}] = {value}").body[0]  # For plain Python modules.

    def add_import(self, node: ast.ImportFrom, origin: Module) -> list[ast.stmt]:
        for alias in node.names:
            if origin.offers(alias.name):
                if alias.asname:
                    raise ValueError(
                        f"{self.module.name} cannot import {alias.name} by another name"
                    )
                self.declared.append(f"from {origin.name} cimport {alias.name}")
                self.classes |= origin.classes.keys() & {alias.name}
        node.names = [alias for alias in node.names if not origin.offers(alias.name)]
        return [node] if node.names else []

    def add_class(self, node: ast.ClassDef) -> ast.ClassDef:
        if self.symbols.is_sealed(node.name):
            self.declared.append("@cython.final")
        bases = f"({ast.unparse(node.bases[0])})" if node.bases else ""
        self.declared += [f"cdef class {node.name}{bases}:", "    pass"]
        kept: list[ast.stmt] = []
        for member in node.body:
            if isinstance(member, ast.AnnAssign):
                self.add_attribute(member, node.name)
            elif isinstance(member, ast.FunctionDef):
                kept += self.add_function(member, node.name)
            else:
                kept.append(member)
        node.body = kept or [ast.copy_location(ast.Pass(), node)]
        return node

    def add_attribute(self, node: ast.AnnAssign, owner: str) -> None:
        kind, name = self.c_type(node.annotation), ast.unparse(node.target)
        if node.value:
            raise ValueError(f"{owner}.{name} cannot have a default: set it in __init__")
        access = "readonly " if is_final(node.annotation) else "public "
        self.declared.append(f"    cdef {'' if kind.endswith('*') else access}{kind} {name}")

    def add_function(self, node: ast.FunctionDef, owner: str | None) -> list[ast.stmt]:
        rewrite_function(self.symbols, self.names | ({"self": owner} if owner else {}), node)
        if not is_c_function(node):
            return [node]
        if node.returns is None:
            raise ValueError(f"{self.module.name}.{node.name} needs a return annotation")
        for inner in own_nodes(node) if returns_nothing(node) else ():
            if isinstance(inner, ast.Return) and inner.value is None:
                inner.value = ast.Constant(0)
        margin, suffix = ("    ", INLINE) if owner else ("", "")
        if "inline" in decorators(node):
            header = f"cdef inline {self.signature(node, suffix)}:"
            body = indent("\n".join(map(ast.unparse, node.body)), "    ")
            self.declared.append(indent(f"{header}\n{body}", margin))
            if not owner:
                return []
        # A method also keeps its ordinary form, for callers that do not know its class.
        is_direct = owner and not self.symbols.is_virtual(owner, node.name)
        kind, wrappers = "cpdef" if "ccall" in decorators(node) else "cdef", []
        if owner and self.symbols.is_wrapped(owner, node.name):
            if not self.symbols.is_wrapped(self.symbols.classes[owner].base, node.name):
                wrappers.append(wrapper_of(node))
            kind, node.name = "cdef", node.name + NOGIL
        self.declared.append(f"{margin}{kind} {self.signature(node)}")
        node.decorator_list, node.returns = [], None
        if kind == "cdef" and is_direct:
            node.decorator_list.append(ast.copy_location(expression("cython.final"), node))
        for argument in node.args.args:
            argument.annotation = None
        return [node, *wrappers]

    def signature(self, node: ast.FunctionDef, suffix: str = "") -> str:
        arguments = ", ".join(
            a.arg if a.arg == "self" else f"{self.c_type(a.annotation)} {a.arg}"
            for a in node.args.args
        )
        result = "int" if returns_nothing(node) else self.c_type(node.returns)
        words = [result, f"{node.name}{suffix}({arguments})"]
        if result in C_TYPES.values():
            words.append("except? NULL" if result.endswith("*") else "except? INT_MIN")
        if "nogil" in decorators(node):
            words.append("nogil")
        return " ".join(words)


def wrapper_of(method: ast.FunctionDef) -> ast.stmt:
    arguments = ", ".join(argument.arg for argument in method.args.args[1:])
    call = f"self.{method.name}{NOGIL}({arguments})"
    body = call if returns_nothing(method) else f"return {call}"
    return ast.parse(f"def {method.name}({ast.unparse(method.args)}): {body}").body[0]


def returns_nothing(function: ast.FunctionDef) -> bool:
    """Compiled, such a function returns 0, so that another value can stand for an exception."""
    return isinstance(function.returns, ast.Constant) and function.returns.value is None


def aligned(tree: ast.Module) -> str:
    """Its source, with each statement on the line where it was written if there is room for that.

    So the compiler's messages, tracebacks and profiles point at about the right line.
    """
    lines = ast.unparse(tree).split("\n")
    written = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    now = [node for node in ast.walk(ast.parse("\n".join(lines))) if isinstance(node, ast.stmt)]
    wanted = {first_line(new): first_line(old) for old, new in zip(written, now, strict=True)}
    result: list[str] = []
    for number, line in enumerate(lines, 1):
        if number in wanted:
            while result and not result[-1]:
                result.pop()
            result += [""] * (wanted[number] - 1 - len(result))
        result.append(line)
    return "\n".join(result) + "\n"


def first_line(node: ast.stmt) -> int:
    lines: list[int] = [part.lineno for part in [node, *getattr(node, "decorator_list", [])]]
    return min(lines)
