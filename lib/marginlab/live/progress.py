"""`progress`: the lesson at a glance. After Run All, its numbers are those of grading."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from marginlab.checking.key import public_key, public_lessons
from marginlab.checking.report import FAILED, PASSED, WAITING, Report
from marginlab.live.cells import TEXT_STUB, is_written_answer
from marginlab.live.demonstrations import notebook_of
from marginlab.live.display import current_code, one_line_on_stop, show, show_replaceable
from marginlab.live.earnings import earnings_of
from marginlab.live.lesson import Assessment, open_lesson


def progress(lesson: str | None = None) -> None:
    """Show the state of every exercise in the lesson, and the points so far."""
    namespace = notebook_of(sys._getframe(1))
    name = lesson or open_lesson.name
    if name not in public_lessons():
        show(Report(WAITING, "Run the set-up cell at the top of the notebook first."))
        return
    with one_line_on_stop("progress()"):
        shown = _summary(name, namespace)
    if not current_code():  # no editor, so no cells follow
        show(shown)
        return
    replace, reruns = show_replaceable(shown), None

    def refresh() -> None:
        """Grading runs the cells below this one too. Going back to a cell ends the Run All."""
        nonlocal shown, reruns
        if reruns is None:  # this cell has just ended
            reruns = open_lesson.cells.reruns
        elif reruns != open_lesson.cells.reruns:
            open_lesson.refresh_progress = None
        elif (now := _summary(name, namespace)) != shown:
            replace(shown := now)

    open_lesson.refresh_progress = refresh


def _summary(lesson: str, namespace: Mapping[str, object]) -> Report:
    open_lesson.forget_trials()
    lesson_key = public_key(lesson)
    rows, earned, undecided, total = [], 0.0, 0.0, 0.0
    for name, key in lesson_key.exercises.items():
        if lesson == open_lesson.name and name not in (open_lesson.points or [name]):
            continue
        now = open_lesson.assess(name, namespace.get(name), namespace)
        worth, (best, doubt) = open_lesson.worth(key), earnings_of(now)
        total, earned = total + worth, earned + best.credit * worth
        if doubt:
            undecided += (1 - best.credit) * worth
            rows.append((name, f"  ? of {worth:g}  {WAITING} {doubt}"))
        else:
            where = "" if best is now else " at its check. The version that ran later does worse"
            rows.append((name, f"{best.credit * worth:>3g} of {worth:g}  {_state(best)}{where}"))
    headline = f"{lesson}: {earned:g} of {total:g} automatic points so far"
    notes = []
    if undecided:
        headline += f", and {undecided:g} more undecided"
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
    return Report(sign, headline, rows, notes + open_lesson.release_notes(lesson_key))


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
        texts = [(cell, "".join(cell["source"]).strip()) for cell in cells]
        return sum(
            text == TEXT_STUB or (not text and is_written_answer(cell)) for cell, text in texts
        )
    except (KeyError, OSError, ValueError, TypeError, AttributeError):
        return None


def _written_state(blank: int | None) -> str:
    if blank:
        return f"{WAITING} {blank} still blank in the saved file"
    return "not counted here: a teacher marks them. If the lesson has any, check that you did them"
