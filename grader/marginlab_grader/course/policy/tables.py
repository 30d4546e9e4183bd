"""The tables that an instructor keeps in the course, whose rows name a lesson and a student."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Directory
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import header_with, plain_id, read_sheet

TABLE_SUFFIXES = re.compile(r"(\.(csv|tsv|txt|xls[xm]?|ods|numbers))+$", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    where: str  # the file and the row
    lesson: str
    student: str
    value: str
    is_known: bool  # without a roster, a student is unknown until they hand something in


def read_table(course: Course, directory: Directory, name: str, column: str) -> Iterator[Line]:
    """Each row of the table with the columns `student`, `lesson` and `column`, if there is one."""
    if (path := _file_of(course, name)) is None:
        return
    name = path.name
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


def _files_read(course: Course, name: str) -> list[Path]:
    path = course.root / name
    return [each for each in (path, path.with_suffix(".xlsx")) if each.exists()]


def _file_of(course: Course, name: str) -> Path | None:
    """A table that is passed over for its name would change marks in silence."""
    files = _files_read(course, name)
    if len(files) > 1:
        raise UserError(f"The course has both {files[0].name} and {files[1].name}. Keep one.")
    if not files and (near := describe_misnamed(course, name)):
        raise UserError(near[0])
    return files[0] if files else None


def describe_misnamed(course: Course, name: str) -> list[str]:
    """A line for each file in the course that looks like this table, and is not read."""
    stem, read, lines = Path(name).stem, _files_read(course, name), []
    for path in sorted(course.root.iterdir()):
        is_a_lock = path.name.startswith(("~$", "."))  # as a spreadsheet keeps beside an open file
        is_a_table = TABLE_SUFFIXES.search(path.name) or path.name.casefold() == stem
        words = re.findall(r"[^\W\d_]+", path.name.casefold())
        is_near = any(
            stem[:-1] in word or SequenceMatcher(None, word, stem).ratio() >= 0.85 for word in words
        )
        if not (is_a_table and is_near and path.is_file()) or is_a_lock:
            continue
        if not any(map(path.samefile, read)):
            advice = f"Move its rows into {read[0].name}" if read else f"Save it as {name}"
            lines.append(f"{path.name} is not read. {advice}, or move it away.")
    return lines
