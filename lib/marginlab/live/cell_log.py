"""Noticing when what the kernel holds is not what the notebook's cells say."""

import ast
import re
import traceback
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from marginlab.checking.calls import message_of
from marginlab.live.demonstrations import names_set_by

DEFINES = re.compile(r"^def[ \t]+(\w+)", re.MULTILINE)
MOST_CELLS = 200


@dataclass(frozen=True)
class Stale:
    why: str  # a sentence
    is_syntax_error: bool = False


class CellLog:
    def __init__(self) -> None:
        self.stale: dict[str, Stale] = {}
        self.texts: deque[str] = deque(maxlen=MOST_CELLS)  # of those that define functions
        self._defined: dict[str, tuple[object, str]] = {}  # each function, and its cell's id
        self.edits = 0  # how often a cell has run again with other code; never, in one Run All
        self.reruns = 0  # how often a cell has run again at all
        self.skipped: set[str] = set()  # the names that lines below an error would have set
        self.set_twice: set[str] = set()
        self._set: set[str] = set()
        self._codes: dict[str, str] = {}  # by cell id

    @property
    def has_ids(self) -> bool:
        return bool(self._codes)

    def note_run(self, code: str, cell_id: str) -> None:
        if cell_id in self._codes:
            self.reruns += 1
            self.edits += self._codes[cell_id] != code
        if cell_id:
            self._codes[cell_id] = code

    def note_names(
        self, code: str, error: BaseException | None, namespace: Mapping[str, object]
    ) -> None:
        names = names_set_by(code)
        self.set_twice |= names & self._set
        self._set |= names
        self.skipped -= names
        frames = traceback.walk_tb(error.__traceback__ if error else None)
        if failing := next((line for frame, line in frames if frame.f_globals is namespace), 0):
            with suppress(SyntaxError):
                below = [each for each in ast.parse(code).body if each.lineno > failing]
                self.skipped |= names_set_by(ast.unparse(ast.Module(below, [])))

    def ran(
        self, code: str, cell_id: str, error: BaseException | None, namespace: Mapping[str, object]
    ) -> None:
        """`cell_id` is "" if the editor sends none."""
        if named := set(DEFINES.findall(code)):
            self.texts.append(code)
        for name, (function, home) in list(self._defined.items()):
            if namespace.get(name) is not function:
                self.stale.pop(name, None)
                if name not in named:
                    del self._defined[name]
            elif cell_id and cell_id == home and name not in named:
                gone = Stale(f"The cell that defined `{name}` no longer does.")
                self.stale[name] = _failure(name, error) if error else gone
        for name in named:
            function, home = self._defined.get(name, (None, ""))
            if namespace.get(name) is not function:
                self._defined[name] = namespace.get(name), cell_id
            # A broken copy in another cell leaves the function as its own cell has it.
            elif (error or code.startswith("%%timeit")) and (
                cell_id == home or not cell_id or function is None
            ):
                self._defined[name] = function, cell_id
                self.stale[name] = _failure(name, error)


def _failure(name: str, error: BaseException | None) -> Stale:
    if error is None:
        return Stale(f"`%%timeit` throws away what its cell defines, such as `{name}`.")
    if isinstance(error, SyntaxError):
        line = f" on line {error.lineno}" if error.lineno else ""
        return Stale(f"The cell of `{name}` has a syntax error{line}: {error.msg}.", True)
    cause = f"{type(error).__name__}: {message_of(error)}"
    return Stale(f"The cell of `{name}` stopped before it defined it ({cause}).")
