"""A course folder: where things are in it, its settings, its seed and its lock."""

import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout

from marginlab_grader.course.autotests import with_autotests
from marginlab_grader.course.lessons import (
    EXERCISES_FILE,
    lessons_in,
    notebooks_in,
    topic_of,
)
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.policy.late import LatePolicy
from marginlab_grader.course.settings import SETTINGS_FILE, CanvasCourse, Gradescope, read_settings
from marginlab_grader.notebook.cells import Notebook
from marginlab_grader.notebook.sources import read_source, with_header_and_footer
from marginlab_grader.notebook.which_lesson import Signs, shipped_signs, signs_of
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically

CONFIG_FILE = "nbgrader_config.py"
T = TypeVar("T")


@dataclass(frozen=True)
class Course:
    root: Path
    timezone: ZoneInfo
    limits: Limits
    not_given: dict[str, dict[str, str]]  # "excuse" or "give", by lesson and then by cell
    late: LatePolicy | None = None
    due: dict[str, datetime] = field(default_factory=dict)  # by lesson, as it is written there
    canvas: CanvasCourse | None = None
    gradescope: Gradescope = field(default_factory=Gradescope)

    @classmethod
    def open(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / SETTINGS_FILE).is_file():
            raise UserError(
                f"{root} is not a course: it has no {SETTINGS_FILE}. Change to your course's "
                "folder, or make one with `marginlab init DIR`."
            )
        return cls(root, **read_settings(root / SETTINGS_FILE))

    @property
    def private(self) -> Path:
        """The folder for the record, the seed, the lock and backups."""
        return self.root / ".marginlab"

    @property
    def cache(self) -> Path:
        return self.private / "cache"

    def backup_of(self, path: Path) -> Path:
        return self.private / "backup" / path.name

    def how_to_restore(self, path: Path) -> str:
        if not (backup := self.backup_of(path)).exists():
            return "Restore it from your own backup of the course."
        made = datetime.fromtimestamp(backup.stat().st_mtime, self.timezone)
        source, target = (each.relative_to(self.root).as_posix() for each in (backup, path))
        return f"To restore it, copy the backup {source} ({made:%Y-%m-%d %H:%M}) to {target}."

    @property
    def seed_file(self) -> Path:
        return self.private / "seed"

    @property
    def record_file(self) -> Path:
        return self.private / "record.db"

    @property
    def gradebook_file(self) -> Path:
        return self.root / "gradebook.db"

    def folder(self, lesson: str) -> Path:
        return self.root / "solutions" / lesson

    def declaration(self, lesson: str) -> Path:
        return self.folder(lesson) / EXERCISES_FILE

    def notebooks(self, lesson: str) -> list[str]:
        return notebooks_in(self.folder(lesson)) or [lesson]

    def source(self, lesson: str, notebook: str = "") -> Path:
        """Here and below, with no `notebook` named it is the lesson's first or only one."""
        return self._notebook("solutions", lesson, notebook)

    def _notebook(self, top: str, lesson: str, notebook: str) -> Path:
        return self.root / top / lesson / f"{notebook or self.notebooks(lesson)[0]}.ipynb"

    def as_written(self, lesson: str) -> dict[str, Notebook]:
        return {name: read_source(self.source(lesson, name)) for name in self.notebooks(lesson)}

    def read_sources(self, lesson: str) -> dict[str, Notebook]:
        return self.completed(lesson, self.as_written(lesson))

    def completed(self, lesson: str, written: dict[str, Notebook]) -> dict[str, Notebook]:
        """With the course's header and footer, and with AUTOTEST lines turned into tests."""
        config, whole = nbgrader_config(self), {}
        ends = [setting(config, "IncludeHeaderFooter", end, "") for end in ("header", "footer")]
        for name, notebook in written.items():
            notebook = with_header_and_footer(notebook, *(end and self.root / end for end in ends))
            kept = self.cache / lesson / "autotests" / name
            whole[name] = with_autotests(notebook, self.folder(lesson), kept, config)
        return whole

    def signs(self) -> Signs:
        """What each of the course's notebooks is known by. One that is damaged is left out."""
        found = shipped_signs()
        for lesson in self.lessons():
            with suppress(UserError):
                for name, source in self.as_written(lesson).items():
                    found[lesson, name] = found.get((lesson, name), set()) | signs_of(source)
        return found

    def released(self, lesson: str, notebook: str = "") -> Path:
        return self._notebook("notebooks", lesson, notebook)

    def attempt(self, student: str, lesson: str, number: int) -> Path:
        """The folder that keeps one attempt's files."""
        return self.root / "attempts" / student / lesson / str(number)

    def due_times(self) -> dict[str, datetime]:
        """[due], by each lesson's full name."""
        try:
            due = {self.lessons([word])[0]: time for word, time in self.due.items()}
        except UserError as error:
            raise UserError(f"{SETTINGS_FILE}, under [due]: {error}") from None
        if len(due) < len(self.due):
            raise UserError(f"{SETTINGS_FILE}: [due] names one lesson twice.")
        return due

    def lessons(self, asked: Sequence[str] | None = None) -> list[str]:
        """The full names of the lessons asked for by name or number, or of all in the course."""
        present = lessons_in(self.root / "solutions")
        chosen = []
        for word in asked or present:
            name = word.rstrip("/\\")
            found = [each for each in present if name == each] or [
                each
                for each in present
                if name.zfill(2) == each.partition("_")[0]
                or name.casefold() in (each.casefold(), topic_of(each).casefold())
            ]
            if len(found) > 1:
                raise UserError(f"{word!r} could be {' or '.join(found)}. Give the whole name.")
            if not found:
                raise UserError(
                    f"There is no lesson {word!r}. This course has {', '.join(present)}."
                )
            chosen += found
        return list(dict.fromkeys(chosen))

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


@contextmanager
def importing_from(course: Course) -> Iterator[None]:
    """nbgrader lets a course's settings name modules that lie in its folder."""
    sys.path.append(str(course.root))
    try:
        yield
    finally:
        sys.path.remove(str(course.root))


def nbgrader_config(course: Course) -> Any:
    path = course.root / CONFIG_FILE
    with importing_from(course):
        return _load_config(course.root, path.read_bytes() if path.is_file() else None)


@lru_cache(maxsize=4)
def _load_config(root: Path, content: bytes | None) -> Any:
    from traitlets.config.loader import Config, PyFileConfigLoader  # slow, and seldom needed

    try:
        return PyFileConfigLoader(CONFIG_FILE, str(root)).load_config() if content else Config()
    except Exception as error:
        raise UserError(f"{CONFIG_FILE} does not run: {type(error).__name__}: {error}") from None


def setting(config: Any, section: str, name: str, default: T) -> T:
    """A config may set a value, or add to nbgrader's own with `append` or `update`."""
    value = config[section].get(name, default)
    return cast(T, value.get_value(default) if hasattr(value, "get_value") else value)
