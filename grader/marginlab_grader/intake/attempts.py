"""Weighing a student's files, to choose the one that is graded."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from marginlab_grader.notebook.cells import (
    TEXT_STUB,
    WRITTEN_PREFIX,
    Unreadable,
    grade_id,
    parse_notebook,
)
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.which_lesson import describe_lesson, exercise_names, lesson_of

NO_NOTEBOOK, DAMAGED_NOTEBOOK, OTHER_LESSON, THIS_LESSON = range(4)


@dataclass(frozen=True)
class Attempt:
    kind: int
    description: str  # what it is, if not this lesson's notebook
    time: datetime | None  # in UTC
    answered: int
    serial: int

    @property
    def rank(self) -> tuple[int, datetime, int, int]:
        """A notebook of this lesson; then the latest; then the most complete; then the newest."""
        return self.kind, self.time or datetime.min, self.answered, self.serial

    def why_it_lost(self, winner: "Attempt") -> str:
        if self.kind != THIS_LESSON:
            return self.description
        if self.time != winner.time:
            return "a later attempt is filed"
        if self.answered < winner.answered:
            return f"it answers {self.answered} questions, and the filed one {winner.answered}"
        return "the filed one answers as many questions"


def weigh(content: bytes, name: str, lesson: str, time: datetime | None, serial: int) -> Attempt:
    try:
        notebook = parse_notebook(content)
    except Unreadable as problem:
        meant = PurePosixPath(name).suffix.lower() == ".ipynb"
        return Attempt(DAMAGED_NOTEBOOK if meant else NO_NOTEBOOK, str(problem), time, 0, serial)
    found = lesson_of(notebook, lesson, exercise_names())
    if found != lesson:
        return Attempt(OTHER_LESSON, describe_lesson(found), time, 0, serial)
    answered = set()
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            answered |= names_answered(cell["source"]) & set(exercise_names()[lesson])
        if grade_id(cell).startswith(WRITTEN_PREFIX) and cell["source"].strip() not in (
            "",
            TEXT_STUB,
        ):
            answered.add(grade_id(cell))
    return Attempt(THIS_LESSON, "", time, len(answered), serial)
