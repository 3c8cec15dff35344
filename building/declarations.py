"""Derives each compiled module's C declarations from its annotations.

Cython shares classes between modules only through `.pxd` files, which repeat every attribute and
signature. Here they are generated, along with a copy of the module from which the same
declarations are blanked, line numbers kept. On top of pure-Python mode this gives:

- An ordinary import of another module's class, C function or constant is a C-level import.
- An upper-case name set to an integer at module level is a C constant.
- Exceptions leave every C function at the price of one comparison. Left to itself, Cython takes
  the GIL to look for one after each call that returns nothing, or -1.
- `a.b.c += 1` is spelled out, since Cython would keep `a.b` in a counted temporary, under the GIL.
"""

import ast
from pathlib import Path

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
RAISED = "except? INT_MIN"


def decorators(node: ast.stmt) -> set[str]:
    return {ast.unparse(d).removeprefix("cython.") for d in getattr(node, "decorator_list", [])}


def is_c_function(node: ast.stmt) -> bool:
    return not decorators(node).isdisjoint({"cfunc", "ccall"})


def is_plain_access(node: ast.expr) -> bool:
    return not any(isinstance(inner, ast.Call) for inner in ast.walk(node))


def constant(node: ast.stmt) -> tuple[str, int] | None:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value) if name.isupper():
            if all(isinstance(n, ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.USub)
                   for n in ast.walk(value)):  # fmt: skip
                number = eval(ast.unparse(value))
                if type(number) is int and abs(number) < 2**31:
                    return name, number
    return None


class Module:
    """A source file, and the names that it offers at the C level."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.text = path.read_text(encoding="utf-8")
        self.body = ast.parse(self.text).body
        classes = [n for n in self.body if isinstance(n, ast.ClassDef)]
        functions = [n for n in self.body if isinstance(n, ast.FunctionDef)]
        self.classes = {n.name for n in classes if "cclass" in decorators(n)}
        self.constants = dict(filter(None, map(constant, self.body)))
        self.names = {*self.classes, *(n.name for n in functions if is_c_function(n))}


class Translation:
    """The `.pxd` text of one module, and the source that goes with it."""

    def __init__(self, module: Module, modules: dict[str, Module]) -> None:
        self.lines = module.text.split("\n")
        self.declared = [
            "cimport cython",
            "from libc.limits cimport INT_MIN",
            *(f"cdef class {n}" for n in sorted(module.classes)),
        ]
        self.classes = set(module.classes)
        for node in module.body:
            if isinstance(node, ast.ImportFrom) and node.module in modules:
                self.add_import(node, modules[node.module])
        for node in module.body:
            if isinstance(node, ast.ClassDef) and node.name in module.classes:
                self.add_class(node)
            elif isinstance(node, ast.FunctionDef) and is_c_function(node):
                self.add_function(node, "")
            elif found := constant(node):
                self.add_constant(*found)
                # Plain Python modules import it too.
                self.rewrite(node, f"globals()[{found[0]!r}] = {found[1]}")
        self.source = "\n".join(self.lines)
        self.pxd = "\n".join(self.declared) + "\n"

    def rewrite(self, node: ast.stmt | ast.expr, text: str = "") -> None:
        span = range(node.lineno - 1, node.end_lineno or node.lineno)
        self.lines[span.start : span.stop] = [text, *[""] * (len(span) - 1)]

    def c_type(self, annotation: ast.expr | None) -> str:
        name = ast.unparse(annotation).removesuffix(" | None") if annotation else "object"
        if name.startswith("cython."):
            return C_TYPES[name.removeprefix("cython.")]
        name = name.partition("[")[0]
        return name if name in self.classes or name in PYTHON_TYPES else "object"

    def add_constant(self, name: str, value: int) -> None:
        self.declared.append(f"cdef enum:\n    {name} = {value}")

    def add_import(self, node: ast.ImportFrom, origin: Module) -> None:
        plain = []
        for alias in node.names:
            if alias.name in origin.names or alias.name in origin.constants:
                self.declared.append(f"from {origin.name} cimport {alias.name}")
                self.classes |= origin.classes & {alias.name}
            else:
                plain.append(ast.unparse(alias))
        self.rewrite(node, f"from {origin.name} import {', '.join(plain)}" if plain else "")

    def add_class(self, node: ast.ClassDef) -> None:
        if "final" in decorators(node) and not node.bases:  # Cython would refuse the overrides.
            self.declared.append("@cython.final")
        bases = f"({ast.unparse(node.bases[0])})" if node.bases else ""
        self.declared += [f"cdef class {node.name}{bases}:", "    pass"]
        for member in node.body:
            if isinstance(member, ast.AnnAssign):
                kind = self.c_type(member.annotation)
                visibility = "" if kind.endswith("*") else "public "
                self.declared.append(f"    cdef {visibility}{kind} {ast.unparse(member.target)}")
                self.rewrite(member)
            elif isinstance(member, ast.FunctionDef) and is_c_function(member):
                self.add_function(member, "    ")

    def add_function(self, node: ast.FunctionDef, indent: str) -> None:
        marks = decorators(node)
        arguments = ", ".join(
            a.arg if a.arg == "self" else f"{self.c_type(a.annotation)} {a.arg}"
            for a in node.args.args
        )
        assert node.returns is not None, f"{node.name} needs a return annotation"
        result = "int" if ast.unparse(node.returns) == "None" else self.c_type(node.returns)
        raised = "except? NULL" if result.endswith("*") else RAISED * (result in C_TYPES.values())
        self.declared.append(
            f"{indent}{'cpdef' if 'ccall' in marks else 'cdef'} {result} {node.name}({arguments})"
            f" {raised}{' nogil' * ('nogil' in marks)}"
        )
        for decorator in node.decorator_list:
            self.rewrite(decorator)
        header = f"{indent}def {node.name}({', '.join(a.arg for a in node.args.args)}):"
        self.lines[node.lineno - 1 : node.returns.lineno] = [
            header,
            *[""] * (node.returns.lineno - node.lineno),
        ]
        for inner in ast.walk(node):
            if isinstance(inner, ast.Return) and inner.value is None:
                self.rewrite(inner, " " * inner.col_offset + "return 0")
            elif isinstance(inner, ast.AugAssign) and is_plain_access(inner.target):
                value = ast.unparse(ast.BinOp(inner.target, inner.op, inner.value))
                self.rewrite(
                    inner, f"{' ' * inner.col_offset}{ast.unparse(inner.target)} = {value}"
                )
