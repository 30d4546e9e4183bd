"""Who the students are, and under what name each LMS knows their work."""

from dataclasses import dataclass, field, replace

from marginlab_grader.course.names import is_word_for_participant

LASTING_IDS = ("Canvas", "Blackboard", "Brightspace")  # Moodle's differ between assignments
HAND_MADE = "hand-made"
ANONYMOUS_IN_CANVAS = "anon-"


@dataclass
class Person:
    key: str = ""  # the id in the LMS or the zip, where it holds from lesson to lesson
    name: str = ""
    email: str = ""
    has_namesake: bool = False  # so the name alone no longer identifies them
    ids: dict[str, str] = field(default_factory=dict)  # each LMS's, by system or by column
    section: str = ""
    dropped: bool = False  # from the class list, which they were on
    is_blind: bool = False  # the download hid who this is

    @property
    def identifiers(self) -> list[str]:
        return list(filter(None, [self.key, self.email, *self.ids.values()]))

    @property
    def is_anonymous(self) -> bool:
        in_canvas = self.key.startswith(ANONYMOUS_IN_CANVAS) and not self.name
        return self.is_blind or in_canvas or is_word_for_participant(self.name)


@dataclass
class Receipt:
    """What the downloads of one lesson said of one student."""

    system: str
    lms_id: str  # for Moodle, the participant number of this lesson alone
    folder: str = ""  # the name under which Moodle takes feedback back
    notes: list[str] = field(default_factory=list)  # for the instructor to look at
    seen: list[str] = field(default_factory=list)  # digests of the files weighed so far
    group: str = ""  # as the LMS names it
    is_team: bool = False  # the id stands for that group, and is no student's
    # Notes on a hand-in, by its time or else its entry. They last until it is collected again.
    troubles: dict[str, list[str]] = field(default_factory=dict)
    own_due: str = ""  # the due time that the LMS gives this student alone, as it was written
    is_excused: bool = False

    def note(self, text: str, hand_in: str = "") -> None:
        if text:
            notes = self.troubles.setdefault(hand_in, []) if hand_in else self.notes
            notes += [] if text in notes else [text]

    @property
    def all_notes(self) -> list[str]:
        on_hand_ins = (note for notes in self.troubles.values() for note in notes)
        return list(dict.fromkeys([*self.notes, *on_hand_ins]))


@dataclass
class Roster:
    people: dict[str, Person] = field(default_factory=dict)  # by student id
    receipts: dict[str, dict[str, Receipt]] = field(default_factory=dict)  # by lesson, then id
    listed: list[str] = field(default_factory=list)  # the class, as `marginlab roster` last read it
    # Work stays under the id that it was filed under, and counts for the student who has that id.
    same: dict[str, str] = field(default_factory=dict)  # the student, by each of their other ids
    other_ids: dict[str, list[str]] = field(default_factory=dict)  # the same links, by student

    def student_of(self, id_: str) -> str:
        return self.same.get(id_, id_)

    def ids_of(self, student: str) -> list[str]:
        return [student, *self.other_ids.get(student, ())]

    def link(self, student: str, other: str) -> None:
        """Make `other`, with its own other ids, one of the student's. Itself, it stands alone."""
        if (before := self.same.pop(other, None)) is not None:
            self.other_ids[before].remove(other)
        if student != other:
            for each in [other, *self.other_ids.pop(other, [])]:
                self.same[each] = student
                self.other_ids.setdefault(student, []).append(each)

    def id_in(self, lesson: str, student: str) -> str:
        """Which of a student's ids has their receipt for a lesson. An LMS's comes first."""
        receipts = self.receipts.get(lesson, {})
        theirs = [each for each in self.ids_of(student) if each in receipts]
        return min(theirs, key=lambda each: receipts[each].system == HAND_MADE, default=student)

    def receipt(self, lesson: str, student: str) -> Receipt | None:
        return self.receipts.get(lesson, {}).get(self.id_in(lesson, student))

    def person(self, student: str) -> Person:
        """With the ids that their hand-ins show, and what is known under their other ids."""
        person = self.people.get(student) or Person(student)
        filed = (receipts[student] for receipts in self.receipts.values() if student in receipts)
        shown = {each.system: each.lms_id for each in filed if each.system in LASTING_IDS}
        person = replace(person, ids=shown | person.ids)
        for other in map(self.person, self.other_ids.get(student, ())):
            if not other.is_anonymous:
                person.key, person.ids = person.key or other.key, other.ids | person.ids
                person.name, person.email = person.name or other.name, person.email or other.email
        return person

    @property
    def teams(self) -> set[str]:
        filed = self.receipts.values()
        return {name for receipts in filed for name, each in receipts.items() if each.is_team}
