"""`fresh_copy`: a lesson as it was given out, with the student's work carried over."""

import ast
import json
import re
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from marginlab.live.cells import (
    Cell,
    grade_id,
    is_answer,
    match_cells,
    names_asked_for,
    names_defined,
)
from marginlab.live.demonstrations import MARKED
from marginlab.live.display import OneLine, say

# Where untouched lessons are kept: by `marginlab lab` beside the notebooks, and in a bundle.
BESIDE_NOTEBOOKS, IN_THE_PACKAGE = ".lessons", Path(__file__).parent.parent / "lessons"
SET_UP_CALL = re.compile(r"(?m)^start_lesson\([^()]*\)")
MAGIC_LINE = re.compile(r"(?m)^([ \t]*)[%!].*$")
AS_A_COMMAND = re.compile(r"(?m)^!.* -m marginlab .*\n?")


class NoFreshCopy(OneLine, Exception):
    """The text says what is wrong with the file that was named."""


def fresh_copy(notebook: str | Path, onto: str | Path | None = None) -> None:
    """Write a whole, up-to-date copy of a lesson that holds your answers and your own cells.

    `notebook` is your saved file, and is left as it is. `onto` is a corrected notebook, if you
    were sent one alone.
    """
    path = Path(notebook)
    old = _read(path)["cells"]
    folders = [path.parent / BESIDE_NOTEBOOKS, IN_THE_PACKAGE]
    given = [Path(onto)] if onto else [each for folder in folders for each in folder.glob("*.json")]
    lessons = {each: _read(each) for each in given}
    best = max(lessons, key=lambda each: _shared(old, lessons[each]["cells"]), default=None)
    if best is None or not _shared(old, lessons[best]["cells"]):
        raise NoFreshCopy(
            f"{path} is not {f'the lesson in {onto}' if onto else 'a lesson that is here'}."
        )
    for cell in old:
        if cell["cell_type"] == "code":
            cell["source"] = _without_fresh_copy(cell["source"])
    cells, changed = _carry_over(old, lessons[best]["cells"])
    names = (f"{best.stem}-fresh{number if number > 1 else ''}.ipynb" for number in count(1))
    out = next(Path(name) for name in names if not Path(name).exists())
    out.write_text(json.dumps(lessons[best] | {"cells": cells}, indent=1), encoding="utf-8")
    say(f"Wrote {out}, with your answers and your own cells. Work in it from now on.")
    say(f"{path} is as it was.")
    if changed:
        say(
            f"Its text cells {changed} were worded differently. If you typed there, copy that over."
        )


def _read(path: Path) -> dict[str, Any]:
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"], cell["metadata"] = "".join(cell["source"]), cell.get("metadata") or {}
    except OSError:
        raise NoFreshCopy(f"There is no file {path} in {Path.cwd()}.") from None
    except (ValueError, KeyError, TypeError):
        raise NoFreshCopy(f"{path} is not a notebook, or it is cut short.") from None
    return notebook


def _shared(old: list[Cell], lesson: list[Cell]) -> int:
    """How many of the lesson's answers the notebook has."""
    names = {grade_id(cell) for cell in old} | _defined_in(old)
    return sum(grade_id(cell) in names for cell in lesson if is_answer(cell))


def _defined_in(cells: list[Cell]) -> set[str]:
    code = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    return set().union(*map(names_defined, code))


def _without_fresh_copy(code: str) -> str:
    """Run All in the copy must not write another copy, from the old file."""
    code = AS_A_COMMAND.sub("", code)
    if "fresh_copy" not in code:
        return code
    lines = code.split("\n")
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for statement in reversed(ast.parse(MAGIC_LINE.sub(r"\1pass", code)).body):
            text = ast.unparse(statement)
            is_call = "fresh_copy(" in text and not isinstance(statement, ast.FunctionDef)
            if is_call or text == "from marginlab import fresh_copy":
                del lines[statement.lineno - 1 : statement.end_lineno]
    return "\n".join(lines)


def _carry_over(old: list[Cell], lesson: list[Cell]) -> tuple[list[Cell], list[int]]:
    """The new cells, and the numbers of the old cells whose wording gives way to the lesson's."""
    places, defined = _places(old, lesson), _defined_in(old)
    after: dict[int, list[Cell]] = {place: [] for place in range(-1, len(lesson))}
    reworded, last = [], -1
    for number, cell in enumerate(old):
        place, own = places.get(number), cell["source"]
        # Whatever stood above an answer stays above it, though the answer goes back to its place.
        answers_below = [p for n, p in places.items() if n > number and is_answer(lesson[p])]
        if place is not None:
            given, last = lesson[place], place
            if is_answer(given):
                # An emptied cell gets its stub back, unless that would replace an answer above.
                if own.strip() or names_asked_for(given) & defined:
                    given["source"] = own
                if given["cell_type"] != "code" and "attachments" in cell:
                    given["attachments"] = cell["attachments"]
                continue
            if (own := _typed_into(cell, given)) is None:
                reworded.append(number + 1)
        elif cell["cell_type"] != "code" and cell["metadata"].get("editable") is False:
            reworded.append(number + 1)  # an earlier release's text, which today's has dropped
            continue
        if own and own.strip():
            is_check = place is not None and grade_id(lesson[place])
            at = min([last - 1 if is_check else last, *(each - 1 for each in answers_below)])
            after[at].append(_own_cell(cell, own, number))
    cells = [each for place, cell in enumerate(lesson) for each in [cell, *after[place]]]
    return after[-1] + cells, reworded


def _typed_into(cell: Cell, given: Cell) -> str | None:
    """The student's part of one of the lesson's cells; None if it may be only an older wording."""
    ours, theirs = (MARKED.sub("", each["source"]).strip() for each in (given, cell))
    above, found, below = theirs.partition(ours)
    if found and not (cell["cell_type"] == "code" and re.match(r"[^\n]|\n+[ \t]", below)):
        return f"{above}\n{below}".strip("\n")
    if cell["cell_type"] == "code":
        new_lines = set(SET_UP_CALL.sub("", theirs).splitlines()) - set(ours.splitlines())
        return cell["source"] if any(line.strip() for line in new_lines) else ""
    # A text cell's id changes with its wording, so under the same id the student changed it.
    return theirs if cell.get("id") == given.get("id") and theirs not in ours else None


def _own_cell(cell: Cell, source: str, number: int) -> Cell:
    metadata = {
        name: value
        for name, value in cell["metadata"].items()
        if name not in ("nbgrader", "editable", "deletable")
    }
    own = cell | {"source": source, "metadata": metadata, "id": f"own-{number}"}
    return own | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else own


def _places(old: list[Cell], lesson: list[Cell]) -> dict[int, int]:
    """For each old cell that is one of the lesson's, which one. A later copy is the student's."""
    places: dict[int, int] = {}
    for number, found in enumerate(match_cells(old, lesson)):
        if found is not None and found not in places.values():
            places[number] = found
    # With its metadata gone, a written answer is known only by the question above it.
    for number, cell in enumerate(old):
        place = places.get(number - 1, len(lesson)) + 1
        is_free = place < len(lesson) and place not in places.values() and number not in places
        if is_free and is_answer(lesson[place]) and cell["cell_type"] == lesson[place]["cell_type"]:
            places[number] = place
    return places
