"""Making gradebook.db show the standings. It is done within the caller's transaction."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from marginlab_grader.course.roster import Person
from marginlab_grader.notebook.cells import Cell, grade_id, nbgrader_of
from marginlab_grader.record.contents import Record
from marginlab_grader.standings.rows import LessonStandings, Standing, Work
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.standings.sources import Lesson
from marginlab_grader.views.gradebook import CellRow, Gradebook, LastWritten, Shown, Typed

KINDS = {"grade": "GradeCell", "task": "TaskCell", "solution": "SolutionCell"}
TABLES = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}
INERT = str.maketrans("<>", "‹›")  # Formgrader puts a name into its page unescaped
EPOCH = datetime(1970, 1, 1)  # nbgrader keeps an extension as a date
SET_GRADE = """
    INSERT INTO grade
        (id, notebook_id, cell_id, auto_score, manual_score, extra_credit, needs_manual_grade)
    VALUES (lower(hex(randomblob(16))), ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (cell_id, notebook_id)
    DO UPDATE SET auto_score = ?3, manual_score = ?4, extra_credit = ?5, needs_manual_grade = ?6
"""
SET_COMMENT = """
    INSERT INTO comment (id, notebook_id, cell_id, auto_comment, manual_comment)
    VALUES (lower(hex(randomblob(16))), ?1, ?2, ?3, ?4) ON CONFLICT (cell_id, notebook_id)
    DO UPDATE SET auto_comment = ?3, manual_comment = ?4
"""
SET_NOTEBOOK = "UPDATE submitted_notebook SET flagged = ?, late_submission_penalty = ? WHERE id = ?"
DELETE = "DELETE FROM {} WHERE notebook_id = ? AND cell_id = ?"

SourceCells = Mapping[str, list[dict[str, object]]]  # by notebook


def write_students(book: Gradebook, record: Record, written: LastWritten) -> None:
    for student in record.ids:
        columns = _names(student, record.roster.people.get(student), record.enrolled.get(student))
        if written.students.get(student) != columns:
            names = "id, first_name, last_name, email, lms_user_id"
            sql = f"INSERT OR REPLACE INTO student ({names}) VALUES (?, ?, ?, ?, ?)"
            book.query(sql, student, *columns)
            written.students[student] = columns


def _names(student: str, person: Person | None, typed: list[str | None] | None) -> list[str | None]:
    """What was given through nbgrader stays. Formgrader would show a missing name as "None"."""
    first, last, email, lms_id = typed or [None] * 4
    if not first and last in (None, "", student):
        name = (person and person.name or student).translate(INERT)
        first, _, last = name.rpartition(" ")
        if name.count(", ") == 1:
            last, first = name.split(", ")
    return [first or "", last or "", email or (person and person.email) or None, lms_id]


class LessonRows:
    """One lesson's rows."""

    def __init__(
        self, book: Gradebook, record: Record, written: LastWritten, lesson: Lesson
    ) -> None:
        self._book, self._record, self._written, self._lesson = book, record, written, lesson
        self._shown = written.shown.setdefault(lesson.name, {})

    def write_cells(self, course_id: str, sources: SourceCells | None) -> None:
        """`sources` are given if the lesson's text has changed."""
        book, lesson = self._book, self._lesson
        if lesson.name not in self._written.due:
            book.query("INSERT OR IGNORE INTO course VALUES (?)", course_id)
            book.insert("assignment", name=lesson.name, course_id=course_id)
        due = self._record.due.get(lesson.name, "")
        if lesson.due:
            due = f"{lesson.due.astimezone(UTC):%Y-%m-%d %H:%M:%S}"
        if due != self._written.due.get(lesson.name):
            book.query(
                "UPDATE assignment SET duedate = ? WHERE name = ?", _stored(due), lesson.name
            )
            self._written.due[lesson.name] = due
        ((self._id,),) = book.query("SELECT id FROM assignment WHERE name = ?", lesson.name)
        self._read_cells()
        wanted = {
            (name, grade_id(cell), kind): cell
            for name, notebook in lesson.notebooks.items()
            for cell in notebook["cells"]
            for role, kind in KINDS.items()
            if nbgrader_of(cell).get(role)
        }
        worth = {key: _worth(key[2], cell) for key, cell in wanted.items()}
        found = {(row.notebook, row.grade_id, row.kind): row.worth for row in self._cells}
        if found != worth or self._notebooks.keys() != lesson.notebooks.keys():
            self._remove_cells()
            self._add_notebooks()
            for (notebook, name, kind), cell in wanted.items():
                row = book.insert(
                    "base_cell", name=name, notebook_id=self._notebooks[notebook], type=kind
                )
                columns = {"max_score": worth[notebook, name, kind], "cell_type": cell["cell_type"]}
                book.insert(TABLES[kind], id=row, **({} if kind == "SolutionCell" else columns))
            self._read_cells()
        for notebook, cells in (sources or {}).items():
            book.query("DELETE FROM source_cell WHERE notebook_id = ?", self._notebooks[notebook])
            for columns in cells:
                book.insert("source_cell", notebook_id=self._notebooks[notebook], **columns)

    def _read_cells(self) -> None:
        self._cells: list[CellRow] = self._book.cells()[self._lesson.name]
        sql = "SELECT name, id FROM notebook WHERE assignment_id = ?"
        self._notebooks: dict[str, str] = dict(self._book.query(sql, self._id))

    def _add_notebooks(self) -> None:
        for name, source in self._lesson.notebooks.items():
            kernel = json.dumps(source.get("metadata", {}).get("kernelspec", {}))
            if name not in self._notebooks:
                self._book.insert("notebook", name=name, assignment_id=self._id, kernelspec=kernel)
        self._read_cells()

    def _remove_cells(self) -> None:
        """With every submission's rows, since a tab that is open shows the old points."""
        for student in list(self._shown):
            self._remove(student)
        for cell in self._cells:
            for table in (TABLES[cell.kind], "base_cell"):
                self._book.query(f"DELETE FROM {table} WHERE id = ?", cell.id)
        for name in self._notebooks.keys() - self._lesson.notebooks.keys():
            self._book.query("DELETE FROM source_cell WHERE notebook_id = ?", self._notebooks[name])
            self._book.query("DELETE FROM notebook WHERE id = ?", self._notebooks[name])

    def write_submissions(self, standings: LessonStandings) -> None:
        wanted = {}
        for row in standings.one_row_for_each_work:
            if row.work and (card := _card_to_show(row.work)):
                wanted[card.attempt.student] = card, self._to_show(row, row.work, card)
        for student, before in list(self._shown.items()):
            if student not in wanted or wanted[student][1].attempt != before.attempt:
                self._remove(student)
        for student, (card, now) in wanted.items():
            old = self._shown.get(student)
            if old is None or replace(now, id=old.id) != old:
                self._shown[student] = replace(now, id=self._write(student, card, now, old))

    def _to_show(self, row: Standing, work: Work, card: Scorecard) -> Shown:
        assert card.grading
        place, marks = (self._lesson.name, card.attempt.student), card.marks.items()
        commented = {cell.name for cell in self._cells if cell.kind != "GradeCell"}
        typed = Typed(
            time=f"{card.time:%Y-%m-%d %H:%M:%S}" if card.time else "",
            extension=self._record.granted.get(place, 0.0),
            is_flagged=self._record.flagged.get(place, False),
            scores={cell: mark.manual for cell, mark in marks if mark.manual is not None},
            extra={cell: mark.extra for cell, mark in marks if mark.extra is not None},
            comments={cell: text for cell, text in card.comments.items() if cell in commented},
        )
        penalty = row.penalty if card is work.choice.counts else work.choice.rivals.get(card, 0.0)
        partners = [each for each in work.everyone if each != card.attempt.student]
        automatic = [mark.auto for _, mark in marks]
        return Shown("", card.attempt.number, typed, card.grading.id, partners, automatic, penalty)

    def _write(self, student: str, card: Scorecard, now: Shown, old: Shown | None) -> str:
        book, typed, penalty = self._book, now.typed, now.penalty
        extension = f"{EPOCH + timedelta(seconds=round(86400 * typed.extension))}"
        times = _stored(typed.time), _stored(extension) if typed.extension else None
        submission = (
            old.id
            if old
            else book.insert("submitted_assignment", assignment_id=self._id, student_id=student)
        )
        sql = "UPDATE submitted_assignment SET timestamp = ?, extension = ? WHERE id = ?"
        book.query(sql, *times, submission)
        for notebook in self._notebooks.values():
            row = self._notebook_row(submission, notebook) or book.insert(
                "submitted_notebook", assignment_id=submission, notebook_id=notebook
            )
            earned = 0.0
            for cell in (each for each in self._cells if each.notebook_id == notebook):
                if cell.kind != "SolutionCell":
                    earned += card.marks[cell.name].score or 0
                    self._write_grade(row, cell, card)
                if cell.kind != "GradeCell":
                    self._write_comment(row, cell, card, old.typed if old else None)
            share = min(penalty, max(earned, 0.0))
            penalty -= share
            book.query(SET_NOTEBOOK, typed.is_flagged, share or None, row)
        return submission

    def _write_grade(self, notebook: str, cell: CellRow, card: Scorecard) -> None:
        mark = card.marks[cell.name]
        values = mark.auto, mark.manual, mark.extra, mark.score is None
        self._book.query(SET_GRADE, notebook, cell.id, *values)

    def _write_comment(
        self, notebook: str, cell: CellRow, card: Scorecard, old: Typed | None
    ) -> None:
        """A changed comment gets a new row, or an open tab would write the old text back."""
        text = card.comments.get(cell.name)
        if old and old.comments.get(cell.name) != text:
            self._book.query(DELETE.format("comment"), notebook, cell.id)
        is_blank = card.grading and cell.name in card.grading.result.blank
        self._book.query(SET_COMMENT, notebook, cell.id, "No response." if is_blank else None, text)

    def _notebook_row(self, submission: str, notebook: str) -> str | None:
        sql = "SELECT id FROM submitted_notebook WHERE assignment_id = ? AND notebook_id = ?"
        return next((row for (row,) in self._book.query(sql, submission, notebook)), None)

    def _remove(self, student: str) -> None:
        submission = self._shown.pop(student).id
        for notebook in self._notebooks.values():
            row = self._notebook_row(submission, notebook)
            for cell in self._cells:
                for table in ("grade", "comment"):
                    self._book.query(DELETE.format(table), row, cell.id)
            self._book.query("DELETE FROM submitted_notebook WHERE id = ?", row)
        self._book.query("DELETE FROM submitted_assignment WHERE id = ?", submission)


def _card_to_show(work: Work) -> Scorecard | None:
    """Until a new attempt is graded, markers go on seeing the last one that was."""
    graded = (card for card in [work.shown, *reversed(work.cards)] if card.grading)
    return next(graded, None)


def _worth(kind: str, cell: Cell) -> float | None:
    return None if kind == "SolutionCell" else float(nbgrader_of(cell)["points"])


def _stored(time: str) -> str | None:
    """A time as SQLAlchemy writes it."""
    return f"{time}.000000" if time else None
