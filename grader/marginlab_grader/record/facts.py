"""Each kind of fact in the record. A later fact about the same thing takes the earlier's place.

The names of these classes and of their fields are stored, so they are part of the record's format.
"""

from msgspec import Struct

from marginlab_grader.course.result import Result
from marginlab_grader.course.roster import Person, Receipt
from marginlab_grader.course.rubrics import Items, Ticks

NOTHING_READABLE = 0  # the number of the attempt of a student whose hand-ins held no file
IN_FORMGRADER = ""  # the marker, since Formgrader does not say who typed


class Fact(Struct, tag=True, omit_defaults=True):
    pass


class Started(Fact):
    course: str  # a secret, random name


class Named(Fact):
    student: str
    person: Person


class Linked(Fact):
    """`other` is another id of this student. If the two are equal, it is its own student again."""

    student: str
    other: str


class ClassList(Fact):
    students: list[str]


class Enrolled(Fact):
    """A student was added, changed or removed through nbgrader."""

    student: str
    columns: list[str | None] | None  # first name, last name, email and the LMS's id


class Received(Fact):
    lesson: str
    student: str
    receipt: Receipt


class LmsLateness(Struct, frozen=True):
    """How many seconds late the LMS calls a hand-in. Both are 0 if it calls it on time."""

    least: int
    most: int
    after: str = ""  # the end of the extension that it counts from; "" for the lesson's due time


class Attempt(Fact):
    """One notebook with the files beside it. It is recorded again when it is amended."""

    lesson: str
    student: str
    number: int
    hand_in: int  # grows as work is filed; the same for notebooks that came together
    entry: str = ""  # its name in the download
    notebook: str = ""  # which of the files it is
    files: dict[str, str] = {}  # their digests, by name
    time: str = ""  # as the LMS wrote it
    typed_time: str | None = None  # as a person wrote it, in place of that
    serial: int = 0  # Canvas's attachment id, which grows with time
    late: bool = False  # the LMS says so
    lms_lateness: LmsLateness | None = None
    is_draft: bool = False  # the student had not submitted it
    filed_by: str = ""  # the account that wrote it into the exchange, if not the student's own
    arrived: str = ""  # in UTC, when it reached the exchange, if that is later than its time
    by_hand: bool = False  # put in submitted/, over whatever was filed before
    problem: str = ""  # what it is, if it is not this lesson's notebook
    answered: int = 0
    work: str = ""  # the digest of its cells' text
    points: float | None = None  # the automatic ones, if it was tried beside others

    @property
    def key(self) -> tuple[str, str, int]:
        return self.lesson, self.student, self.number

    @property
    def written_time(self) -> str:
        return (self.time if self.typed_time is None else self.typed_time).strip()

    @property
    def digest(self) -> str:
        return self.files.get(self.notebook, "")


class Grading(Fact):
    """An attempt's result, and all that it was made from."""

    id: str
    lesson: str
    student: str
    attempt: int
    files: dict[str, str]
    lesson_version: str  # the digest of the marked cells, their points and the tests
    settings: str  # that of the seed, the limits and the files beside the lesson
    points: dict[str, float]  # what each cell was worth
    answers: dict[str, str]  # by cell, the digest of what a manual mark on it belongs to
    notebooks: dict[str, str]  # the digests of the autograded notebooks, by name
    result: Result


class OnAnswer(Fact):
    """What a person gave to one answer, as they met it in one attempt."""

    lesson: str
    student: str
    attempt: int
    cell: str
    answer: str  # its digest; "" if it is not known
    marker: str
    time: str  # in UTC, by the marker's clock; "" from Formgrader
    partners: list[str]  # whose marks and comments the marker saw, and so replaced


class ManualMark(OnAnswer):
    score: float | None  # None if the mark was cleared
    out_of: float
    items: Items = ()  # empty if a number was typed
    got: Ticks = ()


