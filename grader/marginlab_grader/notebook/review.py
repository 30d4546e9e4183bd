"""Reading an edited lesson for checks of nothing, and for cells that it has broken."""

import builtins
import re
from collections.abc import Iterator

from marginlab.live.demonstrations import names_set_by
from marginlab_grader.notebook.definitions import globals_read, without_magics
from marginlab_grader.notebook.roles import OUR_TEST_LINES, Original
from marginlab_grader.plumbing.errors import UserError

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
                "must have the id test_NAME, where NAME is one of this lesson's exercises. If you "
                "changed exercises.py, run `marginlab release`."
            )


def _is_the_instructors_own(test: Original) -> bool:
    source = test.cell["source"]
    return "hidden_points" not in source and bool(OUR_TEST_LINES.sub("", source).strip())


def broken_cells(lesson: str, originals: list[Original], exercises: list[str]) -> Iterator[str]:
    """A warning for each cell that needs a name which no cell sets any more."""
    code = [each for each in originals if each.cell["cell_type"] == "code"]
    sources = {id(each): without_magics(each.cell["source"]) for each in code}
    defined = {*dir(builtins), *IPYTHONS}.union(*map(names_set_by, sources.values()))
    if any("import *" in source for source in sources.values()):
        return
    for number, each in enumerate(originals, 1):
        if each.cell["cell_type"] == "code":
            needed = globals_read(sources[id(each)]) | (
                {each.exercise} if each.role == "test" else set()
            )
        else:
            needed = set(re.findall(r"`(\w+)`", each.released)).intersection(exercises)
        if lacking := ", ".join(sorted(needed - defined)):
            verb = "needs" if each.cell["cell_type"] == "code" else "mentions"
            where = f"{lesson}, {label_of(each, number)}"
            yield f"{where} {verb} {lacking}, which no cell defines"


def label_of(original: Original, number: int) -> str:
    return f"cell {number} ({original.name})" if original.name else f"cell {number}"
