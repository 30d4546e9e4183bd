"""An assignment of several notebooks, seen as one list of cells with one name for each."""

from collections import Counter
from collections.abc import Iterable, Mapping

from marginlab_grader.notebook.cells import Notebook, grade_id, nbgrader_of

Place = tuple[str, str]  # a notebook's name, and a cell's id in it


def cell_names(places: Iterable[Place]) -> dict[Place, str]:
    """A cell's name is its id, or `notebook/id` if another notebook has that id too."""
    places = set(places)
    counts = Counter(cell for _, cell in places)
    return {(name, cell): cell if counts[cell] == 1 else f"{name}/{cell}" for name, cell in places}


def places_in(notebooks: Mapping[str, Notebook]) -> list[Place]:
    """The notebook and the id of each cell that takes a mark or a comment."""
    return [
        (name, grade_id(cell))
        for name, notebook in notebooks.items()
        for cell in notebook["cells"]
        if any(map(nbgrader_of(cell).get, ("grade", "solution", "task")))
    ]


def joined(notebooks: Mapping[str, Notebook]) -> Notebook:
    if len(notebooks) == 1:
        return next(iter(notebooks.values()))
    names, cells = cell_names(places_in(notebooks)), []
    for name, notebook in notebooks.items():
        for cell in notebook["cells"]:
            if renamed := names.get((name, grade_id(cell))):
                nbgrader = nbgrader_of(cell) | {"grade_id": renamed}
                cell = cell | {"metadata": cell["metadata"] | {"nbgrader": nbgrader}}
            cells.append(cell)
    return {"cells": cells}
