"""What the instructor's files say, as the standings take it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property

from marginlab_grader.course.policy.late import LatePolicy
from marginlab_grader.course.questions import Question, questions_of
from marginlab_grader.course.rubrics import Items
from marginlab_grader.notebook.cells import Cell, Notebook, grade_id, nbgrader_of, points_of
from marginlab_grader.notebook.joined import joined

PenaltyPlugin = Callable[[str, float, float], float]  # of a student, a score and the seconds late


@dataclass
class Lesson:
    name: str
    notebooks: dict[str, Notebook]
    version: str  # a result is current only if it has these two digests
    settings: str = ""
    due: datetime | None = None
    not_given: dict[str, str] = field(default_factory=dict)  # "excuse" or "give", by cell
    extensions: dict[str, float | None] = field(default_factory=dict)  # days, or None if excused
    partners: dict[str, str] = field(default_factory=dict)  # each one's group
    misnamed: list[str] = field(default_factory=list)  # folders in submitted/ that are no id
    notes: list[str] = field(default_factory=list)  # about the rows of those two tables

    @cached_property
    def cells(self) -> list[Cell]:
        return joined(self.notebooks)["cells"]

    @cached_property
    def points(self) -> dict[str, float]:
        return points_of({"cells": self.cells})

    @cached_property
    def questions(self) -> dict[str, Question]:
        return questions_of({"cells": self.cells})

    @cached_property
    def answer_cells(self) -> set[str]:
        return {grade_id(cell) for cell in self.cells if nbgrader_of(cell).get("solution")}

    def rubric(self, cell: str) -> Items:
        return self.questions[cell].items if cell in self.questions else ()


@dataclass(frozen=True)
class Sources:
    lessons: dict[str, Lesson]
    timezone: tzinfo
    late: LatePolicy | None = None
    plugin: PenaltyPlugin | None = None  # nbgrader's, in a course with no [late]
