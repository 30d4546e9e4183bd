"""The role that each cell of a source notebook plays in grading."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from marginlab_grader.notebook.cells import (
    SETUP_TAG,
    TEST_PREFIX,
    Cell,
    Notebook,
    grade_id,
    nbgrader_of,
    tags_of,
)

Role = Literal[
    "text",
    "setup",  # always run, as the source has it
    "demo",  # run only if something needs a name from it
    "answer",
    "test",  # judged against a key
    "plain test",  # an instructor's own nbgrader test
    "written",  # answered by the student, marked by a person
    "task",  # marked by a person, with no answer cell
    "own",  # a code cell that the student added
    "note",  # a text cell that the student added
]
OUR_TEST_LINES = re.compile(
    r"^(check\(.*\)|hidden_points\(.*\)|from marginlab_grader\.hidden import .*|#.*)[ \t]*$", re.M
)
STUDENTS_CODE = ("answer", "own")


@dataclass(frozen=True)
class Original:
    """A cell of the instructor's notebook."""

    role: Role
    cell: Cell  # as the source has it
    released: str  # its text as students got it
    given: bool = True  # the student's release had it
    current: bool = True  # the instructor's notebook still has it; if not, it earns nothing

    @cached_property
    def name(self) -> str:
        return grade_id(self.cell)

    @cached_property
    def identity(self) -> str:
        """What it is known by from one release to the next."""
        is_ours = SETUP_TAG in tags_of(self.cell)
        return self.name or (SETUP_TAG if is_ours else self.cell.get("id", self.released))

    @property
    def exercise(self) -> str:
        return self.name.removeprefix(TEST_PREFIX)

    @property
    def is_marked(self) -> bool:
        return self.current and (self.role == "task" or bool(nbgrader_of(self.cell).get("grade")))

    @property
    def points(self) -> float:
        return float(nbgrader_of(self.cell).get("points", 0))

    @property
    def instructors_code(self) -> str:
        """A test cell's code, without the lines that marginlab put there."""
        source = self.cell["source"]
        return OUR_TEST_LINES.sub("", source).strip() if self.role == "test" else source


def assign_roles(source: Notebook, released: Notebook, exercises: list[str]) -> list[Original]:
    return [
        Original(role_of(cell, exercises), cell, twin["source"])
        for cell, twin in zip(source["cells"], released["cells"], strict=True)
    ]


def role_of(cell: Cell, exercises: list[str]) -> Role:
    nbgrader = nbgrader_of(cell)
    if nbgrader.get("task") or (
        nbgrader.get("grade") and not nbgrader.get("solution") and cell["cell_type"] != "code"
    ):
        return "task"
    if nbgrader.get("solution"):
        return "answer" if cell["cell_type"] == "code" and not nbgrader.get("grade") else "written"
    if cell["cell_type"] != "code":
        return "text"
    if nbgrader.get("grade"):
        ours = grade_id(cell) in [TEST_PREFIX + name for name in exercises]
        return "test" if ours else "plain test"
    return "setup" if SETUP_TAG in tags_of(cell) or nbgrader.get("locked") else "demo"


def needs_a_public_run(cells: list[Cell], exercises: list[str]) -> bool:
    """Whether feedback has outputs to show: of a plain test, or of code that a person marks."""
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    return not exercises or any(role_of(c, exercises) in ("plain test", "written") for c in code)


def role_in(autograded: Cell) -> str:
    """The role that grading gave one of a graded notebook's cells."""
    return str(autograded["metadata"].get("marginlab", {}).get("role"))
