"""Whether a stored result still holds: whether anything that its marks depend on has changed.

That is the attempt, the seed, the limits and the lesson's marked cells. It is never the lesson's
wording, a file's bytes or marginlab's version. Nothing slow is imported, so that a rerun is quick.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.releases import lesson_files_digest
from marginlab_grader.course.result import Result, read_result
from marginlab_grader.course.standing import Work
from marginlab_grader.course.submission import TIMESTAMP_FILE, Submission
from marginlab_grader.notebook.cells import Files, Unreadable, parse_notebook, points_of
from marginlab_grader.notebook.digests import grading_digest
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.files import digest
from marginlab_grader.views.read import grades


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
        self.source = joined(course.read_sources(lesson))
        self.points, self._marked_by = points_of(self.source), grading_digest(self.source)
        self.stored = cache(self._stored)
        self.grades = grades(course, lesson)

    def fingerprint(self, submission: Submission) -> str:
        work = submission.digest + submission.files_digest
        return digest(self._settings, work.encode(), submission.timestamp)

    def _stored(self, student: str) -> Stored | None:
        """None if the student's files in autograded/ are missing or damaged."""
        found = self._read(self._course.autograded(student, self._lesson, self._notebooks[0]))
        if found is None:
            return None
        result, marked_by = found
        recorded = {name: grade.auto for name, grade in self.grades[student].items()}
        same = result.scores == recorded and marked_by == self._marked_by
        return Stored(result, marked_by, same and self._is_of_this_attempt(result, student))

    def current_result(self, student: str) -> Result | None:
        stored = self.stored(student)
        return stored.result if stored and stored.holds else None

    def shelved(self, work: Work) -> Result | None:
        """The result that is kept for an attempt outside autograded/, if it holds."""
        shelf = self._course.shelf(work.student, self._lesson, work.number)
        found = self._read(shelf / f"{self._notebooks[0]}.ipynb")
        if found is None or found[1] != self._marked_by:
            return None
        number = 0 if work.in_place else work.number
        now = self.fingerprint(Submission(self._course, work.student, self._lesson, number))
        return found[0] if found[0].fingerprint == now else None

    def _read(self, first: Path) -> tuple[Result, str] | None:
        """The result beside a student's first notebook, and the lesson that it was marked by."""
        if (result := read_result(first)) is None:
            return None
        try:
            notebooks = {name: first.with_stem(name).read_bytes() for name in self._notebooks}
            if result.seal == seal_of(notebooks, self._marked_by):
                return result, self._marked_by
            return result, _marked_by(notebooks)
        except (OSError, Unreadable, ValueError, TypeError):
            return None

    def automatic_points(self, work: Work) -> float | None:
        """None until it is marked. Held points count, so that a missing package decides nothing."""
        result = work.in_place and self.current_result(work.student) or self.shelved(work)
        if not result:
            return None
        return sum(filter(None, result.scores.values())) + sum(self.points[c] for c in result.held)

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


def seal_of(notebooks: Files, lesson: str = "") -> str:
    """Spares each later look at a class from parsing its notebooks again, while none changes."""
    return digest((lesson or _marked_by(notebooks)).encode(), *notebooks.values())


def _marked_by(notebooks: Files) -> str:
    return grading_digest(joined({name: parse_notebook(each) for name, each in notebooks.items()}))
