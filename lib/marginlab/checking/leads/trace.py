"""One run of an answer with every expression watched: shapes, types, and where things go bad."""

import ast
import copy
import numbers
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from marginlab.checking.key import KeyCase
from marginlab.checking.leads.bench import Bench
from marginlab.checking.leads.program import FILENAME, call_of

WATCHED = (
    *(ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp),
    *(ast.Call, ast.IfExp, ast.List, ast.ListComp, ast.Constant),
)
MOST_TURNS = 5000


class Kind(NamedTuple):
    type: str  # NumPy's letter for numbers, arrays and lists of them; otherwise the type's name
    shape: tuple[int, ...] | None = None
    is_list: bool = False


def kind_of(value: object) -> Kind:
    if isinstance(value, np.ndarray | np.generic):
        return Kind(value.dtype.kind, value.shape)
    if isinstance(value, numbers.Real):
        return Kind("b" if isinstance(value, bool) else "i" if isinstance(value, int) else "f", ())
    if isinstance(value, list) and value:
        with suppress(ValueError, TypeError):
            if (array := np.asarray(value)).dtype.kind in "bif":
                return Kind(array.dtype.kind, array.shape, True)
    return Kind(type(value).__name__)


class Trace:
    """What each node of the program did on one case. A node that never ran has no entry."""

    def __init__(self, bench: Bench, case: KeyCase) -> None:
        self.case = case
        self.kinds: dict[ast.AST, Kind] = {}  # of each expression's first value
        self.scopes: dict[ast.stmt, dict[str, Kind]] = {}  # when each statement is first reached
        self.last_statement: ast.stmt | None = None
        self.last_values: dict[ast.AST, Any] = {}
        self.spread: ast.BinOp | ast.Compare | None = None  # where a column first met a row
        self.truncated: ast.stmt | None = None  # where a fraction first went into integers
        self.low_precision: ast.expr | None = None  # where float32 or float16 first appeared
        self.changed: ast.stmt | None = None  # where an argument was first changed
        self.not_finite: ast.expr | None = None  # where finite numbers last gave nan or inf
        # Where an array got a second name, where it was then changed in place, and the names.
        self.shared: tuple[ast.stmt, ast.stmt, str] | None = None
        self._copies: dict[str, ast.stmt] = {}  # as in `old = w`, or `w = total = …`
        self._given: tuple[Any, ...] = ()
        self._in_progress: dict[object, ast.stmt] = {}  # by frame
        functions = bench.program.functions
        copies = copy.deepcopy(functions)
        self._nodes = [node for function in functions for node in ast.walk(function)]
        twins = [node for function in copies for node in ast.walk(function)]
        watcher = _Watcher({twin: number for number, twin in enumerate(twins)})
        for function in copies:
            function.body = watcher.block(function.body)
        bench.program.names |= {"__see__": self._see, "__at__": self._at, "__done__": self._done}
        answer = bench.program.build(copies)

        def watched(*given: Any) -> Any:
            self._given = given
            return answer(*given)

        self.outcome = bench.run(watched, case, MOST_TURNS)
        self.turns = bench.turns
        self._in_progress.clear()

    def _at(self, number: int) -> None:
        statement: Any = self._nodes[number]
        self.last_statement = self._in_progress[sys._getframe(1)] = statement
        if statement not in self.scopes:
            names: Mapping[str, object] = sys._getframe(1).f_locals
            self.scopes[statement] = {name: kind_of(value) for name, value in names.items()}

    def _see(self, number: int, value: Any) -> Any:
        node: Any = self._nodes[number]
        # A helper's statements may have run since this one began.
        self.last_statement = self._in_progress.get(sys._getframe(1), self.last_statement)
        self.last_values[node] = value
        if node not in self.kinds:
            self.kinds[node] = kind_of(value)
            if self.kinds[node].type == "f" and getattr(value, "itemsize", 8) < 8:
                self.low_precision = self.low_precision or node
        if isinstance(node, ast.BinOp | ast.Compare | ast.Call):
            if not _is_finite(value):
                self._note_not_finite(node)
            if not isinstance(node, ast.Call) and getattr(value, "ndim", 0) == 2:
                self._note_spread(node, value)
        return value

    def _note_not_finite(self, node: ast.expr) -> None:
        inside = [self.last_values.get(each) for each in ast.walk(node) if each is not node]
        # Not `float("inf")`, the mean of nothing, or a call of a function that is watched itself.
        if all(_is_finite(each) and not _only_passes_it_on(each) for each in inside):
            self.not_finite = node

    def _note_spread(self, node: ast.BinOp | ast.Compare, value: Any) -> None:
        sides = map(self.last_values.get, ast.iter_child_nodes(node))
        shapes = {side.shape for side in sides if isinstance(side, np.ndarray)}
        if not self.spread and len(value) > 1 and shapes == {(len(value),), (len(value), 1)}:
            self.spread = node

    def _done(self, number: int) -> None:
        statement: Any = self._nodes[number]
        target = getattr(statement, "target", None) or getattr(statement, "targets", [None])[0]
        if not self.truncated and isinstance(target, ast.Subscript):
            home, stored = (self.last_values.get(each.value) for each in (target, statement))
            holds_integers = isinstance(home, np.ndarray) and home.dtype.kind in "iu"
            if holds_integers and kind_of(stored).type == "f" and np.any(np.mod(stored, 1)):  # type: ignore[arg-type]
                self.truncated = statement
        if isinstance(statement, ast.AugAssign) or isinstance(target, ast.Subscript):
            self._note_shared(statement, ast.unparse(getattr(target, "value", target)))
        elif isinstance(statement, ast.Assign) and _gives_a_second_name(statement):
            self._copies[ast.unparse(statement.targets[0])] = statement
        if not self.changed:
            pairs = zip(self._given, self.case.arguments.values(), strict=True)
            if any(_differs(now, before) for now, before in pairs):
                self.changed = statement

    def _note_shared(self, statement: ast.stmt, name: str) -> None:
        values = sys._getframe(2).f_locals
        twins = [each for each in values if values[each] is values.get(name)]
        named = [self._copies[each] for each in twins if each in self._copies]
        if not self.shared and named and twins[1:] and isinstance(values[name], np.ndarray):
            self.shared = named[0], statement, f"`{twins[0]}` and `{twins[1]}`"


