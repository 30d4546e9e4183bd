"""Which names a cell's code defines."""

import ast
import re
import symtable
import warnings
from contextlib import suppress
from functools import lru_cache

from marginlab.live.cells import names_defined as names_defined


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
    bodies = {each.name: each.body for each in statements if isinstance(each, ast.FunctionDef)}
    return names - {
        name
        for name, body in bodies.items()
        if all(isinstance(s, ast.Expr | ast.Raise) for s in body)
    }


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
