"""The cell that a student answers in, and the check below it."""

import textwrap
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from marginlab_grader.authoring.declare import Exercise
from marginlab_grader.authoring.extracts import Piece, indent_of
from marginlab_grader.notebook.cells import TEST_PREFIX

TEST_CELL = """\
check("{name}")
### BEGIN HIDDEN TESTS
from marginlab_grader.hidden import hidden_points

hidden_points("{lesson}", "{name}")
### END HIDDEN TESTS"""


def exercise_cells(
    lesson: str, exercise: Exercise, pieces: list[Piece], contract: str
) -> list[NotebookNode]:
    """`contract` is what the checks test besides the docstring, and is added to it."""
    (head, body), *methods = pieces
    indent = indent_of(body or methods[0][0])
    if contract and head.rstrip().endswith('"""'):
        head = head.rstrip().removesuffix('"""').rstrip()
        head += "\n\n" + textwrap.indent(f'{contract}\n"""\n', indent)
    elif contract:
        head += f"{indent}# {contract}\n"
    answer = "".join(_with_solution(*piece) for piece in [(head, body), *methods]).rstrip()
    test = TEST_CELL.format(lesson=lesson, name=exercise.name)
    return [
        new_code_cell(answer, metadata=nbgrader_metadata(exercise.name, solution=True)),
        new_code_cell(
            test, metadata=nbgrader_metadata(TEST_PREFIX + exercise.name, points=exercise.points)
        ),
    ]


def _with_solution(head: str, body: str) -> str:
    if not body:
        return head
    indent = indent_of(body)
    return f"{head}{indent}### BEGIN SOLUTION\n{body.rstrip()}\n{indent}### END SOLUTION\n"


def nbgrader_metadata(
    name: str, solution: bool = False, points: float | None = None
) -> dict[str, Any]:
    nbgrader = {"grade_id": name, "schema_version": 3, "task": False, "grade": points is not None}
    nbgrader |= {"solution": solution, "locked": not solution}
    return {"nbgrader": nbgrader if points is None else nbgrader | {"points": points}}
