"""Who the students are, and under what name each LMS knows their work."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

LASTING_IDS = ("Canvas", "Blackboard", "Brightspace")  # Moodle's differ between assignments
ANONYMOUS = re.compile(r"(Part[ie]cipante?|Teilnehmer(\W?_?in)?|Deelnemer|Delta[gk][ae]re?)\W*\d*")


@dataclass
class Person:
    key: str = ""  # the id in the LMS or the zip, where it holds from lesson to lesson
    name: str = ""
    email: str = ""
    has_namesake: bool = False  # so the name alone no longer identifies them
    ids: dict[str, str] = field(default_factory=dict)  # each LMS's, by system or by column
    section: str = ""
    dropped: bool = False  # from the class list, which they were on

    @property
    def identifiers(self) -> list[str]:
        return list(filter(None, [self.key, self.email, *self.ids.values()]))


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

    def note(self, text: str) -> None:
        if text and text not in self.notes:
            self.notes.append(text)


@dataclass
class Roster:
    people: dict[str, Person] = field(default_factory=dict)  # by student id
    receipts: dict[str, dict[str, Receipt]] = field(default_factory=dict)  # by lesson, then id
    listed: list[str] = field(default_factory=list)  # the class, as `marginlab roster` last read it

    def person(self, student: str) -> Person:
        """With the ids that their hand-ins show."""
        person = self.people.get(student) or Person(student)
        filed = (receipts[student] for receipts in self.receipts.values() if student in receipts)
        shown = {each.system: each.lms_id for each in filed if each.system in LASTING_IDS}
        return replace(person, ids=shown | person.ids)

    @property
    def teams(self) -> set[str]:
        filed = self.receipts.values()
        return {name for receipts in filed for name, each in receipts.items() if each.is_team}


def name_words(name: str) -> list[str]:
    """A name without the order, accents and punctuation that Moodle's zips may change."""
    letters = re.sub(r"[^\w\s]", "", unicodedata.normalize("NFKD", name.casefold()))
    return sorted(letters.replace("_", " ").split())


def same_name(one: str, other: str) -> bool:
    return name_words(one) == name_words(other)


def is_anonymous(name: str) -> bool:
    """Whether it is what Moodle calls everyone under blind marking."""
    return bool(ANONYMOUS.fullmatch(name))
