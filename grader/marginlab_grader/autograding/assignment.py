"""Grading an attempt at a lesson of one notebook or several."""

from contextlib import suppress
from dataclasses import replace

from marginlab_grader.autograding.grade import Autograded, grade_notebook
from marginlab_grader.autograding.task import Task
from marginlab_grader.course.files_beside import needed_by
from marginlab_grader.course.result import Result
from marginlab_grader.notebook.cells import Files, Unreadable, dump_notebook, parse_notebook
from marginlab_grader.notebook.joined import cell_names, places_in
from marginlab_grader.notebook.roles import needs_a_public_run
from marginlab_grader.notebook.which_lesson import place_of
from marginlab_grader.sandbox.launch import Sandbox


def grade_attempt(
    tasks: list[Task], content: bytes | None, sandbox: Sandbox, files: Files
) -> Autograded:
    """Any notebook after the first is among the `files`. Each is known by its content."""
    sandbox.check()
    if len(tasks) == 1:
        return replace(grade_notebook(tasks[0], content, sandbox, files), left_behind={})
    handed_in = [(f"{tasks[0].notebook}.ipynb", content or b"")]
    handed_in += [(name, each) for name, each in files.items() if name.endswith(".ipynb")]
    found, strange = {}, []
    for name, each in handed_in:
        place = None
        with suppress(Unreadable):
            place = place_of(parse_notebook(each), tasks[0].lesson, tasks[0].signs, name)
        if not place or place[0] != tasks[0].lesson:
            strange.append(each)
        elif place[1] not in found or name == f"{place[1]}.ipynb":
            found[place[1]] = each
    parts, folder = dict[str, Autograded](), None
    for task in sorted(tasks, key=lambda task: f"{task.notebook}.ipynb"):  # as nbgrader runs them
        # A file that cannot be placed may be this one. With none, it is simply blank.
        absent = strange[0] if strange else dump_notebook(task.released).encode()
        part = grade_notebook(task, found.get(task.notebook, absent), sandbox, files, folder)
        parts[task.notebook], folder = part, part.left_behind or folder
        if task.notebook not in found and not strange:
            parts[task.notebook].result.flags.append("it was not handed in")
    first, *others = names = [task.notebook for task in tasks]
    result = _merged({name: parts[name].result for name in names}, tasks)
    return Autograded(
        result, parts[first].notebook, {name: parts[name].notebook for name in others}
    )


def explain_attempt(
    tasks: list[Task], content: bytes | None, sandbox: Sandbox, files: Files
) -> Autograded:
    """Grade it again for its feedback: with leads, and with outputs that a student may see."""
    explained = Autograded(Result("graded"), "")
    if tasks[0].hidden:
        explaining = [replace(task, explains=True) for task in tasks]
        explained = grade_attempt(explaining, content, sandbox, files)
    cells = [each.cell for task in tasks for each in task.originals]
    if not needs_a_public_run(cells, list(tasks[0].hidden)):
        return explained
    given = needed_by((task.released for task in tasks), tasks[0].files)
    public = grade_attempt([_as_released(task, given) for task in tasks], content, sandbox, files)
    return replace(explained, public={tasks[0].notebook: public.notebook} | public.others)


def _as_released(task: Task, files: Files) -> Task:
    originals = [replace(o, cell=o.cell | {"source": o.released}) for o in task.originals]
    return replace(task, originals=originals, hidden=task.public, files=files)


def _merged(results: dict[str, Result], tasks: list[Task]) -> Result:
    names = cell_names(places_in({task.notebook: task.released for task in tasks}))
    first = next(iter(results.values()))
    whole = Result("graded", release=first.release)
    if all(each.cause for each in results.values()):
        whole.status, whole.cause = first.status, first.cause
    for notebook, part in results.items():
        name = {cell: new for (home, cell), new in names.items() if home == notebook}
        whole.scores |= {name[cell]: score for cell, score in part.scores.items()}
        whole.held |= {name[cell]: hold for cell, hold in part.held.items()}
        whole.blank += [name.get(cell, cell) for cell in part.blank]
        whole.not_given += [name[cell] for cell in part.not_given]
        whole.elsewhere += [name[cell] for cell in part.elsewhere if cell in name]
        whole.exercises |= part.exercises
        whole.cell_errors += [f"{notebook}: {each}" for each in part.cell_errors]
        whole.repairs += [f"{notebook}: {each}" for each in part.repairs]
        said = part.flags if whole.cause else [part.cause, *part.flags]
        whole.flags += [f"{notebook}: {each}" for each in said if each]
        if not part.cause:
            whole.protections = part.protections
            whole.missing_protections = part.missing_protections
    whole.status = "held" if whole.held else whole.status
    return whole
