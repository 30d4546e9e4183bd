"""The people in an LMS's sheet, and the rows that belong to each of the course's students."""

from collections.abc import Sequence
from dataclasses import dataclass

from marginlab_grader.course.names import loose, same_name
from marginlab_grader.course.people import Links
from marginlab_grader.course.roster import Person
from marginlab_grader.plumbing.sheets import Row, Sheet
from marginlab_grader.standings.rows import LessonStandings

EMAIL_TITLES = ("email", "email address", "e-mail")


@dataclass
class Listed:
    person: Person
    rows: list[Row]  # a student in two sections has two


def listed_in(sheet: Sheet, people: Sequence[tuple[int, Row, Person]]) -> dict[str, Listed]:
    """The sheet's people by their ids. An id that stands for two people is refused."""
    listed: dict[str, Listed] = {}
    for number, row, person in people:
        if row == sheet.header:  # where two sections' lists were pasted together
            continue
        if not (identifier := loose(person.key or person.email)):
            raise sheet.error(number, f"{person.name or 'it'} has no id.")
        first = listed.setdefault(identifier, Listed(person, []))
        if not same_name(first.person.name, person.name):
            raise sheet.error(
                number,
                f"{person.key or person.email} is both {first.person.name} and {person.name}.",
            )
        first.rows.append(row)
    return listed


def rows_by_student(
    listed: dict[str, Listed], standings: LessonStandings
) -> tuple[dict[str, list[Row]], list[str]]:
    """Each student's rows, and a note of those who were matched by name alone."""
    students = {row.student: row.person for row in standings.students}
    links = Links({key: each.person for key, each in listed.items()}, students).make()
    rows = {student: list[Row]() for student in students}
    rows |= {student: listed[key].rows for key, student in links.found.items()}
    return rows, links.describe_by_name()


def full_name(first: str, last: str) -> str:
    return f"{first} {last}".strip()


def present(ids: dict[str, str]) -> dict[str, str]:
    return {kind: identifier for kind, identifier in ids.items() if identifier}
