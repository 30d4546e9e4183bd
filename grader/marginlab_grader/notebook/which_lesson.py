"""Telling from its content which lesson a notebook is."""

import re
from functools import cache

from marginlab.checking.key import public_key, public_lessons
from marginlab_grader.notebook.cells import TEST_PREFIX, Notebook, grade_id
from marginlab_grader.notebook.definitions import names_defined

CHECKS = re.compile(r"^check\([\"']?(\w+)", re.MULTILINE)


@cache
def exercise_names() -> dict[str, list[str]]:
    return {lesson: list(public_key(lesson).exercises) for lesson in public_lessons()}


def describe_lesson(found: str | None) -> str:
    return f"it is the notebook of {found}" if found else "it is no notebook of this course"


def lesson_of(notebook: Notebook, expected: str, names: dict[str, list[str]]) -> str | None:
    """The lesson with the most signs in the notebook; `expected` on a tie; None with no sign."""
    signs: list[str] = []
    for cell in notebook["cells"]:
        signs += [*names_defined(cell["source"]), *CHECKS.findall(cell["source"])]
        signs.append(grade_id(cell).removeprefix(TEST_PREFIX))
    counts = {lesson: sum(sign in names[lesson] for sign in signs) for lesson in names}
    best = max(counts, key=lambda lesson: (counts[lesson], lesson == expected))
    return best if counts[best] else None
