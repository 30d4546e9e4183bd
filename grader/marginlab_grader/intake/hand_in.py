"""The files that a student handed in together: which is the notebook, and what lies beside it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from marginlab.live.progress import TEXT_STUB
from marginlab_grader.course.limits import MEGABYTE, Limits
from marginlab_grader.course.submission import helpers_that_fit
from marginlab_grader.lms.archive import CannotRead, Entry
from marginlab_grader.marking.mark import mark
from marginlab_grader.marking.task import Task
from marginlab_grader.notebook.cells import (
    WRITTEN_PREFIX,
    Files,
    Unreadable,
    grade_id,
    parse_notebook,
)
from marginlab_grader.notebook.definitions import names_answered
from marginlab_grader.notebook.which_lesson import describe_lesson, exercise_names, lesson_of
from marginlab_grader.plumbing.files import digest
from marginlab_grader.sandbox.launch import Sandbox

NO_NOTEBOOK, DAMAGED_NOTEBOOK, OTHER_LESSON, THIS_LESSON = range(4)
MOST_TRIED = 5


@dataclass(eq=False)
class HandedIn:
    """One file."""

    entry: str  # its name in the download
    name: str  # the student's name for it
    content: bytes
    serial: int = 0
    kind: int = NO_NOTEBOOK
    problem: str = ""
    answered: int = 0
    work: str = ""
    files: Files = field(default_factory=dict)
    points: float | None = None


def read_entry(entry: Entry, limits: Limits) -> bytes:
    if entry.refusal:
        raise CannotRead(entry.refusal)
    if entry.size > limits.notebook_mb * MEGABYTE:
        raise CannotRead(f"it is over the limit of {limits.notebook_mb:g} MB")
    return entry.read()


def weigh(entry: str, name: str, content: bytes, lesson: str, serial: int = 0) -> HandedIn:
    """What a file is, as far as reading it tells."""
    file = HandedIn(entry, name, content, serial)
    try:
        notebook = parse_notebook(content)
    except Unreadable as problem:
        file.kind = DAMAGED_NOTEBOOK if name.lower().endswith(".ipynb") else NO_NOTEBOOK
        file.problem = str(problem)
        return file
    if (found := lesson_of(notebook, lesson, exercise_names())) != lesson:
        file.kind, file.problem = OTHER_LESSON, describe_lesson(found)
        return file
    answered = set()
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            answered |= names_answered(cell["source"]) & set(exercise_names()[lesson])
        written = cell["source"].strip() not in ("", TEXT_STUB)
        if written and grade_id(cell).startswith(WRITTEN_PREFIX):
            answered.add(grade_id(cell))
    file.kind, file.answered = THIS_LESSON, len(answered)
    file.work = digest(*(cell["source"].encode() for cell in notebook["cells"]))[:16]
    return file


def rank_notebooks(
    hand_in: list[HandedIn], lesson: str, limits: Limits, grader: Callable[[], tuple[Task, Sandbox]]
) -> tuple[list[HandedIn], str]:
    """The hand-in's attempts, best first and each with its files, and why the first is best.

    Several notebooks of the lesson that differ are marked, to find the one that earns most.
    """

    def promise(file: HandedIn) -> tuple[object, ...]:
        plain_name, depth = file.name == f"{lesson}.ipynb", file.entry.count("/")
        return file.kind, file.answered, file.serial, plain_name, -depth, file.entry

    ranked = sorted(hand_in, key=promise, reverse=True)
    attempts = [each for each in ranked if each.kind == THIS_LESSON] or ranked[:1]
    attempts += [each for each in ranked if each.kind == DAMAGED_NOTEBOOK and each not in attempts]
    for attempt in attempts:
        attempt.files = files_beside(attempt, hand_in, lesson, limits)
    distinct = {each.work: each for each in attempts[::-1] if each.kind == THIS_LESSON}
    rivals = [
        each for each in attempts if each in distinct.values() and (each.answered or each.files)
    ]
    if len(rivals) < 2:
        return attempts, "it answers most" if len(distinct) > 1 else ""
    earnings = {each: _earnings(each, *grader()) for each in rivals[:MOST_TRIED]}
    best, second, *_ = sorted(earnings, key=earnings.__getitem__, reverse=True)
    why = f"it earns {best.points:g} automatic points, and the next best {second.points:g}"
    if best.points == second.points:
        more = earnings[best][1] > earnings[second][1]
        why = f"it earns as many points, and has {'more' if more else 'as many'} written answers"
    if len(rivals) > MOST_TRIED:
        why += f" (only {MOST_TRIED} were tried)"
    return sorted(attempts, key=lambda each: each is not best), why


def _earnings(file: HandedIn, task: Task, sandbox: Sandbox) -> tuple[float, int, int]:
    """Points that are held count as earned, so that a missing package decides nothing."""
    result = mark(task, file.content, sandbox, file.files).result
    held = sum(each.points for each in task.originals if each.name in result.held)
    file.points = held + sum(filter(None, result.scores.values()))
    written = [each.name for each in task.originals if each.role == "written"]
    return file.points, sum(name not in result.blank for name in written), -len(result.held)


def files_beside(notebook: HandedIn, hand_in: list[HandedIn], lesson: str, limits: Limits) -> Files:
    """Those in or below its folder keep their paths. Any other lies beside it, by its own name."""
    folder = PurePosixPath(notebook.entry).parent
    inside: Files = {}
    outside: Files = {}
    for file in sorted(hand_in, key=lambda file: (file.serial, -file.entry.count("/"))):
        unnamed_notebook = file.kind != NO_NOTEBOOK and file.name.encode() not in notebook.content
        if file is notebook or unnamed_notebook or file.name == f"{lesson}.ipynb":
            continue
        path = PurePosixPath(file.entry).parent / file.name
        if path.is_relative_to(folder):
            inside[path.relative_to(folder).as_posix()] = file.content
        elif "marginlab" not in path.parts:
            outside[file.name] = file.content
        if file.serial:  # Canvas renames helper.py to helper-1.py when it is handed in again
            outside[re.sub(r"-\d+(\.\w+)$", r"\1", file.name)] = file.content
    files = {name: content for name, content in (outside | inside).items() if _is_safe(name)}
    return {name: files[name] for name in helpers_that_fit(_sizes(files), limits)}


def _is_safe(path: str) -> bool:
    """As a path below a folder, on any system."""
    return not re.search(r"[:\\\x00-\x1f]|[^/]{200}", path)


def _sizes(files: Mapping[str, bytes]) -> dict[str, int]:
    return {name: len(content) for name, content in files.items()}
