"""extensions.csv: who has more time for a lesson, and who is excused from it."""

import re
from dataclasses import dataclass

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Directory
from marginlab_grader.course.policy.tables import Line, read_table
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import NUMBER, THOUSANDS_OR_DECIMALS

EXTENSIONS_FILE = "extensions.csv"
MOST_DAYS = 366


@dataclass(frozen=True)
class Extension:
    days: float | None  # None if the student is excused
    line: Line


def read_extensions(course: Course, directory: Directory) -> dict[tuple[str, str], Extension]:
    """The days that are granted, by lesson and student."""
    found: dict[tuple[str, str], Extension] = {}
    for line in read_table(course, directory, EXTENSIONS_FILE, "days"):
        days = _days(line)
        first = found.setdefault((line.lesson, line.student), Extension(days, line))
        if first.days != days:
            raise UserError(
                f"{line.where}: {line.student} already has {first.line.value!r} for "
                f"{line.lesson} ({first.line.where}). Keep one row."
            )
    return found


def _days(line: Line) -> float | None:
    text = re.sub(r"^['+]| ?days?$", "", line.value.casefold())
    if text == "excused":
        return None
    if THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise UserError(f"{line.where}: {line.value!r} days can be read two ways; retype it.")
    if not NUMBER.fullmatch(text) or (days := float(text.replace(",", "."))) > MOST_DAYS:
        raise UserError(
            f"{line.where}: days must be a number from 0 to {MOST_DAYS}, or excused, "
            f"not {line.value!r}."
        )
    return days
