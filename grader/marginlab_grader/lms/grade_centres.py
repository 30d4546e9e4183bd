"""Filling Blackboard's or Brightspace's sheet, whose headers state each column's maximum."""

from collections.abc import Sequence
from pathlib import Path

from marginlab_grader.lms import blackboard, brightspace
from marginlab_grader.lms.class_lists import rows_by_student
from marginlab_grader.lms.columns import Column, asked_for, column_for, named_for
from marginlab_grader.lms.fill import fill_column
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import Sheet, read_sheet
from marginlab_grader.standings.rows import LessonStandings

SYSTEMS = {
    "blackboard": (
        "a download of Blackboard's Grade Centre: no row has the header Username",
        blackboard.find_header,
        blackboard.blackboard_people,
        blackboard.blackboard_columns,
    ),
    "brightspace": (
        "an export of Brightspace's grades: no row has the header OrgDefinedId or Username",
        brightspace.find_header,
        brightspace.brightspace_people,
        brightspace.brightspace_columns,
    ),
}


def grade_centre_sheet(
    system: str,
    lessons: list[LessonStandings],
    path: Path | None,
    title: str | None,
    all_lessons: Sequence[str],
) -> tuple[Sheet, list[str]]:
    kind, find_header, read_people, read_columns = SYSTEMS[system]
    if path is None:
        raise UserError(f"That format needs --sheet FILE: {kind.partition(':')[0]}.")
    sheet = read_sheet(path, kind, find_header)
    sheet.delimiter = ","  # the only one that either takes in a .csv
    listed, columns, notes = read_people(sheet), read_columns(sheet), []
    sheet.other_marks = set(columns)
    for standings in lessons:
        column = _column_that_takes_points(sheet, columns, standings.lesson, all_lessons, title)
        stated = columns[column].maximum
        maximum = sheet.maximum(stated) if stated else standings.maximum
        rows_of, by_name = rows_by_student(listed, standings)
        notes += fill_column(sheet, column, maximum, standings, rows_of) + by_name
        if not stated:
            notes.append(f"{sheet.header[column]!r} states no maximum, so marks are not scaled")
    sheet.keep_as_text("Last Name", "First Name")
    return sheet, notes


def _column_that_takes_points(
    sheet: Sheet, columns: dict[int, Column], lesson: str, lessons: Sequence[str], asked: str | None
) -> int:
    """A calculated column may sum up the lesson's own, so unasked it is only passed over."""
    titles = {i: each.title for i, each in columns.items() if asked or not each.is_calculated}
    usable = {i: title for i, title in titles.items() if not columns[i].refusal}
    meant = asked_for(sheet, titles, asked) if asked else named_for(lesson, titles)
    causes = {
        i: f"{sheet.header[i]!r} takes no marks: {each.refusal}."
        for i, each in columns.items()
        if each.refusal
    }
    if meant and not usable.keys() & meant:
        raise UserError(f"In {sheet.name}, {causes[meant[0]]}")
    try:
        return column_for(sheet, usable, sheet.rows, lesson, lessons, asked)
    except UserError as error:
        raise UserError("\n".join([str(error), *causes.values()])) from None
