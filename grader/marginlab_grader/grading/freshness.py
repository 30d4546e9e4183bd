"""Whether a stored result still holds. It imports nothing slow, so that a rerun is quick."""

import hashlib
from dataclasses import astuple
from functools import cache
from pathlib import Path

from marginlab_grader.course import Course
from marginlab_grader.gradebook.read import grades
from marginlab_grader.grading.limits import MEGABYTE
from marginlab_grader.grading.result import Result, read_result
from marginlab_grader.installed import package_files

TIMESTAMP_FILE = "timestamp.txt"


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents)).hexdigest()


@cache
def grader_digest() -> str:
    """Changes with any of marginlab's code or public keys."""
    return digest(*package_files().values())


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
        self.grades = grades(course, lesson)

    def fingerprint(self, submission: Submission) -> str:
        return digest(self._inputs.encode(), submission.digest.encode(), submission.timestamp)

    def current_result(self, student: str) -> Result | None:
        """The student's result, unless an input has changed or the gradebook disagrees with it."""
        notebook = self._course.autograded(student, self._lesson)
        result = read_result(notebook)
        recorded = {name: grade.auto for name, grade in self.grades[student].items()}
        if result is None or result.scores != recorded or not notebook.is_file():
            return None
        submission = Submission(self._course, student, self._lesson)
        return result if result.fingerprint == self.fingerprint(submission) else None
