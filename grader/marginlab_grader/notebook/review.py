"""Reading an edited lesson for what would leak an answer, or break another cell."""

import builtins
import re
import symtable
from collections.abc import Iterator, Mapping
from contextlib import suppress

from marginlab.live.demonstrations import names_set_by
from marginlab_grader.notebook.roles import OUR_TEST_LINES, Original
from marginlab_grader.plumbing.errors import UserError

SECRET_SIGNS = (
    "**Model answer.**",
    "**Rubric.**",
    "hidden_points(",
    "BEGIN SOLUTION",
    "BEGIN HIDDEN TESTS",
)
CHECKED = re.compile(r"""(?m)^(?:check\(|hidden_points\([^,]*,\s*)["']?(\w+)""")
IPYTHONS = ("display", "get_ipython")


def refuse_tests_of_nothing(lesson: str, originals: list[Original]) -> None:
    """Such a test would score 0 for everyone, or mark the wrong answer."""
    for each in originals:
        named = set(CHECKED.findall(each.cell["source"]))
        if each.role == "test":
            named -= {each.exercise}
        elif each.role != "plain test" or _is_the_instructors_own(each):
            continue
        if named:
            raise UserError(
                f"solutions/{lesson}: the cell {each.name} checks {min(named)}. A check's cell "
                "must have the id test_NAME, where NAME is one of this lesson's exercises."
            )


def _is_the_instructors_own(test: Original) -> bool:
    source = test.cell["source"]
    return "hidden_points" not in source and bool(OUR_TEST_LINES.sub("", source).strip())


def refuse_leaks(
    lesson: str, originals: list[Original], bodies: Mapping[str, str], seed: str
) -> None:
    """`bodies` are those of the reference's functions, by exercise."""
    worth = {each.exercise for each in originals if each.role == "test" and each.points}
    secrets = {sign: sign for sign in SECRET_SIGNS} | {"the course's seed": seed}
    secrets |= {f"the answer to {name}": body for name, body in bodies.items() if name in worth}
    for number, each in enumerate(originals, 1):
        for what, secret in secrets.items():
            if len(secret) > 8 and "".join(secret.split()) in "".join(each.released.split()):
                raise UserError(
                    f"solutions/{lesson}: students would see {what}, in {_label(each, number)}. "
                    "Remove it, or make that cell an answer in the Create Assignment panel."
                )


def broken_cells(lesson: str, originals: list[Original], exercises: list[str]) -> Iterator[str]:
    """A warning for each cell that needs a name which no cell sets any more."""
    code = [each for each in originals if each.cell["cell_type"] == "code"]
    sources = {
        id(each): re.sub(r"(?m)^([ \t]*)[%!].*$", r"\1pass", each.cell["source"]) for each in code
    }
    defined = {*dir(builtins), *IPYTHONS}.union(*map(names_set_by, sources.values()))
    if any("import *" in source for source in sources.values()):
        return
    for number, each in enumerate(originals, 1):
        if each.cell["cell_type"] == "code":
            needed = _globals_read(sources[id(each)]) | (
                {each.exercise} if each.role == "test" else set()
            )
        else:
            needed = set(re.findall(r"`(\w+)`", each.released)).intersection(exercises)
        if lacking := ", ".join(sorted(needed - defined)):
            verb = "needs" if each.cell["cell_type"] == "code" else "mentions"
            where = f"{lesson}, {_label(each, number)}"
            yield f"Warning: {where} {verb} {lacking}, which no cell defines."


def _globals_read(code: str) -> set[str]:
    names: set[str] = set()
    with suppress(SyntaxError):
        scopes = [symtable.symtable(code, "<cell>", "exec")]
        for scope in scopes:
            scopes += scope.get_children()
            names |= {
                s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()
            }
    return {name for name in names if not name.startswith("__")}


def _label(original: Original, number: int) -> str:
    return f"cell {number} ({original.name})" if original.name else f"cell {number}"
