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


def record(
    book: api.Gradebook, lesson: str, batch: list[Scored], names: dict[str, str]
) -> set[str]:
    """Record a batch in one commit, and return those of its students who have manual marks.

    `names` are the cells' names, by their ids in the gradebook.
    """
    assignment = book.find_assignment(lesson)
    marked = {each.id: [*each.grade_cells, *each.task_cells] for each in assignment.notebooks}
    commented = {each.id: [*each.solution_cells, *each.task_cells] for each in assignment.notebooks}
    students = [scored.student for scored in batch]
    known = set(book.db.scalars(select(api.Student.id).where(api.Student.id.in_(students))))
    book.db.add_all(api.Student(id=student) for student in students if student not in known)
    submissions = _submissions(book, assignment, students)
    manually_marked = set()
    for scored in batch:
        submission = submissions.get(scored.student)
        if submission is None:
            submission = api.SubmittedAssignment(
                assignment_id=assignment.id, student_id=scored.student
            )
            book.db.add(submission)
        if scored.timestamp or scored.had_a_time:
            submission.timestamp = scored.timestamp
        for notebook in set(marked) - {each.notebook_id for each in submission.notebooks}:
            submission.notebooks.append(
                api.SubmittedNotebook(
                    notebook_id=notebook,
                    grades=[api.Grade(cell_id=cell.id) for cell in marked[notebook]],
                    comments=[api.Comment(cell_id=cell.id) for cell in commented[notebook]],
                )
            )
        for grade in (grade for each in submission.notebooks for grade in each.grades):
            grade.auto_score = scored.scores[names[grade.cell_id]]
            grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
            if grade.manual_score is not None:
                manually_marked.add(scored.student)
        for comment in (comment for each in submission.notebooks for comment in each.comments):
            comment.auto_comment = NO_RESPONSE if names[comment.cell_id] in scored.blank else None
    give_everyone_a_name(book)
    book.db.commit()
    return manually_marked


def _submissions(
    book: api.Gradebook, assignment: api.Assignment, students: list[str]
) -> dict[str, api.SubmittedAssignment]:
    table, notebooks = api.SubmittedAssignment, selectinload(api.SubmittedAssignment.notebooks)
    query = (
        select(table)
        .where(table.assignment_id == assignment.id, table.student_id.in_(students))
        .options(
            notebooks.selectinload(api.SubmittedNotebook.grades),
            notebooks.selectinload(api.SubmittedNotebook.comments),
        )
    )
    return {submission.student_id: submission for submission in book.db.scalars(query)}
