"""Filling in Moodle's grading worksheet."""

from pathlib import Path

from marginlab_grader.course.people import Links
from marginlab_grader.lms.fill import fill_column
from marginlab_grader.lms.moodle.download import name_in
from marginlab_grader.lms.moodle.worksheet import Worksheet
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import Sheet, as_text
from marginlab_grader.standings.rows import LessonStandings


def moodle_sheet(standings: LessonStandings, path: Path | None) -> tuple[Sheet, list[str]]:
    if path is None:
        raise UserError("Moodle needs --sheet FILE: the assignment's grading worksheet.")
    worksheet = Worksheet.read(path)
    sheet, lines = worksheet.sheet, worksheet.participants
    column, maximum_column = worksheet.grade_and_maximum_columns()
    maxima = {standings.maximum}
    if maximum_column is not None:
        maxima = {sheet.maximum(line[maximum_column]) for line in lines.values()}
    if len(maxima) != 1:
        raise UserError(f"{path}: the rows do not share one maximum grade. Download it again.")
    numbers, by_name = _participants(worksheet, standings)
    handed_in = [row for row in standings.students if row.work_of]
    from_moodle = [row for row in handed_in if row.receipt and row.receipt.system == "Moodle"]
    if not any(numbers[row.student] for row in from_moodle or handed_in):
        raise UserError(
            f"No student of {standings.lesson} matches a row of {path}. Moodle's numbers differ "
            "between assignments: is it this assignment's worksheet?"
        )
    rows_of = {student: [lines[each] for each in theirs] for student, theirs in numbers.items()}
    notes = fill_column(sheet, column, maxima.pop(), standings, rows_of, capped=True) + by_name
    if maximum_column is None:
        notes.append(f"{path} has no Maximum Grade column, so marks are not scaled")
    if (name := worksheet.name_column) is not None:
        for line in lines.values():
            line[name] = as_text(line[name])
    return sheet, notes


def _participants(
    worksheet: Worksheet, standings: LessonStandings
) -> tuple[dict[str, list[str]], list[str]]:
    """By the download's own numbers or, for those who were not in it, by who they are."""
    numbers, others = {}, {}
    for row in standings.students:
        numbers[row.student] = list[str]()
        if row.receipt and row.receipt.system == "Moodle":
            name = name_in(row.receipt.folder) or row.person.name
            numbers[row.student], _ = worksheet.whose(row.receipt.lms_id, name)
            if row.person.email and worksheet.has(row.receipt.lms_id, row.person.email):
                numbers[row.student] = [row.receipt.lms_id]  # whatever their name is now
        elif row.status != "missing":
            others[row.student] = row.person
    people = {number: worksheet.person(number) for number in worksheet.participants}
    links = Links(people, others).make()
    numbers |= {student: [number] for number, student in links.found.items()}
    return numbers, links.describe_by_name()
