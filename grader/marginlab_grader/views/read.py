"""Reading the gradebook without nbgrader, whose import takes longer than an idle `grade`."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from marginlab_grader.course.folder import Course
from marginlab_grader.course.standing import Grade
from marginlab_grader.notebook.joined import Place, cell_names

BUSY_SECONDS = 60  # Formgrader may be writing a mark
CELLS = """
    FROM base_cell JOIN notebook ON notebook.id = base_cell.notebook_id
    JOIN assignment ON assignment.id = notebook.assignment_id AND assignment.name = ?
"""
SUBMISSIONS = """
    FROM submitted_assignment AS submission
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = ?
    JOIN submitted_notebook AS notebook ON notebook.assignment_id = submission.id
"""


def grades(course: Course, lesson: str) -> dict[str, dict[str, Grade]]:
    """By student, then by cell."""
    found: dict[str, dict[str, Grade]] = defaultdict(dict)
    for student, cell, *scores in by_cell(
        course, lesson, "grade", "auto_score, manual_score, extra_credit"
    ):
        found[student][cell] = Grade(*scores)
    return found


def comments(course: Course, lesson: str) -> dict[str, dict[str, str]]:
    """The markers' comments, by student, then by cell."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for student, cell, comment in by_cell(course, lesson, "comment", "manual_comment"):
        found[student] |= {cell: comment} if comment else {}
    return found


def late_penalties(course: Course, lesson: str) -> dict[str, float]:
    """The penalty of each submission that has one."""
    sql = f"""
        SELECT submission.student_id, total(notebook.late_submission_penalty) {SUBMISSIONS}
        WHERE notebook.late_submission_penalty IS NOT NULL GROUP BY submission.student_id
    """
    return dict(query(course, sql, lesson))


def notebook_scores(course: Course, lesson: str) -> dict[str, dict[str, float]]:
    """By student, then by the id of their notebook's row."""
    sql = f"""
        SELECT submission.student_id, notebook.id,
            total(coalesce(manual_score, auto_score) + coalesce(extra_credit, 0)) {SUBMISSIONS}
        JOIN grade ON grade.notebook_id = notebook.id GROUP BY notebook.id
    """
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for student, notebook, score in query(course, sql, lesson):
        found[student][notebook] = score
    return found


def due_dates(course: Course) -> dict[str, datetime]:
    """Those that were set through nbgrader, by lesson."""
    rows = query(course, "SELECT name, duedate FROM assignment WHERE duedate IS NOT NULL")
    return {lesson: datetime.fromisoformat(due).replace(tzinfo=UTC) for lesson, due in rows}


def times_and_extensions(course: Course, lesson: str) -> dict[str, tuple[str, float]]:
    """Each submission's time, and the days that nbgrader granted it, which it keeps as a date."""
    sql = f"""
        SELECT submission.student_id, coalesce(datetime(submission.timestamp), ''),
            coalesce(strftime('%s', submission.extension), 0) / 86400.0 {SUBMISSIONS}
    """
    return {student: (time, days) for student, time, days in query(course, sql, lesson)}


def marks_kept_aside(course: Course, lesson: str) -> dict[str, dict[str, float]]:
    """The manual points of attempts that do not count, by student and then by their digests."""
    if not has_table(course, "marginlab_kept_marks"):
        return {}
    sql = """
        SELECT submission.student_id, work, total(manual_score) + total(extra_credit)
        FROM marginlab_kept_marks JOIN submitted_assignment AS submission
            ON submission.id = submission_id
        JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = ?
        GROUP BY submission.student_id, work
    """
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for student, work, points in query(course, sql, lesson):
        found[student][work] = points
    return found


def cell_points(course: Course, lesson: str) -> dict[str, float]:
    """What each cell was worth when the gradebook last took up the lesson."""
    worth = "SELECT id, max_score FROM grade_cells UNION SELECT id, max_score FROM task_cells"
    sql = f"SELECT worth.* {CELLS} JOIN ({worth}) AS worth ON worth.id = base_cell.id"
    names = names_by_id(course, lesson)
    return {names[cell]: points for cell, points in query(course, sql, lesson)}


def flagged_in_formgrader(course: Course, lesson: str) -> set[str]:
    sql = f"SELECT submission.student_id {SUBMISSIONS} WHERE notebook.flagged"
    return {student for (student,) in query(course, sql, lesson)}


def has_table(course: Course, name: str) -> bool:
    return bool(query(course, "SELECT 1 FROM sqlite_master WHERE name = ?", name))


def has_marks(course: Course) -> bool:
    return has_table(course, "grade") and bool(query(course, "SELECT 1 FROM grade LIMIT 1"))


def student_names(course: Course) -> dict[str, tuple[str, str]]:
    """Each student's name and email."""
    rows = query(course, "SELECT id, first_name, last_name, email FROM student")
    return {id_: (" ".join(filter(None, names)), email or "") for id_, *names, email in rows}


def by_cell(course: Course, lesson: str, table: str, columns: str) -> list[Any]:
    sql = f"""
        SELECT submission.student_id, base_cell.id, {columns} {SUBMISSIONS}
        JOIN {table} ON {table}.notebook_id = notebook.id
        JOIN base_cell ON base_cell.id = {table}.cell_id
    """
    names = names_by_id(course, lesson)
    return [(student, names[cell], *rest) for student, cell, *rest in query(course, sql, lesson)]


def names_by_id(course: Course, lesson: str) -> dict[str, str]:
    rows = query(course, f"SELECT base_cell.id, notebook.name, base_cell.name {CELLS}", lesson)
    names = cell_names((notebook, cell) for _, notebook, cell in rows)
    return {id_: names[notebook, cell] for id_, notebook, cell in rows}


def marked_by_hand(course: Course, lesson: str) -> tuple[set[Place], set[Place]]:
    """The cells that have a manual mark, and those that have a comment."""
    sql = f"SELECT DISTINCT notebook.name, base_cell.name {CELLS} JOIN"
    marks = "grade ON cell_id = base_cell.id AND coalesce(manual_score, extra_credit) IS NOT NULL"
    notes = "comment ON cell_id = base_cell.id AND manual_comment != ''"
    marked, commented = (set(query(course, f"{sql} {each}", lesson)) for each in (marks, notes))
    return marked, commented


def query(course: Course, sql: str, *parameters: str) -> list[Any]:
    if not course.gradebook_file.is_file() or not course.gradebook_file.stat().st_size:
        return []
    with closing(sqlite3.connect(course.gradebook_file, timeout=BUSY_SECONDS)) as database:
        return database.execute(sql, parameters).fetchall()
