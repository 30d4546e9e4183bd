"""Digests of what matters in a notebook. Saving it again, or running it, changes none of them."""

import ast
import json
import warnings
from functools import lru_cache

from marginlab.live.fresh import SET_UP_CALL
from marginlab_grader.notebook.cells import Notebook, grade_id, nbgrader_of
from marginlab_grader.notebook.roles import OUR_TEST_LINES, role_of
from marginlab_grader.plumbing.files import digest

SETTINGS = ("grade", "solution", "task", "locked", "points")


def content_digest(notebook: Notebook) -> str:
    """A digest of all that an instructor can edit in a notebook."""
    cells = [
        [
            cell["cell_type"],
            cell["source"].strip(),
            grade_id(cell),
            [float(nbgrader_of(cell).get(name) or 0) for name in SETTINGS],
            cell.get("attachments") or None,
        ]
        for cell in notebook["cells"]
    ]
    return digest(json.dumps(cells, sort_keys=True).encode())[:16]


def grading_digest(notebook: Notebook) -> str:
    """Of what a mark depends on: the marked cells, their points, the tests and the set-up.

    An autograded notebook holds those too, so it tells which version of a lesson it was marked by.
    """
    facts = []
    for cell in notebook["cells"]:
        role = role_of(cell, []) if cell["metadata"].keys() & {"nbgrader", "tags"} else "text"
        if role in ("setup", "plain test"):
            facts.append(meaning_of(cell["source"]))
        if role in ("plain test", "written", "task"):
            facts.append(f"{grade_id(cell)} {role} {float(nbgrader_of(cell).get('points') or 0)}")
    return digest(*(fact.encode() for fact in sorted(facts)))[:16]


@lru_cache(maxsize=256)
def meaning_of(code: str) -> str:
    """The code without its comments, its layout, or the lines that marginlab put there."""
    code = OUR_TEST_LINES.sub("", SET_UP_CALL.sub("", code))
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(code))
    except (SyntaxError, ValueError):  # it has a magic
        return code.strip()
