"""Reading a class list: any LMS's sheet, or a plain table."""

from collections.abc import Callable
from pathlib import Path

from marginlab_grader.course.roster import Person
from marginlab_grader.lms import blackboard, brightspace, canvas
from marginlab_grader.lms.class_lists import EMAIL_TITLES, Listed, full_name, listed_in, present
from marginlab_grader.lms.moodle import worksheet
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import FindHeader, Row, Sheet, header_with, read_sheet


def _plain_people(sheet: Sheet) -> dict[str, Listed]:
    people = []
    for number, row in sheet.numbered():
        key = sheet.identifier(sheet.cell(row, "student"), number)
        if not key:
            raise sheet.error(number, "its student is empty.")
        name, email = sheet.cell(row, "name").removeprefix("'"), sheet.cell(row, *EMAIL_TITLES)
        email = email.casefold() if "@" in email else ""  # "none" is nobody's address
        person = Person(key, name, email, section=sheet.cell(row, "section"))
        people.append((number, row, person))
    return listed_in(sheet, people)


def _moodle_gradebook_people(sheet: Sheet) -> dict[str, Listed]:
    people = []
    for number, row in sheet.numbered():
        name = full_name(sheet.cell(row, "First name"), sheet.cell(row, "Last name", "Surname"))
        ids = present({"ID number": sheet.identifier(sheet.cell(row, "ID number"), number)})
        email = sheet.cell(row, "Email address").casefold()
        people.append((number, row, Person("", name, email, ids=ids)))
    return listed_in(sheet, people)


KINDS: dict[str, tuple[FindHeader, Callable[[Sheet], dict[str, Listed]]]] = {
    "a plain roster": (header_with({"student", "name"}), _plain_people),
    "Canvas's gradebook": (canvas.find_header, canvas.canvas_people),
    "Brightspace's grades": (brightspace.find_header, brightspace.brightspace_people),
    "Moodle's gradebook": (header_with({"first name", "email address"}), _moodle_gradebook_people),
    "Blackboard's Grade Centre": (blackboard.find_header, blackboard.blackboard_people),
    "Moodle's grading worksheet": (worksheet.find_header, worksheet.worksheet_people),
}


FORMATS = {  # of the sheets that take marks
    "Canvas's gradebook": "canvas",
    "Brightspace's grades": "brightspace",
    "Blackboard's Grade Centre": "blackboard",
    "Moodle's grading worksheet": "moodle",
}


def _read(path: Path) -> tuple[str, Sheet]:
    def first_that_fits(rows: list[Row]) -> tuple[str, int | None]:
        starts = ((kind, find_header(rows)) for kind, (find_header, _) in KINDS.items())
        return next((each for each in starts if each[1] is not None), ("", None))

    expected = "an LMS's gradebook sheet, or a table with the columns student and name"
    sheet = read_sheet(path, expected, lambda rows: first_that_fits(rows)[1])
    return first_that_fits([sheet.header, *sheet.rows])[0], sheet


def format_of_sheet(path: Path) -> str:
    """The `--format` that fills it in, or "" if it is only a class list."""
    kind, sheet = _read(path)
    if FORMATS.get(kind) == "moodle" and not worksheet.Worksheet(sheet).is_for_grading:
        raise UserError(f"{path.name} is no sheet of an LMS, and no class list.")
    return FORMATS.get(kind, "")


def read_roster(path: Path) -> tuple[str, list[Person]]:
    """What kind of file it is, and who is in it."""
    kind, sheet = _read(path)
    if not (listed := KINDS[kind][1](sheet)):
        raise UserError(f"{path} lists no student. Nothing was changed.")
    nameless = [each for each in listed.values() if not each.person.name]
    if 0 < len(nameless) < len(listed):  # such as a line of totals
        number = sheet.row_numbers[sheet.rows.index(nameless[0].rows[0])]
        raise sheet.error(number, "it has no name. Give it one, or remove the row.")
    return kind, [
        each.person for each in listed.values() if not canvas.is_test_student(each.person)
    ]
