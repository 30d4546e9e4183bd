"""A lesson's tasks, kept in the course until anything that they were made from changes."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.files import digest, write_atomically
from marginlab_grader.plumbing.installed import grader_digest

NOT_READ = {".ipynb_checkpoints", "__pycache__"}


@dataclass(frozen=True)
class KeptTasks:
    """Where they are, so that a job on this machine need not carry half a megabyte.

    The file is the instructor's own, as nbgrader_config.py is. No student can write it.
    """

    path: Path
    made_from: bytes
    carried: bytes = field(default=b"", compare=False)

    def pickled(self) -> bytes:
        if self.carried:
            return self.carried
        made_from, _, pickled = self.path.read_bytes().partition(b"\n")
        if made_from != self.made_from:
            raise RuntimeError("the lesson was changed meanwhile; run the command again")
        return pickled

    def for_another_machine(self) -> "KeptTasks":
        return replace(self, carried=self.pickled())


def kept_tasks(course: Course, lesson: str) -> KeptTasks | None:
    with suppress(OSError):
        made_from, _, pickled = (path := _path(course, lesson)).read_bytes().partition(b"\n")
        if made_from == _made_from(course, lesson, pickled):
            return KeptTasks(path, made_from)
    return None


def keep_tasks(course: Course, lesson: str, pickled: bytes) -> KeptTasks:
    kept = KeptTasks(_path(course, lesson), _made_from(course, lesson, pickled))
    write_atomically(kept.path, kept.made_from + b"\n" + pickled)
    return kept


def _path(course: Course, lesson: str) -> Path:
    return course.private / "tasks" / f"{lesson}.pickle"


def _made_from(course: Course, lesson: str, pickled: bytes) -> bytes:
    settings = f"{grader_digest()} {sys.version} {np.__version__} {course.seed()} {course.limits}"
    contents = [settings.encode(), pickled]
    for path in sorted(set(_inputs(course, lesson))):
        name = path.relative_to(course.root)
        if path.is_file() and NOT_READ.isdisjoint(name.parts):
            contents += [bytes(name), path.read_bytes()]
    return digest(*contents).encode()


def _inputs(course: Course, lesson: str) -> Iterator[Path]:
    yield from course.root.glob("*.py")
    yield from course.root.glob("solutions/*/*.ipynb")  # each lesson is told from the others
    yield from course.folder(lesson).rglob("*")
    yield from course.released(lesson).parent.glob("*.ipynb")
    yield from (course.private / "releases" / lesson).rglob("*.json")
