"""`marginlab export`: marks as a table, or filled into an LMS's own sheet."""

from collections import Counter
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import describe_moves
from marginlab_grader.course.standing import ClassStanding, flagged_rows
from marginlab_grader.gradebook.standings import class_standing
from marginlab_grader.lms.canvas import canvas_sheet
from marginlab_grader.lms.moodle import moodle_sheet
from marginlab_grader.lms.sheets import as_text, csv_bytes, plain_number
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import check_output, write_atomically


def export(
    course: Course,
    lessons: list[str],
    file_format: str,
    out: Path,
    sheet: Path | None = None,
    column: str | None = None,
) -> list[str]:
    """Write the file, and return what the instructor should be told about it."""
    check_output(out, ".csv")
    if sheet and sheet.resolve() == out.resolve():
        raise UserError("--out would replace the sheet that you downloaded. Choose another name.")
    if (sheet and file_format == "csv") or (column and file_format != "canvas"):
        raise UserError("--sheet goes with --format canvas or moodle, and --column with canvas.")
    if (column or file_format == "moodle") and len(lessons) > 1:
        raise UserError(f"That export holds one lesson. Name one of {', '.join(lessons)}.")
    standings = [class_standing(course, lesson) for lesson in lessons]
    filled, notes = None, list[str]()
    if file_format == "canvas":
        filled, notes = canvas_sheet(standings, sheet, column)
    elif file_format == "moodle":
        filled, notes = moodle_sheet(standings[0], sheet)
    for lesson in standings:
        notes += describe_moves(lesson.lesson, lesson.moves)
        counts = Counter(row.status for row in lesson.students)
        notes.append(f"{lesson.lesson}: " + ", ".join(f"{n} {each}" for each, n in counts.items()))
        if file_format == "csv":
            notes += flagged_rows(lesson.students)
        if counts["stale"] or counts["not graded"]:
            notes.append("Run `marginlab grade`, then export again.")
    if filled and not filled.marks_written:
        raise UserError(
            "\n".join([f"There is no mark to export, so {out} was not written.", *notes])
        )
    write_atomically(out, filled.to_bytes() if filled else _table(standings))
    return [*notes, f"Wrote {out}"]


def _table(standings: list[ClassStanding]) -> bytes:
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
