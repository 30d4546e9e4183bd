"""Which of a lesson's cells each cell of a notebook is, whatever has been done to it.

`fresh_copy` and the grader both match cells here, so that they agree on where the answers are.
"""

import hashlib
import re
from functools import lru_cache
from typing import Any

Cell = dict[str, Any]  # with a `cell_type`, a `metadata` dict, and its `source` as one string

TEST_PREFIX = "test_"
TEXT_STUB = "YOUR ANSWER HERE"
CHECKS = re.compile(r"^check\([\"']?(\w+)", re.MULTILINE)
IMPORTS = re.compile(r"^from [\w.]+ import ([\w ,]+)", re.MULTILINE)
DEFINES = re.compile(r"^[ \t]*def[ \t]+(\w+)|^(\w+)[ \t]*=(?!=)", re.MULTILINE)
ALIKE = 0.6  # the share of words that a reworded cell keeps
FEW_WORDS = 10


def nbgrader_of(cell: Cell) -> dict[str, Any]:
    found = cell["metadata"].get("nbgrader")
    return found if isinstance(found, dict) else {}


def grade_id(cell: Cell) -> str:
    return str(nbgrader_of(cell).get("grade_id") or "")


def id_of(lesson_and_name: str) -> str:
    """The id that one of our cells is given, so that it is the same in every release."""
    return hashlib.sha256(lesson_and_name.encode()).hexdigest()[:12]


def is_answer(cell: Cell) -> bool:
    """Whether the student fills it in, with code or with words."""
    return bool(nbgrader_of(cell).get("solution"))


def is_written_answer(cell: Cell) -> bool:
    is_for_a_person = cell["cell_type"] != "code" or bool(nbgrader_of(cell).get("grade"))
    return is_answer(cell) and is_for_a_person


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


@lru_cache(maxsize=512)  # the grader meets the same cells in every notebook
def names_defined(code: str) -> frozenset[str]:
    """By pattern and not by parsing, so that a cell with a syntax error still counts."""
    imported = re.findall(r"\w+", " ".join(IMPORTS.findall(code)))
    return frozenset([*(function or name for function, name in DEFINES.findall(code)), *imported])


def names_asked_for(given: Cell) -> set[str]:
    """The functions that one of the lesson's cells asks the student to write."""
    if not is_answer(given) or is_written_answer(given):
        return set()
    return {grade_id(given), *re.findall(r"^def (\w+)", given["source"], re.MULTILINE)}


def match_cells(cells: list[Cell], lesson: list[Cell]) -> list[int | None]:
    """For each cell, its position in the lesson as given out, or None if it is the student's own.

    The surest signs come first. A cell and its pasted copies have the same position.
    """
    by_name = {grade_id(given): at for at, given in enumerate(lesson) if grade_id(given)}
    by_id = {str(given["id"]): at for at, given in enumerate(lesson) if "id" in given}
    found = [by_name.get(grade_id(cell), by_id.get(str(cell.get("id")))) for cell in cells]
    for finder in (_by_text, _by_definition, _by_check, _by_likeness):
        for position, cell in enumerate(cells):
            if found[position] is None and len(taken := set(found) - {None}) < len(lesson):
                free = {at: given for at, given in enumerate(lesson) if at not in taken}
                found[position] = finder(cell, free)
    return found


def _by_text(cell: Cell, free: dict[int, Cell]) -> int | None:
    # Blank written answers all read alike; only their place tells them apart.
    text = cell["source"].split()
    same = (at for at, given in free.items() if given["source"].split() == text)
    return next((at for at in same if not is_written_answer(free[at])), None)


def _by_definition(cell: Cell, free: dict[int, Cell]) -> int | None:
    names = names_defined(cell["source"]) if cell["cell_type"] == "code" else set()
    return next((at for at, given in free.items() if names_asked_for(given) & names), None)


def _by_check(cell: Cell, free: dict[int, Cell]) -> int | None:
    checked = CHECKS.findall(cell["source"]) if cell["cell_type"] == "code" else []
    tests = [TEST_PREFIX + name for name in checked[:1]]
    return next((at for at, given in free.items() if grade_id(given) in tests), None)


def _by_likeness(cell: Cell, free: dict[int, Cell]) -> int | None:
    ours = words(cell["source"])
    for at, given in free.items():
        is_marked = any(map(nbgrader_of(given).get, ("solution", "grade", "task")))
        if not is_marked and given["cell_type"] == cell["cell_type"]:
            theirs = words(given["source"])
            typed_into = cell["cell_type"] != "code" and len(theirs) > FEW_WORDS and theirs <= ours
            if typed_into or len(ours & theirs) > ALIKE * len(ours | theirs):
                return at
    return None
