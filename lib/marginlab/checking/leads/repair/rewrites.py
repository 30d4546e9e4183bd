"""Other things that an expression might have been meant to be, judged by its form alone."""

import ast
import copy
from collections.abc import Iterator
from itertools import permutations
from typing import Any

Rewrite = tuple[float, str]  # the cost, and the new text

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"},
}
MISTAKEN_FOR = {
    **{"+": ["-", "*"], "-": ["+", "*"], "*": ["/", "@", "+", "**"], "/": ["*", "//"]},
    **{"//": ["/", "%"], "%": ["//"], "**": ["*"], "@": ["*"], "^": ["**"], "&": ["|"], "|": ["&"]},
}
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)  # `!=` in place of one would pass nearly anything
OTHER_TESTS: dict[type, tuple[type, ...]] = {
    **{ast.Eq: (ast.NotEq, *ORDERINGS), ast.NotEq: (ast.Eq, *ORDERINGS)},
    **{ast.In: (ast.NotIn,), ast.NotIn: (ast.In,), ast.Is: (ast.Eq,), ast.IsNot: (ast.NotEq,)},
}
ALIKE = [
    ("min", "max", "sum", "mean", "argmin", "argmax", "prod"),
    ("min", "max", "minimum", "maximum"),
    ("zeros", "ones", "eye"),
    ("empty", "zeros"),
    ("zeros_like", "ones_like"),
    ("any", "all", "sum"),
    ("len", "sum", "size"),
    ("hstack", "vstack", "column_stack", "concatenate"),
    ("dot", "multiply", "outer"),
    ("matmul", "multiply"),
    ("log", "log2", "log10", "log1p", "exp", "sqrt"),
    ("sqrt", "square", "abs"),
    ("floor", "ceil", "round"),
    ("where", "nonzero", "argwhere", "flatnonzero"),
    ("sort", "argsort"),
    ("append", "extend"),
    ("lower", "upper"),
    ("keys", "values", "items"),
    ("strip", "lstrip", "rstrip"),
    ("startswith", "endswith"),
    ("find", "rfind"),
]


