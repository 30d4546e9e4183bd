"""Manual marks belong to the attempt that was marked: they leave with it, and come back with it."""

from sqlite3 import Connection

TABLES = [
    # The notebook, by its digest, that the manual marks in nbgrader's own tables were given to.
    "marginlab_marked_work (submission_id TEXT PRIMARY KEY, work TEXT)",
    # `row_id` is that of the grade or the comment.
    """marginlab_kept_marks (
        submission_id TEXT, work TEXT, row_id TEXT, manual_score FLOAT, max_score FLOAT,
        extra_credit FLOAT, manual_comment TEXT, PRIMARY KEY (submission_id, work, row_id)
    )""",
]
THEIRS = "notebook_id IN (SELECT id FROM submitted_notebook WHERE assignment_id = :submission)"
WORTH = """coalesce(
    (SELECT max_score FROM grade_cells WHERE id = grade.cell_id),
    (SELECT max_score FROM task_cells WHERE id = grade.cell_id)
)"""
COMING = "FROM marginlab_kept_marks AS kept WHERE submission_id = :submission AND work = :coming"
SWAP = [
    f"""INSERT OR REPLACE INTO marginlab_kept_marks
        SELECT :submission, :leaving, id, manual_score, {WORTH}, extra_credit, NULL FROM grade
        WHERE {THEIRS} AND coalesce(manual_score, extra_credit) IS NOT NULL""",
    f"""INSERT OR REPLACE INTO marginlab_kept_marks
        SELECT :submission, :leaving, id, NULL, NULL, NULL, manual_comment FROM comment
        WHERE {THEIRS} AND manual_comment != ''""",
    # The cell's points may have changed meanwhile.
    f"""UPDATE grade SET (manual_score, extra_credit) = (
            SELECT kept.manual_score * coalesce({WORTH} / kept.max_score, 1), kept.extra_credit
            {COMING} AND row_id = grade.id
        ) WHERE {THEIRS}""",
    f"""UPDATE comment SET manual_comment = (
            SELECT kept.manual_comment {COMING} AND row_id = comment.id
        ) WHERE {THEIRS}""",
    f"DELETE {COMING}",
    "INSERT OR REPLACE INTO marginlab_marked_work VALUES (:submission, :coming)",
]


def marked_work(book: Connection) -> dict[str, str]:
    """By submission, for those whose marks have ever changed places."""
    for table in TABLES:
        book.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    return dict(book.execute("SELECT submission_id, work FROM marginlab_marked_work"))


def swap_manual_marks(book: Connection, submission: str, leaving: str, coming: str) -> None:
    """Within the caller's transaction."""
    for statement in SWAP:
        book.execute(statement, {"submission": submission, "leaving": leaving, "coming": coming})
