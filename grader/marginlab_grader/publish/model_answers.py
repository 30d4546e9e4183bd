"""Grading the instructor's own answers as a student's would be, before anyone gets the lesson."""

from contextlib import closing
from dataclasses import replace

from marginlab_grader.autograding.assignment import grade_attempt
from marginlab_grader.autograding.prepare import new_tasks
from marginlab_grader.autograding.task import Task
from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import (
    TEST_PREFIX,
    Notebook,
    dump_notebook,
    grade_id,
    parse_notebook,
)
from marginlab_grader.notebook.digests import content_digest
from marginlab_grader.notebook.joined import joined
from marginlab_grader.notebook.outputs import printed_by
from marginlab_grader.notebook.roles import role_of
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.update import shipped_lessons
from marginlab_grader.sandbox.launch import Sandbox

LONGEST_OUTPUT = 300
AWAY_FROM_HOME = "A judge cannot use the lesson's files, so give it what it needs as a secret"


def refuse_failing_answers(
    course: Course, declared: Declared, sources: dict[str, Notebook]
) -> None:
    if _is_as_shipped(declared, sources):
        return
    tasks = new_tasks(course, declared, sources)
    first, *others = map(_answered, tasks)
    files = {f"{t.notebook}.ipynb": each for t, each in zip(tasks[1:], others, strict=True)}
    limits = replace(course.limits, unconfined=True)  # the code is the instructor's own
    with closing(Sandbox(limits, [str(course.root), str(shipped_files())])) as sandbox:
        graded = grade_attempt(tasks, first, sandbox, files)
    notebooks = {tasks[0].notebook: graded.notebook} | graded.others
    cells = joined({name: parse_notebook(t.encode()) for name, t in notebooks.items()})["cells"]
    for cell in (each for each in cells if role_of(each, []) == "plain test"):
        name, points = grade_id(cell), cell["metadata"]["nbgrader"]["points"]
        if (score := graded.result.scores[name]) != points:
            hold = graded.result.held.get(name)
            why = hold.cause if hold else graded.result.cause or printed_by(cell)[-LONGEST_OUTPUT:]
            if hold and (key := tasks[0].hidden.get(name.removeprefix(TEST_PREFIX))) and key.judge:
                why = f"{why}. {hold.advice}. {AWAY_FROM_HOME}"
            errors = " ".join([" ".join(why.split()) + ".", *graded.result.cell_errors[:1]])
            raise UserError(
                f"solutions/{declared.lesson}: the model answers earn {score or 0:g} of "
                f"{float(points):g} in {name}, so right work would too: {errors}"
            )


def _is_as_shipped(declared: Declared, sources: dict[str, Notebook]) -> bool:
    """marginlab's own tests have graded those."""
    shipped = shipped_lessons().get(declared.lesson)
    digests = list(map(content_digest, sources.values()))
    if shipped is None or declared.own:
        return False
    return digests == [content_digest(read_source(shipped))]


def _answered(task: Task) -> bytes:
    """A model answer may call an exercise that the instructor has removed."""
    asked = {each.name for each in task.originals}
    removed = "".join(f"{code}\n\n" for name, code in task.reference.items() if name not in asked)
    cells = []
    for given, each in zip(task.released["cells"], task.originals, strict=True):
        answers = {"answer": removed + each.cell["source"], "written": each.cell["source"]}
        cells.append(given | {"source": answers.get(each.role, each.released)})
    return dump_notebook(task.released | {"cells": cells}).encode()