def _gives_a_second_name(statement: ast.Assign) -> bool:
    return len(statement.targets) > 1 or isinstance(statement.value, ast.Name)


def _is_finite(value: object) -> bool:
    if isinstance(value, float):
        return value - value == 0
    return not (isinstance(value, np.ndarray) and value.dtype.kind == "f") or bool(
        np.isfinite(value).all()
    )


def _only_passes_it_on(value: object) -> bool:
    is_watched = getattr(getattr(value, "__code__", None), "co_filename", "") == FILENAME
    return is_watched or isinstance(value, str) or isinstance(value, np.ndarray) and not value.size


def _differs(now: Any, before: Any) -> bool:
    if isinstance(before, np.ndarray):
        return now.shape != before.shape or now.tobytes() != before.tobytes()
    return isinstance(before, list | dict | set) and repr(now) != repr(before)


class _Watcher(ast.NodeTransformer):
    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self._numbers = numbers

    def _hook(self, name: str, node: ast.AST, *more: ast.expr) -> ast.Call:
        number = ast.copy_location(ast.Constant(self._numbers[node]), node)
        return call_of(name, node, number, *more)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [each for statement in statements for each in self.visit(statement)]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        self.generic_visit(node)
        if isinstance(node, ast.stmt):
            hooks = [self._hook("__at__", node), self._hook("__done__", node)]
            before, after = (ast.copy_location(ast.Expr(hook), node) for hook in hooks)
            may_change = isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Delete)
            return [before, node, after] if may_change else [before, node]
        if isinstance(node, WATCHED) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return self._hook("__see__", node, node)
        return node
