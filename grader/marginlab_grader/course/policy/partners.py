"""partners.csv: who worked together on each lesson."""

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Directory
from marginlab_grader.course.policy.tables import Line, read_table
from marginlab_grader.plumbing.errors import UserError

PARTNERS_FILE = "partners.csv"


def read_partners(course: Course, directory: Directory) -> dict[tuple[str, str], Line]:
    """Each student's group, by lesson and student."""
    found: dict[tuple[str, str], Line] = {}
    for line in read_table(course, directory, PARTNERS_FILE, "group"):
        first = found.setdefault((line.lesson, line.student), line)
        if first.value.casefold() != line.value.casefold():
            raise UserError(
                f"{line.where}: {line.student} is already in group {first.value!r} for "
                f"{line.lesson} ({first.where}). Keep one row."
            )
    return found
