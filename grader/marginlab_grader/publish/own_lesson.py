"""Keeping a lesson's notebooks in step with its exercises.py. The instructor's prose stays."""

import re

from marginlab.live.fresh import SET_UP_CALL
from marginlab_grader.authoring.declare import Exercise
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import (
    SETUP_TAG,
    Cell,
    Notebook,
    grade_id,
    nbgrader_of,
    tags_of,
)
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.plumbing.files import digest
from marginlab_grader.publish.exercise_cells import exercise_cells

SETUP = "from marginlab import check, progress, start_lesson\n\nstart_lesson()"
FOR_THE_EXERCISES = "# For the exercises:"
UNCHANGED = "Leave the arguments unchanged."


def bring_in_step(sources: dict[str, Notebook], declared: Declared) -> None:
    """Rewrite each own exercise's two cells, add the new ones, and drop those that are gone."""
    for source in sources.values():
        source["cells"] = [cell for cell in source["cells"] if not _is_orphan(cell, declared)]
    needed: list[str] = []
    for name in declared.own:
        exercise, (setup, pieces) = declared.exercises[name], declared.in_a_notebook(name)
        contract = "" if exercise.allow_mutation else UNCHANGED
        answer, test = exercise_cells(declared.lesson, exercise, pieces, contract)
        homes = (each for each in sources.values() if name in map(grade_id, each["cells"]))
        _put(next(homes, next(iter(sources.values()))), exercise, dict(answer), dict(test))
        needed += setup
    for source in sources.values():
        if any(_made_for(cell) for cell in source["cells"]):
            _set_up(source, list(dict.fromkeys(needed)))
            stamp(source, declared.lesson, declared.public.release)


def new_cell(kind: str, text: str, id_: str, **metadata: object) -> Cell:
    cell = {
        "cell_type": kind,
        "source": text,
        "metadata": metadata,
        "id": digest(id_.encode())[:12],
    }
    return cell | {"outputs": [], "execution_count": None} if kind == "code" else cell


def _made_for(cell: Cell) -> str:
    return str(cell["metadata"].get("marginlab", {}).get("exercise", ""))


def _is_orphan(cell: Cell, declared: Declared) -> bool:
    """Of an exercise that is no longer declared. Its heading goes too, unless it was reworded."""
    name = _made_for(cell)
    is_prose = cell["cell_type"] != "code" and cell["source"] != _heading(name)
    return bool(name) and name not in declared.own and not is_prose


def _heading(name: str) -> str:
    return f"## Exercise: `{name}`"


def _put(source: Notebook, exercise: Exercise, answer: Cell, test: Cell) -> None:
    cells, name = source["cells"], exercise.name
    ids = list(map(grade_id, cells))
    if name not in ids:
        at = len(cells) - 1 if cells and cells[-1]["source"] == "progress()" else len(cells)
        heading = new_cell(
            "markdown", _heading(name), f"about {name}", marginlab={"exercise": name}
        )
        cells.insert(at, new_cell("code", "", name, **answer["metadata"]))
        if not any(cell.get("id") == heading["id"] for cell in cells):
            cells.insert(at, heading)
    at = list(map(grade_id, cells)).index(name)
    cells[at]["source"] = answer["source"]
    if grade_id(test) not in ids:
        cells.insert(at + 1, new_cell("code", test["source"], grade_id(test), **test["metadata"]))
    check = next(cell for cell in cells if grade_id(cell) == grade_id(test))
    # Points that were changed in the notebook stand, until they are changed in exercises.py.
    if check["metadata"].get("marginlab", {}).get("points") != exercise.points:
        nbgrader_of(check)["points"] = exercise.points
    cells[at]["metadata"]["marginlab"] = {"exercise": name}
    check["metadata"]["marginlab"] = {"exercise": name, "points": exercise.points}


def _set_up(source: Notebook, lines: list[str]) -> None:
    cells = source["cells"]
    setup = next(
        (c for c in cells if SETUP_TAG in tags_of(c) and SET_UP_CALL.search(c["source"])), None
    )
    if setup is None:
        setup = new_cell("code", SETUP, "setup", tags=[SETUP_TAG])
        cells.insert(1 if cells[0]["cell_type"] == "markdown" else 0, setup)
    theirs = re.sub(rf"(?s){FOR_THE_EXERCISES}\n.*?\n\n", "", setup["source"])
    ours = "\n".join([FOR_THE_EXERCISES, *(re.sub(r"\n+", "\n", each) for each in lines)])
    setup["source"] = f"{ours}\n\n{theirs}" if lines else theirs
