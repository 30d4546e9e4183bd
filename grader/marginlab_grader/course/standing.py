"""A student's standing in a lesson, as feedback, the report and the exports all see it."""

from dataclasses import dataclass, field
from typing import Literal

from marginlab_grader.course.result import Result
from marginlab_grader.course.roster import Person, Receipt
from marginlab_grader.notebook.cells import Notebook

StandingStatus = Literal[
    "graded",  # the only one with a total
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

    @property
    def label(self) -> str:
        return f"{self.person.name} ({self.student})" if self.person.name else self.student

    @property
    def so_far(self) -> float | None:
        """The points given so far, less any penalty. None unless the work has been graded."""
        if self.status not in ("graded", "not yet marked"):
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

    @property
    def maximum(self) -> float:
        return sum(self.points.values())
