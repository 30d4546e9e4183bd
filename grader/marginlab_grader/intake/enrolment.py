"""`marginlab roster`: taking up the class list. Nobody's work or marks are ever removed."""

from copy import deepcopy
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Directory, Links
from marginlab_grader.course.roster import Person
from marginlab_grader.intake.student_ids import StudentIds
from marginlab_grader.lms.rosters import read_roster
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.facts import Linked, Named
from marginlab_grader.steps.opening import opened

MOST_NAMED = 40


def import_roster(course: Course, path: Path) -> list[str]:
    kind, people = read_roster(path)
    return take_roster(course, people, kind)


def join_ids(course: Course, one: str, other: str) -> list[str]:
    """`roster --same`. The id that stays is the roster's, or else the first."""
    with opened(course) as current:
        record, roster = current.record, current.record.roster
        if one == other and one in roster.same:
            record.add([Linked(one, one)])
            return [f"{one} is a student of its own again."]
        directory, students = Directory(roster, record.ids), []
        for written in (one, other):
            if (found := directory.find(written)) is None:
                raise UserError(f"There is no student {written!r}. The ids are in the export.")
            if found in roster.teams:
                raise UserError(f"{found} is a group. Name its members in partners.csv.")
            students.append(found)
        stays, goes = sorted(
            students, key=lambda id_: (id_ not in roster.listed, roster.person(id_).is_anonymous)
        )
        if stays == goes:
            return [f"{one} and {other} are one student already: {stays}."]
        record.add([Named(stays, roster.people.get(stays) or Person(stays)), Linked(stays, goes)])
    return [
        f"{goes} is {stays}, and its work and marks are now theirs.",
        f"To undo that: marginlab roster --same {goes} {goes}",
    ]


def take_roster(
    course: Course, people: list[Person], kind: str, is_whole: bool = True
) -> list[str]:
    """Returns what the instructor should be told. A part of the class drops nobody."""
    with opened(course) as current:
        record = current.record
        roster, teams = deepcopy(record.roster), record.roster.teams
        with_work = set(map(roster.student_of, record.with_work))
        ids = StudentIds(roster, record.ids)
        known = ids.known(record.ids)
        newcomers = {str(place): person for place, person in enumerate(people)}
        links = Links(newcomers, known, roster.same).make()
        before, roster.listed = set(map(roster.student_of, roster.listed)), []
        for place, person in newcomers.items():
            if student := links.found.get(place):
                roster.people[student] = _updated(roster.person(student), person)
            roster.listed.append(student or ids.add(person))
        roster.listed = list(dict.fromkeys([*roster.listed, *([] if is_whole else sorted(before))]))
        listed = set(roster.listed)
        for student in before - listed:
            roster.people[student].dropped = True
        record.add(record.news_in(roster))
    said = {
        "Added": listed - before if before else set(),
        "Dropped, with their work and marks kept": before - listed,
        "Handed work in, but are not on it": with_work - listed - before - teams,
    }
    return [
        f"The roster has {len(listed)} students, from {kind}.",
        *(f"{what}: {some_of(sorted(who), MOST_NAMED)}" for what, who in said.items() if who),
        *links.describe_by_name(),
    ]


def _updated(known: Person, new: Person) -> Person:
    is_known_by_name = not known.key and known.name  # to Moodle, whose downloads have no other id
    is_another_id = known.key and new.key not in ("", known.key, *new.ids.values())
    return Person(
        known.key or new.key,
        known.name if is_known_by_name else new.name or known.name,
        new.email or known.email,
        known.has_namesake,
        known.ids | new.ids | ({"roster": new.key} if is_another_id else {}),
        new.section or known.section,
    )
