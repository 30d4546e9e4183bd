"""`progress`: the lesson at a glance. It never shows as lost a point that grading may give."""

import json
import os
import sys
from pathlib import Path

from marginlab.checking.calls import undefined
from marginlab.checking.key import public_key, public_lessons
from marginlab.checking.report import FAILED, PASSED, WAITING, Report
from marginlab.live.demonstrations import notebook_of
from marginlab.live.display import one_line_on_stop, show
from marginlab.live.lesson import Assessment, open_lesson

ONLY_FURTHER_DOWN = "it passes here but not at its own check: move what it needs above that check"
TEXT_STUB = "YOUR ANSWER HERE"


def progress(lesson: str | None = None) -> None:
    """Show the state of every exercise in the lesson, and the points so far."""
    namespace = notebook_of(sys._getframe(1))
    lesson = lesson or open_lesson.name
    if lesson not in public_lessons():
        show(Report(WAITING, "Run the set-up cell at the top of the notebook first."))
        return
    lesson_key = public_key(lesson)
    rows, earned, waiting, total = [], 0.0, 0.0, 0.0
    for name, key in lesson_key.exercises.items():
        if lesson == open_lesson.name and name not in (open_lesson.points or [name]):
            continue
        with one_line_on_stop("progress()"):
            found = open_lesson.assess(name, namespace.get(name), namespace)
        worth, credit, open_question = open_lesson.worth(key), found.credit, _why_undecided(found)
        checked = open_lesson.checked.get(name)
        unmended = checked and (checked.answer is namespace.get(name) or checked.checked_elsewhere)
        if checked and unmended and checked.credit < credit:
            credit, open_question = checked.credit, ONLY_FURTHER_DOWN
        total, earned = total + worth, earned + credit * worth
        if open_question:
            waiting += (1 - credit) * worth
            rows.append((name, f"  ? of {worth:g}  {WAITING} {open_question}"))
        else:
            rows.append((name, f"{found.credit * worth:>3g} of {worth:g}  {_state(found)}"))
    headline = f"{lesson}: {earned:g} of {total:g} automatic points so far"
    notes = []
    if waiting:
        headline += f", and {waiting:g} more undecided"
        notes.append(
            "A `?` is not a lost point. A mistake costs you only once: an answer that fails only "
            "because it calls a wrong one keeps its points."
        )
    blank = _blank_written_answers()
    rows.append(("written answers", _written_state(blank)))
    notes.append(
        "Grading uses cases of the same kinds with other numbers. Before you hand in, restart the "
        "kernel, run all cells and save."
    )
    sign = PASSED if earned == total and not blank else WAITING
    show(Report(sign, headline, rows, notes + open_lesson.release_notes(lesson_key)))


def _why_undecided(found: Assessment) -> str:
    if found.credit == 1:
        return ""
    if found.stale:
        return "" if found.stale.is_syntax_error else "its cell did not define it: see its check"
    if found.waiting_for:
        return f"waiting for {', '.join(found.waiting_for)}"
    if (checked := open_lesson.checked.get(found.key.name)) and checked.credit > found.credit:
        return "it does worse now than at its check: run its cell and its check again"
    return "its cell has not run" if found.outcomes[0] == undefined() else ""


def _state(found: Assessment) -> str:
    if found.stale:
        return f"{FAILED} a syntax error: see its check"
    if found.verdict.stage == "unanswered":
        return f"{WAITING} not answered yet"
    if found.verdict.stage == "passed":
        return f"{PASSED} passes"
    return f"{FAILED} {sum(found.verdict.passes)} of {len(found.verdict.passes)} cases pass"


def _blank_written_answers() -> int | None:
    """In the file as last saved. None if the editor does not say which file this is."""
    try:
        name = Path(os.environ["JPY_SESSION_NAME"]).name
        cells = json.loads(Path(name).read_bytes())["cells"]
        texts = ["".join(cell["source"]).strip() for cell in cells if cell["cell_type"] != "code"]
    except (KeyError, OSError, ValueError, TypeError):
        return None
    return texts.count(TEXT_STUB)


def _written_state(blank: int | None) -> str:
    if blank:
        return f"{WAITING} {blank} still blank in the saved file"
    return "any that the lesson has are marked by a person, and not counted here: are all done?"
