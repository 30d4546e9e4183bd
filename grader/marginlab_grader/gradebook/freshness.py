"""Whether a stored result still holds. It imports nothing slow, so that a rerun is quick."""

from dataclasses import astuple

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import Result, read_result
from marginlab_grader.course.submission import Submission
from marginlab_grader.gradebook.read import grades
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.installed import grader_digest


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
