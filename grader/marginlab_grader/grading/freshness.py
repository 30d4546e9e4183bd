"""Whether a stored result still holds. It imports nothing slow, so that a rerun is quick."""

import hashlib
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import astuple
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from marginlab_grader.course import Course
from marginlab_grader.grading.limits import MEGABYTE
from marginlab_grader.grading.result import Result, read_result

TIMESTAMP_FILE = "timestamp.txt"
SUBMISSIONS = """
    FROM submitted_assignment AS submission
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = ?
    JOIN submitted_notebook AS notebook ON notebook.assignment_id = submission.id
"""
AUTO_SCORES = f"""
    SELECT submission.student_id, base_cell.name, grade.auto_score {SUBMISSIONS}
    JOIN grade ON grade.notebook_id = notebook.id
    JOIN base_cell ON base_cell.id = grade.cell_id
"""
LATE_OR_PENALISED = f"""
    SELECT 1 {SUBMISSIONS}
    WHERE submission.timestamp > assignment.duedate OR notebook.late_submission_penalty IS NOT NULL
"""


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents)).hexdigest()


@cache
def grader_digest() -> str:
    """Changes with any of marginlab's code or public keys."""
    specs = map(find_spec, ("marginlab", "marginlab_reference", "marginlab_grader"))
    files = [
        path
        for folder in (Path(spec.origin).parent for spec in specs if spec and spec.origin)
        for path in sorted([*folder.rglob("*.py"), *folder.glob("keys/*.json")], key=Path.as_posix)
        if "course_files" not in path.relative_to(folder).parts
    ]
    return digest(*(path.read_bytes() for path in files))


def submitted_file(course: Course, student: str, lesson: str) -> Path | None:
    """LESSON.ipynb; failing that, the only notebook or the only file in the student's folder."""
    named = course.submitted(student, lesson)
    if named.is_file():
        return named
    files = [path for path in named.parent.glob("[!.]*") if path.is_file()]
    files = [path for path in files if path.name != TIMESTAMP_FILE]
    files = [path for path in files if path.suffix == ".ipynb"] or files
    return files[0] if len(files) == 1 else None


class Submission:
    """What a student's folder holds at this moment."""

    def __init__(self, course: Course, student: str, lesson: str) -> None:
        self.student, self.path = student, submitted_file(course, student, lesson)
        self.content: bytes | None = None
        if self.path:
            most = min(self.path.stat().st_size, int(course.limits.notebook_mb * MEGABYTE))
            with self.path.open("rb") as file:
                self.content = file.read(most + 1)
        stamp = course.submitted(student, lesson).with_name(TIMESTAMP_FILE)
        self.timestamp = stamp.read_bytes() if stamp.is_file() else b""
        self.digest = digest(self.content or b"")


class Freshness:
    def __init__(self, course: Course, lesson: str) -> None:
        self._course, self._lesson = course, lesson
        settings = f"{course.seed()} {list(map(float, astuple(course.limits)))} {grader_digest()}"
        self._inputs = digest(course.source(lesson).read_bytes(), settings.encode())
        self._recorded: dict[str, dict[str, float | None]] = defaultdict(dict)
        for student, name, score in _query(course, AUTO_SCORES, lesson):
            self._recorded[student][name] = score

    def fingerprint(self, submission: Submission) -> str:
        return digest(self._inputs.encode(), submission.digest.encode(), submission.timestamp)

    def current_result(self, student: str) -> Result | None:
        """The student's result, unless an input has changed or the gradebook disagrees with it."""
        notebook = self._course.autograded(student, self._lesson)
        result = read_result(notebook)
        if result is None or result.scores != self._recorded[student] or not notebook.is_file():
            return None
        submission = Submission(self._course, student, self._lesson)
        return result if result.fingerprint == self.fingerprint(submission) else None


def lateness_matters(course: Course, lesson: str) -> bool:
    return bool(_query(course, LATE_OR_PENALISED, lesson))


def _query(course: Course, query: str, lesson: str) -> list[Any]:
    """Read the gradebook without nbgrader, whose import takes longer than a whole rerun."""
    if not course.gradebook_file.is_file():
        return []
    with closing(sqlite3.connect(course.gradebook_file, timeout=60)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'grade'").fetchall():
            return []
        return database.execute(query, (lesson,)).fetchall()
