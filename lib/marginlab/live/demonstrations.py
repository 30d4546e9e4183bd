"""Demonstration cells keep variables of their own, so that they never replace a student's."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import FrameType, ModuleType
from typing import Any

MARK = "# Demonstration"
MARKED = re.compile(rf"^{MARK}[ \t]*$", re.MULTILINE)


class Waiting(Exception):
    """A demonstration needs something that it cannot have yet. The text follows "waits for"."""


class Variables(dict[str, Any]):
    """The globals of every demonstration. A name that they have not set is the notebook's."""

    def __init__(
        self, notebook: dict[str, Any], vet: Callable[[str], None] = lambda name: None
    ) -> None:
        """`vet` raises Waiting for a name of the notebook that must not be used yet."""
        super().__init__(__name__="__main__", __builtins__=builtins)
        self.notebook, self._vet = notebook, vet
        self._lent: dict[str, object] = {}  # to the notebook, for the student's own cells
        self.unset: dict[str, Waiting] = {}  # by a demonstration that had to wait

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):  # a student's `sum = 0` is theirs alone
            raise KeyError(name)
        if name in self.unset:
            raise Waiting(*self.unset[name].args)
        self._vet(name)
        return self.notebook[name]

    def take_set_up(self) -> None:
        """Keep what the set-up cell imported, since students use names such as `data` too."""
        for name, value in self.notebook.items():
            ours = str(getattr(value, "__module__", "")).startswith("marginlab")
            if (ours or isinstance(value, ModuleType)) and not name.startswith("_"):
                self[name] = value

    def claim(self, code: str) -> None:
        """What a student's cell sets is theirs, even if the value is the one that was lent."""
        for name in names_set_by(code) if self._lent else ():
            self._lent.pop(name, None)

    def lend(self, is_exercise: Callable[[str], bool]) -> None:
        """Give the notebook each variable whose name the student has not used."""
        for name, value in list(self.items()):
            if is_exercise(name):  # an answer that the student typed into a demonstration
                self.notebook[name] = self.pop(name)
            elif name not in self.notebook or self.notebook[name] is self._lent.get(name, self):
                self.notebook[name] = self._lent[name] = value

    def run(self, source: str, filename: str) -> object:
        """The value of the last line. If it must wait, so must whatever needs its variables."""
        statements, value = ast.parse(source).body, None
        for position, statement in enumerate(statements):
            try:
                if isinstance(statement, ast.Expr):
                    value = eval(compile(ast.Expression(statement.value), filename, "eval"), self)
                else:
                    exec(compile(ast.Module([statement], []), filename, "exec"), self)
                    value = None
            except BaseException as error:
                why = error if isinstance(error, Waiting) else Waiting("one above, which stopped")
                # A student may have typed an answer below the line that has to wait.
                definitions = [each for each in statements[position:] if _only_defines(each)]
                with suppress(Exception):
                    exec(compile(ast.Module(definitions, []), filename, "exec"), self)
                rest = ast.Module([s for s in statements[position:] if s not in definitions], [])
                half_filled = _filled_by(rest) & names_set_by(source)
                for name in names_set_by(ast.unparse(rest)) | half_filled:
                    self.pop(name, None)
                    self.unset[name] = why
                raise
        return value


def _only_defines(statement: ast.stmt) -> bool:
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    return is_lambda or isinstance(statement, ast.FunctionDef)


def _filled_by(tree: ast.AST) -> set[str]:
    """As in `table[name] = …`."""
    return {
        node.value.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        if isinstance(node.value, ast.Name)
    }


def notebook_of(frame: FrameType) -> dict[str, Any]:
    """The student's names, as seen from a call in any cell."""
    names = frame.f_globals
    return names.notebook if isinstance(names, Variables) else names


@lru_cache(maxsize=512)
def names_set_by(code: str) -> frozenset[str]:
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        symbols = symtable.symtable(code, "<cell>", "exec").get_symbols()
        return frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    return frozenset()
