"""Opening and reading gradebook.db, without nbgrader, whose import takes seconds.

One table in it is ours. It says what was last written, in the same transaction as the writing, so
whatever differs from it was done by a person.
"""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec
from msgspec import Struct

from marginlab_grader.notebook.joined import cell_names
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.record.store import check_pages

BUSY_SECONDS = 60  # Formgrader may be writing a mark
OUR_TABLE = "marginlab_written"
TO_THE_SECOND = "coalesce(strftime('%Y-%m-%d %H:%M:%S', {}), '')"


class Typed(Struct, omit_defaults=True):
    """All of a submission that a person can change."""

    time: str = ""  # in UTC
    extension: float = 0.0  # in days
    is_flagged: bool = False
    scores: dict[str, float] = {}  # by cell
    extra: dict[str, float] = {}
    comments: dict[str, str] = {}


class Shown(Struct, omit_defaults=True):
    id: str  # of its row. Another attempt gets new rows, so that an open tab cannot mark it
    attempt: int
    typed: Typed
    grading: str = ""
    partners: list[str] = []
    automatic: list[float | None] = []
    penalty: float = 0.0


class LastWritten(Struct):
    course: str
    facts: int = 0  # how many the record had
    students: dict[str, list[str | None]] = {}
    due: dict[str, str] = {}
    sources: dict[str, str] = {}  # the digest of each lesson
    shown: dict[str, dict[str, Shown]] = {}  # by lesson and student


class CellRow(NamedTuple):
    id: str
    notebook_id: str
    notebook: str
    grade_id: str
    kind: str  # GradeCell, TaskCell or SolutionCell
    worth: float | None
    name: str  # ours for it


class Submission(Struct):
    id: str
    typed: Typed
    rows: int = 0  # how many grades and comments it has


class Gradebook:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.database = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self.database.execute(sql, parameters).fetchall()

    def insert(self, table: str, **columns: object) -> str:
        columns = {"id": uuid4().hex} | columns
        places = ", ".join("?" * len(columns))
        self.query(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})", *columns.values()
        )
        return str(columns["id"])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it or none. Formgrader waits meanwhile, so what is read in it stays true."""
        with self.database:
            self.query("BEGIN IMMEDIATE")
            yield

    @property
    def version(self) -> int:
        """Changes when another program writes."""
        return int(self.query("PRAGMA data_version")[0][0])

    def check(self) -> None:
        check_pages(self.database)
        self.query("SELECT 1 FROM student, assignment, submitted_notebook, grade, comment LIMIT 1")

    def copy_to(self, path: Path) -> None:
        """Copy the gradebook as it was last committed."""
        with closing(sqlite3.connect(self._path)) as old, closing(sqlite3.connect(path)) as copy:
            old.backup(copy)

    def has_table(self, name: str) -> bool:
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def last_written(self) -> LastWritten | None:
        rows = self.query(f"SELECT state FROM {OUR_TABLE}") if self.has_table(OUR_TABLE) else []
        return msgspec.json.decode(rows[0][0], type=LastWritten) if rows else None

    def note_written(self, written: LastWritten) -> None:
        self.query(f"CREATE TABLE IF NOT EXISTS {OUR_TABLE} (id INTEGER PRIMARY KEY, state TEXT)")
        state = msgspec.json.encode(written).decode()
        self.query(f"INSERT OR REPLACE INTO {OUR_TABLE} VALUES (1, ?)", state)

    def students(self) -> dict[str, list[str | None]]:
        rows = self.query("SELECT id, first_name, last_name, email, lms_user_id FROM student")
        return {student: columns for student, *columns in rows}

    def due_dates(self) -> dict[str, str]:
        return dict(self.query(f"SELECT name, {TO_THE_SECOND.format('duedate')} FROM assignment"))

    def cells(self) -> dict[str, list[CellRow]]:
        """The rows of the marked cells, by lesson."""
        found = defaultdict(list)
        for lesson, *columns in self.query("""
            SELECT assignment.name, cell.id, notebook.id, notebook.name, cell.name, cell.type,
                coalesce(grade_cells.max_score, task_cells.max_score)
            FROM base_cell AS cell JOIN notebook ON notebook.id = cell.notebook_id
            JOIN assignment ON assignment.id = notebook.assignment_id
            LEFT JOIN grade_cells ON grade_cells.id = cell.id
            LEFT JOIN task_cells ON task_cells.id = cell.id
        """):
            found[lesson].append(CellRow._make([*columns, ""]))
        for rows in found.values():
            names = cell_names((row.notebook, row.grade_id) for row in rows)
            rows[:] = [row._replace(name=names[row.notebook, row.grade_id]) for row in rows]
        return found

    def submissions(self) -> dict[tuple[str, str], Submission]:
        """What a person can change in each submission, by lesson and student."""
        found, by_notebook = dict[tuple[str, str], Submission](), {}
        for lesson, student, row, time, days, notebook, is_flagged in self.query(f"""
            SELECT assignment.name, student_id, submission.id, {TO_THE_SECOND.format("timestamp")},
                coalesce(strftime('%s', extension), 0) / 86400.0, notebook.id, notebook.flagged
            FROM submitted_assignment AS submission
            JOIN assignment ON assignment.id = submission.assignment_id
            LEFT JOIN submitted_notebook AS notebook ON notebook.assignment_id = submission.id
        """):
            by_notebook[notebook] = lesson, student
            submission = found.setdefault((lesson, student), Submission(row, Typed(time, days)))
            submission.typed.is_flagged |= bool(is_flagged)
        for table in ("grade", "comment"):
            for notebook, count in self.query(
                f"SELECT notebook_id, count() FROM {table} GROUP BY 1"
            ):
                if notebook in by_notebook:
                    found[by_notebook[notebook]].rows += count
        names = {row.id: row.name for rows in self.cells().values() for row in rows}
        for field, table, column in [
            ("scores", "grade", "manual_score"),
            ("extra", "grade", "extra_credit"),
            ("comments", "comment", "manual_comment"),
        ]:
            sql = f"SELECT notebook_id, cell_id, {column} FROM {table} WHERE {column} != ''"
            for notebook, cell, value in self.query(sql):
                if notebook in by_notebook and cell in names:
                    lesson, student = by_notebook[notebook]
                    if table == "grade" and not (isinstance(value, float) and math.isfinite(value)):
                        raise UserError(
                            f"gradebook.db has {value!r} for {student}'s {names[cell]} in "
                            f"{lesson}, which is no number. Correct it there. Nothing was changed."
                        )
                    getattr(found[lesson, student].typed, field)[names[cell]] = value
        return found


def rows_wanted(cells: list[CellRow]) -> int:
    """How many grades and comments a whole submission has. A task has one of each."""
    return len(cells) + sum(cell.kind == "TaskCell" for cell in cells)
