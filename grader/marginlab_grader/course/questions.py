"""The questions that a person marks, with their rubrics."""

import re
from dataclasses import dataclass
from functools import cached_property

from marginlab_grader.course.rubrics import Item, Items, most_of
from marginlab_grader.notebook.cells import (
    HOW_TO_WRITE,
    TEST_PREFIX,
    WRITTEN_PREFIX,
    Cell,
    Notebook,
    grade_id,
    nbgrader_of,
)

RUBRIC_HEADING = re.compile(r"(?im)^(?:#+ *)?[*_]*rubric[.:]?[*_]*[.:]?(?= |$)")
BULLET = re.compile(r"(?m)^ ?(?:[-*+]|\d+[.)]) +")
ITEM = re.compile(r"(?is)[*_]*([-−+]?\d*[.,]?\d+) *(?:points?|pts?|marks?)[*_]*:[*_]*\s*(.+)")


@dataclass(frozen=True)
class Question:
    name: str  # its cell's
    points: float
    text: str  # what stands before its cell, from the last heading on
    cell: Cell  # with the model answer
    attachments: dict[str, dict[str, str]]

    @property
    def is_task(self) -> bool:
        """Then students have no cell of their own for it."""
        return bool(nbgrader_of(self.cell).get("task"))

    @cached_property
    def items(self) -> Items:
        """Empty unless the rubric is a list, and each entry starts with its points."""
        _, *entries = BULLET.split(self._parts[1])
        found = [ITEM.fullmatch(entry.split("\n\n")[0].strip()) for entry in entries]
        if not all(found):
            return ()
        return tuple(
            Item(float(each[1].replace("−", "-").replace(",", ".")), " ".join(each[2].split()))
            for each in found
            if each
        )

    @property
    def guide(self) -> str:
        """The model answer, and whatever of the rubric is not one of its items."""
        model, rubric = self._parts
        if not self.items:
            return str(self.cell["source"])
        before, *entries = BULLET.split(rubric)
        after = [entry.partition("\n\n")[2] for entry in entries]
        return "\n\n".join(filter(None, map(str.strip, [model, before, *after])))

    @property
    def _parts(self) -> tuple[str, str]:
        is_text = self.cell["cell_type"] == "markdown"
        model, *rubric = RUBRIC_HEADING.split(self.cell["source"] if is_text else "", maxsplit=1)
        return model, "".join(rubric)


def questions_of(source: Notebook) -> dict[str, Question]:
    found = {}
    for before, cell in zip([None, *source["cells"]], source["cells"], strict=False):
        marks = nbgrader_of(cell)
        if marks.get("task") or marks.get("solution") and marks.get("grade"):
            text, pictures = "", cell.get("attachments") or {}
            if before and not marks.get("task") and _is_public_text(before):
                text = text_before(before)
                pictures = pictures | (before.get("attachments") or {})
            points = float(marks.get("points") or 0)
            found[grade_id(cell)] = Question(grade_id(cell), points, text.strip(), cell, pictures)
    return found


def text_before(cell: Cell) -> str:
    """What a text cell asks: all after its last heading."""
    return str(re.split(r"(?m)^#+ .*$", cell["source"])[-1].replace(HOW_TO_WRITE, ""))


def question_about(test: str, cells: list[Cell]) -> Question:
    """A test whose mark is held, as a question whose guide is the model answer above it."""
    place = [grade_id(cell) for cell in cells].index(test)
    answers = [cell for cell in cells[:place] if nbgrader_of(cell).get("solution")]
    named = [cell for cell in answers if grade_id(cell) == test.removeprefix(TEST_PREFIX)]
    code = [cell for cell in answers if cell["cell_type"] == "code"]
    points = float(nbgrader_of(cells[place]).get("points") or 0)
    text = "Read their code, and give the points that it deserves. This is the model answer."
    return Question(test, points, text, (named or code or [cells[place]])[-1], {})


def rubric_warnings(lesson: str, questions: dict[str, Question]) -> list[str]:
    """An edit to an item's points rescores at once, so a slip there must not pass unseen."""
    return [
        f"The rubric of {each.name}, in solutions/{lesson}, adds up to {most_of(each.items):g}, "
        f"but the question is worth {each.points:g}."
        for each in questions.values()
        if each.items and each.points and most_of(each.items) != each.points
    ]


def _is_public_text(cell: Cell) -> bool:
    marks = nbgrader_of(cell)
    return cell["cell_type"] == "markdown" and not (marks.get("solution") or marks.get("task"))


def label(cell: str) -> str:
    if cell.startswith(WRITTEN_PREFIX):
        return "Written: " + cell.removeprefix(WRITTEN_PREFIX).replace("_", " ")
    return cell.removeprefix(TEST_PREFIX)
