"""Notebooks as plain JSON. nbformat takes seconds to import, and refuses damaged files."""

import json
from typing import Any

from marginlab.live.cells import TEST_PREFIX as TEST_PREFIX
from marginlab.live.cells import Cell as Cell
from marginlab.live.cells import grade_id as grade_id
from marginlab.live.cells import nbgrader_of as nbgrader_of
from marginlab.live.cells import words as words

Notebook = dict[str, Any]
Files = dict[str, bytes]  # those that came with a notebook, by their paths from its folder

WRITTEN_PREFIX = "written_"
SETUP_TAG = "setup"
PRACTICE_TAG = "practice"  # a demonstration that students are asked to edit
HOW_TO_WRITE = "*Double-click the text below to write your answer. Shift+Enter shows it again.*"
LIBRARY_FUNCTION = "_unpack_marginlab"  # in the first cell of a single-file lesson


class Unreadable(Exception):
    """The file is not a notebook. The text says what it is instead."""


def parse_notebook(content: bytes) -> Notebook:
    """A notebook whose cells each have a string `source`, a `cell_type` and a `metadata` dict."""
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_what_it_is(content, error)) from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise Unreadable(
            "the file is JSON, but not a notebook in format 4: it has no list of cells"
        )
    for cell in cells:
        source = cell.get("source") or ""
        source = "".join(map(str, source)) if isinstance(source, list) else str(source)
        # JSON can spell half of a surrogate pair, which no file or database can hold.
        cell["source"] = source.encode(errors="replace").decode().replace("\r\n", "\n")
        cell["cell_type"] = str(cell.get("cell_type", "code"))
        if not isinstance(cell.get("metadata"), dict):
            cell["metadata"] = {}
    return notebook


def _what_it_is(content: bytes, error: Exception) -> str:
    start = content[:2000].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not start:
        return "the file is empty"
    for sign, kind in [(b"%pdf", "a PDF"), (b"<", "a web page"), (b"pk", "a zip or Word file")]:
        if start.startswith(sign):
            return f"the file is {kind}, not a notebook"
    if not start.startswith((b"{", b"[")):
        is_script = b"def " in content or b"import " in content
        return f"the file is {'a Python script, ' if is_script else ''}not a notebook"
    if isinstance(error, UnicodeDecodeError):
        return "the notebook is not saved as UTF-8"
    return f"the notebook is cut short or damaged near line {getattr(error, 'lineno', 1)}"


def dump_notebook(notebook: Notebook) -> str:
    """The text of a notebook, as Jupyter lays it out."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    stored = dict(notebook) | {"cells": cells}
    return json.dumps(stored, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def tags_of(cell: Cell) -> list[Any]:
    tags = cell["metadata"].get("tags")
    return tags if isinstance(tags, list) else []


def is_library_cell(cell: Cell) -> bool:
    """Known by its text, since hosted editors may drop its metadata."""
    return f"def {LIBRARY_FUNCTION}(needed, packed)" in cell["source"]


def points_of(notebook: Notebook) -> dict[str, float]:
    """What each marked cell of a source notebook is worth, by its grade_id."""
    return {
        grade_id(cell): float(nbgrader_of(cell)["points"])
        for cell in notebook["cells"]
        if nbgrader_of(cell).get("grade") or nbgrader_of(cell).get("task")
    }


def same_text(one: str, other: str) -> bool:
    return one == other or one.split() == other.split()
