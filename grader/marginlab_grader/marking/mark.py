"""Marking one submission: a pure function of its bytes and the task."""

import codecs
from dataclasses import dataclass

from marginlab.checking.calls import undefined
from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.course.result import ExerciseResult, Result, Status
from marginlab_grader.marking import flags
from marginlab_grader.marking.autograded import autograded_notebook
from marginlab_grader.marking.holds import Holder
from marginlab_grader.marking.rebuilding.rebuild import rebuild
from marginlab_grader.marking.rebuilding.rebuilt import Rebuilt
from marginlab_grader.marking.replies import CellRun, Run
from marginlab_grader.marking.run import Runner
from marginlab_grader.marking.task import Task
from marginlab_grader.marking.verdicts import Verdicts, reach_verdicts
from marginlab_grader.notebook.cell_errors import SYNTAX_ERRORS, describe_error, needs_newer_python
from marginlab_grader.notebook.cells import (
    TEST_PREFIX,
    Cell,
    Files,
    Notebook,
    Unreadable,
    nbgrader_of,
    parse_notebook,
)
from marginlab_grader.notebook.definitions import names_answered, names_defined
from marginlab_grader.notebook.which_lesson import describe_lesson, lesson_of
from marginlab_grader.sandbox import protections
from marginlab_grader.sandbox.causes import PYTHON, Cause
from marginlab_grader.sandbox.launch import Sandbox

MOST_CELLS = 1000
NBGRADER_SCHEMA = 3


@dataclass(frozen=True)
class Marked:
    result: Result
    notebook: str  # for autograded/


def mark(task: Task, content: bytes | None, sandbox: Sandbox, files: Files | None = None) -> Marked:
    """`content` is None if the student's folder holds no notebook. `files` came with it."""
    files = files or {}
    try:
        notebook = _read(task, content)
    except Unreadable as problem:
        return _not_graded(task, "unreadable", str(problem))
    if (lesson := lesson_of(notebook, task.lesson, task.exercise_names)) != task.lesson:
        return _not_graded(task, "wrong lesson", describe_lesson(lesson))

    rebuilt = rebuild(notebook["cells"], task.originals, files)
    runner = Runner(sandbox, rebuilt.cells, files)
    verdicts = reach_verdicts(task, runner, rebuilt.cells)
    result = Result("graded", exercises=verdicts.results)
    code = _students_code(rebuilt, files)
    result.flags = [*rebuilt.flags, *flags.shortcut_flags(notebook["cells"], code)]
    _report_cell_errors(result, verdicts, notebook)
    _hold(result, verdicts, Holder(task.limits, sandbox.secrets, code))
    result.blank = [name for name, each in verdicts.results.items() if each.stage == "unanswered"]
    result.blank += [name for name in rebuilt.blank if name not in verdicts.results]
    result.repairs = _file_repairs(content or b"", notebook, task) + rebuilt.repairs
    result.repairs += dict.fromkeys(flags.run_repairs(verdicts))
    result.flags += flags.exercise_flags(verdicts, rebuilt.cells)
    result.flags += flags.disagreement_flags(notebook["cells"], files, verdicts)
    if runner.out_of_time:
        result.flags.append("its cells passed notebook_seconds; only their definitions ran after")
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
        result, autograded_notebook(task, rebuild([], task.originals, {}).cells, result, Run(), {})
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


def _students_code(rebuilt: Rebuilt, files: Files) -> str:
    """All that they wrote and that may run."""
    texts = [cell.text for cell in rebuilt.cells if cell.is_students_code or cell.is_edited_demo]
    helpers = [content for name, content in files.items() if name.endswith((".py", ".ipynb"))]
    return "\n".join([*texts, *(content.decode(errors="replace") for content in helpers)])


def _report_cell_errors(result: Result, verdicts: Verdicts, notebook: Notebook) -> None:
    """On the exercise that the cell failed to define; otherwise at the top of the page."""
    for cell, ran in verdicts.run.cells.items():
        if not (cell.is_students_code or cell.is_edited_demo):
            continue
        own_name = cell.original.name if cell.original else ""
        where = f"The cell of {own_name}" if own_name else "A cell that you wrote"
        if ran.stopped:
            first = cell.text.strip().partition("\n")[0]
            result.cell_errors.append(
                f"{where} {ran.stopped}, so only its definitions were run. It begins: {first}"
            )
        if not ran.error or not (own_name or "def " in cell.text):
            continue
        error, syntax = describe_error(cell.text, ran.error, ran.line), ran.error in SYNTAX_ERRORS
        if syntax and needs_newer_python(cell.text, notebook):
            for name, exercise in result.exercises.items():
                needed = verdicts.run.exercises[name].uses | {name}
                if exercise.credit < 1 and needed & names_defined(cell.text):
                    verdicts.causes[TEST_PREFIX + name] = Cause(PYTHON)
        lost = [
            exercise
            for name, exercise in result.exercises.items()
            if exercise.stage == "unanswered" and name in names_answered(cell.text) | {own_name}
            if syntax or verdicts.run.exercises[name].outcomes[0] == undefined()
        ]
        for exercise in lost:
            exercise.stage = "syntax error" if syntax else "raised"
            exercise.explanation = f"Its cell {error}."
        if not lost:
            result.cell_errors.append(f"{where} {error}.")


def _hold(result: Result, verdicts: Verdicts, holder: Holder) -> None:
    for cell, cause in list(verdicts.causes.items()):
        name = cell.removeprefix(TEST_PREFIX)
        if holder.is_trespass(cause):
            result.flags.append(f"{name} reaches for the reference or the course's files")
            del verdicts.causes[cell]
            continue
        result.status, result.held[cell] = "held", holder.hold(cause)
        if name in result.exercises:  # what its runs showed is no evidence about the answer
            result.exercises[name] = ExerciseResult("held", result.exercises[name].credit)


def _score(result: Result, rebuilt: Rebuilt, verdicts: Verdicts) -> None:
    for cell in rebuilt.cells:
        if cell.original is None or not cell.original.is_marked:
            continue
        name, points = cell.original.name, cell.original.points
        ran = verdicts.run.cells.get(cell, CellRun())
        score: float | None = 0.0 if name in rebuilt.blank else None
        if name in result.held:
            score = None
        elif cell.role == "test":
            exercise = verdicts.results[cell.original.exercise]
            score = points * exercise.credit
            if score and ran.failed:
                score, exercise.explanation = 0.0, "It fails a test that your instructor added."
        elif cell.role == "plain test":
            score = _plain_test_score(ran, points)
            if score is None:
                result.flags.append(f"{name} gave more than its {points:g} points")
        result.scores[name] = score


def _plain_test_score(ran: CellRun, points: float) -> float | None:
    """nbgrader's rule: an error earns nothing, a number that much, and anything else all."""
    if ran.failed:
        return 0.0
    try:
        # nbgrader cannot read np.float64(0.5), and gives it every point.
        given = float(ran.result.removeprefix("np.float64(").removesuffix(")"))
    except ValueError:
        return points
    return None if given > points else given if given >= 0 else points
