"""Finding which cell of the source each cell of a submission is, whatever has been done to it."""

import re

from marginlab_grader.notebook.cells import Cell, grade_id, words
from marginlab_grader.notebook.definitions import names_defined
from marginlab_grader.notebook.roles import Part

ALIKE = 0.6  # the share of words that a reworded cell keeps


def recognise(cells: list[Cell], parts: list[Part]) -> list[int | None]:
    """For each cell, its position in the source, or None if it is the student's own."""
    by_name = {part.name: i for i, part in enumerate(parts) if part.name}
    by_id = {str(part.cell["id"]): i for i, part in enumerate(parts) if "id" in part.cell}
    found = [by_name.get(grade_id(cell), by_id.get(str(cell.get("id")))) for cell in cells]
    for finder in (_by_text, _by_definition, _by_likeness):
        for position, cell in enumerate(cells):
            if found[position] is None and len(taken := set(found) - {None}) < len(parts):
                free = {i: part for i, part in enumerate(parts) if i not in taken}
                found[position] = finder(cell, free)
    return found


def _by_text(cell: Cell, free: dict[int, Part]) -> int | None:
    # Blank written answers all read alike; only their place tells them apart.
    text = cell["source"].split()
    same = (
        i for i, part in free.items() if part.role != "written" and part.released.split() == text
    )
    return next(same, None)


def _by_definition(cell: Cell, free: dict[int, Part]) -> int | None:
    names = names_defined(cell["source"]) if cell["cell_type"] == "code" else set()
    answers = (i for i, part in free.items() if part.role == "answer" and _asks_for(part) & names)
    return next(answers, None)


def _asks_for(part: Part) -> set[str]:
    return {part.name} | set(re.findall(r"^def (\w+)", part.released, re.MULTILINE))


def _by_likeness(cell: Cell, free: dict[int, Part]) -> int | None:
    ours = words(cell["source"])
    for i, part in free.items():
        if part.role in ("text", "demo", "setup") and part.cell["cell_type"] == cell["cell_type"]:
            theirs = words(part.released)
            if len(ours & theirs) > ALIKE * len(ours | theirs):
                return i
    return None
