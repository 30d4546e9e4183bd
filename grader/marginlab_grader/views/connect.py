"""Opening a course's gradebook, and reading its nbgrader_config.py."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import nbgrader.api
from alembic.script import ScriptDirectory
from nbgrader.api import Gradebook
from nbgrader.dbutil import ALEMBIC_DIR

from marginlab_grader.course.folder import CONFIG_FILE, Course, nbgrader_config
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.views.read import BUSY_SECONDS


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    """The gradebook, made if there is none."""
    settings = nbgrader_config(course).CourseDirectory
    if "db_url" in settings:
        raise UserError(f"marginlab keeps marks in gradebook.db: remove db_url from {CONFIG_FILE}.")
    course_id = settings.get("course_id") or "default_course"
    if not course.gradebook_file.exists() or not course.gradebook_file.stat().st_size:
        with course.locked():
            _create(course.private / "new-gradebook.db", course_id).replace(course.gradebook_file)
    with Gradebook(_url(course.gradebook_file), course_id) as book:
        yield book


def _url(path: Path) -> str:
    escaped = path.as_posix().replace("%", "%25").replace("?", "%3F")
    return f"sqlite:///{escaped}?timeout={BUSY_SECONDS}"


def _create(path: Path, course_id: str) -> Path:
    """Made aside, since a gradebook that was killed half-way lacks its version for good."""
    path.unlink(missing_ok=True)
    # nbgrader asks the `alembic` command, which is on the PATH only in an activated venv.
    version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    with mock.patch.object(nbgrader.api, "get_alembic_version", lambda: version):
        Gradebook(_url(path), course_id).close()
    return path
