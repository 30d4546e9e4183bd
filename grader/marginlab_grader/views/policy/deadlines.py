"""Each student's due times, from marginlab.toml and extensions.csv, or else from nbgrader."""

from datetime import UTC, datetime
from functools import cache

from marginlab_grader.course.folder import Course
from marginlab_grader.course.policy.extensions import read_extensions
from marginlab_grader.course.policy.late import DAY, LatePolicy
from marginlab_grader.course.roster import Roster
from marginlab_grader.course.submission import TIMESTAMP_FILE, time_in
from marginlab_grader.views import read


class Deadlines:
    def __init__(self, course: Course, roster: Roster) -> None:
        self._course, self.policy = course, course.late or LatePolicy()
        self.extensions = read_extensions(course, roster)
        due = read.due_dates(course) | course.due_times()
        in_order = sorted(due, key=lambda lesson: (due[lesson].astimezone(UTC), lesson))
        self.lessons = {lesson: due[lesson].astimezone(course.timezone) for lesson in in_order}
        self._recorded = cache(lambda lesson: read.times_and_extensions(course, lesson))

    def is_excused(self, lesson: str, student: str) -> bool:
        extension = self.extensions.get((lesson, student))
        return extension is not None and extension.days is None

    def extension(self, lesson: str, student: str) -> float:
        if extension := self.extensions.get((lesson, student)):
            return extension.days or 0.0
        return self._recorded(lesson).get(student, ("", 0.0))[1]

    def due(self, lesson: str, student: str) -> datetime:
        return self.lessons[lesson] + self.extension(lesson, student) * DAY

    def is_closed(self, lesson: str, student: str) -> bool:
        """Whether their last day has passed, so that nothing handed in now could earn a point."""
        return lesson in self.lessons and self.policy.is_too_late(
            self.policy.days_late(datetime.now(UTC), self.due(lesson, student))
        )

    def time_of(self, lesson: str, student: str) -> str:
        """Of the work in submitted/: its own, or one that a person typed into the gradebook."""
        time = time_in(self._course.handed_in(student, lesson))
        if time or (self._course.root / "autograded" / student / lesson / TIMESTAMP_FILE).exists():
            return time
        return self._recorded(lesson).get(student, ("", 0.0))[0]
