"""Marking one submission: a pure function of its bytes and the task."""

import codecs
from dataclasses import dataclass

from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.course.result import Result, Status
from marginlab_grader.marking import flags
from marginlab_grader.marking.autograded import autograded_notebook
from marginlab_grader.marking.rebuild import Rebuilt, rebuild
from marginlab_grader.marking.run import CellRun, Run, Runner
from marginlab_grader.marking.task import Task
from marginlab_grader.marking.verdicts import Verdicts, reach_verdicts
from marginlab_grader.notebook.cells import Cell, Notebook, Unreadable, nbgrader_of, parse_notebook
from marginlab_grader.notebook.which_lesson import describe_lesson, lesson_of
from marginlab_grader.sandbox import protections
from marginlab_grader.sandbox.launch import Sandbox

MOST_CELLS = 1000
NBGRADER_SCHEMA = 3


@dataclass(frozen=True)
class Marked:
    result: Result
    notebook: str  # for autograded/


def mark(task: Task, content: bytes | None, sandbox: Sandbox) -> Marked:
    """`content` is None if the student's folder holds no notebook."""
    try:
        notebook = _read(task, content)
    except Unreadable as problem:
        return _not_graded(task, "unreadable", str(problem))
    if (lesson := lesson_of(notebook, task.lesson, task.exercise_names)) != task.lesson:
        return _not_graded(task, "wrong lesson", describe_lesson(lesson))

    rebuilt = rebuild(notebook["cells"], task.originals)
    runner = Runner(sandbox, rebuilt.cells)
    verdicts = reach_verdicts(task, runner, rebuilt.cells)
    result = Result("graded", blank=rebuilt.blank, exercises=verdicts.results)
    result.repairs = _file_repairs(content or b"", notebook, task) + rebuilt.repairs
    result.repairs += dict.fromkeys(flags.run_repairs(verdicts.run.cells))
    result.flags = [*rebuilt.flags, *flags.shortcut_flags(notebook["cells"], rebuilt.cells)]
    result.flags += flags.exercise_flags(verdicts, rebuilt.cells)
    if runner.out_of_time:
        result.flags.append("its cells passed notebook_seconds; only their definitions ran after")
    result.cell_errors = list(flags.cell_errors(verdicts.run.cells))
    result.protections = [each for each in protections.ALL if each in runner.protections]
    result.missing_protections = [
        each for each in protections.ALL if each not in runner.protections
    ]
    _score(result, rebuilt, verdicts)
    text = autograded_notebook(task, rebuilt.cells, result, verdicts.run, verdicts.reports)
    return Marked(result, text)


def _read(task: Task, content: bytes | None) -> Notebook:
    if content is None:
        raise Unreadable(f"the folder holds no {task.lesson}.ipynb, and no single other file")
    if len(content) > task.limits.notebook_mb * MEGABYTE:
        raise Unreadable(f"the file is over the limit of {task.limits.notebook_mb:g} MB")
    notebook = parse_notebook(content)
    if len(notebook["cells"]) > MOST_CELLS:
        raise Unreadable(f"the notebook is over the limit of {MOST_CELLS} cells")
    return notebook


def _not_graded(task: Task, status: Status, cause: str) -> Marked:
    """No score at all, and a blank notebook in which a person can enter marks."""
    marked = [original.name for original in task.originals if original.is_marked]
    result = Result(status, cause, scores=dict.fromkeys(marked))
    return Marked(
        result, autograded_notebook(task, rebuild([], task.originals).cells, result, Run(), {})
    )


def _file_repairs(content: bytes, notebook: Notebook, task: Task) -> list[str]:
    def kernel(metadata: object) -> object:
        found = metadata.get("kernelspec") if isinstance(metadata, dict) else None
        return found.get("name") if isinstance(found, dict) else None

    def old_schema(cell: Cell) -> bool:
        return (
            bool(nbgrader := nbgrader_of(cell))
            and nbgrader.get("schema_version") != NBGRADER_SCHEMA
        )

    noticed = {
        "ignored a byte-order mark": content.startswith(codecs.BOM_UTF8),
        "ignored an old or missing schema_version": any(map(old_schema, notebook["cells"])),
        "ignored the kernel's name": kernel(notebook.get("metadata")) != kernel(task.metadata),
    }
    return [repair for repair, made in noticed.items() if made]


def _score(result: Result, rebuilt: Rebuilt, verdicts: Verdicts) -> None:
    for cell in rebuilt.cells:
        if cell.original is None or not cell.original.is_marked:
            continue
        name, points = cell.original.name, cell.original.points
        ran = verdicts.run.cells.get(cell, CellRun())
        score: float | None = 0.0 if name in rebuilt.blank else None
        if cell.role == "test":
            exercise = verdicts.results[cell.original.exercise]
            score = points * exercise.credit
            if score and _fails(ran):
                score, exercise.explanation = 0.0, "It fails a test that your instructor added."
        elif cell.role == "plain test":
            score = _plain_test_score(ran, points)
            if score is None:
                result.flags.append(f"{name} gave more than its {points:g} points")
        result.scores[name] = score


def _fails(ran: CellRun) -> bool:
    return bool(ran.error or ran.stderr or ran.stopped)


def _plain_test_score(ran: CellRun, points: float) -> float | None:
    """nbgrader's rule: an error earns nothing, a number that much, and anything else all."""
    if _fails(ran):
        return 0.0
    try:
        # nbgrader cannot read np.float64(0.5), and gives it every point.
        given = float(ran.result.removeprefix("np.float64(").removesuffix(")"))
    except ValueError:
        return points
    return None if given > points else given if given >= 0 else points
