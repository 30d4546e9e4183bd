"""A feedback page's part for each marked cell."""

from dataclasses import dataclass, field
from itertools import takewhile

from marginlab_grader.course.questions import Question, questions_of, text_before
from marginlab_grader.course.result import ExerciseResult
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, grade_id
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.outputs import printed_by, rich_outputs
from marginlab_grader.notebook.sanitise import as_typed
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.scorecards import CellMark

STUDENTS_CODE = ("answer", "own")


@dataclass
class Code:
    """A cell, with what it showed in a run that had nothing hidden in it."""

    text: str
    printed: str = ""
    drawn: list[dict[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, cell: Cell) -> "Code":
        return cls(cell["source"], printed_by(cell), rich_outputs(cell))


@dataclass
class Section:
    cell: str
    points: float
    mark: CellMark
    exercise: ExerciseResult | None = None
    asked: str = ""
    code: list[Code] = field(default_factory=list)
    visible_test: Code | None = None  # of a plain test, if that part of it fails
    text: str = ""
    pictures: dict[str, dict[str, str]] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


def sections_of(standings: LessonStandings, row: Standing, cells: list[Cell]) -> list[Section]:
    """`cells` hold no hidden test, and no output of a run that had one."""
    assert row.card and row.result
    result, leading_up = row.result, _leading_up(cells, standings.points)
    questions = standings.source.questions | {
        name: each for name, each in questions_of({"cells": cells}).items() if each.text
    }
    sections = []
    for name, points in standings.points.items():
        exercise = name.removeprefix(TEST_PREFIX)
        section = Section(name, points, row.marks[name], result.exercises.get(exercise))
        places = dict.fromkeys([exercise, name])
        section.comments = [row.card.comments[each] for each in places if each in row.card.comments]
        if section.exercise:
            theirs = [each["source"] for each in cells if role_in(each) in STUDENTS_CODE]
            naming = [text for text in theirs if exercise in text]
            section.code = [Code(text) for text in naming if exercise in names_answered(text)]
        elif name in questions:
            section.asked = questions[name].text
        has_work = name in leading_up and not (result.cause or name in result.not_given)
        if has_work and not section.exercise:
            _add_their_work(section, leading_up[name], questions.get(name), not result.exercises)
        if name in result.blank:
            section.text = ""
        sections.append(section)
    return sections


def _leading_up(cells: list[Cell], marked: dict[str, float]) -> dict[str, list[Cell]]:
    """For each marked cell, those after the one before it, ending with itself."""
    found, start = {}, 0
    for end, cell in enumerate(cells, 1):
        if grade_id(cell) in marked:
            found[grade_id(cell)], start = cells[start:end], end
    return found


def _add_their_work(
    section: Section, cells: list[Cell], question: Question | None, is_plain: bool
) -> None:
    *before, marked = cells
    if is_plain or not question:
        drawing = [each for each in before if role_in(each) in STUDENTS_CODE or rich_outputs(each)]
        section.code = list(map(Code.of, drawing))
    if question is None:
        above = takewhile(lambda each: role_in(each) != "answer", cells)
        texts = [each for each in above if role_in(each) == "text"]
        section.asked = text_before(texts[-1]) if texts else ""
        outputs = marked.get("outputs", [])
        if any(each["output_type"] == "error" or each.get("name") == "stderr" for each in outputs):
            section.visible_test = Code.of(marked)
    elif marked["cell_type"] == "code":
        section.code.append(Code.of(marked))
    elif not question.is_task:
        section.text, section.pictures = as_typed(marked), marked.get("attachments", {})


def role_in(cell: Cell) -> str:
    return str(cell["metadata"].get("marginlab", {}).get("role"))
