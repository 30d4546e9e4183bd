"""Canvas: the names in its download, and its gradebook import file."""

import re
from collections import defaultdict
from itertools import chain, takewhile
from pathlib import Path

from marginlab_grader.course.lessons import LESSONS, topic_of
from marginlab_grader.course.standing import ClassStanding
from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.fill import fill_column
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches
from marginlab_grader.lms.sheets import NUMBER, Row, Sheet, as_text, plain_number, read_sheet
from marginlab_grader.plumbing.errors import UserError

ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)\s*$")
ROUNDED_BY_EXCEL = re.compile(r"\d[.,]?\d*E\+\d+", re.IGNORECASE)
POINTS_ROW = "Points Possible"
CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon_(?P<anonymous>[^\W_]+)|(?P<name>.*?)(?P<late>_LATE)?_(?P<id>\d+))"
    r"_(?:(?P<serial>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)


def canvas_owners(entries: list[Entry]) -> Owners:
    owners, names = {}, defaultdict(set)
    for entry, match in outermost_matches(CANVAS, entries).items():
        lms_id = match["id"] or f"anon-{match['anonymous']}"
        late, serial = bool(match["late"] or match["early"]), int(match["serial"] or 0)
        owners[entry] = Owner(
            lms_id, match["name"] or "", serial=serial, late=late, file=match["file"] or ""
        )
        names[lms_id].add(match["name"])
    # In kim_2026_10_hw.ipynb and lee_2026_10_hw.ipynb the numbers are a date, and no user's id.
    return {} if any(len(each) > 1 for each in names.values()) else owners


def canvas_sheet(
    lessons: list[ClassStanding], path: Path | None, title: str | None
) -> tuple[Sheet, list[str]]:
    kind = "a Canvas gradebook export: no row has the headers Student, ID and Section"
    sheet = read_sheet(path, kind, _find_header) if path else _new_sheet(lessons)
    points = _points_row(sheet)
    by_id, by_any_id = _index(sheet, ["ID"]), _index(sheet, ["ID", "SIS User ID", "SIS Login ID"])
    notes = []
    for standings in lessons:
        column = _column_for(
            sheet, standings.lesson, title or ("" if path else standings.lesson), len(lessons)
        )
        if column == len(sheet.header):
            sheet.header.append(title or standings.lesson)
            notes += [f"Canvas will make a new assignment, {sheet.header[-1]!r}"] if path else []
            for line in sheet.rows:
                line.append(plain_number(standings.maximum) if line is points else "")
        maximum = sheet.maximum(points[column]) if points else standings.maximum
        notes += (
            [] if points else [f"{sheet.name} has no {POINTS_ROW} row, so marks are not scaled"]
        )
        rows_of = {}
        for row in standings.students:
            from_canvas = row.receipt and row.receipt.system == "Canvas"
            found = (by_id if from_canvas else by_any_id).get(
                _plain(row.person.key or row.student), []
            )
            rows_of[row.student] = found if len({tuple(line[:2]) for line in found}) == 1 else []
        notes += fill_column(sheet, column, maximum, standings, rows_of)
    name = sheet.column("Student") or 0
    for line in sheet.rows:
        line[name] = as_text(line[name])
    return sheet, notes


def _find_header(rows: list[Row]) -> int | None:
    titles = ({cell.strip().casefold() for cell in row} for row in rows)
    return next((i for i, row in enumerate(titles) if {"student", "id", "section"} <= row), None)


def _points_row(sheet: Sheet) -> Row | None:
    """Known by its label or, in another language, as numbers above the first student."""
    ids = slice(sheet.column("ID"), (sheet.column("Section") or 0) + 1)
    labelled = (row for row in sheet.rows if POINTS_ROW in map(str.strip, row[:2]))
    above = takewhile(lambda row: not "".join(row[ids]).strip(), sheet.rows)
    numbered = (row for row in above if any(NUMBER.fullmatch(cell) for cell in row[ids.stop :]))
    return next(chain(labelled, numbered), None)


def _new_sheet(lessons: list[ClassStanding]) -> Sheet:
    people = {row.student: row.person for standings in lessons for row in standings.students}
    rows = [[each.name or id_, as_text(each.key or id_), ""] for id_, each in people.items()]
    return Sheet("the sheet", ",", ["Student", "ID", "Section"], [[POINTS_ROW, "", ""], *rows])


def _plain(identifier: str) -> str:
    """An id without the decimals or thousands marks that a spreadsheet may give a number."""
    text = identifier.strip().removeprefix("'").casefold()
    if re.fullmatch(r"\d{1,3}([.,\s']\d{3})+", text):
        return re.sub(r"\D", "", text)
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def _index(sheet: Sheet, titles: list[str]) -> dict[str, list[Row]]:
    index = defaultdict(list)
    columns = [column for column in map(sheet.column, titles) if column is not None]
    for line in sheet.rows:
        if ROUNDED_BY_EXCEL.fullmatch(line[columns[0]].strip()):
            raise UserError(
                f"{sheet.name}: a spreadsheet has rounded the ID of {line[0]!r} to "
                f"{line[columns[0]]}. Use the sheet as Canvas gave it."
            )
        for identifier in {_plain(line[column]) for column in columns} - {""}:
            index[identifier].append(line)
    return index


def _column_for(sheet: Sheet, lesson: str, title: str, n_lessons: int) -> int:
    """The lesson's column; one past the last for a `title` that is new."""
    first = (sheet.column("Section") or 0) + 1
    columns = {i: ASSIGNMENT_ID.sub("", cell) for i, cell in enumerate(sheet.header) if i >= first}
    if title:
        found = [i for i in columns if title.strip() in (columns[i].strip(), sheet.header[i])]
        found = found or [len(sheet.header)]
    else:
        assignments = [i for i in columns if ASSIGNMENT_ID.search(sheet.header[i])]
        found = [i for i in columns if columns[i].strip() == lesson]
        found = found or [i for i in assignments if _lessons_named(columns[i], lesson) == [lesson]]
        if not found and n_lessons == 1 and len(assignments) == 1:
            # A lone column is the lesson's, unless it is another's or holds marks already.
            students = [line for line in sheet.rows if line[sheet.column("ID") or 0].strip()]
            marked = any(re.search(r"\d", line[assignments[0]]) for line in students)
            found = [] if marked or _lessons_named(columns[assignments[0]], lesson) else assignments
    if len(found) != 1:
        titles = "; ".join(
            sheet.header[i] for i in columns if ASSIGNMENT_ID.search(sheet.header[i])
        )
        raise UserError(
            f"Cannot tell which column of {sheet.name} is {lesson}. Export that lesson alone with "
            f"--column TITLE; a new title makes a new assignment. The sheet has: {titles or 'none'}"
        )
    return found[0]


def _lessons_named(title: str, ours: str) -> list[str]:
    words = set(re.findall(r"[a-z0-9]+", title.casefold()))
    return [
        each for each in sorted({*LESSONS, ours}) if set(topic_of(each).lower().split("_")) <= words
    ]
