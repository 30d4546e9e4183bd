"""Mechanical changes to a function: each operator, comparison, constant and reduction in turn."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
PAIRS = [("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("sum", "mean")]
NAMES = dict(PAIRS + [pair[::-1] for pair in PAIRS] + [("zeros", "ones"), ("ones", "zeros")])


def _replacements(node):
    def changed(**fields):
        twin = copy.deepcopy(node)
        vars(twin).update(fields)
        return twin

    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            return [changed(op=other()) for other in OPERATORS.get(type(node.op), [])]
        case ast.Compare(ops=[op]):
            return [changed(ops=[other()]) for other in OPERATORS.get(type(op), [])]
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert()):
            return [node.operand]
        case ast.Constant(value=bool()):
            return [changed(value=not node.value)]
        case ast.Constant(value=int() | float()):
            return [changed(value=node.value + 1), changed(value=node.value - 1)]
        case ast.Attribute(attr=name) if name in NAMES:
            return [changed(attr=NAMES[name])]
        case ast.Name(id=name) if name in ("min", "max"):
            return [changed(id=NAMES[name])]
        case ast.Break():
            return [ast.Continue()]
    return []


class _Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source):
    """Pairs of a description, "old line -> new line", and the changed source."""
    original = ast.unparse(ast.parse(source))
    for position, node in enumerate(ast.walk(ast.parse(original))):
        for replacement in _replacements(node):
            tree = ast.parse(original)
            target = list(ast.walk(tree))[position]
            mutated = ast.unparse(_Swap(target, replacement).visit(tree))
            for old, new in zip(original.splitlines(), mutated.splitlines(), strict=True):
                # strict= only guards the reference against its callers.
                if old != new and old.replace("strict=True", "strict=False") != new:
                    yield f"{old.strip()} -> {new.strip()}", mutated
