"""Moodle: the names in its download, and its offline grading worksheet filled in."""

import re
from collections import defaultdict
from pathlib import Path

from marginlab_grader.course.roster import is_anonymous, same_name
from marginlab_grader.course.standing import ClassStanding, Standing
from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.fill import fill_column
from marginlab_grader.lms.moodle_worksheet import Worksheet
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches
from marginlab_grader.lms.sheets import Row, Sheet, as_text
from marginlab_grader.plumbing.errors import UserError

MOODLE = re.compile(
    r"(?P<folder>(?P<name>.+)_(?P<id>\d+))_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)


def moodle_owners(entries: list[Entry]) -> Owners:
    return {
        entry: Owner(
            match["id"],
            match["name"],
            folder=f"{match['folder']}_assignsubmission_file_",
            file=match["file"] or "",
        )
        for entry, match in outermost_matches(MOODLE, entries).items()
    }


def moodle_sheet(standings: ClassStanding, path: Path | None) -> tuple[Sheet, list[str]]:
    if path is None:
        raise UserError("Moodle needs --sheet FILE: the assignment's grading worksheet.")
    worksheet = Worksheet.read(path)
    sheet, lines = worksheet.sheet, list(worksheet.participants.values())
    column, maximum_column = worksheet.grade_and_maximum_columns()
    maxima = {standings.maximum}
    if maximum_column is not None:
        maxima = {sheet.maximum(line[maximum_column]) for line in lines}
    if len(maxima) != 1:
        raise UserError(f"{path}: the rows do not share one maximum grade. Download it again.")
    by_email = defaultdict(list)
    for line in lines:
        by_email[worksheet.email(line)].append(line)
    by_email.pop("", None)
    rows_of = {row.student: _rows(worksheet, by_email, row) for row in standings.students}
    if not any(rows_of[row.student] for row in standings.students if row.status != "missing"):
        raise UserError(
            f"No student of {standings.lesson} matches a row of {path}. Moodle's numbers differ "
            "between assignments: is it this assignment's worksheet?"
        )
    notes = fill_column(sheet, column, maxima.pop(), standings, rows_of, capped=True)
    if maximum_column is None:
        notes.append(f"{path} has no Maximum Grade column, so marks are not scaled")
    if (name := worksheet.name_column()) is not None:
        for line in lines:
            line[name] = as_text(line[name])
    return sheet, notes


def _rows(worksheet: Worksheet, by_email: dict[str, list[Row]], row: Standing) -> list[Row]:
    if not (row.receipt and row.receipt.system == "Moodle"):
        found = by_email.get(row.person.email or row.student.casefold(), [])
        return found if len(found) == 1 else []
    name, name_column = row.person.name, worksheet.name_column()
    # A group's number may equal some participant's, so the name must agree too.
    line = worksheet.participants.get(row.receipt.lms_id)
    if line and (name_column is None or is_anonymous(name) or same_name(line[name_column], name)):
        return [line]
    if (group := worksheet.sheet.column("Group")) is None:
        return []
    members = worksheet.participants.values()
    return [line for line in members if same_name(line[group], name)]
