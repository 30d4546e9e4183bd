"""The quiz on pages: the sheets to print, and what the report says of the answers."""

import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from marginlab_grader.batch.grade import Advance
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.quiz.marks import QUESTIONS, describe_held, mark_of, sheets_of
from marginlab_grader.quiz.sheets import add_sheets
from marginlab_grader.quiz.tables import has_answers, table_of
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import QuizQuestion, QuizSheet
from marginlab_grader.standings.rows import LessonStandings
from marginlab_grader.steps.opening import OpenCourse

LINES, LINE = 43, 95  # the lines that a Letter page has for questions, and the characters in one
FOR_STUDENTS = ("solutions", "notebooks", "feedback")
COLUMNS = 10  # of the plot: the tenths of the homework's points


def write_quiz(current: OpenCourse, lesson: str, out: Path, advance: Advance) -> list[str]:
    """Writes the three files, and returns what the instructor should be told."""
    if out.exists() and not out.is_dir():
        raise UserError(f"--out must name a folder, and {out} is a file.")
    if any(out.resolve().is_relative_to(current.course.root / each) for each in FOR_STUDENTS):
        raise UserError(f"Files in {out} reach students, as would the key. Choose another --out.")
    notes = add_sheets(current, lesson, advance)
    sheets = [
        (sheet, row.person.name)
        for row in current.standings(lesson).students
        for sheet in sheets_of(current.record, lesson, row.student)
    ]
    page = template("quiz.html").render(lesson=lesson, sheets=sheets, across=_across, scale=_scale)
    write_atomically(out / "quiz.html", page)
    write_atomically(out / "key.csv", table_of(sheets, is_the_key=True))
    if (answers := out / "answers.csv").exists() and has_answers(answers):
        notes.append(f"{answers} has answers in it, and is left as it is. Add any new student.")
    else:
        write_atomically(answers, table_of(sheets, is_the_key=False))
    return [
        *notes,
        f"Print {out / 'quiz.html'} on one side of the paper, and keep key.csv from students.",
        f"Type their letters into {answers}, and give it to `marginlab week` or "
        f"`marginlab quiz {lesson} --import`.",
    ]


def _across(question: QuizQuestion) -> int:
    """Returns how many of its choices fit side by side."""
    longest = max(len(choice.text) for choice in question.choices.values())
    return 4 if longest < 19 else 2 if longest < 44 else 1


def _scale(sheet: QuizSheet) -> float:
    """A sheet with much text gets smaller type, so that it stays on one page."""
    lines = 0.0
    for each in sheet.questions:
        texts = [each.signature + each.description, f"What does it return for {each.given}"]
        texts = ["Here is", each.was, *each.code.splitlines(), "Which?"] if each.code else texts
        lines += sum(math.ceil(len(text) / LINE) for text in texts) + 4 / _across(each) + 1
    return round(min(1, LINES / lines), 2)


@dataclass
class QuizSummary:
    notes: list[str]
    statuses: Counter[str] = field(default_factory=Counter)
    totals: dict[str, int] = field(default_factory=dict)  # by student
    plot: list[list[int]] = field(default_factory=list)  # students, by total and then by column
    # These two are by exercise and known mistake. A question on own code has no mistake.
    chosen: Counter[tuple[str, str]] = field(default_factory=Counter)
    offered: Counter[tuple[str, str]] = field(default_factory=Counter)


def quiz_summary(record: Record, standings: LessonStandings) -> QuizSummary | None:
    """There is none until some answers are imported."""
    if not record.quiz_answers[standings.lesson]:
        return None
    summary = QuizSummary(describe_held(record, standings.lesson))
    summary.plot = [[0] * COLUMNS for _ in range(QUESTIONS + 1)]
    for row in standings.students:
        mark = mark_of(record, standings.lesson, row.student)
        summary.statuses[mark.status] += 1
        if mark.total is None:
            continue
        summary.totals[row.student] = mark.total
        marked = row.maximum - sum(row.card.unmarked.values()) if row.card else 0
        if row.so_far is not None and marked > 0:
            tenth = int(round(COLUMNS * row.earned / marked, 9))
            summary.plot[mark.total][max(0, min(tenth, COLUMNS - 1))] += 1
        for question, letter in mark.answered:
            wrong = {
                each: (question.exercise, " or ".join(choice.mistakes))
                for each, choice in question.choices.items()
                if each != question.right
            }
            summary.offered.update(set(wrong.values()))
            summary.chosen.update([wrong[letter]] if letter in wrong else [])
    return summary
