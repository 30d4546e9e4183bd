"""What a student is told about a failure, beyond the failing case."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from marginlab.checking.outcome import Outcome, whole_characters

MOST_LINES = 2
MOST_LETTERS = 300


class Line(NamedTuple):
    number: int  # as its cell numbers it
    text: str
    helper: str = ""  # the function that it is in, if that is not the answer itself


class Clue(NamedTuple):
    """One method's finding. Its sentence says only what was seen in a run, or what to check."""

    lines: tuple[int, ...]  # as a Program numbers them
    sentence: str


@dataclass
class Lead:
    lines: list[Line] = field(default_factory=list)
    sentence: str = ""
    parting: tuple[int, Outcome] | None = None  # the first rung that it fails, and how

    def to_json(self) -> dict[str, Any]:
        parting = self.parting and [self.parting[0], self.parting[1].to_json()]
        return {"lines": self.lines, "sentence": self.sentence, "parting": parting}

    @classmethod
    def from_json(cls, stored: dict[str, Any], rungs: int) -> "Lead":
        """It comes from a student's process, so every type and size is forced."""

        def short(text: object) -> str:
            return whole_characters(text)[:MOST_LETTERS]

        lines = [Line(int(at), short(text), short(name)) for at, text, name in stored["lines"]]
        lead = cls(lines[:MOST_LINES], short(stored["sentence"]))
        if stored["parting"] and int(stored["parting"][0]) in range(rungs):
            lead.parting = int(stored["parting"][0]), Outcome.from_json(stored["parting"][1])
        return lead
