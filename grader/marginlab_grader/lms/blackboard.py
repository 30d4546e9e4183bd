"""Blackboard: the names in its download, and its Grade Centre's sheet."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from os.path import commonprefix

from marginlab_grader.course.roster import Person
from marginlab_grader.lms.archive import CannotRead, Entry
from marginlab_grader.lms.class_lists import Listed, full_name, listed_in, present
from marginlab_grader.lms.columns import Column
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches
from marginlab_grader.plumbing.sheets import Row, Sheet, header_with, tidy

# The word before the time is "attempt", in the site's language.
BLACKBOARD = re.compile(
    r"(?P<who>.+?)_(?P<word>[^_\d]+)_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_.+|\.txt)"
)
BLACKBOARD_NAME = re.compile(
    r"^[^:：\n]+[:：] *(?P<name>.+) \((?P<id>[^()\s]+)\)\s*$", re.MULTILINE
)
FILE_LINE = re.compile(r"^\s*Filename: *(.+?)\s*$", re.MULTILINE)
# "Title [Total Pts: 15 Score] |4711", in any language.
COLUMN = re.compile(
    r"(?P<title>.*?)\s*\[(?P<label>[^\[\]\d]*)(?P<maximum>\d[\d.,]*)(?P<shown>[^\[\]]*)\]\s*\|\s*\d+"
)
CALCULATED = re.compile(r"[:：]\s*\w")  # "Total Pts: up to 45"
NOT_POINTS = re.compile(r"%|p(er|our|or|ro)[cz]ent|lett|letra|buchstab|text|/", re.IGNORECASE)
USUAL_PLACES = {"Last Name": 0, "First Name": 1, "Username": 2, "Student ID": 3}


def blackboard_owners(entries: list[Entry]) -> Owners:
    """Assignment and user names may both hold underscores, so the split needs evidence."""
    matches = outermost_matches(BLACKBOARD, entries)
    if len({match["word"] for match in matches.values()}) > 1:
        return {}  # such as hw_ada_TIME and hw_bob_TIME, where that word is the student
    assignment = commonprefix([match["who"] for match in matches.values()]).rpartition("_")[0]
    receipts = {entry: _text(entry) for entry, match in matches.items() if match["rest"] == ".txt"}
    names = {}
    for entry, text in receipts.items():
        who, stated = matches[entry]["who"], BLACKBOARD_NAME.search(text)
        if stated and who.endswith(f"_{stated['id']}"):
            assignment, names[who] = who.removesuffix(f"_{stated['id']}"), stated["name"]
    owners = {}
    for entry, match in matches.items():
        with suppress(ValueError):  # no real date, so no name of Blackboard's
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            user, name = match["who"].removeprefix(f"{assignment}_"), names.get(match["who"], "")
            owners[entry] = Owner(
                user, name, time, file=match["rest"][1:], is_receipt=entry in receipts
            )
    listed = {entry: _files_in(text) for entry, text in receipts.items() if entry in owners}
    return _with_listed_files(owners, entries, listed)


def _text(receipt: Entry) -> str:
    with suppress(CannotRead):
        if not receipt.refusal and receipt.size < 2**20:
            return receipt.read().decode(errors="replace")
    return ""


def _files_in(receipt: str) -> list[str]:
    """In any language, each file has two indented lines: its original name, and its name here."""
    return (
        FILE_LINE.findall(receipt) or re.findall(r"(?m)^[ \t]+[^:\n]+: *(.+?)\s*$", receipt)[1::2]
    )


def _with_listed_files(
    owners: Owners, entries: list[Entry], listed: dict[Entry, list[str]]
) -> Owners:
    """A file that Blackboard did not rename belongs to the one receipt that lists it."""
    claims = defaultdict(list)
    for receipt, names in listed.items():
        for name in set(names):
            claims[(*receipt.parts[:-1], name)].append(owners[receipt])
    for entry in entries:
        paths = (entry.parts[:depth] for depth in range(1, len(entry.parts) + 1))
        claimants = next(filter(None, map(claims.get, paths)), [])
        if entry not in owners and len(claimants) == 1:
            owners[entry] = replace(claimants[0], file="", is_receipt=False)
    return owners


def find_header(rows: list[Row]) -> int | None:
    by_column = (i for i, row in enumerate(rows) if any(COLUMN.fullmatch(tidy(c)) for c in row))
    return next(by_column, header_with({"username", "last name", "first name"})(rows))


def blackboard_people(sheet: Sheet) -> dict[str, Listed]:
    translated, people = sheet.column("Username") is None, []
    if translated and any(COLUMN.fullmatch(tidy(cell)) for cell in sheet.header[:4]):
        raise sheet.error(1, "there is no Username column. Use the sheet as Blackboard gave it.")
    for number, row in sheet.numbered():
        last, first, user, student_id = (
            tidy(row[place]) if translated else sheet.cell(row, title)
            for title, place in USUAL_PLACES.items()
        )
        user, student_id = sheet.identifier(user, number), sheet.identifier(student_id, number)
        if not user.endswith("_previewuser"):
            ids = present({"Blackboard": user, "Student ID": student_id})
            people.append((number, row, Person(user, full_name(first, last), ids=ids)))
    return listed_in(sheet, people)


def blackboard_columns(sheet: Sheet) -> dict[int, Column]:
    columns = {}
    for place, cell in enumerate(sheet.header):
        if match := COLUMN.fullmatch(tidy(cell)):
            column = columns[place] = Column(match["title"], match["maximum"])
            has_percents = any(row[place].strip().endswith("%") for row in sheet.rows)
            if CALCULATED.search(match["label"]):
                column.is_calculated = True
                column.refusal = "Blackboard calculates it from other columns"
            elif has_percents or NOT_POINTS.search(match["shown"]):
                column.refusal = (
                    f"it is shown as {match['shown'].strip() or 'a percentage'}, not as points. "
                    "Set its Primary Display to Score, and download the sheet again"
                )
    return columns
