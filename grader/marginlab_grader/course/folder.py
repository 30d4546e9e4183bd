"""A course folder: where things are in it, its settings, its seed and its lock."""

import secrets
import sys
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from filelock import FileLock, Timeout

from marginlab_grader.course.lessons import LESSONS, notebook_in
from marginlab_grader.course.limits import Limits
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import readable_name, write_atomically

SETTINGS_FILE = "marginlab.toml"
CONFIG_FILE = "nbgrader_config.py"
COURSE_FORMAT = 1


@dataclass(frozen=True)
class Course:
    root: Path
    timezone: ZoneInfo
    limits: Limits
    not_given: dict[str, dict[str, str]]  # "excuse" or "give", by lesson and then by cell

    @classmethod
    def open(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / SETTINGS_FILE).is_file():
            raise UserError(
                f"{root} is not a course: it has no {SETTINGS_FILE}. Change to your course's "
                "folder, or make one with `marginlab init DIR`."
            )
        try:
            settings = tomllib.loads((root / SETTINGS_FILE).read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise UserError(f"{SETTINGS_FILE} is not TOML saved as UTF-8: {error}") from None
        if (found := settings.pop("format", COURSE_FORMAT)) != COURSE_FORMAT:
            raise UserError(
                f"{SETTINGS_FILE} says format = {found!r}, and this marginlab reads format = "
                f"{COURSE_FORMAT}. For a newer format, upgrade it."
            )
        timezone = _read_timezone(settings.pop("timezone", "UTC"))
        limits = _read_limits(settings.pop("limits", {}))
        not_given = _read_not_given(settings.pop("not_given", {}))
        if settings:
            raise UserError(f"{SETTINGS_FILE} has an unknown setting: {', '.join(settings)}.")
        return cls(root, timezone, limits, not_given)

    @property
    def private(self) -> Path:
        """The folder for the seed, the lock and backups."""
        return self.root / ".marginlab"

    def backup_of(self, path: Path) -> Path:
        return self.private / "backup" / path.name

    def how_to_restore(self, path: Path) -> str:
        if not (backup := self.backup_of(path)).is_file():
            return "Restore it from your own backup of the course."
        made = datetime.fromtimestamp(backup.stat().st_mtime, self.timezone)
        source, target = (each.relative_to(self.root).as_posix() for each in (backup, path))
        return f"To restore it, copy the backup {source} ({made:%Y-%m-%d %H:%M}) to {target}."

    @property
    def seed_file(self) -> Path:
        return self.private / "seed"

    @property
    def gradebook_file(self) -> Path:
        return self.root / "gradebook.db"

    def source(self, lesson: str) -> Path:
        return notebook_in(self.root / "solutions", lesson)

    def released(self, lesson: str) -> Path:
        return notebook_in(self.root / "notebooks", lesson)

    def submitted(self, student: str, lesson: str) -> Path:
        return notebook_in(self.root / "submitted" / student, lesson)

    def autograded(self, student: str, lesson: str) -> Path:
        return notebook_in(self.root / "autograded" / student, lesson)

    def attempt(self, student: str, lesson: str, number: int) -> Path:
        """The folder that keeps one attempt, as submitted/ would hold it."""
        return self.root / "attempts" / student / lesson / str(number)

    def lessons(self, asked: Sequence[str] | None = None) -> list[str]:
        """The full names of the lessons asked for by name or number, or of all in the course."""
        present = [lesson for lesson in LESSONS if self.source(lesson).is_file()]
        chosen = []
        for word in asked or present:
            name = word.rstrip("/\\")
            found = [each for each in present if name.zfill(2) in (each, each[:2], each[3:])]
            if not found:
                raise UserError(
                    f"There is no lesson {word!r}. This course has {', '.join(present)}."
                )
            chosen += found
        return list(dict.fromkeys(chosen))

    def students(self, lesson: str) -> list[str]:
        """Everyone with a folder for this lesson in submitted/."""
        return [name for name in self._folders(lesson) if name == readable_name(name)]

    def misnamed(self, lesson: str) -> list[str]:
        """The folders whose names are not UTF-8, and so can be no id in the gradebook."""
        return [
            readable_name(name) for name in self._folders(lesson) if name != readable_name(name)
        ]

    def _folders(self, lesson: str) -> list[str]:
        folders = (self.root / "submitted").glob(f"*/{lesson}")
        return sorted(folder.parent.name for folder in folders if folder.is_dir())

    def student(self, lessons: Sequence[str], asked: str) -> str:
        students = sorted({student for lesson in lessons for student in self.students(lesson)})
        if asked not in students:
            near = " or ".join(get_close_matches(asked.lower(), students))
            advice = f"Did you mean {near}?" if near else "The ids are the folders in submitted/."
            raise UserError(f"No student {asked!r} has handed that in. {advice}")
        return asked

    def seed(self) -> str:
        """The secret that the hidden cases are drawn from, made on first use."""
        if not self.stored_seed():
            with self.locked():
                if not self.stored_seed():
                    write_atomically(self.seed_file, secrets.token_hex(16) + "\n")
        return self.stored_seed()

    def stored_seed(self) -> str:
        stored = self.seed_file.read_bytes() if self.seed_file.is_file() else b""
        return stored.decode("utf-8-sig", errors="replace").strip()

    @cached_property
    def _lock(self) -> FileLock:
        self.private.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.private / "lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other marginlab commands out of the course; wait for one that is in it."""
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another marginlab command in this course…", file=sys.stderr)
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()


def _read_timezone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(
            f'{SETTINGS_FILE}: {name!r} is no time zone. Use a name such as "Europe/Zurich".'
        ) from None


def _read_limits(settings: object) -> Limits:
    if not isinstance(settings, dict):
        raise UserError(f"{SETTINGS_FILE}: limits must be a table, headed [limits].")
    names = [field.name for field in fields(Limits)]
    for name, value in settings.items():
        if name not in names:
            raise UserError(f"{SETTINGS_FILE}: {name} is no limit. They are {', '.join(names)}.")
        if type(value) not in (int, float) or not 0 < value < 1e9:
            raise UserError(f"{SETTINGS_FILE}: {name} must be a positive number, not {value!r}.")
    return Limits(**settings)


def _read_not_given(settings: object) -> dict[str, dict[str, str]]:
    example = f'{SETTINGS_FILE}: write, for example, written_x = "excuse" (or "give") under'
    if not isinstance(settings, dict):
        raise UserError(f"{example} [not_given.LESSON].")
    for lesson, decisions in settings.items():
        known = lesson in LESSONS and isinstance(decisions, dict)
        if not known or any(each not in ("excuse", "give") for each in decisions.values()):
            raise UserError(f"{example} [not_given.{LESSONS[0]}], with the lesson's full name.")
    return settings
