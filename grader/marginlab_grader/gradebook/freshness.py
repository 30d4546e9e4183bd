"""Whether a stored result still holds. It imports nothing slow, so that a rerun is quick."""

from dataclasses import astuple

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import Result, read_result
from marginlab_grader.course.submission import Submission
from marginlab_grader.gradebook.read import grades
from marginlab_grader.notebook.cells import Unreadable, parse_notebook
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.installed import grader_digest


class Freshness:
    def __init__(self, course: Course, lesson: str) -> None:
        self._course, self._lesson = course, lesson
        settings = f"{course.seed()} {list(map(float, astuple(course.limits)))} {grader_digest()}"
        self._inputs = digest(course.source(lesson).read_bytes(), settings.encode())
        self.grades = grades(course, lesson)

    def fingerprint(self, submission: Submission) -> str:
        work = submission.digest + submission.files_digest
        return digest(self._inputs.encode(), work.encode(), submission.timestamp)

    def has_lost_its_files(self, student: str) -> bool:
        return bool(self.grades[student]) and self._stored_result(student) is None

    def _stored_result(self, student: str) -> Result | None:
        notebook = self._course.autograded(student, self._lesson)
        try:
            parse_notebook(notebook.read_bytes())
        except (OSError, Unreadable):
            return None
        return read_result(notebook)

    def current_result(self, student: str) -> Result | None:
        """The student's result, unless an input has changed or the gradebook disagrees with it."""
        result = self._stored_result(student)
        recorded = {name: grade.auto for name, grade in self.grades[student].items()}
        if result is None or result.scores != recorded:
            return None
        submission = Submission(self._course, student, self._lesson)
        return result if result.fingerprint == self.fingerprint(submission) else None
