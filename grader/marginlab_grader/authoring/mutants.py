"""Mechanical changes to a function: each operator, comparison, constant and reduction in turn."""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

OPERATORS: dict[type, list[type]] = {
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


def _replacements(node: ast.AST) -> list[ast.AST]:
    def changed(**fields: object) -> ast.AST:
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
        case ast.Constant(value=bool() as truth):
            return [changed(value=not truth)]
        case ast.Constant(value=int() | float() as number):
            return [changed(value=round(number + step, 12)) for step in (1, -1)]
        case ast.Attribute(attr=name) if name in NAMES:
            return [changed(attr=NAMES[name])]
        case ast.Name(id=name) if name in ("min", "max"):
            return [changed(id=NAMES[name])]
        case ast.Break():
            return [ast.Continue()]
    return []


class _Swap(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


class Mutant(NamedTuple):
    lines: str  # "old line -> new line", as `Exercise.equivalent` names it
    said: str  # "`<` for `<=` in line 3"
    source: str


def mutants(source: str) -> Iterator[Mutant]:
    original = ast.unparse(ast.parse(source))
    for position, node in enumerate(ast.walk(ast.parse(source))):
        for replacement in _replacements(node):
            tree = ast.parse(source)
            target = list(ast.walk(tree))[position]
            mutated = ast.unparse(_Swap(target, replacement).visit(tree))
            for old, new in zip(original.splitlines(), mutated.splitlines(), strict=True):
                # strict= only guards the reference against its callers.
                if old != new and old.replace("strict=True", "strict=False") != new:
                    said = f"{_difference(node, replacement)} in line {getattr(node, 'lineno', 0)}"
                    yield Mutant(f"{old.strip()} -> {new.strip()}", said, mutated)


def _difference(old: ast.AST, new: ast.AST) -> str:
    before, after = (ast.unparse(each).split() for each in (old, new))
    pairs = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    if len(before) == len(after) and len(pairs) == 1:
        return f"`{pairs[0][1]}` for `{pairs[0][0]}`"
    return f"`{' '.join(after)}` for `{' '.join(before)}`"
