"""Edits of expressions, kept few by what the trace says of shapes and of the names in scope."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from marginlab.checking.leads.program import Program
from marginlab.checking.leads.repair.edit import Edit, Slot, children
from marginlab.checking.leads.repair.rewrites import Rewrite, changed, code, rewrites, text
from marginlab.checking.leads.trace import Kind, Trace

WHOLE, REAL = Kind("i", ()), Kind("f", ())
EVERYWHERE_COST = 0.3
AFTERTHOUGHT_COST = 0.1  # a variable that needs mending where it is used was wrong where it was set
NUMBER_WRAPS: list[Rewrite] = [
    (1.4, "-{}"),
    (1.8, "abs({})"),
    (1.8, "{} ** 2"),
    (1.8, "{} ** 0.5"),
    (1.9, "{} * 2"),
    (1.9, "{} / 2"),
    (2.2, "1 - {}"),
    (2.4, "__np__.maximum(0, {})"),
]
ARRAY_WRAPS: list[Rewrite] = [
    (1.6, "__np__.ravel({})"),
    (1.7, "{}[0]"),
    (1.7, "{}.copy()"),
    *((2, f"__np__.{name}({{}})") for name in ("sum", "min", "max", "mean")),
    (2.2, "__np__.linalg.norm({})"),
]
WRAPS_BY_DIMENSIONS: dict[int, list[Rewrite]] = {
    0: [(2, "[{}]")],
    1: [
        (1.5, "__np__.asarray({})[:, None]"),
        (1.6, "__np__.asarray({})[None]"),
        (2.2, "sorted({})"),
        (2.4, "__np__.flatnonzero({})"),
    ],
    2: [(1.4, "__np__.transpose({})"), (2, "__np__.sum({}, axis=0)")],
}
OTHER_WRAPS = {
    "str": ["{}.lower()", "{}.strip()", "{}.split()"],
    "list": ["sorted({})", "{}[::-1]", "list({})", "tuple({})", "len({})", "{}[0]"],
    "set": ["sorted({})", "len({})"],
    "dict": ["dict({})", "len({})"],
}


def expression_edits(program: Program, trace: Trace) -> Iterator[Edit]:
    """Each alone, and then at every place where the same text could take the same change."""
    places: dict[tuple[str, Rewrite], list[tuple[Slot, int]]] = defaultdict(list)
    for statement, scope in trace.scopes.items():
        if isinstance(statement, ast.Raise | ast.Assert) or _only_talks(statement):
            continue
        found = list(_expressions(statement))
        named = (node for _, node, _ in found if isinstance(node, ast.Name))
        seen = {node.id: trace.kinds[node] for node in named if node in trace.kinds}
        quantities = _quantities(seen | scope, trace)
        for slot, node, is_position in found:
            options = [*rewrites(node), *_other_exercises(node, program)]
            if kind := trace.kinds.get(node):
                options += _by_kind(node, kind, slot, quantities, is_position, program.exercises)
            elif isinstance(node, ast.Name):  # it is not defined
                options += [(1, name) for name in scope]
            old = ast.unparse(node)
            is_variable = isinstance(node, ast.Name) and old not in trace.case.arguments
            cheapest = {new: cost for cost, new in sorted(options, reverse=True)}
            for new, cost in cheapest.items():
                cost += AFTERTHOUGHT_COST * (is_variable and text(node) in new)
                if new != old:
                    places[old, (cost, new)].append((slot, node.lineno))
    for (_, (cost, new)), slots in places.items():
        for slot, line in slots:
            yield Edit(cost, (line,), ((slot, new),))
        if len(slots) > 1:
            lines = tuple(sorted({line for _, line in slots}))
            yield Edit(cost + EVERYWHERE_COST, lines, tuple((slot, new) for slot, _ in slots))


def _only_talks(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Expr):
        return False
    return isinstance(statement.value, ast.Constant) or ast.unparse(statement).startswith("print(")


def _expressions(node: ast.AST, is_position: bool = False) -> Iterator[tuple[Slot, ast.expr, bool]]:
    """Those of one statement, and whether each is part of an index."""
    for slot, child in children(node):
        if isinstance(child, ast.stmt | ast.JoinedStr | ast.arguments) or slot.field == "returns":
            continue
        inside = is_position or slot.field == "slice"
        is_read = isinstance(getattr(child, "ctx", ast.Load()), ast.Load)
        if isinstance(child, ast.expr) and is_read and slot.field != "func":
            yield slot, child, inside
        yield from _expressions(child, inside)


def _quantities(scope: dict[str, Kind], trace: Trace) -> dict[str, tuple[float, Kind]]:
    """What could be written at a statement, each with the extra cost of thinking of it."""
    found = {name: (0.0, kind) for name, kind in scope.items() if not name.startswith((".", "__"))}
    arrays = {name: kind for name, (_, kind) in found.items() if kind.shape}
    indices = {
        node.slice.id
        for node in trace.kinds
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Name)
        if scope.get(node.slice.id) == WHOLE
    }
    sizes: dict[tuple[int, int], str] = {}
    for name, kind in arrays.items():
        assert kind.shape
        for index in sorted(indices):
            found[f"{name}[{index}]"] = 0.1, Kind(kind.type, kind.shape[1:])
        if name in trace.case.arguments and not kind.is_list:
            for axis, length in enumerate(kind.shape):
                sizes.setdefault((axis, length), f"{name}.shape[{axis}]")
            if len(kind.shape) == 1:
                found[f"{name}[:, None]"] = 0.2, Kind(kind.type, (*kind.shape, 1))
                if kind.type == "f":
                    found[f"__np__.linalg.norm({name})"] = 0.3, REAL
    for name in trace.case.arguments:
        if scope.get(name) == REAL:
            found[f"({name} ** 2)"] = 0.3, REAL
    return found | dict.fromkeys(sizes.values(), (0.1, WHOLE))


def _by_kind(
    node: ast.expr,
    kind: Kind,
    slot: Slot,
    quantities: dict[str, tuple[float, Kind]],
    is_position: bool,
    exercises: list[str],
) -> Iterator[Rewrite]:
    old = text(node)
    is_leaf = isinstance(node, ast.Name | ast.Subscript | ast.Constant) or kind == WHOLE
    for name, (extra, other) in quantities.items():
        alike = other.shape == kind.shape and (kind.shape is not None or other == kind)
        if alike and (other.type == "i" or not is_position):
            yield (1.5 if is_leaf else 2.3) + extra + 0.3 * (other != kind), name
        elif kind.shape and other.shape and is_leaf and not extra:
            yield 2.1, name
        elif isinstance(node, ast.Name) and kind.shape and name.startswith(f"{node.id}["):
            yield 1.5, name
    is_plain = old.startswith(tuple(f"({name}(" for name in exercises)) or kind == WHOLE
    if is_plain and isinstance(slot.parent, ast.Assign) and not isinstance(node, ast.BinOp):
        return  # `n = len(X)` is what it says; a step added here makes up for a wrong use of n
    if kind == WHOLE and not isinstance(node, ast.Constant):
        yield from ((1.5, f"{old} {step}") for step in ("+ 1", "- 1"))
    if kind.shape is None:
        yield from ((1.8, wrap.format(old)) for wrap in OTHER_WRAPS.get(kind.type, ()))
    if kind.shape is None or is_position or slot.field == "value" and _is_shape(slot.parent):
        return
    if kind.is_list:
        yield 1.4, f"__np__.array({old})"
    if kind.type != "f" and kind.shape:
        yield 1.2, f"__np__.array({old}, float)"
    if kind.type == "b":
        yield 1.5, f"__np__.logical_not({old})"
        yield from ((1.9, f"__np__.{name}({old})") for name in ("all", "any"))
    if kind.type != "f":
        yield 2, f"2 * {old} - 1"
    wraps = WRAPS_BY_DIMENSIONS.get(len(kind.shape), []) + (ARRAY_WRAPS if kind.shape else [])
    if not isinstance(node, ast.Constant):
        wraps = wraps + NUMBER_WRAPS
    yield from ((cost, wrap.format(old)) for cost, wrap in wraps)
    yield from _combined(node, kind, slot, quantities)


def _is_shape(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in ("shape", "size")


def _combined(
    node: ast.expr, kind: Kind, slot: Slot, quantities: dict[str, tuple[float, Kind]]
) -> Iterator[Rewrite]:
    """A factor or a term was left out. One place in each product or sum stands for them all."""
    old, op = text(node), getattr(slot.parent, "op", None)
    in_product = isinstance(op, ast.Mult) and isinstance(slot.parent, ast.BinOp)
    is_shared_factor = isinstance(node, ast.Name) and kind == REAL
    assert kind.shape is not None
    for name, (extra, other) in quantities.items():
        column = len(kind.shape) == 2 and other.shape == (kind.shape[0], 1)
        if other.type not in ("i", "f") or not (other.shape in ((), kind.shape) or column):
            continue
        if not in_product or is_shared_factor:
            yield 2.3 + extra, f"{name} * {old}"
            if not other.shape:
                yield 2.6 + extra, f"{old} / {name}"
        if not isinstance(op, ast.Add | ast.Sub) and not column:
            yield 2.7 + extra, f"{old} + {name}"


def _other_exercises(node: ast.expr, program: Program) -> Iterator[Rewrite]:
    """One earlier answer was called where another was meant."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in program.exercises:
        for name in program.exercises:
            yield 1.5, changed(node, func=code(name))