def text(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def changed(node: ast.AST, **fields: object) -> str:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return ast.unparse(twin)


def code(source: str) -> ast.expr:
    """A node that unparses as `source`."""
    return ast.Name(source)


def rewrites(node: ast.expr) -> Iterator[Rewrite]:
    match node:
        case ast.BinOp() if type(node.op) in SYMBOLS:
            yield from _of_operation(node)
        case ast.Call():
            yield from _of_call(node)
        case ast.Compare():
            yield from _of_comparison(node)
        case ast.BoolOp(op=op, values=values):
            other = ast.Or() if isinstance(op, ast.And) else ast.And()
            yield 1, changed(node, op=other)
            yield from ((1.5, text(value)) for value in values)
        case ast.UnaryOp(op=op, operand=operand):
            yield 1, text(operand)
        case ast.IfExp(body=body, orelse=orelse):
            yield 1.5, changed(node, body=orelse, orelse=body)
        case ast.Constant(value=bool() as truth):
            yield 1, str(not truth)
        case ast.Constant(value=int() | float() as number):
            yield 1.1, str(-number)
            near = [number + 1, number - 1, 0, 1, -1, 2, 0.5]
            yield from ((1.2, str(each)) for each in near if each != number)
            yield from ((1.5, each) for each in ("__np__.inf", "-__np__.inf"))
        case ast.Tuple(elts=items) | ast.List(elts=items) if 1 < len(items) <= 4:
            for order in list(permutations(items))[1:]:
                yield 1, changed(node, elts=list(order))
        case ast.Subscript():
            yield from _of_subscript(node)
        case ast.Attribute(value=value, attr=name):
            yield 1.5, text(value)
            yield 1.5, f"{text(value)}.{name}()"


def _of_comparison(node: ast.Compare) -> Iterator[Rewrite]:
    for at, op in enumerate(node.ops):
        others = ORDERINGS if isinstance(op, ORDERINGS) else OTHER_TESTS[type(op)]
        for other in others:
            if not isinstance(op, other):
                ops = [*node.ops[:at], other(), *node.ops[at + 1 :]]
                yield 0.8, changed(node, ops=ops)


def _of_operation(node: ast.BinOp) -> Iterator[Rewrite]:
    left, op, right = text(node.left), SYMBOLS[type(node.op)], text(node.right)
    for rank, other in enumerate(MISTAKEN_FOR[op]):
        yield 1 + 0.2 * rank, f"{left} {other} {right}"
    if op in ("-", "/", "@", "+"):
        yield 1.2, f"{right} {op} {left}"
    yield from ((1.3, each) for each in (left, right))
    for outer, inner in _peeled(node.left, first=False):
        yield 1.3, outer.format(f"({inner} {op} {right})")
    for outer, inner in _peeled(node.right, first=True):
        yield 1.3, outer.format(f"({left} {op} {inner})")


def _peeled(node: ast.expr, first: bool) -> Iterator[tuple[str, str]]:
    """Ways to see `node` as something done to a part: a format with one gap, and the part."""

    def around(**fields: object) -> str:
        return (
            changed(node, **fields).replace("{", "{{").replace("}", "}}").replace("__gap__", "{}")
        )

    gap = code("__gap__")
    if isinstance(node, ast.BinOp):
        yield around(left=gap), text(node.left)
        yield around(right=gap), text(node.right)
        if isinstance(inner := node.left, ast.BinOp) and not first:  # y * w @ x + b
            rest = changed(node, left=inner.right)
            yield around(left=inner.left, op=inner.op, right=gap), f"({rest})"
    elif isinstance(node, ast.UnaryOp):
        yield around(operand=gap), text(node.operand)
    elif isinstance(node, ast.Call):
        for at, argument in enumerate(node.args):
            if not isinstance(argument, ast.Starred):
                yield around(args=[*node.args[:at], gap, *node.args[at + 1 :]]), text(argument)
        if isinstance(node.func, ast.Attribute) and not node.args:
            yield around(func=ast.Attribute(gap, node.func.attr)), text(node.func.value)


def _of_call(node: ast.Call) -> Iterator[Rewrite]:
    function: Any = node.func
    name, args = getattr(function, "attr", getattr(function, "id", "")), node.args
    for other in dict.fromkeys(each for group in ALIKE if name in group for each in group):
        if other != name:
            yield 1.1, changed(node, func=code(_renamed(function, other)))
    if isinstance(function, ast.Name) or ast.unparse(function).startswith("math."):
        yield 1.4, changed(node, func=code(f"__np__.{name}"))
    for outer, inner in _peeled(node, first=True):
        yield 1.3, inner
        for around, core in _peeled(ast.parse(inner, mode="eval").body, first=True):
            yield 1.6, around.format(outer.format(core))
    if isinstance(function, ast.Attribute) and args:
        yield 1.6, text(function.value)
    for at in range(len(args)):
        yield 1.6, changed(node, args=args[:at] + args[at + 1 :])
        for later in range(at + 1, len(args)):
            swapped = list(args)
            swapped[at], swapped[later] = args[later], args[at]
            yield 1.2, changed(node, args=swapped)
    if len(args) > 1:
        yield 1, changed(node, args=[ast.Tuple(args)])
    if name == "sign" and args:
        yield 1.1, f"2 * ({text(args[0])} >= 0) - 1"
    for keyword in node.keywords:
        yield 1.2, changed(node, keywords=[k for k in node.keywords if k is not keyword])
    if name in (*ALIKE[0], "norm", "concatenate", "append", "insert", "any", "all", "average"):
        for axis in (0, 1):
            keywords = [*node.keywords, ast.keyword("axis", ast.Constant(axis))]
            yield 1.1, changed(node, keywords=keywords)
    if name in ("sum", "mean", "abs", "len") and len(args) == 1:
        yield 1.6, f"__np__.linalg.norm({text(args[0])})"


def _renamed(function: ast.expr, name: str) -> str:
    if isinstance(function, ast.Attribute) and ast.unparse(function.value) != "math":
        return changed(function, attr=name)
    return name if name in ("min", "max") else f"__np__.{name}"


def _of_subscript(node: ast.Subscript) -> Iterator[Rewrite]:
    whole, index = text(node.value), node.slice
    yield 1.5, whole
    if isinstance(index, ast.Slice):
        yield from ((1.2, f"{whole}[{each}]") for each in ("1:", ":-1", "0", "-1"))
        for bound in map(text, filter(None, (index.lower, index.upper))):
            yield from ((1.4, f"{whole}[{each}]") for each in (bound, f":{bound}", f"{bound}:"))
    elif isinstance(index, ast.Tuple):
        yield from ((1.5, changed(node, slice=each)) for each in index.elts)
    else:
        yield 1.4, f"{whole}[:, {text(index)}]"
