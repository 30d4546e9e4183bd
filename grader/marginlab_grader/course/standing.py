"""A student's standing in a lesson, as feedback, the report and the exports all see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from marginlab_grader.course.history import Move
from marginlab_grader.course.policy.late import Lateness
from marginlab_grader.course.policy.partners import Group
from marginlab_grader.course.questions import GivenMark, Question, questions_of
from marginlab_grader.course.result import Hold, Result
from marginlab_grader.course.roster import Attempt, Person, Receipt
from marginlab_grader.notebook.cells import TEST_PREFIX, Notebook
from marginlab_grader.plumbing.words import some_of

StandingStatus = Literal[
    "graded",  # the only one with a total
    "held",  # an answer failed, but the cause may be on the grader's side
    "not yet marked",  # a person has yet to mark something
    "not graded",  # handed in, but `grade` has not run
    "stale",  # something has changed since `grade` ran
    "unreadable",
    "wrong lesson",
    "missing",
    "excused",  # from the whole lesson, by extensions.csv
]


@dataclass(frozen=True)
class Grade:
    auto: float | None
    manual: float | None
    extra: float | None

    @property
    def score(self) -> float | None:
        """None while unmarked."""
        given = self.auto if self.manual is None else self.manual
        return None if given is None else given + (self.extra or 0)


@dataclass
class Standing:
    student: str
    person: Person
    receipt: Receipt | None
    status: StandingStatus = "missing"
    result: Result | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    given: dict[str, GivenMark] = field(default_factory=dict)  # on markers' pages, by cell
    penalty: float = 0.0
    flags: list[str] = field(default_factory=list)
    maximum: float = 0.0  # the lesson's, less what is excused
    excused: list[str] = field(default_factory=list)
    group: Group | None = None
    work_of: str = ""  # the id under which the work is filed and marked; "" if there is none
    work_receipt: Receipt | None = None  # that id's
    lateness: Lateness | None = None  # None unless both the time and the due time are known
    how_late: list[str] = field(default_factory=list)  # the arithmetic, in words for the student

    @property
    def label(self) -> str:
        return f"{self.person.name} ({self.student})" if self.person.name else self.student

    def score(self, cell: str) -> float | None:
        return self.grades[cell].score if cell in self.grades and cell not in self.excused else None

    @property
    def held(self) -> dict[str, Hold]:
        return still_held(self.result, self.grades) if self.result else {}

    @property
    def holds_and_flags(self) -> str:
        holds = [
            f"held for {', '.join(cell.removeprefix(TEST_PREFIX) for cell in cells)}: {hold.cause}"
            for hold, cells in by_cause(self.held.items()).items()
        ]
        return "; ".join([*holds, *self.flags])

    @property
    def so_far(self) -> float | None:
        """The points given so far, less any penalty. None unless the work has been graded."""
        if self.status not in ("graded", "held", "not yet marked"):
            return None
        return self.earned - self.penalty

    @property
    def earned(self) -> float:
        return sum(grade.score or 0 for grade in self.grades.values())

    @property
    def total(self) -> float | None:
        return self.so_far if self.status == "graded" else None


@dataclass(frozen=True)
class Work:
    """One attempt that could count for a student or their group."""

    student: str
    number: int  # 0 for a file in submitted/ that was never filed as an attempt
    attempt: Attempt
    in_place: bool  # in submitted/


@dataclass
class LessonStandings:
    lesson: str
    source: Notebook
    points: dict[str, float]  # by cell, in the lesson's order
    students: list[Standing]
    moves: list[Move] = field(default_factory=list)  # since a command last looked
    lost: list[str] = field(default_factory=list)  # whose files in autograded/ are gone or damaged
    rivals: list[Work] = field(default_factory=list)  # other attempts, which [late] needs marked
    notes: list[str] = field(default_factory=list)  # about the class and its policy

    @cached_property
    def questions(self) -> dict[str, Question]:
        return questions_of(self.source)

    def describe_missing(self) -> list[str]:
        missing = [row.label for row in self.students if row.status == "missing"]
        said = f"{len(missing)} handed in nothing for {self.lesson}: {some_of(missing, 40)}"
        return [said] if missing else []

    @property
    def one_row_for_each_work(self) -> list[Standing]:
        """Partners share their marks, so a marker needs only one of them."""
        rows = sorted(self.students, key=lambda row: row.work_of == row.student)
        once = {row.work_of: row.student for row in rows if row.work_of}
        return [row for row in self.students if once.get(row.work_of) == row.student]

    @property
    def maximum(self) -> float:
        return sum(self.points.values())


def still_held(result: Result, grades: dict[str, Grade]) -> dict[str, Hold]:
    """The holds that no manual mark has settled, by cell."""
    return {cell: hold for cell, hold in result.held.items() if grades[cell].manual is None}


def by_cause(waiting: Iterable[tuple[str, Hold]]) -> dict[Hold, list[str]]:
    """The students, or the cells, that wait for each cause."""
    names = defaultdict(list)
    for name, hold in dict.fromkeys(waiting):
        names[hold].append(name)
    return dict(names)


def flagged_rows(written: list[Standing]) -> list[str]:
    """What an export says of the flags on the rows that it wrote."""
    lines = [f"  {row.label}: {row.holds_and_flags}" for row in written if row.holds_and_flags]
    return [
        f"{len(lines)} of the {len(written)} rows written carry a flag{':' if lines else '.'}",
        *lines,
    ]
