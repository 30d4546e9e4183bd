"""What code computes, whatever its names, its layout and the order of its statements."""

import ast
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

# An expression's digest when it is read to a depth of one, two and three, and then to its leaves.
Shape = tuple[int, ...]

MOST_CALLS = 20  # recursion would otherwise unfold without end
MAGIC = re.compile(r"(?m)^[ \t]*[%!].*$")
OPERATORS = {"dot": "MatMult", "matmul": "MatMult", "inner": "MatMult", "multiply": "Mult"}
MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
UNORDERED = {"Add", "Mult", "MatMult", "Eq", "NotEq", "And", "Or"}
MODULES = {"np", "numpy", "math"}


@cache  # each answer is compared with ours, and then with the class
def shapes_of(code: str, function: str = "") -> frozenset[int]:
    """Of that function and what it calls, or else of all the code. Broken code has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(MAGIC.sub("", code))
        defined = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef)}
        reader = Reader(dict(defined))
        if function not in defined:
            Scope(module.body, {}, reader)
        for name in [function] if function in defined else defined:
            count = len(defined[name].args.args)
            reader.call(defined[name], [_shape(f"argument {i}") for i in range(count)])
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return frozenset()
    return frozenset(reader.found)


@lru_cache(maxsize=2**16)
def _shape(label: str, *parts: Shape) -> Shape:
    own = zlib.crc32(label.encode(errors="replace"))
    levels = [[part[depth] for part in parts] for depth in (0, 1, 3)]
    if label in UNORDERED:
        levels = [sorted(level) for level in levels]
    return (own, *(hash((own, *level)) for level in levels))


@dataclass
class Reader:
    helpers: dict[str, ast.FunctionDef]
    found: set[int] = field(default_factory=set)
    calls: int = 0

    def call(self, function: ast.FunctionDef, arguments: list[Shape]) -> Shape:
        """Read a function as if its body stood in place of the call."""
        self.calls += 1
        if self.calls > MOST_CALLS:
            return _shape("call", *arguments)
        known = dict(zip((each.arg for each in function.args.args), arguments, strict=False))
        return Scope(function.body, known, self).returned


class Scope:
    """A variable stands for what it was first given, so its name and a temporary leave no trace."""

    def __init__(self, body: list[ast.stmt], known: dict[str, Shape], reader: Reader) -> None:
        self._known, self._reader = known, reader
        self._used, self._changing = _survey(body, list(known))
        self.returned = _shape("None")
        self._read(body)

    def _read(self, body: list[ast.stmt], inside: str = "") -> None:
        for statement in body:
            self._statement(statement, inside)

    def _statement(self, node: ast.stmt, inside: str) -> None:
        match node:
            case ast.FunctionDef():
                self._reader.helpers[node.name] = node
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(target, value, inside)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, value, inside)
            case ast.AugAssign(target, operator, value):
                self._note("spelt in place", self._value(value))
                self._assign(target, ast.BinOp(target, operator, value), inside)
            case ast.For(target, over, body, otherwise):
                self._loop(target, over)
                self._read(body + otherwise, inside + "loop ")
            case ast.If(ast.Constant(False | None | 0), _, otherwise):
                self._read(otherwise, inside)
            case ast.If(test, body, otherwise) | ast.While(test, body, otherwise):
                self._note(inside + type(node).__name__, self._value(test))
                self._read(body + otherwise, inside + type(node).__name__)
            case ast.Return(ast.expr() as value):
                self.returned = self._value(value)
                self._note(inside + "return", self.returned)
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Pass() | ast.Raise():
                pass
            case ast.Expr(value) | ast.Assert(value):
                self._value(value)
            case ast.Break() | ast.Continue():
                self._note(inside + type(node).__name__)
            case ast.With(_, body) | ast.Try(body) | ast.ClassDef(body=body):
                self._read(body, inside)

    def _assign(self, target: ast.expr, value: ast.expr, inside: str) -> None:
        match target, value:
            case ast.Tuple(targets), ast.Tuple(values):
                for each, its_value in zip(targets, values, strict=False):
                    self._assign(each, its_value, inside)
            case ast.Name(name), _ if name not in self._used:
                pass
            case _:
                self._bind(target, self._value(value), inside)

    def _bind(self, target: ast.expr, value: Shape, inside: str) -> None:
        match target:
            case ast.Tuple(targets) | ast.List(targets):
                for position, each in enumerate(targets):
                    self._bind(each, self._note(f"item {position}", value), inside)
            case ast.Name(name) if name not in self._changing:
                self._known[name] = value
            case ast.Name(name):
                self._known.setdefault(name, _shape("variable", value))
                self._note(inside + "set", self._known[name], value)
            case _:
                self._note(inside + "set", self._value(target), value)

    def _loop(self, target: ast.expr, over: ast.expr) -> None:
        each = self._note("each", self._value(over))
        for position, name in enumerate(_names_in(target)):
            self._known[name] = _shape(f"each {position}", each)

    def _value(self, node: ast.AST) -> Shape:
        match node:
            case ast.Name(name):
                return self._known.get(name) or _shape(name)
            case ast.Constant(bool() | str() as value):
                return _shape(repr(value))
            case ast.Constant(value):
                return _shape(repr(value).removesuffix(".0"))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self._operation(type(operator).__name__, [left, right])
            case ast.UnaryOp(operator, operand):
                return self._operation(type(operator).__name__, [operand])
            case ast.BoolOp(operator, values):
                return self._operation(type(operator).__name__, values)
            case ast.Call(ast.Name(name), arguments) if name in self._reader.helpers:
                given = [self._value(each) for each in arguments]
                return self._reader.call(self._reader.helpers[name], given)
            case ast.Call(ast.Attribute(ast.Name(module), name)) if module in MODULES:
                return self._operation(name, [*node.args, *node.keywords], "np.")
            case ast.Call(ast.Attribute(owner, name)):
                return self._operation(name, [owner, *node.args, *node.keywords], ".")
            case ast.Call(ast.Name(name)) if name not in self._known:
                return self._operation(name, [*node.args, *node.keywords])
            case ast.Attribute(owner, name) | ast.keyword(str() as name, owner):
                return self._note(name, self._value(owner))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                for loop in loops:
                    self._loop(loop.target, loop.iter)
                    for test in loop.ifs:
                        self._note("loop If", self._value(test))
                return self._note("list of", self._value(item))
            case ast.Lambda(arguments, body):
                self._known |= {each.arg: _shape("argument") for each in arguments.args}
                return self._note("lambda", self._value(body))
        return self._note(type(node).__name__, *map(self._value, _expressions_in(node)))

    def _operation(self, name: str, operands: Sequence[ast.AST], spelling: str = "") -> Shape:
        """`np.dot(a, b)` and `b @ a` are one shape. How it was spelt is a lesser trace."""
        parts = [self._value(each) for each in operands]
        self._reader.found.add(_shape(f"spelt {spelling}{name}", *parts)[1])
        if name in MIRRORED:
            return self._note(MIRRORED[name], *reversed(parts))
        return self._note(OPERATORS.get(name, name), *parts)

    def _note(self, label: str, *parts: Shape) -> Shape:
        shape = _shape(label, *parts)
        self._reader.found.update(shape[1:])
        return shape


def _survey(body: list[ast.stmt], arguments: list[str]) -> tuple[set[str], set[str]]:
    """The names that are read, and those whose value changes. The rest are temporaries."""
    reads, writes, updated = Counter[str](), Counter(arguments), set(arguments)
    assignments = []
    for node in (node for statement in body for node in ast.walk(statement)):
        match node:
            case ast.Name(name, context):
                (reads if isinstance(context, ast.Load) else writes)[name] += 1
            case ast.AugAssign(ast.Name(name)):
                updated.add(name)
            case ast.Assign([target, *_], value):
                assignments.append((target, value))
    twice = {name for name, count in writes.items() if count > 1}
    for target, value in assignments:
        if names := twice.intersection(_names_in(target)) - updated:
            updated |= names.intersection(_names_in(value))
    return set(reads), {name for name in twice if name in updated or reads[name] != writes[name]}


def _names_in(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


def _expressions_in(node: ast.AST) -> Iterator[ast.AST]:
    return (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
