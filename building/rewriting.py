"""Turns the Python ways of using our containers into the pointer code that Cython makes fast.

Cython can give `[]` and `for` on a class only by calls to Python, which need the GIL. So where
annotations tell the class of an expression, these forms are rewritten before Cython sees them:

    array[i]                        array.data[i]
    for x in array:                 for x in array.data[: array.size]:
    for x in array.between(a, b):   for x in array.data[a:b]:
    for x in lists[i]:              the same, over that list's part of `lists.items`
    for x in rows[i]:               the same, over that row's part of `rows.cells`
    for i in meter.each(n):         for i in range(n): meter.spend_on_item()
    array.push(x)                   a call of its inline copy, if it is marked `@cython.inline`
    a.b.c += 1                      a.b.c = a.b.c + 1, as Cython would need the GIL to hold `a.b`

The last form is for C numbers and for code without the GIL: on a Python list, `+=` keeps its own
meaning.

What is not recognised is left alone. It then means the same, as a slow call to Python, or fails to
compile if the function has no GIL.
"""

import ast
from collections.abc import Iterator

from building.symbols import Symbols, decorators, type_name

INLINE = "_inline"  # Ends the name of the copy of a method that its `.pxd` holds.
NOGIL = "_nogil"  # Ends the name of the C form of a method that Python calls through a wrapper.
ITEM_TYPES = {"Ints": "cython.int", "Longs": "cython.longlong", "Doubles": "cython.double"}
NARROW_TO_WIDE = list(ITEM_TYPES.values())


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def is_plain(node: ast.expr) -> bool:
    """Whether it may be evaluated twice."""
    return not any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node))


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All that is within a function, apart from what is within the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child
            yield from own_nodes(child)


