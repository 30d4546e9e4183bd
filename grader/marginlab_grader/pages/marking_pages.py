"""`marginlab mark --out`: a page for each marker, with their share of the unmarked answers."""

import re
import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marginlab_grader.autograding.rebuilding.written import MAY_BE_ELSEWHERE
from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import Question, rubric_warnings
from marginlab_grader.course.standing import LessonStandings, Standing
from marginlab_grader.pages.answers import Answer, answers_of
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.views.given_marks import slots
from marginlab_grader.views.standings import class_standing

MARKS_FORMAT = 1
ONLY_MARKER = "marker"
MOST_ITEMS = 9  # one for each number key


@dataclass
class Pile:
    """The same answer to one question, from one student or several."""

    question: Question
    answer: Answer
    slots: list[str] = field(default_factory=list)


def write_marking_pages(course: Course, lesson: str, markers: str, out: Path) -> list[str]:
    """`markers` are names, with commas between them."""
    names = _read_markers(markers)
    if out.exists() and not out.is_dir() or out.suffix.lower() in (".html", ".json"):
        raise UserError(f"--out must name a folder, not {out}.")
    with course.locked():
        standings = class_standing(course, lesson)
        piles = unmarked(course, standings)
    notes = _left_out(standings)
    if not piles:
        return [f"{lesson}: no written answer is waiting for a mark.", *notes]
    for question in (each[0].question for each in piles):
        _refuse_a_rubric_that_cannot_be_used(lesson, question)
        if not question.items:
            notes.append(
                f"{question.name} takes a typed number. For keys, make its rubric a list in which "
                'every entry reads like "- 1 point: …".'
            )
    notes += rubric_warnings(lesson, standings.questions)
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


def unmarked(course: Course, standings: LessonStandings) -> list[list[Pile]]:
    """For each question that has any. Their order says nothing of whose they are."""
    ids = {(slot.student, slot.cell): slot.id for slot in slots(course, standings.lesson).values()}
    piles: dict[str, dict[str, Pile]] = defaultdict(dict)
    for row in standings.one_row_for_each_work:
        if not row.result or row.status not in ("graded", "held", "not yet marked"):
            continue
        work = row.result.submission
        if row.status == "graded" and all(given.work == work for given in row.given.values()):
            continue
        for cell, answer in answers_of(course, standings, row).items():
            question, given = standings.questions[cell], row.given.get(cell)
            is_rewritten = given and given.is_of_another_answer(answer.digest, work)
            if (row.grades[cell].score is None or is_rewritten) and _is_for_a_page(row, question):
                pile = piles[cell].setdefault(answer.digest, Pile(question, answer))
                pile.slots.append(ids[row.work_of, cell])
    return [
        sorted(piles[cell].values(), key=lambda pile: (-len(pile.slots), pile.answer.digest))
        for cell in standings.questions
        if cell in piles
    ]


def _left_out(standings: LessonStandings) -> list[str]:
    rows = standings.one_row_for_each_work
    waiting = [row.label for row in rows if row.status in ("stale", "not graded")]
    elsewhere = [
        row.label
        for row in rows
        if row.status in ("held", "not yet marked")
        if any(
            row.grades[cell].score is None and not _is_for_a_page(row, question)
            for cell, question in standings.questions.items()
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


def _is_for_a_page(row: Standing, question: Question) -> bool:
    elsewhere = any(
        f"{question.name.rpartition('/')[2]} {MAY_BE_ELSEWHERE}" in flag for flag in row.flags
    )
    not_given = row.result and question.name in row.result.not_given
    return not (question.is_task or elsewhere or not_given)


def _refuse_a_rubric_that_cannot_be_used(lesson: str, question: Question) -> None:
    place = f"The rubric of {question.name}, in solutions/{lesson},"
    if question.items and question.most < question.points:
        raise UserError(
            f"{place} adds up to {question.most:g}, but the question is worth {question.points:g}. "
            "Change the items' points, or the cell's."
        )
    if len(question.items) > MOST_ITEMS or len({i.text for i in question.items}) < len(
        question.items
    ):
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
    questions = {pile.question.name: pile.question for pile in share}
    return {
        "format": MARKS_FORMAT,
        "lesson": lesson,
        "marker": marker,
        "file": f"{lesson}-{_in_a_file_name(marker)}-marks.json",
        "questions": {
            name: {"points": each.points, "items": each.items} for name, each in questions.items()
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
