"""Refusing to give students a model answer, a hidden test or the seed."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property

from marginlab_grader.notebook.cells import Files
from marginlab_grader.notebook.review import label_of
from marginlab_grader.notebook.roles import Original
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.readable import CannotLookInside, Reader

SECRET_SIGNS = (
    "**Model answer.**",
    "**Rubric.**",
    "hidden_points(",
    "marginlab_grader",
    "BEGIN SOLUTION",
    "BEGIN HIDDEN TESTS",
)
SHORTEST_SECRET = 10  # `return x` gives nothing away
PIECE = 20  # letters and digits. Shorter runs occur by chance
NO_SECRET = re.compile(r"(?m)^\s*(import |from \S+ import |.*(BEGIN|END) [A-Z ]{6,}).*")


class Secrets:
    """Those of one lesson. `bodies` are those of the reference's functions, by exercise."""

    def __init__(
        self, lesson: str, originals: list[Original], bodies: Mapping[str, str], seed: str
    ) -> None:
        self._lesson, self._originals = lesson, originals
        worth = {each.exercise for each in originals if each.role == "test" and each.points}
        exact = {sign: sign for sign in SECRET_SIGNS} | {"the course's seed": seed}
        exact |= {f"the answer to {name}": body for name, body in bodies.items() if name in worth}
        self._exact = {what: "".join(text.split()) for what, text in exact.items()}

    def refuse_in_cells(self) -> None:
        for number, each in enumerate(self._originals, 1):
            for what in self._exactly_in(each.released):
                raise UserError(
                    f"solutions/{self._lesson}: students would see {what}, in "
                    f"{label_of(each, number)}. Remove it, or make that cell an answer in Create "
                    "Assignment."
                )

    def refuse_in_files(self, files: Files) -> None:
        advice = "Remove that file, or move it to private/."
        try:
            for name, content in files.items():
                for where, text in Reader().texts(name, content):
                    for what in [*self._exactly_in(text), *self._mostly_in(text)]:
                        said = f"students would see {what}, in {where}"
                        raise UserError(f"solutions/{self._lesson}: {said}. {advice}")
        except CannotLookInside as why:
            said = f"{why}, so it may hold answers. Unpack it, or save it in another format"
            raise UserError(f"solutions/{self._lesson}: {said}. Or move it to private/.") from None

    def _exactly_in(self, text: str) -> list[str]:
        squeezed = "".join(text.split())
        found = self._exact.items()
        return [what for what, each in found if len(each) > SHORTEST_SECRET and each in squeezed]

    def _mostly_in(self, text: str) -> list[str]:
        """Printing a notebook rewraps its lines and redraws its formulas, so half is enough."""
        letters = _letters(text)
        return [
            what
            for what, pieces in self._in_pieces
            if 2 * sum(piece in letters for piece in pieces) >= len(pieces)
        ]

    @cached_property
    def _in_pieces(self) -> list[tuple[str, list[str]]]:
        given = _letters("".join(each.released for each in self._originals))
        found = []
        for each in self._originals:
            what = "a hidden test" if "test" in each.role else "the model answer"
            for passage in map(_letters, _passages(each)):
                starts = range(0, len(passage) - PIECE + 1, PIECE // 2)
                pieces = [passage[start : start + PIECE] for start in starts]
                if pieces := [piece for piece in pieces if piece not in given]:
                    found.append((f"{what} of {each.name or 'a cell'}", pieces))
        return found


def _passages(original: Original) -> Iterator[str]:
    """What a copy might hold: the whole cell, all that students do not get, or a part of that."""
    source = NO_SECRET.sub("", original.instructors_code)
    given = {line.strip() for line in original.released.splitlines()} - {""}
    kept_back = "\n".join(line for line in source.splitlines() if line.strip() not in given)
    if kept_back.strip():
        yield from (source, kept_back)
        yield from (part for part in re.split(r"\n\s*\n", kept_back) if len(part) > 4 * PIECE)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text)).casefold()
