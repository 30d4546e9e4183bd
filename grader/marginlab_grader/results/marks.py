"""Every student's standing in a lesson, as feedback, the report and the exports all see it."""

from dataclasses import dataclass, field
from typing import Literal

from marginlab_grader.cells import Notebook, points_of, read_source
from marginlab_grader.course import Course
from marginlab_grader.errors import UserError
from marginlab_grader.gradebook import read
from marginlab_grader.gradebook.lateness import apply_late_penalties
from marginlab_grader.grading.freshness import Freshness
from marginlab_grader.grading.result import Result
from marginlab_grader.roster import Person, Receipt, Roster

Standing = Literal[
    "graded",  # the only one with a total
    "not yet marked",  # a person has yet to mark something
    "not graded",  # handed in, but `grade` has not run
    "stale",  # something has changed since `grade` ran
    "unreadable",
    "wrong lesson",
    "missing",
]


@dataclass
class StudentMarks:
    student: str
    person: Person
    receipt: Receipt | None
    status: Standing = "missing"
    result: Result | None = None
    grades: dict[str, read.Grade] = field(default_factory=dict)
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
class LessonMarks:
    lesson: str
    source: Notebook
    points: dict[str, float]  # by cell, in the lesson's order
    students: list[StudentMarks]

    @property
    def maximum(self) -> float:
        return sum(self.points.values())


def lessons_handed_in(course: Course, asked: list[str] | None) -> list[str]:
    """The lessons asked for, or else those that have submissions."""
    lessons = [each for each in course.lessons(asked) if asked or course.students(each)]
    if not lessons:
        raise UserError("There are no submissions yet. File them with `marginlab collect`.")
    return lessons


def lesson_marks(course: Course, lesson: str) -> LessonMarks:
    with course.locked():
        apply_late_penalties(course, lesson)
        source, roster = read_source(course.source(lesson)), Roster.load(course)
        marks = LessonMarks(lesson, source, points_of(source), [])
        freshness, handed_in = Freshness(course, lesson), set(course.students(lesson))
        comments, penalties = read.comments(course, lesson), read.late_penalties(course, lesson)
        enrolled = read.student_names(course)
        for student in sorted(handed_in | set(enrolled)):
            known, (name, email) = (
                roster.people.get(student, Person()),
                enrolled.get(student, ("", "")),
            )
            person = Person(known.key, known.name or name, known.email or email.casefold())
            row = StudentMarks(student, person, roster.receipts.get(lesson, {}).get(student))
            marks.students.append(row)
            if student in handed_in:
                row.result = freshness.current_result(student)
            if row.result:
                row.grades, row.comments = freshness.grades[student], comments[student]
                row.penalty = penalties.get(student, 0.0)
            row.status = _standing(row, student in handed_in, bool(freshness.grades[student]))
            row.flags = _flags(row, marks.points)
    return marks


def _standing(row: StudentMarks, handed_in: bool, recorded: bool) -> Standing:
    if row.result is None:
        return "stale" if recorded else "not graded" if handed_in else "missing"
    if all(grade.score is not None for grade in row.grades.values()):
        return "graded"  # an unreadable file too, once a person has marked all of it
    return "not yet marked" if row.result.status == "graded" else row.result.status


def _flags(row: StudentMarks, points: dict[str, float]) -> list[str]:
    flags = [row.result.cause, *row.result.flags] if row.result else []
    if row.receipt:
        flags += [
            "late, by Canvas's mark; no penalty applied" * row.receipt.late,
            *row.receipt.notes,
        ]
    flags += [
        f"{cell} has a manual mark above its {points[cell]:g} points"
        for cell, grade in row.grades.items()
        if (grade.manual or 0) > points[cell]
    ]
    return list(filter(None, flags))
