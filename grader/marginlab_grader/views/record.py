"""Writing automatic scores. No manual mark or comment is ever lost."""

from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from uuid import uuid4

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import Result, read_result
from marginlab_grader.course.submission import TIMESTAMP_FILE, Submission, parse_timestamp
from marginlab_grader.views.policy.kept_marks import marked_work, swap_manual_marks
from marginlab_grader.views.read import names_by_id
from marginlab_grader.views.write import NAME_EVERYONE, transaction

NO_RESPONSE = "No response."
CELLS = """
    SELECT notebook.id, base_cell.id, base_cell.type FROM base_cell
    JOIN notebook ON notebook.id = base_cell.notebook_id WHERE notebook.assignment_id = ?
"""
NOTEBOOKS = """
    SELECT notebook.id FROM notebook JOIN submitted_assignment AS submission
        ON submission.assignment_id = notebook.assignment_id WHERE submission.id = ?
"""
SET_SCORE = """
    INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
    VALUES (?, ?, ?, ?, ?) ON CONFLICT (cell_id, notebook_id) DO UPDATE
    SET auto_score = excluded.auto_score,
        needs_manual_grade = excluded.needs_manual_grade AND manual_score IS NULL
"""
SET_COMMENT = """
    INSERT INTO comment (id, notebook_id, cell_id, auto_comment) VALUES (?, ?, ?, ?)
    ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = excluded.auto_comment
"""
BY_HAND = "SELECT 1 FROM grade WHERE notebook_id = ? AND cell_id = ? AND manual_score IS NOT NULL"


@dataclass(frozen=True)
class Scored:
    student: str
    timestamp: datetime | None
    had_a_time: bool  # from an earlier attempt, and not one that someone typed into the gradebook
    scores: dict[str, float | None]
    blank: list[str]
    work: str  # the digest of the notebook
    earlier_work: str  # that of the one graded before, which any manual marks were given to

    @classmethod
    def of(cls, course: Course, lesson: str, submission: Submission, result: Result) -> "Scored":
        path, work = course.autograded(submission.student, lesson), submission.digest
        before = read_result(path)
        return cls(
            submission.student,
            parse_timestamp(submission.timestamp),
            path.with_name(TIMESTAMP_FILE).exists(),
            result.scores,
            result.blank,
            work,
            before.submission if before and before.marked_on != work else work,
        )


def record(
    course: Course, lesson: str, batch: list[Scored], marks_follow_attempts: bool
) -> set[str]:
    """Record a batch in one commit, and return those of its students whose manual marks stay."""
    names, manually_marked = names_by_id(course, lesson), set()
    with transaction(course) as book:
        (assignment,) = book.execute(
            "SELECT id FROM assignment WHERE name = ?", (lesson,)
        ).fetchone()
        cells, marked_on = book.execute(CELLS, (assignment,)).fetchall(), marked_work(book)
        for scored in batch:
            book.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (scored.student,))
            submission, is_new = _row(
                book, "submitted_assignment", assignment_id=assignment, student_id=scored.student
            )
            earlier = marked_on.get(submission, scored.earlier_work)
            may_swap = not is_new and (marks_follow_attempts or submission in marked_on)
            if swaps := may_swap and earlier != scored.work:
                swap_manual_marks(book, submission, earlier, scored.work)
            if scored.timestamp or scored.had_a_time:
                time = scored.timestamp and scored.timestamp.isoformat(" ", "microseconds")
                update = "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?"
                book.execute(update, (time, submission))
            if _record_cells(book, submission, cells, names, scored) and not swaps:
                manually_marked.add(scored.student)
        book.execute(NAME_EVERYONE)
    return manually_marked


def _record_cells(
    book: Connection,
    submission: str,
    cells: list[tuple[str, str, str]],
    names: dict[str, str],
    scored: Scored,
) -> bool:
    """Returns whether any of them has a manual mark."""
    notebooks = {}
    for (notebook,) in book.execute(NOTEBOOKS, (submission,)).fetchall():
        row, is_new = _row(
            book, "submitted_notebook", assignment_id=submission, notebook_id=notebook
        )
        if is_new:
            book.execute("UPDATE submitted_notebook SET flagged = 0 WHERE id = ?", (row,))
        notebooks[notebook] = row
    by_hand = False
    for notebook, cell, kind in cells:
        place = notebooks[notebook], cell
        if kind in ("GradeCell", "TaskCell"):
            score = scored.scores[names[cell]]
            book.execute(SET_SCORE, (uuid4().hex, *place, score, score is None))
            by_hand |= bool(book.execute(BY_HAND, place).fetchone())
        if kind in ("SolutionCell", "TaskCell"):
            said = NO_RESPONSE if names[cell] in scored.blank else None
            book.execute(SET_COMMENT, (uuid4().hex, *place, said))
    return by_hand


def _row(book: Connection, table: str, **columns: str) -> tuple[str, bool]:
    """The id of the row that has these values, and whether it had to be added."""
    where = " AND ".join(f"{name} = :{name}" for name in columns)
    if found := book.execute(f"SELECT id FROM {table} WHERE {where}", columns).fetchone():
        return found[0], False
    columns["id"] = uuid4().hex
    values = ", ".join(f":{name}" for name in columns)
    book.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({values})", columns)
    return columns["id"], True
