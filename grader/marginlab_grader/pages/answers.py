"""What a marker sees of a student's work, without their name."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.course.submission import SECRET_FILE
from marginlab_grader.notebook.cells import TEST_PREFIX, Cell, grade_id
from marginlab_grader.notebook.roles import STUDENTS_CODE, role_in
from marginlab_grader.pages.cells import ShownCell
from marginlab_grader.plumbing.files import digest
from marginlab_grader.record.contents import Record
from marginlab_grader.record.kept_files import read_file
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.steps.opening import OpenCourse

SHORTEST_NAME = 5  # a shorter id may be a number in the answer, as a lone name may be a word
LARGEST_FILE = 4 * MEGABYTE
TASK = "A task has no cell of its own, so here is all of their work."
ELSEWHERE = "The answer's cell is blank, but the answer may be in what they added or sent with it."


@dataclass(frozen=True)
class Answer:
    digest: str  # equal for answers that get one mark together
    cells: list[ShownCell]
    why: str = ""  # what the marker needs to know, if this is more than the question's own cell
    other_cells: list[ShownCell] = field(default_factory=list)
    files: list[tuple[str, str]] = field(default_factory=list)  # in base64; "" if too large


def slot_of(record: Record, lesson: str, student: str, cell: str) -> str:
    """What a marker's page calls one student's cell. It leads to nobody without the record."""
    return digest(json.dumps([record.course, lesson, student, cell]).encode())[:32]


class Answers:
    """The answers of one graded attempt."""

    def __init__(
        self, current: OpenCourse, standings: LessonStandings, row: Standing, card: Scorecard
    ) -> None:
        assert card.grading
        self._course, self._lesson = current.course, standings.source
        self._attempt, self._grading = card.attempt, card.grading
        self._cells = current.record.autograded(card.grading)["cells"]
        names = "|".join(map(re.escape, sorted(_names(standings, row), key=len, reverse=True)))
        self._names = rf"(?i)(?<!\w)(?:{names or '(?!)'})(?!\w)"

    def to(self, name: str) -> Answer | None:
        """The answer to a question, or None if there is nothing for a person to mark."""
        question, result = self._lesson.questions.get(name), self._grading.result
        place = next((at for at, cell in enumerate(self._cells) if grade_id(cell) == name), None)
        if place is None:
            return None
        if hold := result.held.get(name):
            why = f"The grader gave no mark, as {hold.cause}."
            return self._with_all_their_work(name, why, self._tested_at(place))
        if question is None:
            return None
        if question.is_task:
            return self._with_all_their_work(name, TASK, self._theirs())
        if name in result.elsewhere:
            added = [cell for cell in self._cells if role_in(cell) in ("own", "note")]
            return self._with_all_their_work(name, ELSEWHERE, added or self._theirs())
        shown = self._shown(self._cells[place])
        # Spacing counts in code, and not in text.
        text = shown.text.strip() if shown.is_code else " ".join(shown.text.split())
        content = json.dumps([text, shown.pictures, *shown.drawn], sort_keys=True)
        return Answer(digest(content.encode())[:20], [shown])

    def _tested_at(self, place: int) -> list[Cell]:
        """The answer that a test is about, and how the test went."""
        test, above = self._cells[place], self._cells[:place]
        answers = [cell for cell in above if role_in(cell) == "answer"]
        if role_in(test) != "test":
            return [*answers[-1:], test]
        name = grade_id(test).removeprefix(TEST_PREFIX)
        named = [cell for cell in answers if grade_id(cell) == name]
        return [*named, test | {"source": f"check({name})"}]

    def _theirs(self) -> list[Cell]:
        """Cells that they wrote or changed, and given cells that drew from their code."""
        given = {cell["source"] for cell in self._lesson.cells}

        def is_theirs(cell: Cell) -> bool:
            if role_in(cell) == "demo":
                return bool(cell.get("outputs")) or cell["source"] not in given
            return role_in(cell) in (*STUDENTS_CODE, "written", "note")

        return list(filter(is_theirs, self._cells))

    def _with_all_their_work(self, name: str, why: str, first: list[Cell]) -> Answer:
        attempt, files = self._attempt, []
        notebooks = {attempt.notebook, *(f"{each}.ipynb" for each in self._lesson.notebooks)}
        for file in sorted(attempt.files.keys() - notebooks - {SECRET_FILE}):
            content = read_file(self._course, attempt, file)
            data = base64.b64encode(content).decode() if len(content) <= LARGEST_FILE else ""
            files += [(self._unsigned(file), data)] if content else []
        return Answer(
            digest=self._grading.answers[name],
            cells=list(map(self._shown, first)),
            why=why,
            other_cells=[self._shown(cell) for cell in self._theirs() if cell not in first],
            files=files,
        )

    def _shown(self, cell: Cell) -> ShownCell:
        shown = ShownCell.of(cell)
        return replace(
            shown, text=self._unsigned(shown.text), printed=self._unsigned(shown.printed)
        )

    def _unsigned(self, text: str) -> str:
        return re.sub(self._names, "[name]", text)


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
