"""Taking into the record what people did in Formgrader, or through nbgrader."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from marginlab_grader.record import facts
from marginlab_grader.record.contents import Record
from marginlab_grader.views.gradebook import (
    CellRow,
    Gradebook,
    LastWritten,
    Shown,
    Typed,
    rows_wanted,
)


@dataclass
class Absorbed:
    news: list[facts.Fact] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # whose submissions have lost rows
    strange: list[str] = field(default_factory=list)  # whose marks are of no known attempt


def absorb_gradebook(record: Record, book: Gradebook, written: LastWritten) -> Absorbed:
    """Find the new facts, and make `written` say that the gradebook's values are known."""
    found, students, due = Absorbed(), book.students(), book.due_dates()
    for student in students.keys() | written.students.keys():
        if students.get(student) != written.students.get(student):
            found.news.append(facts.Enrolled(student, students.get(student)))
    for lesson, time in due.items():
        if time != written.due.get(lesson, ""):
            found.news.append(facts.DueDate(lesson, time))
    written.students, written.due = students, due

    cells, submissions = book.cells(), book.submissions()
    for lesson, by_student in written.shown.items():
        for student, shown in list(by_student.items()):
            if (now := submissions.get((lesson, student))) is None or now.id != shown.id:
                found.removed.append(student)
                del by_student[student]
    for (lesson, student), now in submissions.items():
        by_student = written.shown.setdefault(lesson, {})
        is_ours, is_whole = student in by_student, now.rows == rows_wanted(cells[lesson])
        if not is_ours:
            by_student[student] = _made_by_nbgrader(record, lesson, student, now.id, now.typed)
        shown = by_student[student]
        if is_ours and not is_whole:
            found.removed.append(student)
        if now.typed != shown.typed:
            if shown.attempt < 0 and (now.typed.scores or now.typed.extra or now.typed.comments):
                found.strange.append(student)
            typing = _Typing(record, lesson, student, shown, cells[lesson], is_whole)
            found.news += typing.facts_in(now.typed)
        if now.typed != shown.typed or not is_whole:
            by_student[student] = replace(shown, typed=now.typed, automatic=[])
    return found


def _made_by_nbgrader(record: Record, lesson: str, student: str, row: str, typed: Typed) -> Shown:
    """Its marks can be placed only if the student has one attempt, and that has no marks yet."""
    attempts = record.attempts_of(lesson, student)
    if len(attempts) != 1 or record.given.get((lesson, student)):
        return Shown(row, -1, Typed(typed.time))
    return Shown(row, attempts[0].number, Typed(typed.time if attempts[0].written_time else ""))


@dataclass
class _Typing:
    record: Record
    lesson: str
    student: str
    shown: Shown
    cells: list[CellRow]
    is_whole: bool  # if rows are gone, nobody cleared the marks that were in them

    def facts_in(self, now: Typed) -> Iterator[facts.Fact]:
        lesson, student, before = self.lesson, self.student, self.shown.typed
        if now.extension != before.extension:
            yield facts.Granted(lesson, student, now.extension)
        if now.is_flagged != before.is_flagged:
            yield facts.Flagged(lesson, student, now.is_flagged)
        attempt = self.record.attempts[lesson].get(student, {}).get(self.shown.attempt)
        if attempt is None:
            return
        if now.time != before.time:
            yield replace(attempt, typed_time=now.time and f"{now.time} UTC")
        worth = {cell.name: cell.worth for cell in self.cells if cell.worth is not None}
        for cell in self._changed(before.scores, now.scores):
            yield self._on(cell, facts.ManualMark, now.scores.get(cell), worth.get(cell, 0.0))
        for cell in self._changed(before.extra, now.extra):
            yield self._on(cell, facts.ExtraCredit, now.extra.get(cell))
        for cell in self._changed(before.comments, now.comments):
            yield self._on(cell, facts.Comment, str(now.comments.get(cell, "")))

    def _changed(self, before: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
        cells = now.keys() | before.keys() if self.is_whole else now.keys()
        return sorted(cell for cell in cells if before.get(cell) != now.get(cell))

    def _on(self, cell: str, kind: Callable[..., facts.Fact], *values: object) -> facts.Fact:
        grading = self.record.grading_by_id.get(self.shown.grading)
        answer = grading.answers.get(cell, "") if grading else ""
        place = self.lesson, self.student, self.shown.attempt, cell, answer
        return kind(*place, facts.IN_FORMGRADER, "", self.shown.partners, *values)
