"""Giving each owner a student id: one for each person, and never one for two."""

import re
import unicodedata
from collections import Counter, defaultdict

from marginlab_grader.course.people import Links, names_agree
from marginlab_grader.course.roster import (
    LASTING_IDS,
    Person,
    Roster,
    is_anonymous,
    name_words,
    same_name,
)
from marginlab_grader.lms.moodle.download import name_in
from marginlab_grader.lms.owners import Owner
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of

LONGEST_ID = 60
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
NAMESAKE = (
    "another student has the same name, so this lesson has a gradebook row of its own; "
    "collect with --sheet to tell such students apart by email"
)


class StudentIds:
    def __init__(self, roster: Roster, existing: set[str]) -> None:
        """`existing` are the ids in the gradebook or in submitted/."""
        self._roster = roster
        self._ids = existing | set(roster.people)
        self._taken = {student.casefold() for student in self._ids}
        people = roster.people.items()
        self._named_only = {p.name: student for student, p in people if not (p.key or p.email)}
        self.notes: dict[str, str] = {}  # by student
        self.remarks: list[str] = []  # about the download

    def by_lms_id(self, system: str, owners: dict[str, Owner]) -> dict[str, str]:
        """For systems whose ids hold from one assignment to the next."""
        roster, listed = self._roster, set(self._roster.listed)
        newcomers = {
            key: Person(key, owner.name, ids={system: key} if system in LASTING_IDS else {})
            for key, owner in owners.items()
        }
        links = Links(newcomers, {student: roster.person(student) for student in listed}).make()
        self.remarks += links.describe_by_name()
        others = {student: roster.person(student) for student in roster.people.keys() - listed}
        by_key = {person.key: student for student, person in others.items()}
        by_key |= {p.ids[system]: student for student, p in others.items() if system in p.ids}
        students, renamed = {}, []
        for key, new in newcomers.items():
            if system == "hand-made" and key in listed:
                links.found[key] = key
            # An earlier hand-in under this very id is better evidence than a name on the roster.
            by_name = key in links.by_name and key in by_key
            student = None if by_name else links.found.get(key)
            students[key] = student or by_key.get(key) or self._known_as(key) or self._new_id(key)
            person = roster.people.setdefault(students[key], new)
            person.name, person.ids = person.name or new.name, new.ids | person.ids
            if system == "Canvas" and student and new.name and not names_agree(new, person):
                renamed.append(f"{new.name} ({student})")
        if renamed:
            self.remarks.append(
                f"Named otherwise than on the roster: {some_of(renamed)}. Canvas's zip gives one "
                "member of a group; list the groups in partners.csv, or use `canvas pull`."
            )
        return students

    def _known_as(self, key: str) -> str | None:
        """A folder named for an existing id is that student, unless the id stands for another."""
        other = self._roster.people.get(key)
        return key if key in self._ids and not (other and other.key) else None

    def by_name(
        self, participants: dict[str, Person], lesson: str, classmates: dict[str, str]
    ) -> dict[str, str]:
        """For Moodle, whose numbers differ between assignments: by email if known, else by name.

        `classmates` are the names of everyone in the worksheet, by number.
        """
        people, listed = self._roster.people, set(self._roster.listed)
        receipts = self._roster.receipts.get(lesson, {})
        filed = {r.lms_id: student for student, r in receipts.items() if r.folder and not r.is_team}
        by_email = {person.email: student for student, person in people.items() if person.email}
        by_email |= {people[student].email: student for student in listed if people[student].email}
        named: dict[str, list[str]] = defaultdict(list)
        on_roster: dict[str, list[str]] = defaultdict(list)
        for student, person in people.items():
            named[person.name] += [student] if student in listed or not person.key else []
            on_roster[str(name_words(person.name))] += [student] if student in listed else []
        names = {number: people[student].name for number, student in filed.items()} | classmates
        in_lesson = Counter((names | {n: each.name for n, each in participants.items()}).values())

        students = {}
        for number, new in participants.items():
            name, email = new.name, new.email
            if number in filed:
                was = people[filed[number]].name, name_in(receipts[filed[number]].folder)
                if not any(_could_be_one(name, each) for each in was):
                    raise UserError(
                        f"Participant {number} was {was[0]} in {lesson}, but is {name} here. Is "
                        "this another assignment's zip? Nothing was filed."
                    )
            namesakes = named[name] or on_roster[str(name_words(name))]
            shared = in_lesson[name] > 1 or any(people[each].has_namesake for each in namesakes)
            student_id = filed.get(number) or by_email.get(email)
            if not student_id and len(namesakes) == 1 and not shared:
                other_email = email and people[namesakes[0]].email
                student_id = None if other_email or is_anonymous(name) else namesakes[0]
            if not student_id:
                shared = shared or bool(namesakes) or is_anonymous(name)
                student_id = self._new_id(f"{name} {number}".lower() if shared else name.lower())
                people[student_id] = Person(name=name)
                if shared and not email and not is_anonymous(name):
                    self.notes[student_id] = NAMESAKE
            for each in [*namesakes, student_id]:
                people[each].has_namesake |= shared
            people[student_id].email = people[student_id].email or email
            students[number] = student_id
        return students

    def of_team(self, name: str) -> str:
        """The id that a group's work is filed under."""
        return self._named_only.get(name) or self.add(Person(name=name))

    def add(self, person: Person) -> str:
        student = self._new_id(person.key or person.name.lower())
        self._roster.people[student] = person
        return student

    def _new_id(self, wanted: str) -> str:
        """Safe as a folder's name on any system, and in Formgrader's pages."""
        text = unicodedata.normalize("NFC", wanted)
        stem = re.sub(r"[^\w.@-]+", "-", text)[:LONGEST_ID].strip(".-@") or "student"
        stem = f"student-{stem}" if WINDOWS_DEVICES.fullmatch(stem) else stem
        student, copies = stem, 1
        while student.casefold() in self._taken:
            copies += 1
            student = f"{stem}-{copies}"
        self._taken.add(student.casefold())
        return student


def _could_be_one(name: str, other: str) -> bool:
    """Moodle may put the group's name in front."""
    with_group = name.endswith(f"-{other}") or other.endswith(f"-{name}")
    return same_name(name, other) or with_group
