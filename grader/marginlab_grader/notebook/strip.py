"""Making the students' notebook from a source notebook, with nbgrader's generate_assignment."""

import copy
import logging
import tempfile
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SCHEMA_VERSION
from traitlets.config import Config

from marginlab_grader.notebook.cells import (
    Cell,
    Notebook,
    dump_notebook,
    nbgrader_of,
    parse_notebook,
)
from marginlab_grader.notebook.pictures import plain_name
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically

CLEARING = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "LockCells")
KEPT_METADATA = ("kernelspec", "language_info", "celltoolbar")


class _FirstError(logging.Handler):
    """nbgrader logs the cause of a failure, and raises an exception that does not hold it."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Traceback") and not self.cause:
            lines = record.getMessage().splitlines()
            self.cause = [line for line in lines if "Error: " in line][-1].partition(": ")[2]


def student_notebook(
    lesson: str, source: Notebook, release: str | None = None, settings: Any = None
) -> str:
    """The text of the released notebook. It is made aside, so that a failure deletes nothing.

    `settings` are those of nbgrader_config.py, which may name other delimiters and stubs.
    """
    source = copy.deepcopy(source)
    _refuse_what_cannot_be_graded(lesson, source)
    log, errors = logging.Logger("generate_assignment"), _FirstError()
    log.addHandler(errors)
    with tempfile.TemporaryDirectory() as folder:
        root, name = Path(folder).resolve(), f"{lesson}/{lesson}.ipynb"
        try:
            stamp(source, lesson, release)
            write_atomically(root / "source" / name, dump_notebook(source))
            config = Config(
                {name: {"enabled": False} for name in ("SaveCells", "InstantiateTests")}
            )
            config.merge(
                Config({name: settings[name] for name in CLEARING if name in (settings or {})})
            )
            course = CourseDirectory(root=str(root), assignment_id=lesson)
            GenerateAssignment(course, no_database=True, config=config, log=log).start()
        except (NbGraderException, KeyError, ValueError) as error:
            cause = errors.cause or str(error).strip().splitlines()[0]
            raise UserError(f"nbgrader cannot release solutions/{lesson}: {cause}") from None
        released = parse_notebook((root / "release" / name).read_bytes())
    for cell in released["cells"]:
        _lock_and_clean(cell)
    # The rest may hold the saved state of widgets, with what the reference drew in them.
    kept = {name: value for name, value in released["metadata"].items() if name in KEPT_METADATA}
    return dump_notebook(released | {"metadata": kept})


def _refuse_what_cannot_be_graded(lesson: str, source: Notebook) -> None:
    language = source.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    if not language.lower().startswith("python"):
        raise UserError(f"solutions/{lesson} is in {language}, and marginlab runs only Python.")
    versions = {nbgrader_of(c).get("schema_version") for c in source["cells"] if nbgrader_of(c)}
    if versions & {None, *range(SCHEMA_VERSION)}:
        raise UserError(
            f"solutions/{lesson} has an older nbgrader's metadata. Back it up, and run `nbgrader "
            "update .` in the course's folder."
        )


def _lock_and_clean(cell: Cell) -> None:
    """Only the students' copy is locked, so that the instructor can edit the source."""
    cell["metadata"]["deletable"] = False
    if cell["cell_type"] != "code" and not nbgrader_of(cell).get("solution"):
        cell["metadata"]["editable"] = False
    # nbgrader clears a model answer's text, and leaves the pictures that were pasted into it.
    text = plain_name(cell["source"])
    attached = cell.pop("attachments", {}).items()
    if shown := {name: each for name, each in attached if f"attachment:{plain_name(name)}" in text}:
        cell["attachments"] = shown
