"""`marginlab export`: marks as a table, or filled into an LMS's own sheet."""

from collections import Counter
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.policy.extensions import EXTENSIONS_FILE
from marginlab_grader.course.policy.partners import PARTNERS_FILE
from marginlab_grader.exports.quiz import (
    quiz_standings,
    quiz_table,
    quiz_title,
    refuse_the_homeworks_place,
)
from marginlab_grader.exports.term import term_table
from marginlab_grader.lms.canvas import canvas_sheet
from marginlab_grader.lms.grade_centres import grade_centre_sheet
from marginlab_grader.lms.moodle.upload import moodle_sheet
from marginlab_grader.lms.uploading import WHERE_MARKS_GO
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import check_output, write_atomically
from marginlab_grader.plumbing.sheets import as_text, csv_bytes
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.record.facts import ColumnTitle
from marginlab_grader.standings.rows import LessonStandings, flagged_rows
from marginlab_grader.steps.opening import OpenCourse, opened


class NothingToExport(UserError):
    pass


def export(
    course: Course,
    lessons: list[str],
    file_format: str,
    out: Path,
    sheet: Path | None = None,
    column: str | None = None,
    is_alone: bool = False,
    quiz: bool = False,
) -> list[str]:
    """Write the file, and return what the instructor should be told about it.

    `is_alone` leaves out the sheet's other marks, which may have changed in the LMS since.
    `quiz` writes the marks of the lessons' quizzes in place of their own.
    """
    check_output(out, ".csv")
    if sheet and sheet.resolve() == out.resolve():
        raise UserError("--out would replace the sheet that you downloaded. Choose another name.")
    if (sheet or column) and file_format in ("csv", "term") or column and file_format == "moodle":
        raise UserError("--sheet goes with an LMS's --format, and --column with any but moodle.")
    if out.resolve() in (course.root / EXTENSIONS_FILE, course.root / PARTNERS_FILE):
        raise UserError(f"--out would replace the course's {out.name}. Choose another name.")
    if (column or file_format == "moodle") and len(lessons) > 1:
        raise UserError(f"That export holds one lesson. Name one of {', '.join(lessons)}.")
    with opened(course) as current:
        return _export(current, lessons, file_format, out, sheet, column, is_alone, quiz)


def _export(
    current: OpenCourse,
    lessons: list[str],
    file_format: str,
    out: Path,
    sheet: Path | None,
    column: str | None,
    is_alone: bool,
    quiz: bool,
) -> list[str]:
    record, standings = current.record, [current.standings(lesson) for lesson in lessons]
    # A column that mentions two of these is taken for neither.
    names = current.course.lessons()
    names += [quiz_title(each) for each in names if record.quiz_sheets[each] and not quiz]
    if quiz:
        refuse_the_homeworks_place(
            record, lessons[0], sheet if file_format == "moodle" else None, column
        )
        standings, names = (
            [quiz_standings(record, each) for each in standings],
            list(map(quiz_title, names)),
        )
    filled, content, notes = None, b"", list[str]()
    if file_format == "csv":
        content = quiz_table(standings) if quiz else _table(standings)
    elif file_format == "term":
        content, notes = term_table(standings)
    elif file_format == "canvas":
        filled, notes = canvas_sheet(standings, sheet, column, names)
    elif file_format == "moodle":
        filled, notes = moodle_sheet(standings[0], sheet)
    else:
        filled, notes = grade_centre_sheet(file_format, standings, sheet, column, names)
    for lesson in standings:
        notes += lesson.notes + lesson.rubric_warnings()
        counts = Counter(row.status for row in lesson.students)
        notes.append(f"{lesson.lesson}: " + ", ".join(f"{n} {each}" for each, n in counts.items()))
        if not filled:
            notes += lesson.describe_missing() + flagged_rows(lesson.students)
        if counts["stale"] or counts["not graded"]:
            notes.append("Run `marginlab grade`, then export again.")
    if column and column != record.columns.get(lessons[0]) and not quiz:
        record.add([ColumnTitle(lessons[0], column)])
    if filled and not any(filled.written.values()):
        raise NothingToExport(
            "\n".join([f"There is no mark to export, so {out} was not written.", *notes])
        )
    if filled and is_alone:
        filled.drop_other_marks()
    write_atomically(out, filled.to_bytes() if filled else content)
    for each in () if quiz else standings:
        written = filled.written[each.lesson] if filled else ()
        current.note_sent(each.lesson, [r for r in each.students if r.student in written])
    return [*notes, f"Wrote {out}", WHERE_MARKS_GO[file_format]]


def _table(standings: list[LessonStandings]) -> bytes:
    """A row for each student and lesson. A cell is empty unless its points were really given."""
    cells = list(dict.fromkeys(cell for lesson in standings for cell in lesson.points))
    header = ["student", "name", "lesson", "status", "total", "max", "so_far", "late_penalty"]
    rows = [[*header, *(cell.removeprefix(TEST_PREFIX) for cell in cells), "flags"]]
    for lesson in standings:
        for row in lesson.students:
            numbers = [row.total, row.maximum or lesson.maximum, row.so_far, row.penalty or None]
            numbers += [row.score(cell) for cell in cells]
            texts = map(as_text, [row.student, row.person.name, lesson.lesson, row.status])
            rows.append([*texts, *map(plain_number, numbers), as_text(row.holds_and_flags)])
    return csv_bytes(rows)
