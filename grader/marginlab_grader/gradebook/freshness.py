"""Whether a stored result still holds: whether anything that its marks depend on has changed.

That is the attempt, the seed, the limits and the lesson's marked cells. It is never the lesson's
wording, a file's bytes or marginlab's version. Nothing slow is imported, so that a rerun is quick.
"""

from dataclasses import dataclass

from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.releases import lesson_files_digest
from marginlab_grader.course.result import Result, read_result
from marginlab_grader.course.submission import TIMESTAMP_FILE, Submission
from marginlab_grader.gradebook.read import grades
from marginlab_grader.notebook.cells import Unreadable
from marginlab_grader.notebook.digests import marking_digest
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.files import digest


@dataclass(frozen=True)
class Stored:
    result: Result
    lesson: str  # the marking digest of the lesson as it then was
    holds: bool


class Freshness:
    def __init__(self, course: Course, lesson: str) -> None:
        self._course, self._lesson, self._notebooks = course, lesson, course.notebooks(lesson)
        # Only those that the course sets, so that a new limit or default moves no mark.
        limits = {n: float(v) for n, v in vars(course.limits).items() if v != getattr(Limits, n)}
        self._settings = f"{course.seed()} {limits}{lesson_files_digest(course, lesson)}".encode()
        self._marked_by = marking_digest(joined(course.read_sources(lesson)))
        self.grades = grades(course, lesson)

    def fingerprint(self, submission: Submission) -> str:
        work = submission.digest + submission.files_digest
        return digest(self._settings, work.encode(), submission.timestamp)

    def stored(self, student: str) -> Stored | None:
        """None if the student's files in autograded/ are missing or damaged."""
        notebook = self._course.autograded(student, self._lesson, self._notebooks[0])
        try:
            marked_by = marking_digest(
                self._course.read_autograded(student, self._lesson, self._notebooks)
            )
        except (OSError, Unreadable, ValueError, TypeError):
            return None
        if (result := read_result(notebook)) is None:
            return None
        recorded = {name: grade.auto for name, grade in self.grades[student].items()}
        same = result.scores == recorded and marked_by == self._marked_by
        return Stored(result, marked_by, same and self._is_of_this_attempt(result, student))

    def current_result(self, student: str) -> Result | None:
        stored = self.stored(student)
        return stored.result if stored and stored.holds else None

    def _is_of_this_attempt(self, result: Result, student: str) -> bool:
        submission = Submission(self._course, student, self._lesson)
        if result.grader:
            return result.fingerprint == self.fingerprint(submission)
        # Release 1.0's fingerprint takes in its own code, so it can no longer be worked out.
        stamp = self._course.autograded(student, self._lesson).with_name(TIMESTAMP_FILE)
        same_time = (
            not submission.timestamp
            or stamp.is_file()
            and stamp.read_bytes() == submission.timestamp
        )
        return result.submission == submission.digest and same_time
