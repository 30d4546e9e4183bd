"""`marginlab explain`: all that a request for a regrade needs, for the instructor's eyes."""

import textwrap
from collections.abc import Iterator

from marginlab.checking.report import WAITING
from marginlab_grader.course.folder import Course
from marginlab_grader.course.releases import Releases
from marginlab_grader.course.result import Result
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, Notebook, grade_id
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.standings.moves import describe_move
from marginlab_grader.standings.reasons import describe_attempts, who_marked
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.steps.opening import opened


def explain_marks(course: Course, lesson: str, student: str) -> list[str]:
    with opened(course) as current:
        standings, row = current.standings(lesson), current.row(lesson, student)
        notebook = current.record.autograded(row.grading) if row.grading else {"cells": []}
        recorded = [each for each in current.record.moves if each.lesson == lesson]
        moves = recorded + [each.move for each in current.moves() if each.move.lesson == lesson]
    points = "no total" if row.total is None else f"{plain_number(row.total)} of {row.maximum:g}"
    if row.total is None and row.so_far is not None:
        points = f"{plain_number(row.so_far)} of {row.maximum:g} so far"
    sections = {"Group": _group(row), "Attempts": _attempts(row)}
    if row.result:
        sections["Lesson"] = [_versions(course, lesson, row.result)]
        sections["Marks"] = list(_marks(notebook, standings, row, row.result))
        sections["Repairs"] = row.result.repairs
    elif row.work_of:
        sections["Marks"] = ["Run `marginlab grade`: there is no result for the work as it now is."]
    sections["Lateness"], sections["Flags"] = row.how_late, row.flags + standings.notes
    theirs = [move for move in moves if move.student == row.student]
    sections["History"] = [f"{move.time}  {describe_move(move)}" for move in theirs]
    lines = [f"{row.label}, {lesson}: {points} ({row.status})"]
    for title, said in sections.items():
        if said:
            lines += [title, *(textwrap.indent(each, "  ") for each in said)]
    return lines


def _group(row: Standing) -> list[str]:
    if row.group is None:
        return []
    filed = f"; the work that counts is filed under {row.work_of}" if row.work_of else ""
    return [f"{row.group.name}: {', '.join(row.group.members)}{filed}"]


def _attempts(row: Standing) -> list[str]:
    return describe_attempts(row.work, row.work_of) if row.work else ["nothing was handed in"]


def _versions(course: Course, lesson: str, result: Result) -> str:
    release = Releases(course, lesson).by_number.get(result.release)
    had = "which release the student had is not recorded"
    if release:
        had = f"the student had release {result.release}, recorded {release.recorded} UTC"
    same = result.grader == grader_digest()
    return f"{had}; graded by {'this' if same else 'another'} version of marginlab"


def _marks(
    notebook: Notebook, standings: LessonStandings, row: Standing, result: Result
) -> Iterator[str]:
    assert row.card
    cells = {grade_id(cell): cell for cell in notebook["cells"]}
    width = max(len(cell.removeprefix(TEST_PREFIX)) for cell in standings.points)
    for cell, worth in standings.points.items():
        name, mark = cell.removeprefix(TEST_PREFIX), row.marks[cell]
        score = plain_number(row.score(cell)) or "–"
        yield f"{name:{width}}  {score:>4} of {worth:g}  {_who(row, result, cell)}"
        exercise = result.exercises.get(name)
        if mark.auto is not None and mark.auto < worth and cell not in result.not_given:
            witness = "It is blank." if name in result.blank else shown_to_markers(cells[cell])
            if exercise and "\n" not in exercise.explanation and name not in result.blank:
                undefined = witness.startswith(f"{WAITING} {name}: not answered")
                witness = exercise.explanation if undefined else witness
            yield textwrap.indent(witness, "    ")
        elif exercise and exercise.follow_through:
            yield f"    Follow-through: graded with a right {', '.join(exercise.follow_through)}."
        for item, got in zip(mark.items, mark.got, strict=True):
            yield f"    {'Got' if got else 'Missed'}: {item.text}"
        for comment in filter(None, map(row.card.comments.get, dict.fromkeys([name, cell]))):
            yield textwrap.indent(f"Comment: {comment}", "    ")
    if row.penalty:
        yield f"late penalty: −{plain_number(row.penalty)}, from {plain_number(row.earned)} earned"


def _who(row: Standing, result: Result, cell: str) -> str:
    mark = row.marks[cell]
    extra = f", with {mark.extra:g} of extra credit" if mark.extra else ""
    if mark.given:
        overruled = "" if mark.auto is None else f", in place of the grader's {mark.auto:g}"
        return f"{who_marked(mark.given)}{overruled}{extra}"
    if mark.auto is None and cell in result.held:
        return f"held: {result.held[cell].cause}. {result.held[cell].advice}."
    if cell in result.not_given and mark.auto is not None:
        return f"{'excused' if row.score(cell) is None else 'given'}, as marginlab.toml says"
    return "waits for a person" if mark.auto is None else f"by the grader{extra}"


def shown_to_markers(test: Cell) -> str:
    """The failing hidden case, or the error of an instructor's test."""
    texts = [
        "".join(output.get("text") or output.get("traceback") or "")
        for output in test.get("outputs", [])
    ]
    return "\n".join(texts).strip() or "The test gave less than its points."
