"""Students' answers to the questions that a person marks, without their names."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from marginlab_grader.course.folder import Course
from marginlab_grader.course.standing import LessonStandings, Standing
from marginlab_grader.notebook.cells import Cell, grade_id
from marginlab_grader.notebook.sanitise import as_typed
from marginlab_grader.plumbing.files import digest

SHORTEST_NAME = 5  # a shorter id may be a number in the answer, as a lone name may be a word


@dataclass(frozen=True)
class Answer:
    text: str
    is_code: bool
    printed: str  # by code, when it was graded
    pictures: dict[str, dict[str, str]]

    @cached_property
    def digest(self) -> str:
        """The same for answers that differ only in spacing, which in code does matter."""
        text = self.text.strip() if self.is_code else " ".join(self.text.split())
        return digest(json.dumps([text, self.pictures], sort_keys=True).encode())[:20]


def answers_of(course: Course, standings: LessonStandings, row: Standing) -> dict[str, Answer]:
    """By cell."""
    cells = course.read_autograded(row.work_of, standings.lesson)["cells"]
    names = "|".join(map(re.escape, sorted(_names(standings, row), key=len, reverse=True)))
    return {
        grade_id(cell): _answer(cell, rf"(?i)(?<!\w)(?:{names or '(?!)'})(?!\w)")
        for cell in cells
        if grade_id(cell) in standings.questions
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
    outputs = [
        "".join(each.get("text") or each.get("traceback") or each["data"]["text/plain"])
        for each in cell.get("outputs", [])
    ]
    text, printed = (re.sub(names, "[name]", each) for each in (as_typed(cell), "\n".join(outputs)))
    return Answer(text, cell["cell_type"] == "code", printed, cell.get("attachments") or {})
