"""Telling the student which of their cells failed."""

from marginlab.checking.calls import undefined
from marginlab_grader.autograding.verdicts import Verdicts
from marginlab_grader.course.result import Result
from marginlab_grader.notebook.cell_errors import SYNTAX_ERRORS, describe_error, needs_newer_python
from marginlab_grader.notebook.cells import TEST_PREFIX, Notebook
from marginlab_grader.notebook.definitions import names_answered, names_defined
from marginlab_grader.sandbox.causes import PYTHON, Cause


def report_cell_failures(result: Result, verdicts: Verdicts, notebook: Notebook) -> None:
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
