"""Making the fact of one grading, with a digest of each answer that a person may mark."""

import json
import re
from functools import lru_cache
from pathlib import PurePosixPath

from msgspec.structs import replace

from marginlab_grader.course.result import Result
from marginlab_grader.course.submission import SECRET_FILE
from marginlab_grader.notebook.cells import (
    TEST_PREFIX,
    Cell,
    Files,
    grade_id,
    nbgrader_of,
    parse_notebook,
    points_of,
    words,
)
from marginlab_grader.notebook.joined import joined
from marginlab_grader.notebook.outputs import rich_outputs
from marginlab_grader.notebook.roles import role_in
from marginlab_grader.notebook.sanitise import as_typed
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.stored import as_json
from marginlab_grader.record.facts import Attempt, Grading

STUDENTS_OWN = ("answer", "own", "written", "note", "demo")
FUNCTION = re.compile(r"(?m)^(?:async )?(?:def|class) +(\w+).*\n(?:(?:[ \t)#].*)?\n)*")


def grading_of(
    attempt: Attempt, result: Result, notebooks: Files, lesson_version: str, settings: str
) -> Grading:
    whole = joined({name: parse_notebook(content) for name, content in notebooks.items()})
    grading = Grading(
        id="",
        lesson=attempt.lesson,
        student=attempt.student,
        attempt=attempt.number,
        files=attempt.files,
        lesson_version=lesson_version,
        settings=settings,
        points=points_of(whole),
        answers=_answers(whole["cells"], result, attempt, list(notebooks)),
        notebooks={name: digest(content) for name, content in notebooks.items()},
        result=result,
    )
    return replace(grading, id=digest(as_json(grading))[:20])


def _answers(
    cells: list[Cell], result: Result, attempt: Attempt, notebooks: list[str]
) -> dict[str, str]:
    """What a manual mark on each cell belongs to, and so follows into another attempt."""
    own = {attempt.notebook, SECRET_FILE, *(f"{name}.ipynb" for name in notebooks)}
    helpers = {name: each for name, each in attempt.files.items() if name not in own}
    theirs = [cell for cell in cells if role_in(cell) in STUDENTS_OWN]
    everything = _digest(attempt.files if result.cause else [list(map(_text, theirs)), helpers])
    code = [_code_of(cell["source"]) for cell in theirs if cell["cell_type"] == "code"]
    not_in_its_cell = {*result.blank, *result.elsewhere, *result.not_given}
    answers, above = {}, ""
    for cell in cells:
        name, role = grade_id(cell), role_in(cell)
        if not any(map(nbgrader_of(cell).get, ("grade", "solution", "task"))):
            continue
        exercise = name.removeprefix(TEST_PREFIX)
        if result.cause or role == "task" or not_in_its_cell & {name, exercise}:
            answers[name] = everything
        elif role in ("test", "plain test"):
            start = exercise if role == "test" else f"{cell['source']}\n{above}"
            verdict = _verdict(cell, result)
            answers[name] = _digest([*_reached(start, code, helpers), verdict])
        else:  # the same code may draw another figure, from other data
            answers[name] = _digest([*_text(cell), *rich_outputs(cell)])
        above = _text(cell)[0] if role == "answer" else above
    return answers


class _Code:
    """A cell of the student's, and every name that running it could set or change."""

    def __init__(self, source: str) -> None:
        lines = (re.sub(r"(?<=\S)[ \t]+", " ", line.rstrip()) for line in source.split("\n"))
        self.text = "\n".join(filter(None, lines))
        self.names = words(self.text)
        outside = FUNCTION.sub(r"\1 =\n", f"{self.text}\n")
        setting = re.findall(r"(?m)^.*\b(?:import|for|with|def|class)\b.*|^[^=\n]*=", outside)
        self.sets = words(" ".join(setting + re.findall(r"(?m)^\s*(\w+)[.\[]", outside)))
        self.sets_anything = bool(re.search(r"import \*|%run|\bglobal\b|\bexec\(", self.text))


_code_of = lru_cache(maxsize=512)(_Code)  # most cells are the same in every notebook


def _reached(start: str, code: list[_Code], helpers: dict[str, str]) -> list[object]:
    """The cells and files that some text relies on. When in doubt, a cell is taken."""
    names, reached = set(words(start)), set[_Code]()
    while new := {c for c in code if c.sets_anything or not c.sets.isdisjoint(names)} - reached:
        reached |= new
        names = names.union(*(each.names for each in new))
    uses_files = any(words(PurePosixPath(name).stem) <= names for name in helpers)
    return [start, [each.text for each in code if each in reached], helpers if uses_files else {}]


def _verdict(test: Cell, result: Result) -> object:
    name = grade_id(test)
    if exercise := result.exercises.get(name.removeprefix(TEST_PREFIX)):
        return name in result.held, exercise.stage, exercise.credit
    outputs = test.get("outputs", [])
    return name in result.held, [each.get("ename") or each.get("data") for each in outputs]


def _text(cell: Cell) -> tuple[str, object]:
    """Apart from spacing, except that code keeps its lines and their indentation."""
    if cell["cell_type"] != "code":
        return " ".join(as_typed(cell).split()), cell.get("attachments") or {}
    return _code_of(cell["source"]).text, {}


def _digest(value: object) -> str:
    return digest(json.dumps(value, sort_keys=True).encode())[:20]
