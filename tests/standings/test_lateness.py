"""Late penalties, by nbgrader's due dates and plugin."""

from datetime import datetime, timedelta

from tests.support.courses import (
    class_standing,
    gradebook_late_penalties,
    mark_by_hand,
    open_gradebook,
    submit,
)
from tests.support.notebooks import AUTOMATIC, LESSON, solved


def test_due_dates_extensions_and_late_penalties(course, grade):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    submit(course, "early", solved(), time="2026-03-01 11:59:00 UTC")
    submit(course, "late", solved(), time="2026-03-01 12:01:00 UTC")
    grade(course)

    def so_far():
        return {row.student: row.so_far for row in class_standing(course, LESSON).students}

    with open_gradebook(course) as book:
        book.update_or_create_assignment(LESSON, duedate=datetime(2026, 3, 1, 12))
    assert grade(course).graded_now == 0
    assert gradebook_late_penalties(course, LESSON) == {"late": AUTOMATIC}
    mark_by_hand(course, "late", "written_averaging", 2)
    assert so_far() == {"early": AUTOMATIC, "late": 0}
    with open_gradebook(course) as book:
        book.grant_extension(LESSON, "late", minutes=5)
        assert book.find_submission(LESSON, "late").extension == timedelta(minutes=5)
    assert so_far() == {"early": AUTOMATIC, "late": AUTOMATIC + 2}
