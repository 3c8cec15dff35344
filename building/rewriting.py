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

What is not recognised is left alone. It then means the same, as a slow call to Python, or fails to
compile if the function has no GIL.
"""

import ast

from building.symbols import Symbols, type_name

INLINE = "_inline"  # Ends the name of the copy of a method that its `.pxd` holds.
ITEM_TYPES = {"Ints": "cython.int", "Longs": "cython.longlong", "Doubles": "cython.double"}


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def is_plain(node: ast.expr) -> bool:
    """Whether it may be evaluated twice."""
    return not any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node))


class FunctionRewriter(ast.NodeTransformer):
    """`names` is as for `Symbols.type_of`. `items` gets the C type of each loop's variable."""

    def __init__(self, symbols: Symbols, names: dict[str, str], function: ast.FunctionDef) -> None:
        self.symbols, self.items = symbols, dict[str, str]()
        arguments = [*function.args.args, *function.args.kwonlyargs]
        self.names = names | {a.arg: type_name(a.annotation) for a in arguments if a.annotation}
        self.annotated = {argument.arg for argument in arguments}
        self._find_local_types(function)

    def _find_local_types(self, function: ast.FunctionDef) -> None:
        """A local has its annotation's type, or else that of all the values that it is given."""
        assigned: list[tuple[ast.expr, ast.expr]] = []
        for node in ast.walk(function):
            match node:
                case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                    self.names[name] = type_name(annotation)
                    self.annotated.add(name)
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    assigned += zip(targets, values, strict=False)
                case ast.Assign(targets=targets, value=value):
                    assigned += [(target, value) for target in targets]
        values_of: dict[str, list[ast.expr]] = {}
        for target, value in sorted(assigned, key=lambda pair: pair[0].lineno):
            if isinstance(target, ast.Name) and target.id not in self.annotated:
                values_of.setdefault(target.id, []).append(value)
        for name, values in values_of.items():
            kind, *others = [self.type_of(value) for value in values]
            if kind and all(other == kind for other in others):
                self.names[name] = kind

    def type_of(self, node: ast.expr) -> str | None:
        return self.symbols.type_of(node, self.names)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        is_array = self.type_of(node.value) in ITEM_TYPES
        self.generic_visit(node)
        if is_array:
            node.value = ast.Attribute(node.value, "data", ast.Load())
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if isinstance(method := node.func, ast.Attribute):
            owner = self.symbols.classes.get(self.type_of(method.value) or "")
            if owner and method.attr in owner.inline:
                method.attr += INLINE
        self.generic_visit(node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.target, ast.Name) or not is_plain(node.target):
            return node
        value = ast.BinOp(expression(ast.unparse(node.target)), node.op, node.value)
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_For(self, node: ast.For) -> ast.stmt:
        items = self._items_of(node.iter) if isinstance(node.target, ast.Name) else None
        if items:
            self.items[ast.unparse(node.target)] = items[0]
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
