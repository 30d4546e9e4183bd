"""Making the students' notebook from a source notebook, with nbgrader's generate_assignment."""

import copy
import logging
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from marginlab_grader.notebook.cells import Notebook, dump_notebook, parse_notebook
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically


class _FirstError(logging.Handler):
    """nbgrader logs the cause of a failure, and raises an exception that does not hold it."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Traceback") and not self.cause:
            lines = record.getMessage().splitlines()
            self.cause = [line for line in lines if "Error: " in line][-1].partition(": ")[2]


def student_notebook(lesson: str, source: Notebook, release: str | None = None) -> str:
    """The text of the released notebook. It is made aside, so that a failure deletes nothing."""
    source = copy.deepcopy(source)
    log, errors = logging.Logger("generate_assignment"), _FirstError()
    log.addHandler(errors)
    with tempfile.TemporaryDirectory() as folder:
        root, name = Path(folder).resolve(), f"{lesson}/{lesson}.ipynb"
        try:
            stamp(source, lesson, release)
            write_atomically(root / "source" / name, dump_notebook(source))
            config = Config({"SaveCells": {"enabled": False}})
            course = CourseDirectory(root=str(root), assignment_id=lesson)
            GenerateAssignment(course, no_database=True, config=config, log=log).start()
        except (NbGraderException, KeyError, ValueError) as error:
            cause = errors.cause or str(error).strip().splitlines()[0]
            raise UserError(f"nbgrader cannot release solutions/{lesson}: {cause}") from None
        return dump_notebook(parse_notebook((root / "release" / name).read_bytes()))
