"""Explaining an answer apart from its notebook, so that all who wrote it share one search.

The explanation is made from the answer's own cells alone. So it holds nothing of a classmate's.
"""

import ast
import warnings
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from marginlab.live.demonstrations import names_set_by
from marginlab_grader.autograding.rebuilding.rebuilt import RebuiltCell
from marginlab_grader.autograding.run import Runner
from marginlab_grader.autograding.task import Task
from marginlab_grader.autograding.verdicts import reach_verdicts
from marginlab_grader.course.result import ExerciseResult
from marginlab_grader.sandbox.launch import Sandbox


class LoneAnswer(NamedTuple):
    exercise: str
    cells: tuple[str, ...]  # those that define it, and whatever it names


def lone_answer(exercise: str, cells: list[str]) -> LoneAnswer:
    """`cells` are all the code that the student wrote."""
    names, reached = {exercise}, set[str]()
    while new := {cell for cell in cells if _sets_and_reads(cell)[0] & names} - reached:
        reached |= new
        names = names.union(*(_sets_and_reads(cell)[1] for cell in new))
    return LoneAnswer(exercise, tuple(cell for cell in cells if cell in reached))


@lru_cache(maxsize=1024)
def _sets_and_reads(cell: str) -> tuple[frozenset[str], set[str]]:
    if not (sets := names_set_by(cell)):
        return sets, set()
    with warnings.catch_warnings(action="ignore"):
        return sets, {node.id for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}


def explain_alone(tasks: list[Task], answer: LoneAnswer, sandbox: Sandbox) -> ExerciseResult:
    name = answer.exercise
    task = next(each for each in tasks if name in each.hidden)
    setup = [each for each in task.originals if each.role == "setup"]
    test = next(each for each in task.originals if each.role == "test" and each.exercise == name)
    cells = [RebuiltCell("setup", each.cell["source"], each) for each in setup]
    cells += [RebuiltCell("own", text, typed=text) for text in answer.cells]
    cells.append(RebuiltCell("test", test.cell["source"], test))
    task = replace(task, hidden={name: task.hidden[name]}, explains=True)
    return reach_verdicts(task, Runner(sandbox, cells, task.files, task.probes), cells).results[
        name
    ]


def behave_alike(graded: ExerciseResult, alone: ExerciseResult) -> bool:
    """Whether it did the same on every hidden case, and so needs nothing that was left out."""

    def conduct(each: ExerciseResult) -> object:
        return each.stage, each.credit, each.mistake, each.behaviour, each.failed_kinds

    return conduct(graded) == conduct(alone)
