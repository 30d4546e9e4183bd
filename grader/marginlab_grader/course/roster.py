"""roster.json: who the students are, and where each filed submission came from."""

import json
import re
import unicodedata
from dataclasses import asdict, dataclass, field

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically

ROSTER_FILE = "roster.json"
ROSTER_FORMAT = 1


@dataclass
class Person:
    key: str = ""  # the id in the LMS or the zip, where it holds from lesson to lesson
    name: str = ""
    email: str = ""
    has_namesake: bool = False  # so the name alone no longer identifies them


@dataclass
class Receipt:
    system: str
    lms_id: str  # for Moodle, the participant number of this lesson alone
    entry: str = ""  # the filed entry's name
    serial: int = 0  # Canvas's attachment id, which grows with time
    late: bool = False  # Canvas's mark
    folder: str = ""  # the name under which Moodle takes feedback back
    notes: list[str] = field(default_factory=list)  # for the instructor to look at
    seen: list[str] = field(default_factory=list)  # digests of the attempts weighed so far


@dataclass
class Roster:
    people: dict[str, Person] = field(default_factory=dict)  # by student id
    receipts: dict[str, dict[str, Receipt]] = field(default_factory=dict)  # by lesson, then id

    @classmethod
    def load(cls, course: Course) -> "Roster":
        path = course.root / ROSTER_FILE
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != ROSTER_FORMAT:
                raise UserError(f"{ROSTER_FILE} is in a newer format; upgrade marginlab.")
            receipts = {
                lesson: {student: Receipt(**each) for student, each in filed.items()}
                for lesson, filed in stored["receipts"].items()
            }
            return cls({name: Person(**each) for name, each in stored["people"].items()}, receipts)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{ROSTER_FILE} is damaged ({error}); restore it.") from None

    def save(self, course: Course) -> None:
        stored = {"format": ROSTER_FORMAT} | asdict(self)
        write_atomically(course.root / ROSTER_FILE, json.dumps(stored, indent=1) + "\n")


def name_words(name: str) -> list[str]:
    """A name without the order, accents and punctuation that Moodle's zips may change."""
    letters = re.sub(r"[^\w\s]", "", unicodedata.normalize("NFKD", name.casefold()))
    return sorted(letters.replace("_", " ").split())


def same_name(one: str, other: str) -> bool:
    return name_words(one) == name_words(other)


def is_anonymous(name: str) -> bool:
    """Whether it is what Moodle calls everyone under blind marking."""
    return bool(re.fullmatch(r"Participant\W*\d*", name))
