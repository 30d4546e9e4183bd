"""`marginlab mark --out`: a page for each marker, with their share of the unmarked answers."""

import re
import secrets
from itertools import chain
from pathlib import Path
from typing import Any

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import Question, rubric_warnings
from marginlab_grader.course.rubrics import Items, most_of
from marginlab_grader.pages.marks_files import MARKS_FORMAT
from marginlab_grader.pages.piles import Pile, deal, unmarked
from marginlab_grader.pages.templating import template
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.facts import Dealt
from marginlab_grader.standings.rows import LessonStandings
from marginlab_grader.steps.opening import opened

ONLY_MARKER = "marker"
MOST_ITEMS = 9  # one for each number key


def write_marking_pages(course: Course, lesson: str, markers: str, out: Path) -> list[str]:
    """`markers` are names, with commas between them."""
    names = read_markers(markers)
    if out.exists() and not out.is_dir() or out.suffix.lower() in (".html", ".json"):
        raise UserError(f"--out must name a folder, not {out}.")
    with opened(course) as current:
        standings = current.standings(lesson)
        piles, notes = unmarked(current, standings), _left_out(standings)
        for question, items in ((each[0].question, each[0].items) for each in piles):
            _refuse_a_rubric_that_cannot_be_used(lesson, question, items)
            if not question.items and question.name in standings.source.questions:
                notes.append(
                    f"{question.name} takes a typed number. For keys, make its rubric a list in "
                    'which every entry reads like "- 1 point: …".'
                )
        last = current.record.dealt.get(lesson)
        before = last.holders if last and set(last.markers) == set(names) else {}
        dealt = Dealt(lesson, names, deal(piles, names, before))
        current.record.add([dealt] if markers.strip() and dealt != last else [])
    if not piles:
        return [f"{lesson}: no answer is waiting for a mark.", *notes]
    notes += rubric_warnings(lesson, standings.source.questions)
    shares: dict[str, list[Pile]] = {name: [] for name in names}
    for pile in chain.from_iterable(piles):
        shares[dealt.holders[pile.question.name][pile.answer.digest]].append(pile)
    lines = []
    for name, share in shares.items():
        path = out / f"{lesson}-{_in_a_file_name(name)}.html"
        if not share:
            lines.append(f"{name} has nothing to mark, and gets no page.")
            continue
        write_atomically(path, _page(lesson, name, share))
        asked = ", ".join(dict.fromkeys(pile.question.name for pile in share))
        students = sum(len(pile.slots) for pile in share)
        lines.append(f"Wrote {path}: {students} answers to {asked}, {len(share)} of them distinct.")
    return [*lines, *notes]


def read_markers(markers: str) -> list[str]:
    names = [" ".join(each.split()) for each in markers.split(",") if each.strip()] or [ONLY_MARKER]
    if len({_in_a_file_name(name).casefold() for name in names}) < len(names):
        raise UserError(f"--markers needs names that differ in their letters, not {markers!r}.")
    return names


def _in_a_file_name(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:60] or ONLY_MARKER


def _left_out(standings: LessonStandings) -> list[str]:
    rows = standings.one_row_for_each_work
    ungraded = [row.label for row in rows if row.status in ("stale", "not graded")]
    return [f"Left out until `marginlab grade` has run: {some_of(ungraded)}."] if ungraded else []


def _refuse_a_rubric_that_cannot_be_used(lesson: str, question: Question, scaled: Items) -> None:
    place = f"The rubric of {question.name}, in solutions/{lesson},"
    if scaled and most_of(scaled) < question.points - 1e-6:
        raise UserError(
            f"{place} adds up to {most_of(question.items):g}, but the question is worth "
            f"{question.points:g}. Change the items' points, or the cell's."
        )
    if len(scaled) > MOST_ITEMS or len({item.text for item in scaled}) < len(scaled):
        raise UserError(f"{place} may have {MOST_ITEMS} items at most, all worded differently.")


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
                "comment": pile.comments.get(marker, ""),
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
