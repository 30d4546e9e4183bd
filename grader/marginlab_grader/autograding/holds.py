"""Words for why a mark is held, and the causes that hold none: reaching for what is not theirs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from marginlab_grader.autograding.verdicts import Verdicts
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.result import ExerciseResult, Hold, Result
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.sandbox.causes import FILE, INPUT, JUDGE, LIMIT, MODULE, PYTHON, Cause

# Only these are advised, so that no student chooses what an instructor installs.
WELL_KNOWN = "autograd cvxopt cvxpy jax numba plotly seaborn statsmodels sympy tabulate torch tqdm"
NOT_THEIRS = re.compile(
    r"marginlab_(reference|grader)|gradebook\.db|record\.db|\.marginlab\b"
    r"|^exercises(\.py)?$|^private/"
    r"|\.\./(solutions|submitted|autograded|attempts|feedback)\b|solutions/[^/]+/[^/]+\.(ipynb|md)$"
)
BY_HAND = "Mark it by hand"
PUT_THE_FILE = (
    "Put the file beside the notebook in submitted/ (another of their attempts/ may have it) and "
    "grade again, or mark it by hand"
)


@dataclass(frozen=True)
class Holder:
    """Words a cause for one submission."""

    limits: Limits
    secrets: Sequence[str]  # the folders of the course and of the lessons
    students_text: str

    def is_trespass(self, cause: Cause) -> bool:
        if cause.kind == JUDGE:
            return False
        inside = cause.subject.startswith(tuple(f"{folder}/" for folder in self.secrets))
        return inside or bool(NOT_THEIRS.search(cause.subject))

    def hold(self, cause: Cause) -> Hold:
        if cause.kind == JUDGE:  # its words may tell of a hidden case, so only the advice has them
            advice = f"The judge {cause.subject.rstrip('.')}. {BY_HAND}, or correct the judge"
            return Hold("the check cannot judge its result", advice)
        # The process saw hidden inputs, so a name is repeated only if the student wrote it.
        name = PureWindowsPath(cause.subject).name
        name = name if name.removesuffix(".py") in self.students_text else ""
        if cause.kind == MODULE and name in WELL_KNOWN.split():
            advice = f"Run `pip install {name}` and grade again, or mark it by hand"
            return Hold(f"it needs the package {name}, which the grader lacks", advice)
        if cause.kind == MODULE and name:
            why = f"it imports {name}, but {name}.py did not come with it, nor is it installed"
            return Hold(why, PUT_THE_FILE)
        if cause.kind in (MODULE, FILE):
            return Hold(f"it needs {name or 'a file'}, which did not come with it", PUT_THE_FILE)
        if cause.kind == LIMIT and cause.subject in vars(self.limits):
            limit = f"{cause.subject} = {getattr(self.limits, cause.subject):g}"
            advice = "Raise that in marginlab.toml and grade again, or mark it by hand"
            return Hold(f"it passed the limit {limit}", advice)
        if cause.kind == PYTHON:
            why = (
                "it has an f-string that the grader's Python 3.11 refuses and a later one may take"
            )
            return Hold(why, "Grade with Python 3.12 or later, or mark it by hand")
        if cause.kind == INPUT:
            return Hold("it needs something typed at an input() prompt", BY_HAND)
        return Hold(
            "it needs what the sandbox refuses, such as the network or an outside file",
            BY_HAND,
        )


def hold_marks(result: Result, verdicts: Verdicts, holder: Holder) -> None:
    for cell, cause in list(verdicts.causes.items()):
        name = cell.removeprefix(TEST_PREFIX)
        if holder.is_trespass(cause):
            result.flags.append(f"{name} reaches for the reference or the course's files")
            del verdicts.causes[cell]
            continue
        result.status, result.held[cell] = "held", holder.hold(cause)
        if name in result.exercises:  # what its runs showed is no evidence about the answer
            result.exercises[name] = ExerciseResult("held", result.exercises[name].credit)
