"""The seed, gradebook and roster cannot be made again: back them up, and stop if one is lost."""

import sqlite3
from contextlib import closing
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import RESULT_FILE
from marginlab_grader.course.roster import ROSTER_FILE
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.views.read import BUSY_SECONDS, has_marks


def open_intact(root: Path) -> Course:
    """The course, unless it has marks and has lost something that they rest on."""
    course = Course.open(root)
    roster = course.root / ROSTER_FILE
    graded = any(course.root.glob(f"autograded/*/*/{RESULT_FILE}"))
    try:
        recorded = has_marks(course)
    except sqlite3.DatabaseError as error:
        restore = course.how_to_restore(course.gradebook_file)
        raise UserError(f"cannot use gradebook.db: {error}. {restore}") from None
    if graded and not recorded:
        _stop(course, course.gradebook_file, "move autograded/ away; manual marks are then lost")
    if recorded and not course.stored_seed():
        _stop(course, course.seed_file, "write any secret text into it; the hidden cases change")
    had_roster = [course.backup_of(roster), course.root / "attempts", course.root / "superseded"]
    has_roster = roster.is_file() and roster.read_bytes().strip()
    if (roster.exists() or any(path.exists() for path in had_roster)) and not has_roster:
        empty = '{"format": 2, "people": {}, "receipts": {}}'
        _stop(course, roster, f"write {empty} into it, and collect every download again")
    return course


def _stop(course: Course, path: Path, without_it: str) -> None:
    raise UserError(
        f"{path.relative_to(course.root).as_posix()} is missing or empty, but this course has had "
        f"work in it. Nothing was changed. {course.how_to_restore(path)} To go on without it, "
        f"{without_it}."
    )


def back_up_state(course: Course) -> None:
    """Copy whichever has changed since its backup."""
    for path in (course.seed_file, course.root / ROSTER_FILE, course.gradebook_file):
        backup = course.backup_of(path)
        if not path.is_file() or backup.exists() and backup.stat().st_mtime > path.stat().st_mtime:
            continue
        backup.parent.mkdir(exist_ok=True)
        if path == course.gradebook_file:
            copy_gradebook(course, backup)
        else:
            write_atomically(backup, path.read_bytes())


def copy_gradebook(course: Course, copy: Path) -> None:
    """In one transaction, since Formgrader may be writing."""
    with (
        closing(sqlite3.connect(course.gradebook_file, timeout=BUSY_SECONDS)) as old,
        closing(sqlite3.connect(copy)) as new,
    ):
        old.backup(new)
