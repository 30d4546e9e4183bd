"""Which names a cell's code defines."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from marginlab.live.cells import names_defined as names_defined

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@lru_cache(maxsize=512)
def names_answered(code: str) -> frozenset[str]:
    """The names that `code` defines as something more than an untouched stub."""
    names = names_defined(code)
    if "NotImplementedError" not in code:
        return names
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(without_wrappers(code)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return names
    defining = (each for each in statements if isinstance(each, ast.FunctionDef | ast.ClassDef))
    last = {each.name: each for each in defining}
    return names - {name for name, statement in last.items() if _is_stub(statement)}


def _is_stub(definition: ast.FunctionDef | ast.ClassDef) -> bool:
    if isinstance(definition, ast.ClassDef):
        methods = [each for each in definition.body if isinstance(each, ast.FunctionDef)]
        return bool(methods) and all(map(_is_stub, methods))
    return all(isinstance(each, ast.Expr | ast.Raise) for each in definition.body)


def names_altered_by(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement changes in place, as `table.append(…)` does."""
    for node in () if isinstance(statement, SCOPES) else ast.walk(statement):
        match node:
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                yield name


def without_wrappers(code: str) -> str:
    """With `%%time` and its like made a comment, so that the code under it is the cell's own."""
    return re.sub(r"(?m)^(?=%%(time|capture|prun)\b)", "# ", code)


def without_magics(code: str) -> str:
    """With each `%` or `!` line made a `pass`, so that Python can parse the rest."""
    return re.sub(r"(?m)^([ \t]*)[%!].*$", r"\1pass", code)


def globals_read(code: str) -> set[str]:
    names: set[str] = set()
    with suppress(SyntaxError):
        scopes = [symtable.symtable(code, "<cell>", "exec")]
        for scope in scopes:
            scopes += scope.get_children()
            names |= {
                s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()
            }
    return {name for name in names if not name.startswith("__")}
