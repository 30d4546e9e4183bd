"""Telling from its content which lesson's notebook a file is."""

import json
import re
from collections import Counter
from functools import cache, lru_cache

from marginlab.checking.key import PUBLIC_KEYS
from marginlab.live.cells import CHECKS
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, Notebook, grade_id, nbgrader_of
from marginlab_grader.notebook.definitions import names_defined
from marginlab_grader.notebook.joined import Place
from marginlab_grader.plumbing.files import digest

FEWEST_LETTERS = 40  # shorter text, such as a heading, tells nothing

Signs = dict[Place, set[str]]  # by lesson and notebook


@cache
def exercise_names() -> dict[str, list[str]]:
    """Read as plain JSON, since making every key's arrays takes several times as long."""
    keys = (json.loads(path.read_bytes()) for path in sorted(PUBLIC_KEYS.glob("*.json")))
    return {key["lesson"]: [each["name"] for each in key["exercises"]] for key in keys}


def shipped_signs() -> Signs:
    return {(lesson, lesson): set(names) for lesson, names in exercise_names().items()}


def signs_of(source: Notebook) -> set[str]:
    """Its cells' ids, the functions that it asks for, and its text."""
    signs = set()
    for cell in source["cells"]:
        signs.add(grade_id(cell).removeprefix(TEST_PREFIX))
        if not nbgrader_of(cell).get("solution"):
            signs.add(_text_sign(cell))
        elif cell["cell_type"] == "code":
            signs.update(re.findall(r"(?m)^def (\w+)", cell["source"]))
    return signs - {""}


def _text_sign(cell: Cell) -> str:
    is_text = cell["cell_type"] == "markdown" and len(cell["source"]) > FEWEST_LETTERS
    return digest(cell["source"].strip().encode())[:12] if is_text else ""


@lru_cache(maxsize=256)  # most cells are the same in every notebook of a class
def _signs_in(text: str) -> tuple[str, ...]:
    return *names_defined(text), *CHECKS.findall(text)


def describe_lesson(found: Place | None) -> str:
    return f"it is the notebook of {found[0]}" if found else "it is no notebook of this course"


def place_of(notebook: Notebook, expected: str, signs: Signs, name: str = "") -> Place | None:
    """The notebook with the most signs in it; None with no sign.

    On a tie it is one of the `expected` lesson, and then the one that the file is named for.
    """
    seen: Counter[str] = Counter()
    for cell in notebook["cells"]:
        seen.update([*_signs_in(cell["source"]), grade_id(cell).removeprefix(TEST_PREFIX)])
        seen[_text_sign(cell)] += 1
    counts = {place: sum(seen[sign] for sign in signs[place] & seen.keys()) for place in signs}
    best = max(
        counts, key=lambda each: (counts[each], each[0] == expected, name.startswith(each[1]))
    )
    return best if counts[best] else None
