"""The calls that stand in a student's notebook: `start_lesson`, `check` and `progress`."""

import sys
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any

import numpy as np

from marginlab.checking.calls import Answer, call_each
from marginlab.checking.judge import Verdict, judge
from marginlab.checking.key import Key, LessonKey, public_key, public_lessons
from marginlab.checking.outcome import Outcome
from marginlab.checking.picture import boundaries
from marginlab.checking.reach import names_reached
from marginlab.checking.report import FAILED, PASSED, WAITING, Report, explain
from marginlab.checking.time_limit import cpu_limit

# Of processor time. An honest answer needs milliseconds, but may import a library first.
CHECK_SECONDS = 5.0


@dataclass
class OpenLesson:
    name: str = ""
    release: str = ""
    points: dict[str, float] = field(default_factory=dict)


_open = OpenLesson()


def start_lesson(lesson: str, release: str = "", points: dict[str, float] | None = None) -> None:
    """Tell the checks which lesson this is, and what the instructor made each exercise worth."""
    _open.name, _open.release, _open.points = lesson, release, points or {}
    if shell := _shell():
        shell.set_custom_exc((NotImplementedError,), _show_unanswered)


def check(exercise: str | Answer, answer: Answer | None = None) -> float:
    """Try an answer on the public cases, show how it did, and return the points that it earns.

    `exercise` is the exercise's name, or the function of that name.
    """
    namespace = sys._getframe(1).f_globals
    name = exercise if isinstance(exercise, str) else getattr(exercise, "__name__", repr(exercise))
    answer = answer or (exercise if callable(exercise) else namespace.get(name))
    lesson = _lesson_holding(name)
    if lesson is None:
        note = "Check the spelling. If it is right, the notebook is from another release."
        _show(Report(FAILED, f"{name}: no such exercise", notes=[note]))
        return 0.0
    key = lesson.exercises[name]
    outcomes, verdict = try_answer(key, answer)
    mend_first = [] if verdict.credit == 1 else _failing_prerequisites(lesson, name, answer)
    report = explain(key, outcomes, verdict, mend_first)
    if not mend_first:
        # Some numbers cannot be drawn, and the report does without.
        with (
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            suppress(Exception),
        ):
            report.picture = boundaries(key, outcomes, verdict)
    report.notes += _release_notes(lesson)
    _show(report)
    return float(verdict.credit * _points(key))


def progress(lesson: str | None = None) -> None:
    """Show the state of every exercise in the lesson, and the points so far."""
    namespace = sys._getframe(1).f_globals
    lesson = lesson or _open.name
    if lesson not in public_lessons():
        _show(Report(WAITING, "Run the set-up cell at the top of the notebook first."))
        return
    lesson_key = public_key(lesson)
    keys = [key for name, key in lesson_key.exercises.items() if name in (_open.points or [name])]
    rows, earned = [], 0.0
    for key in keys:
        verdict = try_answer(key, namespace.get(key.name))[1]
        points = verdict.credit * _points(key)
        earned += points
        rows.append((key.name, f"{points:>3g} of {_points(key):g}  {_state(verdict)}"))
    total = sum(map(_points, keys))
    notes = [
        "Grading uses cases of the same kinds with other numbers. A person marks the written "
        "answers. Before you hand in, restart the kernel, run all cells and save.",
        *_release_notes(lesson_key),
    ]
    headline = f"{lesson}: {earned:g} of {total:g} automatic points so far"
    _show(Report(PASSED if earned == total else WAITING, headline, rows, notes))


def try_answer(key: Key, answer: object) -> tuple[list[Outcome], Verdict]:
    """Run an answer on a key's cases in this process, and judge it."""
    inputs = [case.arguments for case in key.cases]
    outcomes = call_each(answer, inputs, key.returns, cpu_limit(CHECK_SECONDS))
    return outcomes, judge(key, outcomes)


def _lesson_holding(exercise: str) -> LessonKey | None:
    lessons = sorted(public_lessons(), key=lambda lesson: lesson != _open.name)
    return next((key for key in map(public_key, lessons) if exercise in key.exercises), None)


def _points(key: Key) -> float:
    return _open.points.get(key.name, key.points)


def _failing_prerequisites(lesson: LessonKey, name: str, answer: object) -> list[str]:
    namespace = getattr(answer, "__globals__", {})
    reached = names_reached(answer, namespace)
    names = list(lesson.exercises)
    return [
        earlier
        for earlier in names[: names.index(name)]
        if earlier in reached
        and try_answer(lesson.exercises[earlier], namespace.get(earlier))[1].credit < 1
    ]


def _state(verdict: Verdict) -> str:
    if verdict.stage == "unanswered":
        return f"{WAITING} not answered yet"
    if verdict.stage == "passed":
        return f"{PASSED} passes"
    return f"{FAILED} {sum(verdict.passes)} of {len(verdict.passes)} cases pass"


def _release_notes(lesson: LessonKey) -> list[str]:
    if _open.name != lesson.lesson or _open.release in ("", lesson.release):
        return []
    return [
        f"This notebook is from release {_open.release}, but the installed checks are from "
        f"release {lesson.release}, so they may differ from its text. Use the `marginlab` folder "
        "that came with the notebook, or copy your answers into the newer notebook."
    ]


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def _show(report: Report) -> None:
    if _shell() is None:
        print(report.text())
        return
    from IPython.display import display

    display({"text/plain": report.text(), "text/html": report.html()}, raw=True)


def _show_unanswered(
    shell: Any,
    kind: type[BaseException],
    error: BaseException,
    trace: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """One line in place of a traceback. It stays an error, which is what nbgrader scores."""
    frame = list(traceback.walk_tb(trace))[-1][0]
    if frame.f_globals is not shell.user_global_ns or error.args:
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
        return
    line = f"{frame.f_code.co_name} is not answered yet. Write it, run its cell, then run this one."
    shell._showtraceback(kind, kind(line), [f"{WAITING} {line}"])
