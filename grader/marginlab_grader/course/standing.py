"""A student's standing in a lesson, as feedback, the report and the exports all see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from marginlab_grader.course.history import Move
from marginlab_grader.course.result import Hold, Result
from marginlab_grader.course.roster import Person, Receipt
from marginlab_grader.notebook.cells import TEST_PREFIX, Notebook

StandingStatus = Literal[
    "graded",  # the only one with a total
    "held",  # an answer failed, but the cause may be on the grader's side
    "not yet marked",  # a person has yet to mark something
    "not graded",  # handed in, but `grade` has not run
    "stale",  # something has changed since `grade` ran
    "unreadable",
    "wrong lesson",
    "missing",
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
    penalty: float = 0.0
    flags: list[str] = field(default_factory=list)
    maximum: float = 0.0  # the lesson's, less what is excused
    excused: list[str] = field(default_factory=list)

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
        return sum(grade.score or 0 for grade in self.grades.values()) - self.penalty

    @property
    def total(self) -> float | None:
        return self.so_far if self.status == "graded" else None


@dataclass
class ClassStanding:
    lesson: str
    source: Notebook
    points: dict[str, float]  # by cell, in the lesson's order
    students: list[Standing]
    moves: list[Move] = field(default_factory=list)  # since a command last looked
    lost: list[str] = field(default_factory=list)  # whose files in autograded/ are gone or damaged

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
