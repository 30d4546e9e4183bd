"""Brightspace: the names in its download, and its grade export."""

import re

from marginlab_grader.course.roster import Person
from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.class_lists import EMAIL_TITLES, Listed, full_name, listed_in, present
from marginlab_grader.lms.columns import Column
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches
from marginlab_grader.plumbing.dates import read_time
from marginlab_grader.plumbing.sheets import Sheet, header_with, tidy

BRIGHTSPACE = re.compile(
    r"(?P<folder>(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?!- ).)*\d{4}(?:(?! - ).)*))(?: - (?P<file>.+))?"
)
WITH_A_LOGIN = re.compile(r"\S+ - .+")  # some sites put the user name before the name
COLUMN = re.compile(
    r"(?i)(?P<title>.+?) Points Grade(?: ?<.*?MaxPoints: ?(?P<maximum>[\d.,]+).*>)?"
)
END_OF_LINE = "End-of-Line Indicator"
find_header = header_with({"orgdefinedid"}, {"username", END_OF_LINE.casefold()})


def brightspace_owners(entries: list[Entry]) -> Owners:
    owners, matches = {}, outermost_matches(BRIGHTSPACE, entries)
    have_logins = all(WITH_A_LOGIN.fullmatch(match["name"]) for match in matches.values())
    for entry, match in matches.items():
        login, _, name = match["name"].partition(" - ") if have_logins else ("", "", match["name"])
        try:
            time, warning = read_time(match["time"]), ""
        except ValueError as why:
            time, warning = None, f"could not read the time {match['time']!r}: {why}"
        owners[entry] = Owner(
            match["id"], name, time, file=match["file"] or "", warning=warning, login=login
        )
    return owners


def brightspace_people(sheet: Sheet) -> dict[str, Listed]:
    people = []
    for number, row in sheet.numbered():
        user, org_id = (
            sheet.identifier(sheet.cell(row, title).removeprefix("#"), number)
            for title in ("Username", "OrgDefinedId")
        )
        name = full_name(sheet.cell(row, "First Name"), sheet.cell(row, "Last Name"))
        ids = present({"Username": user, "OrgDefinedId": org_id})
        email, section = sheet.cell(row, *EMAIL_TITLES).casefold(), sheet.cell(row, "Sections")
        people.append((number, row, Person(user or org_id, name, email, ids=ids, section=section)))
    return listed_in(sheet, people)


def brightspace_columns(sheet: Sheet) -> dict[int, Column]:
    found = {i: COLUMN.fullmatch(tidy(cell)) for i, cell in enumerate(sheet.header)}
    return {i: Column(each["title"], each["maximum"] or "") for i, each in found.items() if each}
