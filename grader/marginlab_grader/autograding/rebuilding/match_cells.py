"""Finding which cell of the source each cell of a submission is, whatever has been done to it."""

import re

from marginlab_grader.notebook.cells import Cell, grade_id, words
from marginlab_grader.notebook.definitions import names_defined
from marginlab_grader.notebook.roles import Original
from marginlab_grader.notebook.which_lesson import CHECKS

ALIKE = 0.6  # the share of words that a reworded cell keeps
FEW_WORDS = 10


def match_cells(cells: list[Cell], originals: list[Original]) -> list[int | None]:
    """For each cell, its position in the source, or None if it is the student's own."""
    by_name = {original.name: i for i, original in enumerate(originals) if original.name}
    by_id = {
        str(original.cell["id"]): i for i, original in enumerate(originals) if "id" in original.cell
    }
    found = [by_name.get(grade_id(cell), by_id.get(str(cell.get("id")))) for cell in cells]
    for finder in (_by_text, _by_definition, _by_check, _by_likeness):
        for position, cell in enumerate(cells):
            if found[position] is None and len(taken := set(found) - {None}) < len(originals):
                free = {i: original for i, original in enumerate(originals) if i not in taken}
                found[position] = finder(cell, free)
    return found


def _by_text(cell: Cell, free: dict[int, Original]) -> int | None:
    # Blank written answers all read alike; only their place tells them apart.
    text = cell["source"].split()
    same = (
        i
        for i, original in free.items()
        if original.role != "written" and original.released.split() == text
    )
    return next(same, None)


def _by_definition(cell: Cell, free: dict[int, Original]) -> int | None:
    names = names_defined(cell["source"]) if cell["cell_type"] == "code" else set()
    answers = (
        i
        for i, original in free.items()
        if original.role == "answer" and _asks_for(original) & names
    )
    return next(answers, None)


def _by_check(cell: Cell, free: dict[int, Original]) -> int | None:
    checked = CHECKS.findall(cell["source"]) if cell["cell_type"] == "code" else []
    tests = (i for i, each in free.items() if each.role == "test" and each.exercise in checked[:1])
    return next(tests, None)


def _asks_for(original: Original) -> set[str]:
    return {original.name} | set(re.findall(r"^def (\w+)", original.released, re.MULTILINE))


def _by_likeness(cell: Cell, free: dict[int, Original]) -> int | None:
    ours = words(cell["source"])
    for i, original in free.items():
        if (
            original.role in ("text", "demo", "setup")
            and original.cell["cell_type"] == cell["cell_type"]
        ):
            theirs = words(original.released)
            typed_into = original.role == "text" and len(theirs) > FEW_WORDS and theirs <= ours
            if typed_into or len(ours & theirs) > ALIKE * len(ours | theirs):
                return i
    return None
