"""What is said about a run: flags and repairs for the instructor, errors for the student."""

import builtins
import re
from collections.abc import Iterator

from marginlab_grader.marking.rebuild import RebuiltCell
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


def shortcut_flags(submitted: list[Cell], cells: list[RebuiltCell]) -> Iterator[str]:
    code = "\n".join(cell.text for cell in cells if cell.is_students_code)
    for pattern, flag in SHORTCUTS.items():
        if re.search(pattern, code, re.MULTILINE):
            yield flag
    if any("skip-execution" in tags_of(cell) for cell in submitted):
        yield "cells are tagged skip-execution; the tag was ignored"


def exercise_flags(verdicts: Verdicts, cells: list[RebuiltCell]) -> Iterator[str]:
    code = [cell for cell in cells if cell.is_students_code]
    for name, result in verdicts.results.items():
        definitions = [p.text for p in code if name in p.text and name in names_answered(p.text)]
        library = verdicts.run.exercises[name].library
        if library in OPTIMISERS:
            yield f"{name} hands work to {library}"
        elif imported := OPTIMISER_IMPORT.search("\n".join(definitions)):
            yield f"the cell of {name} imports {imported[1]}"
        if result.credit == 1:
            continue
        if result.stage == "stopped":
            yield f"{name}: {result.explanation}"
        if name in verdicts.pass_in_public:
            yield f"{name} passes the visible cases and fails hidden ones"
        defining = {p.text for p in code if name in p.text and name in names_defined(p.text)}
        if definitions and len(defining) > 1:
            yield f"{name} fails, but has another definition that was not the one graded"
        for missing in sorted(missing_names(verdicts.run, name)):
            if any(missing in names_defined(cell.text) for cell in code):
                yield f"{name} needs {missing}, which is not yet defined in a top-to-bottom run"


def cell_errors(runs: dict[RebuiltCell, CellRun]) -> Iterator[str]:
    """What went wrong in cells that define something. No text of the process's is repeated."""
    for cell, ran in runs.items():
        if not cell.is_students_code:
            continue
        where = f"The cell of {cell.original.name}" if cell.original else "A cell that you added"
        lines = cell.text.lstrip("\n").splitlines()
        if ran.stopped:
            yield f"{where} {ran.stopped}, so only its definitions were run. It begins: {lines[0]}"
        elif ran.error and (cell.original or "def " in cell.text):
            kind = ran.error if hasattr(builtins, ran.error) else "an error"
            line = f" at `{lines[ran.line - 1].strip()}`" if 0 < ran.line <= len(lines) else ""
            rest = " The definitions below that line were still run." if ran.went_on else ""
            yield f"{where} raised {kind}{line}.{rest}"


def run_repairs(runs: dict[RebuiltCell, CellRun]) -> Iterator[str]:
    for cell, ran in runs.items():
        where = (cell.original and cell.original.name) or f"one {cell.role} cell"
        if ran.went_on:
            yield f"ran the definitions in {where} that follow its failing line {ran.line}"
        if ran.stopped and cell.role not in ("test", "plain test"):
            yield f"ran only the definitions in {where}, which {ran.stopped}"
