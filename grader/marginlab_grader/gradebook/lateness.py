"""Late penalties, by the plugin that the course's nbgrader_config.py names."""

import logging

from marginlab_grader.course.folder import Course
from marginlab_grader.gradebook.read import late_penalties


def apply_late_penalties(course: Course, lesson: str) -> None:
    """Work each penalty out afresh: due dates, extensions and manual marks all change it."""
    if not late_penalties(course, lesson):
        return
    from nbgrader import api
    from nbgrader.preprocessors import AssignLatePenalties
    from sqlalchemy import func, select

    from marginlab_grader.course.folder import nbgrader_config
    from marginlab_grader.gradebook.connect import open_gradebook

    rules = AssignLatePenalties(config=nbgrader_config(course), log=logging.Logger("lateness"))
    rules.init_plugin()
    with course.locked(), open_gradebook(course) as book:
        notebooks = api.SubmittedNotebook
        query = (
            select(notebooks, api.SubmittedAssignment, func.sum(api.Grade.score))
            .join(api.SubmittedAssignment, notebooks.assignment_id == api.SubmittedAssignment.id)
            .join(api.Grade, api.Grade.notebook_id == notebooks.id)
            .where(api.SubmittedAssignment.assignment_id == book.find_assignment(lesson).id)
            .group_by(notebooks.id)
        )
        for notebook, submission, score in book.db.execute(query).all():
            penalty = None
            if submission.assignment.duedate and (late := submission.total_seconds_late):
                penalty = rules.plugin_inst.late_submission_penalty(
                    submission.student_id, score, late
                )
            notebook.late_submission_penalty = (
                None if penalty is None else min(max(penalty, 0), score)
            )
        book.db.commit()
