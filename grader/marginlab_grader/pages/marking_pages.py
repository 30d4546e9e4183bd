"""`marginlab mark --out`: a page for each marker, with their share of the unmarked answers."""

import re
import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import Question, rubric_warnings
from marginlab_grader.course.rubrics import Items, most_of
from marginlab_grader.pages.answers import Answer, answers_of, slot_of
from marginlab_grader.pages.marks_files import MARKS_FORMAT
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.rubrics import scaled_items
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.steps.opening import opened

ONLY_MARKER = "marker"
MOST_ITEMS = 9  # one for each number key


@dataclass
class Pile:
    """The same answer to one question, from one student or several."""

    question: Question
    items: Items  # of its rubric, with the points that they earn today
    answer: Answer
    slots: list[str] = field(default_factory=list)


def write_marking_pages(course: Course, lesson: str, markers: str, out: Path) -> list[str]:
    """`markers` are names, with commas between them."""
    names = _read_markers(markers)
    if out.exists() and not out.is_dir() or out.suffix.lower() in (".html", ".json"):
        raise UserError(f"--out must name a folder, not {out}.")
    with opened(course) as current:
        standings = current.standings(lesson)
        piles = unmarked(current.record, standings)
    notes = _left_out(standings)
    if not piles:
        return [f"{lesson}: no written answer is waiting for a mark.", *notes]
    for question, items in ((each[0].question, each[0].items) for each in piles):
        _refuse_a_rubric_that_cannot_be_used(lesson, question, items)
        if not question.items:
            notes.append(
                f"{question.name} takes a typed number. For keys, make its rubric a list in which "
                'every entry reads like "- 1 point: …".'
            )
    notes += rubric_warnings(lesson, standings.source.questions)
    lines = []
    for name, share in zip(names, _shares(piles, len(names)), strict=True):
        path = out / f"{lesson}-{_in_a_file_name(name)}.html"
        if not share:
            lines.append(f"{name} gets no page, as there are too few answers.")
            continue
        write_atomically(path, _page(lesson, name, share))
        asked = ", ".join(dict.fromkeys(pile.question.name for pile in share))
        students = sum(len(pile.slots) for pile in share)
        lines.append(f"Wrote {path}: {students} answers to {asked}; {len(share)} are different.")
    then = f"Each page saves a file. Take them in with `marginlab mark {lesson} --import FILE…`."
    return [*lines, *notes, then]


def _read_markers(markers: str) -> list[str]:
    names = [" ".join(each.split()) for each in markers.split(",") if each.strip()] or [ONLY_MARKER]
    if len({_in_a_file_name(name).casefold() for name in names}) < len(names):
        raise UserError(f"--markers needs names that differ in their letters, not {markers!r}.")
    return names


def _in_a_file_name(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:60] or ONLY_MARKER


def unmarked(record: StoredRecord, standings: LessonStandings) -> list[list[Pile]]:
    """For each question that has any. Their order says nothing of whose they are."""
    lesson, questions = standings.lesson, standings.source.questions
    piles: dict[str, dict[str, Pile]] = defaultdict(dict)
    for row in standings.one_row_for_each_work:
        for card, cells in _waiting(row, questions).items():
            answers = answers_of(record, standings, row, card)
            for cell in (each for each in cells if _is_for_a_page(card, questions[each])):
                question, answer = questions[cell], answers[cell]
                out_of = record.rubrics[lesson, cell][-1].out_of if question.items else 0
                items = scaled_items(question.items, out_of, question.points)
                pile = piles[cell].setdefault(answer.digest, Pile(question, items, answer))
                pile.slots.append(slot_of(record, lesson, card.attempt.student, cell))
    return [
        sorted(piles[cell].values(), key=lambda pile: (-len(pile.slots), pile.answer.digest))
        for cell in standings.source.questions
        if cell in piles
    ]


def _waiting(row: Standing, questions: dict[str, Question]) -> dict[Scorecard, list[str]]:
    """The unmarked questions of each attempt that is in play. An answer that two share is one."""
    first: dict[tuple[str, str], Scorecard] = {}
    if row.work and row.status not in ("stale", "not graded"):
        for card in row.work.in_play:
            if card.grading and card.is_current and not card.grading.result.cause:
                first = dict.fromkeys(card.unmarked, card) | first
    waiting = defaultdict(list)
    for (cell, _), card in first.items():
        if cell in questions:
            waiting[card].append(cell)
    return waiting


def _left_out(standings: LessonStandings) -> list[str]:
    rows = standings.one_row_for_each_work
    waiting = [row.label for row in rows if row.status in ("stale", "not graded")]
    questions = standings.source.questions
    elsewhere = [
        row.label
        for row in rows
        if any(
            not _is_for_a_page(card, questions[cell])
            for card, cells in _waiting(row, questions).items()
            for cell in cells
        )
    ]
    notes = []
    if waiting:
        notes.append(f"Left out until `marginlab grade` has run: {some_of(waiting)}.")
    if elsewhere:
        notes.append(
            "Left for Formgrader, which shows the whole notebook (a task, an answer that may be "
            f"elsewhere, or a question that was not given): {some_of(elsewhere)}."
        )
    return notes


def _is_for_a_page(card: Scorecard, question: Question) -> bool:
    assert card.grading
    result = card.grading.result
    return not (question.is_task or question.name in [*result.elsewhere, *result.not_given])


def _refuse_a_rubric_that_cannot_be_used(lesson: str, question: Question, scaled: Items) -> None:
    place = f"The rubric of {question.name}, in solutions/{lesson},"
    if scaled and most_of(scaled) < question.points - 1e-6:
        raise UserError(
            f"{place} adds up to {most_of(question.items):g}, but the question is worth "
            f"{question.points:g}. Change the items' points, or the cell's."
        )
    if len(scaled) > MOST_ITEMS or len({item.text for item in scaled}) < len(scaled):
        raise UserError(f"{place} may have {MOST_ITEMS} items at most, all worded differently.")


def _shares(questions: list[list[Pile]], markers: int) -> list[list[Pile]]:
    """Whole questions, so that one person marks all of each; or one question for each marker."""
    shares: list[list[Pile]] = [[] for _ in range(markers)]
    if markers <= len(questions):
        for piles in questions:
            min(shares, key=len).extend(piles)
        return shares
    hands = [1] * len(questions)
    for _ in range(markers - len(questions)):
        hands[max(range(len(hands)), key=lambda at: len(questions[at]) / hands[at])] += 1
    return [
        piles[start::count]
        for piles, count in zip(questions, hands, strict=True)
        for start in range(count)
    ]


def task_of(lesson: str, marker: str, share: list[Pile]) -> dict[str, Any]:
    """What the page's script is given. The file that it saves is this, with the marks."""
    return {
        "format": MARKS_FORMAT,
        "lesson": lesson,
        "marker": marker,
        "file": f"{lesson}-{_in_a_file_name(marker)}-marks.json",
        "questions": {
            pile.question.name: {"points": pile.question.points, "items": pile.items}
            for pile in share
        },
        "answers": [
            {
                "question": pile.question.name,
                "answer": pile.answer.digest,
                "slots": sorted(pile.slots),
            }
            for pile in share
        ],
    }


def _page(lesson: str, marker: str, share: list[Pile]) -> str:
    task = task_of(lesson, marker, share)
    questions = {pile.question.name: pile.question for pile in share}
    return template("marking.html").render(
        task=task, questions=questions.values(), share=share, nonce=secrets.token_hex(16)
    )
