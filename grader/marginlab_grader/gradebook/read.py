"""Reading the gradebook without nbgrader, whose import takes longer than an idle `grade`."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any

from marginlab_grader.course.folder import Course
from marginlab_grader.course.standing import Grade

BUSY_SECONDS = 60  # Formgrader may be writing a mark
SUBMISSIONS = """
    FROM submitted_assignment AS submission
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = ?
    JOIN submitted_notebook AS notebook ON notebook.assignment_id = submission.id
"""


def grades(course: Course, lesson: str) -> dict[str, dict[str, Grade]]:
    """By student, then by cell."""
    found: dict[str, dict[str, Grade]] = defaultdict(dict)
    for student, cell, *scores in _by_cell(
        course, lesson, "grade", "auto_score, manual_score, extra_credit"
    ):
        found[student][cell] = Grade(*scores)
    return found


def comments(course: Course, lesson: str) -> dict[str, dict[str, str]]:
    """The markers' comments, by student, then by cell."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for student, cell, comment in _by_cell(course, lesson, "comment", "manual_comment"):
        found[student] |= {cell: comment} if comment else {}
    return found


def late_penalties(course: Course, lesson: str) -> dict[str, float]:
    """The penalty of each submission that is past the lesson's due date, or has one."""
    query = f"""
        SELECT submission.student_id, coalesce(notebook.late_submission_penalty, 0) {SUBMISSIONS}
        WHERE submission.timestamp > assignment.duedate
            OR notebook.late_submission_penalty IS NOT NULL
    """
    return dict(_query(course, query, lesson))


def cell_points(course: Course, lesson: str) -> dict[str, float]:
    """What each cell was worth when the gradebook last took up the lesson."""
    query = """
        SELECT base_cell.name, max_score FROM base_cell
        JOIN (SELECT id, max_score FROM grade_cells UNION SELECT id, max_score FROM task_cells)
            USING (id)
        JOIN notebook ON notebook.id = base_cell.notebook_id AND notebook.name = ?
    """
    return dict(_query(course, query, lesson))


def has_marks(course: Course) -> bool:
    tables = _query(course, "SELECT name FROM sqlite_master")
    return ("grade",) in tables and bool(_query(course, "SELECT 1 FROM grade LIMIT 1"))


def student_names(course: Course) -> dict[str, tuple[str, str]]:
    """Each student's name and email."""
    rows = _query(course, "SELECT id, first_name, last_name, email FROM student")
    return {id_: (" ".join(filter(None, names)), email or "") for id_, *names, email in rows}


def _by_cell(course: Course, lesson: str, table: str, columns: str) -> list[Any]:
    query = f"""
        SELECT submission.student_id, base_cell.name, {columns} {SUBMISSIONS}
        JOIN {table} ON {table}.notebook_id = notebook.id
        JOIN base_cell ON base_cell.id = {table}.cell_id
    """
    return _query(course, query, lesson)


def _query(course: Course, query: str, *parameters: str) -> list[Any]:
    if not course.gradebook_file.is_file() or not course.gradebook_file.stat().st_size:
        return []
    with closing(sqlite3.connect(course.gradebook_file, timeout=BUSY_SECONDS)) as database:
        return database.execute(query, parameters).fetchall()