class FunctionRewriter(ast.NodeTransformer):
    """`names` is as for `Symbols.type_of`. `items` gets the C type of each loop's variable."""

    def __init__(
        self, symbols: Symbols, names: dict[str, str], function: ast.FunctionDef | ast.Lambda
    ) -> None:
        self.symbols, self.names, self.items = symbols, dict(names), dict[str, str]()
        self.has_gil = "nogil" not in decorators(function)
        arguments = [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]
        self.annotated = {argument.arg for argument in arguments}
        for argument in arguments:
            if argument.arg != "self":
                self.names[argument.arg] = self._type_named(argument.annotation) or "object"
        self._find_local_types(function)

    def _type_named(self, annotation: ast.expr | None) -> str | None:
        """None for a compiled class that this module has not imported, and so cannot mean."""
        kind = type_name(annotation)
        return None if kind in self.symbols.classes and f"{kind}()" not in self.names else kind

    def _find_local_types(self, function: ast.AST) -> None:
        """A local has its annotation's type, or else that of all the values that it is given."""
        value_of: dict[ast.expr, ast.expr | None] = {}
        targets_of: dict[str, list[ast.expr]] = {}
        for node in own_nodes(function):
            match node:
                case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                    value_of[node.target] = node.value
                    if kind := self._type_named(annotation):
                        self.names[name] = kind
                        self.annotated.add(name)
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    if len(targets) == len(values):
                        value_of.update(zip(targets, values, strict=True))
                case ast.Assign(targets=targets, value=value):
                    value_of.update(dict.fromkeys(targets, value))
                case ast.Name(id=name, ctx=ast.Store()):
                    targets_of.setdefault(name, []).append(node)
        # Twice, since one local may get its value from another that is first set further down.
        for name, targets in [*targets_of.items()] * 2:
            if name not in self.annotated:
                # A loop or an unpacking gives a value whose type is not known.
                kinds = {
                    self.type_of(value_of.get(target) or ast.Constant(None)) for target in targets
                }
                self.names[name] = (kinds.pop() if len(kinds) == 1 else None) or "object"

    def type_of(self, node: ast.expr) -> str | None:
        return self.symbols.type_of(node, self.names)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        rewrite_function(self.symbols, self.names, node)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        node.body = FunctionRewriter(self.symbols, self.names, node).visit(node.body)
        return node

    def visit_With(self, node: ast.With) -> ast.stmt:
        had_gil, context = self.has_gil, ast.unparse(node.items[0])
        self.has_gil = {"cython.gil": True, "cython.nogil": False}.get(context, had_gil)
        self.generic_visit(node)
        self.has_gil = had_gil
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        is_array = self.type_of(node.value) in ITEM_TYPES
        self.generic_visit(node)
        if is_array:
            node.value = ast.Attribute(node.value, "data", ast.Load())
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(method := node.func, ast.Attribute):
            owner = self.type_of(method.value) or self.names.get(f"{ast.unparse(method.value)}()")
            if self.symbols.is_wrapped(owner, method.attr):
                method.attr += NOGIL
            elif self.symbols.is_inline(owner, method.attr):
                method.attr += INLINE
        self.generic_visit(node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name) or not is_plain(node.target):
            return node
        holder = node.target.value if isinstance(node.target, ast.Subscript) else node.target
        if self.has_gil and not (self.type_of(holder) or "").startswith("cython."):
            return node
        value = ast.BinOp(expression(ast.unparse(node.target)), node.op, node.value)
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_For(self, node: ast.For) -> ast.stmt:
        items = self._items_of(node.iter) if isinstance(node.target, ast.Name) else None
        if items:
            name, kind = ast.unparse(node.target), items[0]
            self.items[name] = max(kind, self.items.get(name, kind), key=NARROW_TO_WIDE.index)
            node.iter = expression(items[1])
        match node.iter:
            case ast.Call(func=ast.Attribute(value=meter, attr="each"), args=arguments):
                if self.type_of(meter) == "Meter" and is_plain(meter):
                    node.iter = ast.Call(ast.Name("range", ast.Load()), arguments, [])
                    charge = ast.Expr(expression(f"{ast.unparse(meter)}.spend_on_item()"))
                    node.body.insert(0, ast.copy_location(charge, node))
        self.generic_visit(node)
        return node

    def _items_of(self, node: ast.expr) -> tuple[str, str] | None:
        """The C type of what a loop runs over, and the slice of a pointer that holds it."""
        match node:
            case ast.Call(func=ast.Attribute(value=array, attr="between"), args=[start, stop]):
                if self.type_of(array) == "Ints" and is_plain(array):
                    span = f"{ast.unparse(start)} : {ast.unparse(stop)}"
                    return "cython.int", f"{ast.unparse(array)}.data[{span}]"
            case ast.Subscript(value=table, slice=number) if is_plain(node):
                owner, index = ast.unparse(table), f"({ast.unparse(number)})"
                if self.type_of(table) == "Rows":
                    span = f"{index} * {owner}.width : ({index} + 1) * {owner}.width"
                    return "cython.int", f"{owner}.cells.data[{span}]"
                if self.type_of(table) == "Lists":
                    span = f"{owner}.starts[{index}] : {owner}.starts[{index} + 1]"
                    return "cython.int", f"{owner}.items.data[{span}]"
        kind, owner = self.type_of(node), ast.unparse(node)
        if kind in ITEM_TYPES and is_plain(node):
            return ITEM_TYPES[kind], f"{owner}.data[: {owner}.size]"
        return None


def rewrite_function(symbols: Symbols, names: dict[str, str], function: ast.FunctionDef) -> None:
    rewriter = FunctionRewriter(symbols, names, function)
    function.body = [rewriter.visit(statement) for statement in function.body]
    # Cython does not infer the type of a variable that runs over a pointer.
    first = int(ast.get_docstring(function) is not None)
    function.body[first:first] = [
        ast.copy_location(ast.parse(f"{name}: {kind}").body[0], function)
        for name, kind in rewriter.items.items()
        if name not in rewriter.annotated
    ]
