"""A lesson's tasks, kept in the course until anything that they were made from changes."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.cache import Cached
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.installed import grader_digest

NOT_READ = {".ipynb_checkpoints", "__pycache__"}


@dataclass(frozen=True)
class KeptTasks:
    """Where they are, so that a job on this machine need not carry half a megabyte.

    The file is the instructor's own, as nbgrader_config.py is. No student can write it.
    """

    cached: Cached
    carried: bytes = field(default=b"", compare=False)

    def pickled(self) -> bytes:
        if (pickled := self.carried or self.cached.read()) is None:
            raise RuntimeError("the lesson was changed meanwhile; run the command again")
        return pickled

    def for_another_machine(self) -> "KeptTasks":
        return replace(self, carried=self.pickled())


def kept_tasks(course: Course, lesson: str) -> KeptTasks | None:
    cached = _cached(course, lesson)
    return KeptTasks(cached) if cached.read() else None


def keep_tasks(course: Course, lesson: str, pickled: bytes) -> KeptTasks:
    cached = _cached(course, lesson)
    cached.write(pickled)
    return KeptTasks(cached)


def _cached(course: Course, lesson: str) -> Cached:
    settings = f"{grader_digest()} {sys.version} {np.__version__} {course.seed()} {course.limits}"
    contents = [settings.encode()]
    for path in sorted(set(_inputs(course, lesson))):
        name = path.relative_to(course.root)
        if path.is_file() and NOT_READ.isdisjoint(name.parts):
            contents += [bytes(name), path.read_bytes()]
    return Cached(course.cache / lesson / "tasks", digest(*contents))


def _inputs(course: Course, lesson: str) -> Iterator[Path]:
    yield from course.root.glob("*.py")
    yield from course.root.glob("solutions/*/*.ipynb")  # each lesson is told from the others
    yield from course.folder(lesson).rglob("*")
    yield from course.released(lesson).parent.glob("*.ipynb")
    yield from (course.private / "releases" / lesson).rglob("*.json")
