"""A feedback page's part for each marked cell."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from marginlab_grader.course.questions import Question, questions_of, text_before
from marginlab_grader.course.result import ExerciseResult
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, grade_id
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.outputs import rich_outputs
from marginlab_grader.notebook.roles import STUDENTS_CODE, role_in
from marginlab_grader.pages.cells import ShownCell, lines_of
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.scorecards import CellMark

MOST_FIRST = 3
MADE_UP_ID = re.compile(r"cell-[\da-f]{16}")  # by nbgrader's toolbar
LAYOUT_TAG = re.compile(r"(?i)</?(?:div|span|font|center|p|br|hr|b|i|u|a|img)(?:\s[^<>]*)?/?>")


@dataclass
class Section:
    cell: str
    title: str
    points: float
    mark: CellMark
    is_blank: bool
    exercise: ExerciseResult | None = None
    asked: str = ""
    code: list[ShownCell] = field(default_factory=list)
    visible_test: ShownCell | None = None  # of a plain test, if that part of it fails
    text: ShownCell | None = None
    comments: list[str] = field(default_factory=list)
    lost: float = 0.0

    @property
    def is_folded(self) -> bool:
        """A right answer is, unless a marker has something to say about it."""
        return self.mark.score is not None and not (self.lost or self.comments)


def sections_of(standings: LessonStandings, row: Standing, cells: list[Cell]) -> list[Section]:
    """`cells` hold no hidden test, and no output of a run that had one."""
    assert row.card and row.result
    result, leading_up = row.result, _leading_up(cells, standings.points)
    questions = standings.source.questions | {
        name: each for name, each in questions_of({"cells": cells}).items() if each.text
    }
    theirs = [each["source"] for each in cells if role_in(each) in STUDENTS_CODE]
    sections = []
    for number, (name, points) in enumerate(standings.points.items(), 1):
        exercise, score = name.removeprefix(TEST_PREFIX), row.score(name)
        section = Section(
            cell=name,
            title=f"Question {number}" if MADE_UP_ID.fullmatch(name) else name,
            points=points,
            mark=row.marks[name],
            is_blank=name in result.blank or exercise in result.blank,
            exercise=result.exercises.get(exercise),
            lost=0.0 if score is None else max(round(points - score, 9), 0.0),
        )
        places = dict.fromkeys([exercise, name])
        section.comments = [row.card.comments[each] for each in places if each in row.card.comments]
        if section.exercise:
            section.code = _code_of(exercise, section.exercise, theirs)
        elif name in questions:
            section.asked = questions[name].text
        has_work = name in leading_up and not (result.cause or name in result.not_given)
        if has_work and not section.exercise:
            _add_their_work(section, leading_up[name], questions.get(name), not result.exercises)
        section.asked = LAYOUT_TAG.sub("", section.asked)
        sections.append(section)
    return sections


def to_look_at_first(sections: list[Section]) -> list[Section]:
    """Those that lost most. A mistake teaches more than a blank does, so it comes before."""
    lost = [each for each in sections if each.lost]
    return sorted(lost, key=lambda each: (each.is_blank, -each.lost))[:MOST_FIRST]


def _code_of(name: str, exercise: ExerciseResult, theirs: list[str]) -> list[ShownCell]:
    """The cells that answer an exercise, and those of any helper that has a line to look at."""
    shown = []
    for text in theirs:
        functions = {name} | {helper for _, _, helper in exercise.suspects if helper}
        defined = {each for each in functions if each in text and each in names_answered(text)}
        lines = dict(enumerate(lines_of(text), 1)) if defined else {}
        suspects = tuple(
            number
            for number, start, helper in exercise.suspects
            if (helper or name) in defined and _starts_with(lines.get(number, ""), start)
        )
        if name in defined or suspects:
            shown.append(ShownCell(text, suspects=suspects))
    return shown


def _starts_with(line: str, quoted: str) -> bool:
    """A report quotes only the start of a long line."""
    return "".join(line.split()).startswith("".join(quoted.split())[:40])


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
        has_begun = False  # a figure above their first cell is the lesson's own
        for cell in before:
            has_begun |= role_in(cell) in STUDENTS_CODE
            if role_in(cell) in STUDENTS_CODE or (has_begun and rich_outputs(cell)):
                section.code.append(ShownCell.of(cell))
    if question is None:
        above = takewhile(lambda each: role_in(each) != "answer", cells)
        texts = [each for each in above if role_in(each) == "text"]
        section.asked = text_before(texts[-1]) if texts else ""
        outputs = marked.get("outputs", [])
        if any(each["output_type"] == "error" or each.get("name") == "stderr" for each in outputs):
            section.visible_test = ShownCell.of(marked)
    elif marked["cell_type"] == "code":
        section.code.append(ShownCell.of(marked))
    elif not (question.is_task or section.is_blank):
        section.text = ShownCell.of(marked)
