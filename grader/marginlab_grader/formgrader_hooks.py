"""What Formgrader would otherwise get wrong in a marginlab course, with no setting for it."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbgrader.apps.api
from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.formgrader import handlers
from sqlalchemy import text

from marginlab_grader.course.folder import Course
from marginlab_grader.course.times import read_hand_in_time
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import rounded

LISTS = (
    "get_submissions",
    "get_notebook_submissions",
    "get_students",
    "get_student_submissions",
    "get_student_notebook_submissions",
)
PENALTIES = text("""
    SELECT notebook.id, submission.id, submission.student_id, notebook.late_submission_penalty
    FROM submitted_notebook AS notebook
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    WHERE notebook.late_submission_penalty
""")


def install() -> None:
    for name in LISTS:
        setattr(NbGraderAPI, name, _less_penalties(getattr(NbGraderAPI, name)))
    NbGraderAPI.__init__ = _in_the_courses_zone(NbGraderAPI.__init__)
    Gradebook.update_or_create_assignment = _reading_zones(Gradebook.update_or_create_assignment)
    # The form would offer today's offset, which is wrong for a date after the clocks change.
    nbgrader.apps.api.to_numeric_tz = handlers.to_numeric_tz = str


def _less_penalties(listing: Any) -> Any:
    """nbgrader stores late penalties, but leaves them out of the totals in its lists."""

    def net(api: Any, *arguments: Any, **options: Any) -> Any:
        rows, penalties = listing(api, *arguments, **options), Counter[str]()
        with api.gradebook as book:
            for *ids, penalty in book.db.execute(PENALTIES):
                penalties.update(dict.fromkeys(ids, penalty))
        return [row | {"score": rounded(row["score"] - penalties[row["id"]])} for row in rows]

    return net


def _in_the_courses_zone(start: Any) -> Any:
    def start_in_zone(api: Any, *arguments: Any, **options: Any) -> None:
        start(api, *arguments, **options)
        with suppress(UserError):  # the next marginlab command names the fault
            api.timezone = Course.open(Path(api.coursedir.root)).timezone.key

    return start_in_zone


def _reading_zones(update: Any) -> Any:
    """nbgrader knows no zone by its name, and takes a time without one for UTC."""

    def update_in_zone(book: Any, name: str, **columns: Any) -> Any:
        if isinstance(typed := columns.get("duedate"), str) and typed:
            zone = Course.open(Path(book.engine.url.database).parent).timezone
            if (time := read_hand_in_time(typed, zone)) is None:
                raise ValueError(f"{typed!r} is no date and time that can be read one way")
            columns["duedate"] = time.replace(tzinfo=None)
        return update(book, name, **columns)

    return update_in_zone
