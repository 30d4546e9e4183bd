"""Canvas: the names in its download, and its gradebook sheet."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path

from marginlab_grader.course.roster import ANONYMOUS_IN_CANVAS, Person
from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.class_lists import (
    Listed,
    full_name,
    listed_in,
    present,
    rows_by_student,
)
from marginlab_grader.lms.columns import asked_for, column_for
from marginlab_grader.lms.fill import EXCUSED, fill_column
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches
from marginlab_grader.plumbing.sheets import (
    NUMBER,
    Row,
    Sheet,
    as_text,
    header_with,
    read_sheet,
    tidy,
)
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.standings.rows import LessonStandings

ASSIGNMENT_ID = re.compile(r"\s*[(（]\d+[)）]\s*$")
TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)$")
POINTS_ROW = "Points Possible"
TEST_STUDENT = ("Student, Test", "Test Student")
AFTER_ID = r"_(?:(?P<serial>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon_(?P<anonymous>[^\W_]+)|(?P<name>.*?)(?P<late>_LATE)?_(?P<id>\d+))"
    + AFTER_ID
)
find_header = header_with({"student", "id", "section"}, {"lastname", "firstname", "id", "section"})
TWO_PENALTIES = (
    "These marks have their late penalties already. If Canvas deducts for lateness too, turn that "
    "off before you import them."
)


def canvas_owners(entries: list[Entry], known: Collection[str]) -> Owners:
    readings = {e: _readings(match) for e, match in outermost_matches(CANVAS, entries).items()}
    serials = [only[0].serial for only in readings.values() if len(only) == 1 and only[0].serial]
    usual = statistics.median(serials) if serials else 0
    owners = {entry: _likeliest(each, known, usual) for entry, each in readings.items()}
    names = defaultdict(set)
    for owner in owners.values():
        names[owner.lms_id].add(owner.name)
    # In kim_2026_10_hw.ipynb and lee_2026_10_hw.ipynb the numbers are a date, and no user's id.
    return {} if any(len(each) > 1 for each in names.values()) else owners


def _readings(match: re.Match[str]) -> list[Owner]:
    """A name may end in a number, as in team_1, and a student's file may begin with one."""
    lms_id = match["id"] or ANONYMOUS_IN_CANVAS + match["anonymous"]
    late, serial = bool(match["late"] or match["early"]), int(match["serial"] or 0)
    first = Owner(lms_id, match["name"] or "", serial=serial, late=late, file=match["file"] or "")
    rest = re.fullmatch(AFTER_ID, f"_{first.file}")
    if not rest or late or match["anonymous"]:
        return [first]
    second = Owner(
        str(serial),
        f"{first.name}_{lms_id}",
        None,
        int(rest["serial"] or 0),
        file=rest["file"] or "",
    )
    # A site has more files than users.
    return [first] if rest["serial"] and second.serial < serial / 10 else [first, second]


def _likeliest(readings: list[Owner], known: Collection[str], usual_serial: float) -> Owner:
    """The one with a known id, or else whose file's number is like the others in the download."""
    if len(readings := [each for each in readings if each.lms_id in known] or readings) == 1:
        return readings[0]
    first, second = readings
    chosen = by_length = second if len(first.lms_id) <= 2 < len(second.lms_id) else first
    if usual_serial and second.serial:
        chosen = min(readings, key=lambda each: abs(math.log(each.serial / usual_serial)))
        if chosen is by_length:
            return chosen
    doubt = f"its name could be that of user {first.lms_id} or {second.lms_id}; check whose it is"
    return replace(chosen, warning=doubt)


def canvas_people(sheet: Sheet) -> dict[str, Listed]:
    people = []
    for number, row in sheet.numbered():
        user, sis, login = (
            sheet.identifier(sheet.cell(row, title), number)
            for title in ("ID", "SIS User ID", "SIS Login ID")
        )
        name = sheet.cell(row, "Student").removeprefix("'")
        name = name or full_name(sheet.cell(row, "FirstName"), sheet.cell(row, "LastName"))
        if user:
            ids = present({"Canvas": user, "SIS User ID": sis, "SIS Login ID": login})
            email, section = login.casefold() if "@" in login else "", sheet.cell(row, "Section")
            people.append((number, row, Person(user, name, email, ids=ids, section=section)))
    return listed_in(sheet, people)


def is_test_student(person: Person) -> bool:
    return person.name in TEST_STUDENT and person.ids.keys() - {"SIS Login ID"} == {"Canvas"}


def canvas_sheet(
    lessons: list[LessonStandings], path: Path | None, title: str | None, all_lessons: Sequence[str]
) -> tuple[Sheet, list[str]]:
    kind = "a Canvas gradebook export: no row has the headers Student, ID and Section"
    sheet = read_sheet(path, kind, find_header) if path else _new_sheet(lessons)
    points, listed, notes = _points_row(sheet), canvas_people(sheet), []
    students = [row for each in listed.values() for row in each.rows]
    sheet.other_marks = set(_assignments(sheet))
    for standings in lessons:
        new_title = title or (None if path else standings.lesson)
        titles = _assignments(sheet)
        if new_title and not asked_for(sheet, titles, new_title):
            column = len(sheet.header)
            sheet.header.append(new_title)
            notes += [f"Canvas will make a new assignment, {new_title!r}"] if path else []
            for line in sheet.rows:
                line[column:] = [plain_number(standings.maximum) if line is points else ""]
        else:
            column = column_for(sheet, titles, students, standings.lesson, all_lessons, title)
        maximum = sheet.maximum(points[column]) if points else standings.maximum
        if not points:
            notes.append(f"{sheet.name} has no {POINTS_ROW} row, so marks are not scaled")
        rows_of, by_name = rows_by_student(listed, standings)
        notes += fill_column(sheet, column, maximum, standings, rows_of, excusal=EXCUSED) + by_name
    if any(row.penalty for standings in lessons for row in standings.students):
        notes.append(TWO_PENALTIES)
    sheet.keep_as_text("Student", "LastName", "FirstName")
    return sheet, notes


def _assignments(sheet: Sheet) -> dict[int, str]:
    """Their titles, by column. One that a person added has no id."""
    first = (sheet.column("Section") or 0) + 1
    return {
        i: ASSIGNMENT_ID.sub("", cell)
        for i, cell in enumerate(sheet.header)
        if ASSIGNMENT_ID.search(cell) or (i >= first and not TOTALS.search(cell))
    }


def _points_row(sheet: Sheet) -> Row | None:
    """Known by its label or, in another language, as numbers above the first student."""
    labelled = (row for row in sheet.rows if POINTS_ROW in map(tidy, row))
    above = takewhile(lambda row: not sheet.cell(row, "ID"), sheet.rows)
    numbered = (row for row in above if any(map(NUMBER.fullmatch, row)))
    return next(chain(labelled, numbered), None)


def _new_sheet(lessons: list[LessonStandings]) -> Sheet:
    people = {row.student: row.person for standings in lessons for row in standings.students}
    rows = [[POINTS_ROW, "", ""]]
    for student, each in people.items():
        rows.append(
            [each.name or student, as_text(each.ids.get("Canvas", each.key or student)), ""]
        )
    return Sheet(
        "the sheet", ",", ["Student", "ID", "Section"], rows, list(range(2, len(rows) + 2))
    )
