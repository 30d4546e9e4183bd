"""Students' answers to the questions that a person marks, without their names."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from marginlab_grader.notebook.cells import Cell, grade_id
from marginlab_grader.notebook.outputs import printed_by, rich_outputs
from marginlab_grader.notebook.sanitise import as_typed
from marginlab_grader.plumbing.files import digest
from marginlab_grader.record.contents import Record
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.scorecards import Scorecard

SHORTEST_NAME = 5  # a shorter id may be a number in the answer, as a lone name may be a word


@dataclass(frozen=True)
class Answer:
    text: str
    is_code: bool
    printed: str  # by code, when it was graded
    pictures: dict[str, dict[str, str]]
    drawn: list[dict[str, str]]  # the figures and tables of code

    @cached_property
    def digest(self) -> str:
        """The same for answers that differ only in spacing, which in code does matter."""
        text = self.text.strip() if self.is_code else " ".join(self.text.split())
        return digest(json.dumps([text, self.pictures, *self.drawn], sort_keys=True).encode())[:20]


def slot_of(record: Record, lesson: str, student: str, cell: str) -> str:
    """What a marker's page calls one student's cell. It leads to nobody without the record."""
    return digest(json.dumps([record.course, lesson, student, cell]).encode())[:32]


def answers_of(
    record: StoredRecord, standings: LessonStandings, row: Standing, card: Scorecard
) -> dict[str, Answer]:
    """Those of one of the row's attempts, by cell."""
    cells = record.autograded(card.grading)["cells"] if card.grading else []
    names = "|".join(map(re.escape, sorted(_names(standings, row), key=len, reverse=True)))
    return {
        grade_id(cell): _answer(cell, rf"(?i)(?<!\w)(?:{names or '(?!)'})(?!\w)")
        for cell in cells
        if grade_id(cell) in standings.source.questions
    }


def _names(standings: LessonStandings, row: Standing) -> Iterator[str]:
    """What the student, or their partners, might sign an answer with."""
    rows = [row]
    if row.group:
        rows = [each for each in standings.students if each.student in row.group.members]
    for each in rows:
        words = re.findall(r"[^\s,]+", each.person.name)
        forms = [each.person.email, "" if each.student.isalpha() else each.student]
        if words[1:]:
            forms += [each.person.name, " ".join(words), " ".join([*words[1:], words[0]])]
        yield from (form for form in forms if len(form) >= SHORTEST_NAME)


def _answer(cell: Cell, names: str) -> Answer:
    text, printed = (re.sub(names, "[name]", each) for each in (as_typed(cell), printed_by(cell)))
    pictures = cell.get("attachments") or {}
    return Answer(text, cell["cell_type"] == "code", printed, pictures, rich_outputs(cell))