class Comment(OnAnswer):
    """One from Formgrader is the whole text. One from a page replaces only that marker's last."""

    text: str


class ExtraCredit(OnAnswer):
    points: float | None


class Rubric(Fact):
    lesson: str
    cell: str
    items: Items
    out_of: float  # the question's points when the items' points were set


class Dealt(Fact):
    """Which marker's page has which answer."""

    lesson: str  # "" for markers who were named for the lessons to come
    markers: list[str]
    holders: dict[str, dict[str, str]]  # by cell, then by the answer's digest


class Chosen(Fact):
    """`marginlab attempts --use`."""

    lesson: str
    student: str
    attempt: int
    after: int  # the last hand-in that had been filed


class Settled(Fact):
    lesson: str
    doubt: str


class DueDate(Fact):
    """Set through nbgrader, as the next is."""

    lesson: str
    time: str  # in UTC; "" if it was removed


class Granted(Fact):
    lesson: str
    student: str
    days: float


class Flagged(Fact):
    lesson: str
    student: str
    is_flagged: bool  # by Formgrader's button


class DueInLms(Fact):
    lesson: str
    time: str  # in UTC; "" if it has none


class Sent(Fact):
    """What an export for an LMS, or a push, gave it."""

    lesson: str
    student: str
    total: float | None  # None if the student was excused
    maximum: float


class ColumnTitle(Fact):
    """The column of the LMS's sheet that the instructor named for a lesson."""

    lesson: str
    title: str


class CanvasAssignment(Fact):
    lesson: str
    course: str
    assignment: int


class LeftInCanvas(Fact):
    """What marginlab left there, and what it was sending when it was last cut off."""

    course: str
    assignment: int
    user: str
    marks: list[float | str | None]


class EarlierSlots(Fact):
    """What the markers' pages of release 1.1 called each student's cells."""

    lesson: str
    slots: dict[str, tuple[str, str]]


class QuizChoice(Struct, omit_defaults=True):
    text: str
    mistakes: list[str] = []  # the known mistakes that give this result
    hint: str = ""  # the mistake's question, if there is just one
    results: list[str] = []  # on this input, of the student's answer and then of the changed one


class QuizQuestion(Struct, omit_defaults=True):
    """It has either a case to work by hand, or the student's code with one line changed."""

    exercise: str
    signature: str
    description: str
    section: str
    choices: dict[str, QuizChoice]  # by letter
    right: str
    given: str = ""
    code: str = ""
    line: int = 0  # the one that was changed
    was: str = ""


class QuizSheet(Fact):
    """This is one student's quiz, as it was printed. It is never replaced."""

    lesson: str
    student: str
    code: str  # printed on it, and in its row of answers.csv
    questions: list[QuizQuestion]


class QuizAnswers(Fact):
    lesson: str
    student: str  # the id on the sheet
    letters: str  # "" if the student was absent


class Snapshot(Struct, frozen=True):
    """A standing, as far as is needed to see that it has moved, and why."""

    status: str
    points: float  # given so far, less any penalty
    maximum: float
    penalty: float
    cells: dict[str, list[float | None]]  # worth, automatic, by hand and extra credit
    attempt: str  # digests of what the automatic marks came from
    lesson: str = ""
    fingerprint: str = ""
    grader: str = ""
    excused: list[str] = []  # cells


class Move(Fact):
    time: str
    lesson: str
    student: str
    was: str
    now: str
    why: str
    state: Snapshot


AnyFact = (
    (Started | Named | Linked | ClassList | Enrolled | Received | Attempt | Grading)
    | (ManualMark | Comment | ExtraCredit | Rubric | Dealt)
    | (QuizSheet | QuizAnswers)
    | (Chosen | Settled | DueDate | DueInLms | Granted | Flagged)
    | (Sent | ColumnTitle | CanvasAssignment | LeftInCanvas | EarlierSlots | Move)
)
