"""The tables that an instructor keeps in the course, whose rows name a lesson and a student."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Directory
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import header_with, plain_id, read_sheet


@dataclass(frozen=True)
class Line:
    where: str  # the file and the row
    lesson: str
    student: str
    value: str
    is_known: bool  # without a roster, a student is unknown until they hand something in


def read_table(course: Course, directory: Directory, name: str, column: str) -> Iterator[Line]:
    """Each row of the table with the columns `student`, `lesson` and `column`, if there is one."""
    path = course.root / name
    if not path.exists():
        return _refuse_near_miss(course, path.stem)
    kind = f"a table with the columns student, lesson and {column}"
    sheet = read_sheet(path, kind, header_with({"student", "lesson", column}))
    sheet.name = name
    lessons = cache(lambda word: course.lessons([word]))
    for number, row in sheet.numbered():
        cells = {title: sheet.cell(row, title) for title in ("student", "lesson", column)}
        if empty := [title for title, cell in cells.items() if not cell]:
            raise sheet.error(number, f"its {empty[0]} is empty.")
        written = sheet.identifier(cells["student"], number)
        try:
            (lesson,), student = lessons(plain_id(cells["lesson"])), directory.find(written)
        except UserError as error:
            raise sheet.error(number, str(error)) from None
        if directory.listed and not student:
            raise sheet.error(number, f"there is no student {written!r} on the roster.")
        yield Line(
            f"{name}, row {number}", lesson, student or written, cells[column], bool(student)
        )


def _refuse_near_miss(course: Course, stem: str) -> None:
    """A table that is passed over for its name would change marks in silence."""
    near = re.compile(rf"{stem}?( ?\(\d\))?(\.(csv|tsv|txt|xlsx?|ods|numbers))+", re.IGNORECASE)
    for path in course.root.iterdir():
        if near.fullmatch(path.name):
            raise UserError(
                f'{path.name} is not read. Save it as {stem}.csv ("CSV UTF-8"), or move it away.'
            )
