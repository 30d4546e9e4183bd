"""What the instructor is told of a run: flags to decide on, and repairs."""

import re
from collections.abc import Iterator

from marginlab.checking.report import PASSED
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.replies import ExerciseRun
from marginlab_grader.autograding.verdicts import Verdicts
from marginlab_grader.notebook.cells import (
    TEST_PREFIX,
    Cell,
    Files,
    is_library_cell,
    tags_of,
    words,
)
from marginlab_grader.notebook.definitions import names_answered, names_defined
from marginlab_grader.sandbox.causes import is_installed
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


def shortcut_flags(submitted: list[Cell], code: str) -> Iterator[str]:
    for pattern, flag in SHORTCUTS.items():
        if re.search(pattern, code, re.MULTILINE):
            yield flag
    if any("skip-execution" in tags_of(cell) for cell in submitted):
        yield "cells are tagged skip-execution; the tag was ignored"


def disagreement_flags(submitted: list[Cell], files: Files, verdicts: Verdicts) -> Iterator[str]:
    """Signs that an answer which fails here worked for the student."""
    failing = [
        name
        for name, result in verdicts.results.items()
        if result.credit < 1 and TEST_PREFIX + name not in verdicts.causes
    ]
    if not failing:
        return
    saved = str([cell.get("outputs") for cell in submitted])
    for name in failing:
        if f"{PASSED} {name}: all " in saved and name not in verdicts.pass_in_public:
            yield f"{name} fails here, but the check that was saved in the notebook passes"
    library = words("\n".join(cell["source"] for cell in submitted if is_library_cell(cell)))
    for name in failing:
        for missing in sorted(_missing_names(verdicts.run.exercises[name]) & library):
            yield f"{name} needs {missing}, perhaps from the folded first cell, which is never run"
    for name in files:
        if name.endswith(".py") and name[:-3].isidentifier() and is_installed(name[:-3]):
            yield f"{name} was not imported, because an installed module has its name"


def exercise_flags(verdicts: Verdicts, cells: list[RebuiltCell]) -> Iterator[str]:
    code = [cell for cell in cells if cell.is_students_code]
    for name, result in verdicts.results.items():
        definitions = [p.text for p in code if name in p.text and name in names_answered(p.text)]
        library = verdicts.run.exercises[name].library
        if library in OPTIMISERS:
            yield f"{name} hands work to {library}"
        elif imported := OPTIMISER_IMPORT.search("\n".join(definitions)):
            yield f"the cell of {name} imports {imported[1]}"
        if result.credit == 1 or TEST_PREFIX + name in verdicts.causes:
            continue
        if result.stage == "stopped":
            yield f"{name}: {result.explanation}"
        if name in verdicts.pass_in_public:
            yield f"{name} passes the visible cases and fails hidden ones"
        defining = {p.text for p in code if name in p.text and name in names_defined(p.text)}
        if definitions and len(defining) > 1 and name not in verdicts.at_the_end:
            yield f"{name} fails, and has more than one definition"
        tried = verdicts.run.exercises[name]
        lacked = any(ran.cause and ran.cause.kind for ran in verdicts.run.cells.values())
        if lacked and result.stage == "raised" and not tried.uses:
            yield f"{name} was never defined, and some cell lacked a module or a file"


def _missing_names(tried: ExerciseRun) -> set[str]:
    errors = [each.message for each in tried.outcomes if each.error == "NameError"]
    return set(re.findall(r"name '(\w+)' is not defined", " ".join(errors)))


def run_repairs(verdicts: Verdicts) -> Iterator[str]:
    if verdicts.mended:
        yield f"ran every cell in order, which {', '.join(verdicts.mended)} needed"
    if verdicts.at_the_end:
        yield f"graded {', '.join(verdicts.at_the_end)} as at the end of the notebook"
    for cell, ran in verdicts.run.cells.items():
        where = (cell.original and cell.original.name) or f"one {cell.role} cell"
        if ran.went_on and ran.line and verdicts.mended:
            yield f"went on past the failing line {ran.line} of {where}"
        if ran.stopped and cell.role not in ("test", "plain test"):
            yield f"ran only the definitions in {where}, which {ran.stopped}"
