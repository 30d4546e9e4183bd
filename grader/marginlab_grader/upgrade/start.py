"""All or nothing: the record is built aside, and the course is upgraded when it is put in place."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import RESULT_FILE
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.record.facts import Started
from marginlab_grader.record.kept_files import WITHOUT_THE_SEED, lost
from marginlab_grader.record.store import Damaged, StoredRecord, create_empty, noticing_damage
from marginlab_grader.views.gradebook import OUR_TABLE, Gradebook

BACKUP = "before-upgrade"
REPLACED = [
    "history",
    ".marginlab/marked",
    ".marginlab/canvas",
    ".marginlab/backup/roster.json",
    ".marginlab/backup/gradebook.db",
    "roster.json",
]


def start_record(course: Course, tell: Callable[[str], object]) -> None:
    """Make the record if there never was one. Stop if there was."""
    path, draft = course.record_file, course.record_file.with_suffix(".new")
    if path.is_file() and path.stat().st_size:
        return
    has_marks, had_record = _what_the_gradebook_says(course)
    if course.backup_of(path).exists() or had_record and not draft.exists():
        raise lost(
            course, path, "make a course with `marginlab init NEW --from .`, and collect again"
        )
    is_earlier = has_marks or (course.root / "roster.json").exists()
    if not draft.exists():
        _refuse_what_has_lost_a_part(course, has_marks)
    create_empty(draft)
    with closing(StoredRecord(course, draft)) as record:
        record.add([Started(secrets.token_hex(16))])
        if is_earlier:
            from marginlab_grader.upgrade.earlier_course import take_in_earlier_course

            _back_up(course)
            take_in_earlier_course(course, record)
            tell(
                f"This course now keeps a record. Its earlier files are in .marginlab/{BACKUP}/. "
                "Any total that today's rules move is listed; CHANGELOG.md explains them."
            )
    draft.replace(path)


def _what_the_gradebook_says(course: Course) -> tuple[bool, bool]:
    """Whether it has marks, and whether it was written from a record."""
    if not course.gradebook_file.is_file():
        return False, False
    book = Gradebook(course.gradebook_file)
    try:
        with noticing_damage(), closing(book.database):
            has_marks = book.has_table("grade") and bool(book.query("SELECT 1 FROM grade LIMIT 1"))
            return has_marks, book.has_table(OUR_TABLE)
    except Damaged as why:
        if course.backup_of(course.record_file).exists():
            return False, True
        restore = course.how_to_restore(course.gradebook_file)
        raise UserError(f"cannot use gradebook.db: {why}. {restore}") from None


def _refuse_what_has_lost_a_part(course: Course, has_marks: bool) -> None:
    roster = course.root / "roster.json"
    if not has_marks and any(course.root.glob(f"autograded/*/*/{RESULT_FILE}")):
        raise lost(
            course, course.gradebook_file, "move autograded/ away; manual marks are then lost"
        )
    if has_marks and not course.stored_seed():
        raise lost(course, course.seed_file, WITHOUT_THE_SEED)
    signs = [roster, course.backup_of(roster), course.root / "attempts", course.root / "superseded"]
    if any(map(Path.exists, signs)) and not (roster.is_file() and roster.read_bytes().strip()):
        empty = '{"format": 2, "people": {}, "receipts": {}}'
        raise lost(course, roster, f"write {empty} into it, and collect every download again")


def _back_up(course: Course) -> None:
    backup = course.private / BACKUP
    backup.mkdir(exist_ok=True)
    for name in ("autograded", *REPLACED):
        source, copy = course.root / name, backup / name.removeprefix(".marginlab/")
        copy.parent.mkdir(exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, copy, dirs_exist_ok=True)
        elif source.exists():
            shutil.copy(source, copy)
    if course.gradebook_file.is_file():
        book = Gradebook(course.gradebook_file)
        with closing(book.database):
            book.copy_to(backup / "gradebook.db")
    (backup / "unfinished").touch()


def finish_upgrade(course: Course) -> None:
    """Remove what the record has replaced. The backup has it all."""
    unfinished = course.private / BACKUP / "unfinished"
    if not unfinished.exists():
        return
    for path in (course.root / name for name in REPLACED):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    if course.gradebook_file.is_file():
        book = Gradebook(course.gradebook_file)
        with closing(book.database), book.transaction():
            tables = (
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'marginlab_*'"
            )
            for (table,) in book.query(f"{tables} AND name != ?", OUR_TABLE):
                book.query(f"DROP TABLE {table}")
    unfinished.unlink()
