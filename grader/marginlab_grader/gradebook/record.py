"""Writing automatic scores. Manual marks and comments are never touched."""

from dataclasses import dataclass
from datetime import datetime

from nbgrader import api
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from marginlab_grader.gradebook.students import give_everyone_a_name

NO_RESPONSE = "No response."


@dataclass(frozen=True)
class Scored:
    student: str
    timestamp: datetime | None
    had_a_time: bool  # from an earlier attempt, and not one that someone typed into the gradebook
    scores: dict[str, float | None]
    blank: list[str]


def record(book: api.Gradebook, lesson: str, batch: list[Scored]) -> set[str]:
    """Record a batch in one commit, and return those of its students who have manual marks."""
    notebook = book.find_notebook(lesson, lesson)
    marked = {cell.id: cell.name for cell in [*notebook.grade_cells, *notebook.task_cells]}
    commented = {cell.id: cell.name for cell in [*notebook.solution_cells, *notebook.task_cells]}
    students = [scored.student for scored in batch]
    known = set(book.db.scalars(select(api.Student.id).where(api.Student.id.in_(students))))
    book.db.add_all(api.Student(id=student) for student in students if student not in known)
    submissions = _submissions(book, notebook, students)
    manually_marked = set()
    for scored in batch:
        submission = submissions.get(scored.student)
        if submission is None:
            submission = api.SubmittedAssignment(
                assignment_id=notebook.assignment_id, student_id=scored.student
            )
            book.db.add(submission)
        if scored.timestamp or scored.had_a_time:
            submission.timestamp = scored.timestamp
        if not submission.notebooks:
            submission.notebooks.append(
                api.SubmittedNotebook(
                    notebook_id=notebook.id,
                    grades=[api.Grade(cell_id=cell) for cell in marked],
                    comments=[api.Comment(cell_id=cell) for cell in commented],
                )
            )
        for grade in submission.notebooks[0].grades:
            grade.auto_score = scored.scores[marked[grade.cell_id]]
            grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
            if grade.manual_score is not None:
                manually_marked.add(scored.student)
        for comment in submission.notebooks[0].comments:
            comment.auto_comment = (
                NO_RESPONSE if commented[comment.cell_id] in scored.blank else None
            )
    give_everyone_a_name(book)
    book.db.commit()
    return manually_marked


def _submissions(
    book: api.Gradebook, notebook: api.Notebook, students: list[str]
) -> dict[str, api.SubmittedAssignment]:
    table, notebooks = api.SubmittedAssignment, selectinload(api.SubmittedAssignment.notebooks)
    query = (
        select(table)
        .where(table.assignment_id == notebook.assignment_id, table.student_id.in_(students))
        .options(
            notebooks.selectinload(api.SubmittedNotebook.grades),
            notebooks.selectinload(api.SubmittedNotebook.comments),
        )
    )
    return {submission.student_id: submission for submission in book.db.scalars(query)}
