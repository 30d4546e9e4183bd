"""The calls that stand in a student's notebook: `start_lesson` and `check`."""

import os
import sys

from marginlab.checking.calls import Answer
from marginlab.checking.picture import picture_of
from marginlab.checking.report import FAILED, WAITING, Report, explain
from marginlab.live.demonstrations import notebook_of
from marginlab.live.display import current_cell, current_code, current_shell, one_line_on_stop, show
from marginlab.live.hooks import attach
from marginlab.live.lesson import Assessment, open_lesson


def start_lesson(lesson: str, release: str = "", points: dict[str, float] | None = None) -> None:
    """Tell the checks which lesson this is, and what the instructor made each exercise worth."""
    open_lesson.name, open_lesson.release, open_lesson.points = lesson, release, points or {}
    if shell := current_shell():
        attach(shell)


def check(exercise: str | Answer, answer: Answer | None = None) -> float:
    """Try an answer on the public cases, show how it did, and return the points that it earns.

    `exercise` is the exercise's name, or the function of that name.
    """
    namespace = notebook_of(sys._getframe(1))
    name = exercise if isinstance(exercise, str) else getattr(exercise, "__name__", repr(exercise))
    answer = next(filter(callable, [answer, exercise]), None)
    namespace = getattr(answer, "__globals__", namespace)
    lesson = open_lesson.key_holding(name)
    if lesson is None:
        note = "Check the spelling. If it is right, the notebook is from another release."
        show(Report(FAILED, f"{name}: no such exercise", notes=[note]))
        return 0.0
    function = answer or namespace.get(name)
    with one_line_on_stop(f"the check of {name}"):
        open_lesson.forget_trials()
        found = open_lesson.assess(name, function, namespace, again=True)
        report = _report(found, function, list(lesson.exercises))
    if function is namespace.get(name):
        open_lesson.note_check(found, current_cell(), current_code())
    report.notes += open_lesson.release_notes(lesson)
    show(report)
    if found.credit < 1 and os.environ.get("NBGRADER_VALIDATING"):
        # nbgrader's Validate shows stderr, and calls any other shortfall "partial credit".
        print(report.text(), file=sys.stderr)
    return float(found.credit * open_lesson.worth(found.key))


def _report(found: Assessment, answer: object, exercises: list[str]) -> Report:
    if found.stale:
        sign = FAILED if found.stale.is_syntax_error else WAITING
        note = f"{found.stale.why} Mend that cell and run it, then check again."
        return Report(sign, f"{found.key.name}: not checked", notes=[note])
    tried = found.key, found.outcomes, found.verdict
    # In grading nobody reads this, and its time would count against the student's limits.
    if found.waiting_for or found.credit == 1 or getattr(current_shell(), "is_grading", False):
        return explain(*tried, found.waiting_for)
    from marginlab.checking.leads.find import find_lead  # only a failure needs it

    lead = find_lead(*tried, answer, exercises, open_lesson.cells.texts)
    report = explain(*tried, lead=lead)
    report.picture = picture_of(*tried, lead)
    return report
