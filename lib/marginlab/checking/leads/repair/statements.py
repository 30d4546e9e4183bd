"""Edits of whole statements: indentation, order, and what is kept."""

import ast
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from marginlab.checking.leads.repair.edit import Edit, Slot, on_line
from marginlab.checking.leads.repair.rewrites import MISTAKEN_FOR, SYMBOLS, text
from marginlab.checking.leads.trace import Trace

LONGEST_RUN = 4
NEARBY = 2  # statements; a run of several is moved past no more
INDENT = "Check the indentation: which loop or `if` should this line be inside?"
PLACE = "Check the place of this line: when should it run, and how often?"
Block = list[ast.stmt]


def statement_edits(function: ast.FunctionDef, trace: Trace) -> Iterator[Edit]:
    blocks = list(_blocks(function))
    starts = sorted(statement.lineno for _, block in blocks for statement in block)
    for slot, block in blocks:
        for at, statement in enumerate(block):
            if statement not in trace.scopes and block[0] not in trace.scopes:
                continue
            for cost, new in _in_its_place(statement, trace):
                changed = _filled(block[:at] + new + block[at + 1 :], statement)
                yield Edit(cost, (statement.lineno,), ((slot, changed),))
            for end in range(at + 1, min(at + LONGEST_RUN, len(block)) + 1):
                yield from _moves(slot, block, at, end, blocks, starts)


def _blocks(node: ast.AST) -> Iterator[tuple[Slot, Block]]:
    for field in ("body", "orelse"):
        if block := getattr(node, field, None):
            yield Slot(node, field), block
            for statement in block:
                yield from _blocks(statement)
    for handler in getattr(node, "handlers", ()):
        yield from _blocks(handler)


def _filled(block: Block, like: ast.stmt) -> Block:
    return block or _parsed("pass", like)


def _parsed(source: str, like: ast.stmt) -> Block:
    return on_line(ast.parse(source), like.lineno).body


def _in_its_place(statement: ast.stmt, trace: Trace) -> Iterator[tuple[float, Block]]:
    yield 1.3, []
    for cost, source in _rewritten(statement, trace):
        yield cost, _parsed(source, statement)
    if isinstance(statement, ast.If | ast.Try | ast.For):
        yield 1.4, statement.body
    if isinstance(statement, ast.If) and statement.orelse:
        alone = ast.copy_location(ast.If(statement.test, statement.body, []), statement)
        yield 1.2, [alone, *statement.orelse]


def _rewritten(statement: ast.stmt, trace: Trace) -> Iterator[tuple[float, str]]:
    match statement:
        case ast.Break() | ast.Continue():
            yield 1.6, "continue" if isinstance(statement, ast.Break) else "break"
        case ast.AugAssign(target=target, op=op, value=value) if type(op) in SYMBOLS:
            name, symbol = ast.unparse(target), SYMBOLS[type(op)]
            yield 1, f"{name} = {name} {symbol} {text(value)}"
            yield 1.1, f"{name} = {text(value)}"
            for other in MISTAKEN_FOR[symbol]:
                yield 1.05, f"{name} = {name} {other} {text(value)}"
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=value) if len(names) <= 4:
            for order in list(permutations(map(ast.unparse, names)))[1:]:
                yield 1.6, f"{', '.join(order)} = {text(value)}"
        case ast.Assign(targets=[target], value=value):
            name = ast.unparse(target)
            for symbol in "+-|":
                yield 1.2, f"{name} = {name} {symbol} {text(value)}"
        case ast.Expr(value=value) if not isinstance(value, ast.Constant):
            yield 1, f"return {text(value)}"
            read = [node.id for node in ast.walk(value) if isinstance(node, ast.Name)]
            given = [name for name in read if name in trace.scopes.get(statement, {})]
            for kept in [*given, ", ".join(given[:2])] if given else []:
                yield 1, f"{kept} = {text(value)}"


def _moves(
    slot: Slot,
    block: Block,
    start: int,
    end: int,
    blocks: list[tuple[Slot, Block]],
    starts: list[int],
) -> Iterator[Edit]:
    """A run of statements goes elsewhere. If it passes no other, only its indentation changes."""
    run, rest = block[start:end], block[:start] + block[end:]
    first, last = run[0].lineno, run[-1].end_lineno or 0
    leaves = any(isinstance(node, ast.Return | ast.Break) for node in ast.walk(run[-1]))
    for home, others in blocks:
        if first <= others[0].lineno <= last and home != slot:
            continue
        others = rest if home == slot else others
        for at in range(len(others) + 1):
            if not others or home == slot and at == start:
                continue
            gap = (others[at - 1].end_lineno or 0) + 0.5 if at else others[0].lineno - 0.5
            passed = sum(gap < line < first or last < line < gap for line in starts)
            empties_an_if = not rest and isinstance(slot.parent, ast.If)  # then the `if` is wrong
            if empties_an_if or passed and leaves:
                continue
            if len(run) > 1 and passed > (NEARBY if len(run) == 2 else 0):
                continue
            changes: list[Any] = [(home, others[:at] + run + others[at:])]
            if home != slot:
                changes.append((slot, _filled(rest, run[0])))
            cost = 0.9 if not passed else 1.2 if passed <= NEARBY else 1.7
            cost += 0.1 * any(isinstance(each.parent, ast.If) for each in (slot, home))
            yield Edit(
                cost + 0.05 * len(run), (first,), tuple(changes), PLACE if passed else INDENT
            )
