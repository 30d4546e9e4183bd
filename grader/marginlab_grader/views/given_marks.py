"""Manual marks from markers' pages: who gave each and when, and which rubric items it got.

The mark itself stays in nbgrader's own column, so Formgrader shows it and can overrule it.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import GivenMark, Item, Question
from marginlab_grader.course.result import read_result
from marginlab_grader.views import read
from marginlab_grader.views.write import transaction

CREATE = """
    CREATE TABLE IF NOT EXISTS marginlab_given_marks
    (grade_id TEXT, answer TEXT, given TEXT, PRIMARY KEY (grade_id, answer))
"""
SAME_CELL = """
    SELECT comment.id FROM grade JOIN base_cell AS marked ON marked.id = grade.cell_id
    JOIN comment ON comment.notebook_id = grade.notebook_id
    JOIN base_cell AS noted ON noted.id = comment.cell_id AND noted.name = marked.name
    WHERE grade.id = ?
"""


@dataclass
class Slot:
    """One student's row for one cell. Its id is random, so a marker's page can name it."""

    id: str
    student: str
    cell: str
    manual: float | None
    given: list[GivenMark] = field(default_factory=list)  # one for each answer that it has held

    def current(self, worth: float, work: str = "") -> GivenMark | None:
        """What the manual mark rests on; None if there is none, or Formgrader has changed it."""
        behind = [each for each in self.given if each.is_behind(self.manual, worth)]
        return max(behind, key=lambda each: (each.work == work, each.time), default=None)


def slots(course: Course, lesson: str) -> dict[str, Slot]:
    rows = read.by_cell(course, lesson, "grade", "grade.id, manual_score")
    found = {id_: Slot(id_, student, cell, manual) for student, cell, id_, manual in rows}
    if _is_in_use(course):
        for id_, text in read.query(course, "SELECT grade_id, given FROM marginlab_given_marks"):
            if id_ in found:
                stored = json.loads(text)
                items = [Item(*each) for each in stored["items"]]
                found[id_].given.append(GivenMark(**stored | {"items": items}))
    return found


def _is_in_use(course: Course) -> bool:
    return read.has_table(course, "marginlab_given_marks")


def give(course: Course, marks: Iterable[tuple[Slot, GivenMark]]) -> None:
    """In one transaction. A comment joins any that was typed in Formgrader."""
    with transaction(course) as book:
        book.execute(CREATE)
        for slot, mark in marks:
            row = slot.id, mark.answer, json.dumps(asdict(mark))
            book.execute("INSERT OR REPLACE INTO marginlab_given_marks VALUES (?, ?, ?)", row)
            update = "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id = ?"
            book.execute(update, (mark.score, slot.id))
            _set_comment(book, slot, mark)
            slot.manual = mark.score
            slot.given = [*(each for each in slot.given if each.answer != mark.answer), mark]


def _set_comment(book: sqlite3.Connection, slot: Slot, mark: GivenMark) -> None:
    query = f"SELECT id, coalesce(manual_comment, '') FROM comment WHERE id IN ({SAME_CELL})"
    for id_, text in book.execute(query, (slot.id,)).fetchall():
        if any(each.answer == mark.answer and each.comment == mark.comment for each in slot.given):
            continue
        for earlier in slot.given:
            text = text.replace(earlier.comment, "", 1)
        text = "\n\n".join(filter(None, [text.strip(), mark.comment]))
        book.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", (text or None, id_))


def rescored_slots(
    course: Course, lesson: str, questions: Mapping[str, Question]
) -> dict[str, dict[str, Slot]]:
    """Those with a mark from a page, by student and cell, once they follow today's rubrics."""
    if not _is_in_use(course):
        return {}
    worth, changed = read.cell_points(course, lesson), []
    found: dict[str, dict[str, Slot]] = defaultdict(dict)
    for slot in slots(course, lesson).values():
        if not (slot.cell in questions and slot.given):
            continue
        found[slot.student][slot.cell], question = slot, questions[slot.cell]
        mark = slot.current(worth[slot.cell], _work_in_place(course, lesson, slot))
        # New points for the whole question reach the gradebook with `grade`, which comes first.
        if not (mark and mark.items and question.points == worth[slot.cell]):
            continue
        manual = slot.manual or 0.0
        if now := mark.under(question, manual):
            moved = abs(now.score - manual) > 1e-6
            if moved or now.items != mark.items:
                changed.append((slot, replace(now, rescored=mark.rescored or moved)))
    if changed:
        give(course, changed)
    return dict(found)


def _work_in_place(course: Course, lesson: str, slot: Slot) -> str:
    """Two attempts may have had the same mark for different items. Read only if there were two."""
    if len(slot.given) < 2:
        return ""
    result = read_result(course.autograded(slot.student, lesson, course.notebooks(lesson)[0]))
    return result.submission if result else ""
