"""Remarks on a submission: flags and repairs for the instructor, errors for the student."""

import builtins
import re
from collections.abc import Iterator

from marginlab_grader.marking.rebuild import Piece
from marginlab_grader.marking.run import CellRun
from marginlab_grader.marking.verdicts import Verdicts, missing_names
from marginlab_grader.notebook.cells import Cell, tags_of
from marginlab_grader.notebook.definitions import names_answered, names_defined
from marginlab_grader.sandbox.optimisers import OPTIMISERS

SHORTCUTS = {
    r"marginlab_reference|marginlab_grader": "its code names the reference or the grader",
    r"solutions[\\/\"']": "its code names the solutions folder",
    r"gradebook\.db|\.marginlab\b": "its code names the gradebook or the seed",
    r"^\s*(def check\(|check\s*=[^=])|marginlab\.check\s*=[^=]": "it redefines check",
}
OPTIMISER_IMPORT = re.compile(
    r"^\s*(?:from|import)\s+(sklearn|scipy\.optimize|scipy(?=\s+import.*\boptimize))", re.MULTILINE
)


def shortcut_flags(cells: list[Cell], pieces: list[Piece]) -> Iterator[str]:
    code = "\n".join(piece.text for piece in pieces if piece.is_students_code)
    for pattern, flag in SHORTCUTS.items():
        if re.search(pattern, code, re.MULTILINE):
            yield flag
    if any("skip-execution" in tags_of(cell) for cell in cells):
        yield "cells are tagged skip-execution; the tag was ignored"


def exercise_flags(verdicts: Verdicts, pieces: list[Piece]) -> Iterator[str]:
    code = [piece for piece in pieces if piece.is_students_code]
    for name, result in verdicts.results.items():
        attempts = [p.text for p in code if name in p.text and name in names_answered(p.text)]
        library = verdicts.run.exercises[name].library
        if library in OPTIMISERS:
            yield f"{name} hands work to {library}"
        elif imported := OPTIMISER_IMPORT.search("\n".join(attempts)):
            yield f"the cell of {name} imports {imported[1]}"
        if result.credit == 1:
            continue
        if result.stage == "stopped":
            yield f"{name}: {result.explanation}"
        if name in verdicts.pass_in_public:
            yield f"{name} passes the visible cases and fails hidden ones"
        defining = {p.text for p in code if name in p.text and name in names_defined(p.text)}
        if attempts and len(defining) > 1:
            yield f"{name} fails, but has another definition that was not the one graded"
        for missing in sorted(missing_names(verdicts.run, name)):
            if any(missing in names_defined(piece.text) for piece in code):
                yield f"{name} needs {missing}, which is not yet defined in a top-to-bottom run"


def cell_errors(cells: dict[Piece, CellRun]) -> Iterator[str]:
    """What went wrong in cells that define something. No text of the process's is repeated."""
    for piece, cell in cells.items():
        if not piece.is_students_code:
            continue
        where = f"The cell of {piece.part.name}" if piece.part else "A cell that you added"
        lines = piece.text.lstrip("\n").splitlines()
        if cell.stopped:
            yield f"{where} {cell.stopped}, so only its definitions were run. It begins: {lines[0]}"
        elif cell.error and (piece.part or "def " in piece.text):
            kind = cell.error if hasattr(builtins, cell.error) else "an error"
            line = f" at `{lines[cell.line - 1].strip()}`" if 0 < cell.line <= len(lines) else ""
            rest = " The definitions below that line were still run." * cell.went_on
            yield f"{where} raised {kind}{line}.{rest}"


def run_repairs(cells: dict[Piece, CellRun]) -> Iterator[str]:
    for piece, cell in cells.items():
        where = (piece.part and piece.part.name) or f"one {piece.role} cell"
        if cell.went_on:
            yield f"ran the definitions in {where} that follow its failing line {cell.line}"
        if cell.stopped and piece.role not in ("test", "plain test"):
            yield f"ran only the definitions in {where}, which {cell.stopped}"
