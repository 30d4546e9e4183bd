"""Every version of a lesson that students may have had, and the hidden keys, kept as data."""

import copy
import json
import os
import re
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from marginlab.checking.key import Key, LessonKey
from marginlab_grader.course.folder import Course, nbgrader_config, setting
from marginlab_grader.course.lessons import EXERCISES_FILE, supporting_files
from marginlab_grader.course.limits import Limits
from marginlab_grader.notebook.cells import Files, Notebook, dump_notebook
from marginlab_grader.notebook.digests import content_digest, meaning_of
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.plumbing.cache import Cached
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, write_atomically, write_if_missing
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.stored import read_stored

RELEASE_FORMAT = 1
ONLY_SHOWN = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf", ".md")
NUMBER = re.compile(r"[1-9][0-9]*")
IF_DAMAGED = (
    "Restore it from your own backup, or move its folder away to draw the hidden cases again."
)


@dataclass(frozen=True)
class Release:
    recorded: str  # in UTC
    notebook: Notebook  # as students get it
    keys: str = ""  # the file of its hidden keys; "" if it was found in notebooks/
    seed: str = ""  # the digest of the seed and of the lesson's files, which they were drawn from


class Releases:
    """Of one notebook of a lesson. They are numbered from 1, and none is ever changed."""

    def __init__(self, course: Course, lesson: str, notebook: str = "") -> None:
        self._lesson, self._folder = lesson, course.private / "releases" / lesson
        if (notebook := notebook or course.notebooks(lesson)[0]) != lesson:
            self._folder /= notebook
        files = files_graded_with(course, lesson)
        self._seed = digest((course.seed() + contents_digest(files)).encode())[:16]
        # A program that syncs folders may leave a copy such as `1 2.json` beside them.
        paths = [path for path in self._folder.glob("*.json") if NUMBER.fullmatch(path.stem)]
        self.by_number = {
            int(path.stem): read_stored(path, Release, RELEASE_FORMAT, IF_DAMAGED)
            for path in sorted(paths, key=lambda path: int(path.stem))
        }

    def stored_keys(self) -> dict[str, Key]:
        """The latest hidden keys. There are none if the seed or exercises.py has changed."""
        latest = next((each for each in reversed(self.by_number.values()) if each.keys), None)
        if latest is None or latest.seed != self._seed:
            return {}
        path = self._folder / latest.keys
        try:
            return LessonKey.from_json(json.loads(path.read_bytes())).exercises
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UserError(f"{path} is missing or damaged ({error}). {IF_DAMAGED}") from None

    def note(self, notebook: Notebook) -> None:
        """Record a notebook that students may have been given, unless it is known."""
        known = {content_digest(each.notebook) for each in self.by_number.values()}
        if content_digest(notebook) not in known:
            self._add(notebook, "", "")

    def record(self, notebook: Notebook, keys: dict[str, Key]) -> None:
        """Make these the latest, unless they are."""
        stored = json.dumps(LessonKey(self._lesson, "", keys).to_json()).encode()
        name = f"keys-{digest(stored)[:12]}.json"
        write_if_missing(self._folder / name, stored)
        latest = self.by_number.get(max(self.by_number, default=0))
        same_text = latest and content_digest(latest.notebook) == content_digest(notebook)
        if not (latest and same_text and (latest.keys, latest.seed) == (name, self._seed)):
            self._add(notebook, name, self._seed)

    def _add(self, notebook: Notebook, keys: str, seed: str) -> None:
        number = max(self.by_number, default=0) + 1
        release = Release(f"{datetime.now(UTC):%Y-%m-%d %H:%M}", notebook, keys, seed)
        stored = json.dumps({"format": RELEASE_FORMAT} | asdict(release))
        write_atomically(self._folder / f"{number}.json", stored)
        self.by_number[number] = release


def given_notebook(course: Course, lesson: str, name: str, source: Notebook, release: str) -> str:
    """The students' version of a source notebook. The last is kept, since nbgrader is slow."""
    settings, stamped = nbgrader_config(course), copy.deepcopy(source)
    stamp(stamped, lesson, release)
    as_set = sorted((section, each) for section, each in settings.items() if each)
    facts = [dump_notebook(stamped), repr(as_set), grader_digest()]
    made_from = digest(*(each.encode(errors="replace") for each in facts))
    cached = Cached(course.cache / lesson / "stripped" / name, made_from)
    if kept := cached.read():
        return kept.decode()
    from marginlab_grader.notebook.strip import student_notebook

    text = student_notebook(lesson, source, release, settings)
    cached.write(text.encode())
    return text


def files_graded_with(course: Course, lesson: str) -> Files:
    """The files beside a lesson that its marks depend on, by their paths from it."""
    folder = course.folder(lesson)
    files = supporting_files(folder)
    if (folder / EXERCISES_FILE).is_file():
        for path in filter(Path.is_file, sorted(folder.glob("private/**/*"))):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
        text = (folder / EXERCISES_FILE).read_text(encoding="utf-8-sig", errors="replace")
        files[EXERCISES_FILE] = meaning_of(text).encode()
    return {name: each for name, each in files.items() if not name.lower().endswith(ONLY_SHOWN)}


def contents_digest(files: Files) -> str:
    """Stored releases hold this, so its order stays: private files go by their bare names."""
    names = sorted(files, key=lambda name: re.sub(r"^private/(.*/)?", "", name))
    return digest(*(files[name] for name in names)) if files else ""


def settings_digest(course: Course, lesson: str) -> str:
    """Of all that a result depends on, besides the attempt and the lesson's notebooks."""
    files = files_graded_with(course, lesson)
    names = map(os.fsencode, [*files, *replaceable_files(course, lesson)])
    return digest(seed_and_limits(course).encode(), *names, *files.values())[:16]


def replaceable_files(course: Course, lesson: str) -> tuple[str, ...]:
    """The given files that students are meant to edit."""
    none: dict[str, list[str]] = {}
    listed = setting(nbgrader_config(course), "Autograde", "exclude_overwriting", none)
    return tuple(PurePosixPath(name).as_posix() for name in listed.get(lesson, ()))


def seed_and_limits(course: Course) -> str:
    """Only the limits that the course sets, so that a new limit or default moves no mark."""
    limits = {n: float(v) for n, v in vars(course.limits).items() if v != getattr(Limits, n)}
    limits.pop("unconfined", None)  # it decides whether code runs, and not what it earns
    return f"{course.seed()} {limits}"
