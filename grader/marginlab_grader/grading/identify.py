"""Telling from its content which lesson a notebook is, and which functions it defines."""

import ast
import re
import warnings
from functools import cache

from marginlab.checking.key import public_key, public_lessons
from marginlab_grader.cells import TEST_PREFIX, Notebook, grade_id

DEFINES = re.compile(r"^[ \t]*def[ \t]+(\w+)|^(\w+)[ \t]*=(?!=)", re.MULTILINE)
CHECKS = re.compile(r"^check\([\"']?(\w+)", re.MULTILINE)


def names_defined(code: str) -> set[str]:
    """By pattern and not by parsing, so that a cell with a syntax error still counts."""
    return {function or variable for function, variable in DEFINES.findall(code)}


def names_answered(code: str) -> set[str]:
    """The names that `code` defines as something more than an untouched stub."""
    names = names_defined(code)
    if "NotImplementedError" not in code:
        return names
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return names
    bodies = {each.name: each.body for each in statements if isinstance(each, ast.FunctionDef)}
    return names - {
        name
        for name, body in bodies.items()
        if all(isinstance(s, ast.Expr | ast.Raise) for s in body)
    }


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
