"""Giving each owner a student id: one for each person, and never one for two."""

import re
import unicodedata
from collections import Counter, defaultdict

from marginlab_grader.course.roster import Person, Roster, is_anonymous, same_name
from marginlab_grader.lms.moodle_worksheet import Worksheet
from marginlab_grader.lms.owners import Owner
from marginlab_grader.plumbing.errors import UserError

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
        self._by_key = {person.key: student for student, person in roster.people.items()}
        self.notes: dict[str, str] = {}

    def by_lms_id(self, owners: dict[str, Owner]) -> dict[str, str]:
        """For systems whose ids hold from one assignment to the next."""
        students = {}
        for key, owner in owners.items():
            student = self._by_key.get(key) or self._known_as(key) or self._new_id(key)
            person = self._roster.people.setdefault(student, Person(key))
            person.name = person.name or owner.name
            students[key] = student
        return students

    def _known_as(self, key: str) -> str | None:
        """A folder named for an existing id is that student, unless the id stands for another."""
        other = self._roster.people.get(key)
        return key if key in self._ids and not (other and other.key) else None

    def by_name(
        self, owners: dict[str, Owner], lesson: str, worksheet: Worksheet | None
    ) -> dict[str, str]:
        """For Moodle, whose numbers differ between assignments: by email if known, else by name."""
        people = self._roster.people
        receipts = self._roster.receipts.get(lesson, {})
        filed = {each.lms_id: student for student, each in receipts.items() if each.folder}
        emails = self._emails(owners, worksheet)
        by_email = {person.email: student for student, person in people.items() if person.email}
        named: dict[str, list[str]] = defaultdict(list)
        for student, person in people.items():
            named[person.name] += [] if person.key else [student]
        names = {number: people[student].name for number, student in filed.items()}
        if worksheet and (column := worksheet.name_column()) is not None:
            names |= {number: row[column] for number, row in worksheet.participants.items()}
        in_lesson = Counter((names | {n: owner.name for n, owner in owners.items()}).values())

        students = {}
        for number, owner in owners.items():
            name, email = owner.name, emails.get(number, "")
            if number in filed and not same_name(people[filed[number]].name, name):
                raise UserError(
                    f"Participant {number} was {people[filed[number]].name} in {lesson}, but is "
                    f"{name} here. Is this another assignment's zip? Nothing was filed."
                )
            namesakes = named[name]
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

    def _emails(self, owners: dict[str, Owner], worksheet: Worksheet | None) -> dict[str, str]:
        if worksheet is None:
            return {}
        emails, column = {}, worksheet.name_column()
        for number, owner in owners.items():
            row = worksheet.participants.get(number)
            if row and column is not None and same_name(row[column], owner.name):
                emails[number] = worksheet.email(row)
        if not emails:
            raise UserError(f"No row of {worksheet.sheet.name} matches this zip's participants.")
        # Two accounts can share an address.
        counts = Counter(map(worksheet.email, worksheet.participants.values()))
        return {number: email for number, email in emails.items() if counts[email] == 1}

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
