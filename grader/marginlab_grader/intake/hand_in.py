"""The files that a student handed in together: which is the notebook, and what lies beside it."""

import re
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

from marginlab_grader.autograding.assignment import grade_attempt
from marginlab_grader.autograding.task import Task
from marginlab_grader.course.handed_in import (
    DAMAGED_NOTEBOOK,
    NO_NOTEBOOK,
    THIS_LESSON,
    Expected,
    HandedIn,
)
from marginlab_grader.course.limits import MEGABYTE, Limits
from marginlab_grader.course.submission import helpers_that_fit
from marginlab_grader.lms.archive import CannotRead, Entry
from marginlab_grader.notebook.cells import (
    Files,
)
from marginlab_grader.sandbox.launch import Sandbox

MOST_TRIED = 5
# A file that is handed in again is renamed, as helper-1.py or cut-1.v2.json, or with a UUID.
ADDED_BY_CANVAS = re.compile(r"(?<=.)-(\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=\.|$)")

Grader = Callable[[], tuple[list[Task], Sandbox]]  # made only if there is something to mark


def read_entry(entry: Entry, limits: Limits) -> bytes:
    if entry.refusal:
        raise CannotRead(entry.refusal)
    if entry.size > limits.notebook_mb * MEGABYTE:
        raise CannotRead(f"it is over the limit of {limits.notebook_mb:g} MB")
    return entry.read()


def rank_notebooks(hand_in: list[HandedIn], expected: Expected, grader: Grader) -> list[HandedIn]:
    """The hand-in's attempts, best first and each with its files.

    Several notebooks of the lesson that differ are graded, to find the one that earns most.
    """

    ranked = sorted(hand_in, key=_promise, reverse=True)
    # Of a lesson's several notebooks, the first stands for the attempt and the rest lie beside it.
    first = next(
        (name for name in expected.notebooks if any(f.notebook == name for f in ranked)), None
    )
    attempts = [each for each in ranked if each.notebook == first] or ranked[:1]
    if len(expected.notebooks) == 1:
        attempts += [
            each for each in ranked if each.kind == DAMAGED_NOTEBOOK and each not in attempts
        ]
    for attempt in attempts:
        attempt.files = files_beside(attempt, hand_in, expected)
        others = {file.notebook: file.answered for file in ranked[::-1] if file.notebook != first}
        attempt.answered += sum(others.values()) if attempt.notebook else 0
    distinct = {each.work: each for each in attempts[::-1] if each.kind == THIS_LESSON}
    rivals = [
        each for each in attempts if each in distinct.values() and (each.answered or each.files)
    ]
    if len(rivals) < 2:
        return attempts
    earnings = {each: _earnings(each, *grader()) for each in rivals[:MOST_TRIED]}
    best = max(earnings, key=earnings.__getitem__)
    return sorted(attempts, key=lambda each: each is not best)


def _promise(file: HandedIn) -> tuple[object, ...]:
    plain_name, depth = file.name == f"{file.notebook}.ipynb", file.entry.count("/")
    return file.kind, file.answered, file.serial, plain_name, -depth, file.entry


def _earnings(file: HandedIn, tasks: list[Task], sandbox: Sandbox) -> tuple[float, int, int]:
    """Points that are held count as earned, so that a missing package decides nothing."""
    result = grade_attempt(tasks, file.content, sandbox, file.files).result
    originals = [each for task in tasks for each in task.originals]
    held = sum(each.points for each in originals if each.name in result.held)
    file.points = held + sum(filter(None, result.scores.values()))
    written = [each.name for each in originals if each.role == "written"]
    return file.points, sum(name not in result.blank for name in written), -len(result.held)


def files_beside(notebook: HandedIn, hand_in: list[HandedIn], expected: Expected) -> Files:
    """Those in or below its folder keep their paths. Any other lies beside it, by its own name."""
    folder = PurePosixPath(notebook.entry).parent
    lessons_own = [f"{name}.ipynb" for name in expected.notebooks]
    inside: Files = {}
    outside: Files = {}
    for file in sorted(hand_in, key=lambda file: (file.serial, -file.entry.count("/"))):
        unnamed_notebook = file.kind != NO_NOTEBOOK and file.name.encode() not in notebook.content
        if file is notebook or unnamed_notebook or file.name in lessons_own:
            continue
        path = PurePosixPath(file.entry).parent / file.name
        if path.is_relative_to(folder):
            inside[path.relative_to(folder).as_posix()] = file.content
        elif "marginlab" not in path.parts:
            outside[file.name] = file.content
        for added in ADDED_BY_CANVAS.finditer(file.name) if file.serial else ():
            outside[file.name[: added.start()] + file.name[added.end() :]] = file.content
    for file in sorted(hand_in, key=_promise) if len(lessons_own) > 1 else ():
        if file.notebook not in ("", notebook.notebook):
            inside[f"{file.notebook}.ipynb"] = file.content
        elif file.kind == DAMAGED_NOTEBOOK and file is not notebook:
            inside[f"damaged-{file.name}"] = file.content
    files = {name: content for name, content in (outside | inside).items() if is_safe(name)}
    return {name: files[name] for name in helpers_that_fit(_sizes(files), expected.limits)}


def is_safe(path: str) -> bool:
    """Whether the path stays below its folder on every system."""
    return not re.search(r"[:\\\x00-\x1f]|[^/]{200}", path)


def _sizes(files: Mapping[str, bytes]) -> dict[str, int]:
    return {name: len(content) for name, content in files.items()}
