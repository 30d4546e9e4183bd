"""The two things in the gradebook that nbgrader must make itself. Importing it takes seconds."""

from pathlib import Path
from unittest import mock

import nbformat
import nbgrader.api
from alembic.script import ScriptDirectory
from nbgrader import utils
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import ClearSolutions, ComputeChecksums

from marginlab_grader.notebook.cells import Notebook, dump_notebook, grade_id, nbgrader_of


def gradebook_url(path: Path) -> str:
    escaped = path.as_posix().replace("%", "%25").replace("?", "%3F")
    return f"sqlite:///{escaped}"


def create_tables(path: Path, course_id: str) -> None:
    # nbgrader asks the `alembic` command, which is on the PATH only in an activated venv.
    version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    with mock.patch.object(nbgrader.api, "get_alembic_version", lambda: version):
        nbgrader.api.Gradebook(gradebook_url(path), course_id).close()


def source_cells(source: Notebook) -> list[dict[str, object]]:
    """What nbgrader's SaveCells would store, for its own `autograde`."""
    try:
        notebook = nbformat.reads(dump_notebook(source), 4)
        for preprocessor in (ClearSolutions(enforce_metadata=False), ComputeChecksums()):
            notebook, _ = preprocessor.preprocess(notebook, {})
    except Exception:  # `release` and `grade` name the fault
        return []
    cells = {
        grade_id(cell): cell
        for cell in notebook.cells
        if any(map(nbgrader_of(cell).get, ("grade", "task", "solution", "locked")))
    }
    return [
        {
            "name": name,
            "cell_type": cell.cell_type,
            "locked": utils.is_locked(cell),
            "source": cell.source,
            "checksum": nbgrader_of(cell).get("checksum"),
        }
        for name, cell in cells.items()
    ]
