"""Giving each owner a student id: one for each person, and never one for two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from marginlab_grader.course.names import same_name, words_of
from marginlab_grader.course.people import Links, names_agree
from marginlab_grader.course.roster import HAND_MADE, LASTING_IDS, Person, Roster
from marginlab_grader.lms.moodle.download import name_in
from marginlab_grader.lms.owners import Owner
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of

LONGEST_ID = 60
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class StudentIds:
    def __init__(self, roster: Roster, existing: set[str]) -> None:
        """`existing` are the ids in the gradebook or in submitted/."""
        self._roster = roster
        self._ids = existing | set(roster.people)
        self._taken = {student.casefold() for student in self._ids}
        self.remarks: list[str] = []  # about the download
        self.revealed: list[str] = []

    def known(self, ids: Collection[str]) -> dict[str, Person]:
        """Those of these ids that stand for somebody, and so can be matched."""
        people = {id_: self._roster.person(id_) for id_ in sorted(set(ids) - self._roster.teams)}
        return {id_: person for id_, person in people.items() if not person.is_anonymous}

    def by_lms_id(self, system: str, owners: dict[str, Owner]) -> dict[str, str]:
        """Find the students of a system whose ids stay the same between assignments."""
        roster = self._roster
        listed = {id_ for each in roster.listed for id_ in roster.ids_of(roster.student_of(each))}
        newcomers = {key: _as_person(system, owner) for key, owner in owners.items()}
        is_by_hand = system == HAND_MADE
        links = Links(newcomers, self.known(listed), roster.same).make()
        others = {student: roster.person(student) for student in roster.people.keys() - listed}
        by_key = {person.key: student for student, person in others.items()}
        by_key |= {p.ids[system]: student for student, p in others.items() if system in p.ids}
        # An earlier hand-in under this very id is better evidence than a name on the roster.
        # A user name, as in the exchange, is never taken for a name.
        for key in [k for k in links.by_name if k in by_key or not (owners[k].name or is_by_hand)]:
            links.by_name.remove(key)
            del links.found[key]
        self.remarks += links.describe_by_name()
        students, renamed = {}, []
        for key, new in newcomers.items():
            student = key if is_by_hand and key in listed else links.found.get(key)
            id_ = student or by_key.get(key) or self._known_as(key) or self._new_id(key)
            person = roster.people.setdefault(id_, new)
            person.name, person.ids = person.name or new.name, new.ids | person.ids
            students[key] = roster.student_of(id_)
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

    def of_participants(
        self, lesson: str, participants: dict[str, Person], needed: Collection[str]
    ) -> dict[str, str]:
        """For Moodle, whose numbers differ between assignments: by email if known, else by name.

        Returns the id to file under, for each number that is `needed` or whose student is known.
        """
        roster, filed = self._roster, self._filed(lesson, participants)
        everyone = {number: roster.people[id_] for number, id_ in filed.items()} | participants
        names = Counter(words_of(each.name) for each in everyone.values() if not each.is_anonymous)
        to_match = {
            number: person
            for number, person in participants.items()
            if not person.is_anonymous
            and (number not in filed or self._says_who(person, filed[number]))
        }
        decided = {roster.student_of(id_) for id_ in filed.values()}
        known = self.known([id_ for id_ in roster.people if roster.student_of(id_) not in decided])
        unlisted = {id_ for id_ in known.keys() - set(roster.listed) if not known[id_].dropped}
        links = Links(to_match, known, roster.same, spelt_alike=unlisted).make()
        for number in set(links.by_name) - set(needed):  # a classmate is not worth a guess
            del links.found[number]
        links.by_name = [n for n in links.by_name if n in needed and links.found[n] not in unlisted]
        self.remarks += links.describe_by_name()

        for person in roster.people.values():
            person.has_namesake |= names[words_of(person.name)] > 1
        taken_names = {words_of(roster.people[id_].name) for id_ in known}
        ids, namesakes = dict(filed), []
        for number, new in participants.items():
            student = links.found.get(number)
            is_revealed = number in to_match and number in filed and self._is_blind(filed[number])
            if not student and (is_revealed or number in needed and number not in filed):
                new.has_namesake = names[words_of(new.name)] > 1
                is_shared = new.has_namesake or words_of(new.name) in taken_names
                student = self.add(new, number if is_shared or new.is_anonymous else "")
                namesakes += [student] if is_shared and not new.email else []
            if student and number in filed:
                self.reveal(student, filed[number])
            if student or number in filed:
                ids.setdefault(number, student or "")
                self._note_email(lesson, ids[number], new.email)
        if namesakes:
            self.remarks.append(
                f"These share a name with another student, so each has a row of their own: "
                f"{some_of(namesakes)}. Collect again with --sheet to tell them apart by email."
            )
        return {number: id_ for number, id_ in ids.items() if number in participants}

    def _filed(self, lesson: str, participants: dict[str, Person]) -> dict[str, str]:
        """The ids of the numbers that this lesson has met. Raises if one is now somebody else's."""
        receipts = self._roster.receipts.get(lesson, {})
        filed = {r.lms_id: id_ for id_, r in receipts.items() if r.folder and not r.is_team}
        for number in sorted(filed.keys() & participants.keys()):
            old, new = self._roster.people[filed[number]], participants[number]
            was = old.name, name_in(receipts[filed[number]].folder)
            same_email = new.email and new.email == old.email
            if not (old.is_anonymous or new.is_anonymous or same_email) and not any(
                _could_be_one(new.name, each) for each in was
            ):
                raise UserError(
                    f"Participant {number} was {was[0]} in {lesson}, but is {new.name} here. Is "
                    "this another assignment's zip? Nothing was filed."
                )
        return filed

    def _is_blind(self, id_: str) -> bool:
        return self._roster.people[id_].is_anonymous and id_ not in self._roster.same

    def _says_who(self, new: Person, id_: str) -> bool:
        """Whether it tells who has an id that was made for one lesson, for lack of an email."""
        roster, old = self._roster, self._roster.people[id_]
        is_for_one_lesson = sum(id_ in receipts for receipts in roster.receipts.values()) == 1
        is_a_name_alone = not (old.identifiers or id_ in roster.listed or id_ in roster.same)
        return self._is_blind(id_) or bool(new.email) and is_a_name_alone and is_for_one_lesson

    def _note_email(self, lesson: str, id_: str, email: str) -> None:
        roster, student = self._roster, self._roster.student_of(id_)
        person = roster.people[student]
        person.email = person.email or email
        theirs = {roster.person(each).email for each in roster.ids_of(student)}
        if email and email not in theirs and (receipt := roster.receipt(lesson, id_)):
            receipt.note(f"the worksheet has {email}, not {person.email}; check whose work it is")

    def reveal(self, student: str, other: str) -> None:
        """The work under `other` is this student's. Formgrader lists it under their name."""
        person = self._roster.people[other]
        person.is_blind, person.name = person.is_anonymous, self._roster.people[student].name
        self._roster.link(student, other)
        self.revealed.append(f"{other} is {student}")

    def of_team(self, name: str, taken: Collection[str]) -> str:
        """The id that a group's work is filed under. A group of that name may have had one."""
        teams = self._roster.teams - set(taken)
        earlier = (id_ for id_ in sorted(teams) if self._roster.people[id_].name == name)
        return next(earlier, None) or self.add(Person(name=name))

    def add(self, person: Person, number: str = "") -> str:
        student = self._new_id(person.key or f"{person.name} {number}".lower())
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


def _as_person(system: str, owner: Owner) -> Person:
    ids = {system: owner.lms_id} if system in LASTING_IDS else {}
    if owner.login:
        ids[f"{system} login"] = owner.login
    return Person(owner.lms_id, owner.name, ids=ids)


def _could_be_one(name: str, other: str) -> bool:
    """Moodle may put the group's name in front."""
    with_group = name.endswith(f"-{other}") or other.endswith(f"-{name}")
    return same_name(name, other) or with_group
