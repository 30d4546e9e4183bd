"""What a student's folder in submitted/ holds."""

from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest

TIMESTAMP_FILE = "timestamp.txt"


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


def lessons_handed_in(course: Course, asked: list[str] | None) -> list[str]:
    """The lessons asked for, or else those that have submissions."""
    lessons = [each for each in course.lessons(asked) if asked or course.students(each)]
    if not lessons:
        raise UserError("There are no submissions yet. File them with `marginlab collect`.")
    return lessons
