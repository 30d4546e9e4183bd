"""The part of the record that is plain files: attempts/, and the seed."""

import os
from contextlib import suppress
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.notebook.cells import Files
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, is_portable, unless_misnamed, write_atomically
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import Attempt

WITHOUT_THE_SEED = "write any secret text into it; the hidden cases then change"


def keep_files(course: Course, attempt: tuple[str, str, int], files: Files) -> dict[str, str]:
    """Keep them before the fact that names them is added. Returns their digests, by name."""
    lesson, student, number = attempt
    folder, kept = course.attempt(student, lesson, number), {}
    for name, content in files.items():
        with unless_misnamed():
            path, its_digest = folder / name, digest(content)
            if not is_portable(name) or _holds_another(path, content):
                path = _other_version(folder, name, its_digest)
            if not path.exists():
                write_atomically(path, content)
            kept[name] = its_digest
            _link_in_backup(course, path)
    return kept


def _holds_another(path: Path, content: bytes) -> bool:
    return path.exists() and (path.is_dir() or path.read_bytes() != content)


def _other_version(folder: Path, name: str, its_digest: str) -> Path:
    """The place of a file that was amended, or whose name some system refuses or confuses."""
    beside = folder.with_name(f"{folder.name}-{its_digest[:8]}")
    return beside / (name if is_portable(name) else its_digest)


def _link_in_backup(course: Course, path: Path) -> None:
    """A second name takes no room, and outlasts a folder that is deleted."""
    second = course.private / "backup" / path.relative_to(course.root)
    second.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # it is there, or this disk has no links
        os.link(path, second)


def path_of(course: Course, attempt: Attempt, name: str) -> Path:
    folder = course.attempt(attempt.student, attempt.lesson, attempt.number)
    other = _other_version(folder, name, attempt.files[name])
    return other if other.exists() else folder / name


def read_file(course: Course, attempt: Attempt, name: str) -> bytes:
    path = path_of(course, attempt, name)
    if digest(content := path.read_bytes()) != attempt.files[name]:
        raise UserError(
            f"{path} is not what was handed in. Restore it from your own backup. To change an "
            "attempt, change its copy in submitted/."
        )
    return content


def back_up_seed(course: Course) -> None:
    """An earlier seed stays in the backup too."""
    seed, backup = course.stored_seed().encode(), course.backup_of(course.seed_file)
    before = backup.read_bytes() if backup.exists() else b""
    if seed and seed != before.strip():
        if before:
            backup.replace(backup.with_name(f"seed-{digest(before)[:8]}"))
        write_atomically(backup, seed)


def check_kept_files(course: Course, record: Record) -> None:
    """Stop if the seed or an attempt's file is gone."""
    if record.grading_by_id and not course.stored_seed():
        raise lost(course, course.seed_file, WITHOUT_THE_SEED)
    top = course.root / "attempts"
    for lesson, students in record.attempts.items():
        for attempt in (each for theirs in students.values() for each in theirs.values()):
            for name in attempt.files:
                # By text, since making a class's Paths takes longer than looking for the files.
                usual = f"{top}/{attempt.student}/{lesson}/{attempt.number}/{name}"
                if not (os.access(usual, os.F_OK) or path_of(course, attempt, name).exists()):
                    raise UserError(
                        f"{usual} is missing, and it is part of the record. Nothing was changed. "
                        f"{course.how_to_restore(top)} To go on without it, make an empty file "
                        "there; that attempt can then not be graded again."
                    )


def lost(course: Course, path: Path, without_it: str = "") -> UserError:
    return UserError(
        f"{path.relative_to(course.root).as_posix()} is missing or empty, but this course has had "
        f"work in it. Nothing was changed. {course.how_to_restore(path)}"
        + (f" To go on without it, {without_it}." if without_it else "")
    )
