"""Grading one notebook: a pure function of its bytes and the task."""

import codecs
from dataclasses import dataclass, field, replace

from marginlab_grader.autograding.holds import Holder, hold_marks
from marginlab_grader.autograding.rebuilding.rebuild import rebuild
from marginlab_grader.autograding.rebuilding.rebuilt import Rebuilt
from marginlab_grader.autograding.rebuilding.their_release import (
    as_they_had_it,
    release_of,
    with_unscored_tests,
)
from marginlab_grader.autograding.replies import Run
from marginlab_grader.autograding.run import Runner
from marginlab_grader.autograding.scores import score_cells
from marginlab_grader.autograding.task import Task
from marginlab_grader.autograding.telling import flags
from marginlab_grader.autograding.telling.autograded import autograded_notebook
from marginlab_grader.autograding.telling.cell_failures import report_cell_failures
from marginlab_grader.autograding.verdicts import reach_verdicts
from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.course.result import Result, Status
from marginlab_grader.course.submission import SECRET_FILE
from marginlab_grader.notebook.cells import (
    Cell,
    Files,
    Notebook,
    Unreadable,
    nbgrader_of,
    parse_notebook,
)
from marginlab_grader.notebook.which_lesson import describe_lesson, place_of
from marginlab_grader.sandbox.launch import Sandbox

MOST_CELLS = 1000
NBGRADER_SCHEMA = 3


@dataclass(frozen=True)
class Autograded:
    result: Result
    notebook: str  # for autograded/
    others: dict[str, str] = field(default_factory=dict)  # the later notebooks, by name
    public: dict[str, str] = field(default_factory=dict)  # all of them, with nothing hidden
    left_behind: Files = field(default_factory=dict)  # in its folder, for the next notebook


def grade_notebook(
    task: Task,
    content: bytes | None,
    sandbox: Sandbox,
    files: Files | None = None,
    folder: Files | None = None,
) -> Autograded:
    """`content` is None if the student's folder holds no notebook. `files` came with it.

    `folder` is what the lesson's earlier notebook left behind.
    """
    files = {
        name: each
        for name, each in (files or {}).items()
        if (name not in task.files or name in task.replaceable) and name != SECRET_FILE
    }
    try:
        notebook = _read(task, content)
    except Unreadable as problem:
        return _not_graded(task, "unreadable", str(problem))
    place = place_of(notebook, task.lesson, task.signs)
    if place is None or place[0] != task.lesson:
        return _not_graded(task, "wrong lesson", describe_lesson(place))

    release = release_of(notebook["cells"], task.releases)
    originals = as_they_had_it(task.originals, task.releases.get(release, task.originals))
    originals = with_unscored_tests(originals, task.hidden)
    tested = {each.exercise for each in originals if each.role == "test"}
    task = replace(task, hidden={name: key for name, key in task.hidden.items() if name in tested})
    rebuilt = rebuild(notebook["cells"], originals, files)
    runner = Runner(sandbox, rebuilt.cells, folder or task.files | files, task.probes)
    verdicts = reach_verdicts(task, runner, rebuilt.cells)
    drawn = [c for c in rebuilt.cells if c.role == "written" and c.is_students_code]
    if drawn and not runner.is_plain:  # a marker must see what they show
        shown = runner.run("strict", {}, as_a_kernel=True).cells
        verdicts.run.cells |= {cell: shown[cell] for cell in drawn if cell in shown}
    result = Result("graded", exercises=verdicts.results, release=release)
    code = _students_code(rebuilt, files)
    result.flags = [*rebuilt.flags, *flags.shortcut_flags(notebook["cells"], code)]
    report_cell_failures(result, verdicts, notebook)
    worth = {each.name for each in originals if each.is_marked and each.points}
    verdicts.causes = {cell: cause for cell, cause in verdicts.causes.items() if cell in worth}
    hold_marks(result, verdicts, Holder(task.limits, sandbox.secrets, code))
    result.blank = [name for name, each in verdicts.results.items() if each.stage == "unanswered"]
    result.blank += [name for name in rebuilt.blank if name not in verdicts.results]
    result.elsewhere = rebuilt.elsewhere
    result.repairs = _file_repairs(content or b"", notebook, task) + rebuilt.repairs
    result.repairs += dict.fromkeys(flags.run_repairs(verdicts))
    result.flags += flags.exercise_flags(verdicts, rebuilt.cells)
    result.flags += flags.disagreement_flags(notebook["cells"], files, verdicts)
    if runner.out_of_time:
        result.flags.append("its cells passed notebook_seconds; only their definitions ran after")
    findings = sandbox.check()
    result.protections, result.missing_protections = findings.holding, list(findings.missing)
    score_cells(result, rebuilt, verdicts)
    text = autograded_notebook(task, rebuilt.cells, result, verdicts.run, verdicts.reports)
    return Autograded(result, text, left_behind=runner.left_behind)


def _read(task: Task, content: bytes | None) -> Notebook:
    if content is None:
        raise Unreadable(f"the folder holds no {task.notebook}.ipynb, and no single other file")
    if len(content) > task.limits.notebook_mb * MEGABYTE:
        raise Unreadable(f"the file is over the limit of {task.limits.notebook_mb:g} MB")
    notebook = parse_notebook(content)
    if len(notebook["cells"]) > MOST_CELLS:
        raise Unreadable(f"the notebook is over the limit of {MOST_CELLS} cells")
    return notebook


def _not_graded(task: Task, status: Status, cause: str) -> Autograded:
    """No score at all, and a blank notebook in which a person can enter marks."""
    marked = [original.name for original in task.originals if original.is_marked]
    result = Result(status, cause, scores=dict.fromkeys(marked))
    return Autograded(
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
        "ignored the kernel's name": kernel(notebook.get("metadata"))
        != kernel(task.released["metadata"]),
    }
    return [repair for repair, made in noticed.items() if made]


def _students_code(rebuilt: Rebuilt, files: Files) -> str:
    """All the code that the student wrote and that may run."""
    texts = [cell.text for cell in rebuilt.cells if cell.is_students_code or cell.is_edited_demo]
    helpers = [content for name, content in files.items() if name.endswith((".py", ".ipynb"))]
    return "\n".join([*texts, *(content.decode(errors="replace") for content in helpers)])
