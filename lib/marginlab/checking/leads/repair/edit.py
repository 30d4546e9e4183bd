"""A small change to an answer, which can be made and undone."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple


class Slot(NamedTuple):
    """Where a node, or a block of them, hangs in the tree."""

    parent: ast.AST
    field: str
    position: int | None = None

    def read(self) -> Any:
        held = getattr(self.parent, self.field)
        return held if self.position is None else held[self.position]

    def swap(self, new: Any) -> Any:
        old = self.read()
        if self.position is None:
            setattr(self.parent, self.field, new)
        else:
            getattr(self.parent, self.field)[self.position] = new
        return old


class Edit(NamedTuple):
    cost: float  # the likelier that a slip is of this kind, the lower
    lines: tuple[int, ...]
    changes: tuple[tuple[Slot, str | list[ast.stmt]], ...]  # an expression's text, or a block
    sentence: str = ""  # for the student, if this edit alone mends the answer

    @contextmanager
    def made(self, numbered: bool = False) -> Iterator[None]:
        """With `numbered`, new expressions take the line of the old, so they can be edited too."""
        undo, parse = [], parsed if numbered else _parsed_once
        try:
            for slot, new in self.changes:
                node = parse(new) if isinstance(new, str) else new
                undo.append((slot, slot.swap(node)))
                if numbered and isinstance(node, ast.expr):
                    on_line(node, undo[-1][1].lineno)
            yield
        finally:
            for slot, old in reversed(undo):
                slot.swap(old)


def parsed(text: str) -> ast.expr:
    node: Any = ast.parse(f"_[{text}]", mode="eval").body  # so that a slice is one too
    return node.slice


_parsed_once = lru_cache(maxsize=4096)(parsed)  # for a tree that nothing will change


def on_line(tree: Any, line: int) -> Any:
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return tree


def children(node: ast.AST) -> Iterator[tuple[Slot, ast.AST]]:
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield Slot(node, field), value
        elif isinstance(value, list):
            for position, item in enumerate(value):
                if isinstance(item, ast.AST):
                    yield Slot(node, field, position), item
