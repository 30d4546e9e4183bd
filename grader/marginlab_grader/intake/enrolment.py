"""`marginlab roster`: taking up the class list. Nobody's work or marks are ever removed."""

from copy import deepcopy
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.people import Links
from marginlab_grader.course.roster import Person
from marginlab_grader.intake.student_ids import StudentIds
from marginlab_grader.lms.rosters import read_roster
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.steps.opening import opened

MOST_NAMED = 40


def import_roster(course: Course, path: Path) -> list[str]:
    kind, people = read_roster(path)
    return take_roster(course, people, kind)


def take_roster(course: Course, people: list[Person], kind: str) -> list[str]:
    """Returns what the instructor should be told."""
    with opened(course) as current:
        record = current.record
        roster, with_work, existing = deepcopy(record.roster), record.with_work, record.ids
        teams = roster.teams
        known = {each: roster.person(each) for each in existing - teams}
        newcomers = {str(place): person for place, person in enumerate(people)}
        links, ids = Links(newcomers, known).make(), StudentIds(roster, existing)
        before, roster.listed = set(roster.listed), []
        for place, person in newcomers.items():
            if student := links.found.get(place):
                roster.people[student] = _updated(known[student], person)
            roster.listed.append(student or ids.add(person))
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
