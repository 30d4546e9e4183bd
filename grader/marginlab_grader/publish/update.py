"""`marginlab update`: corrected lessons, brought into a course without touching anyone's edits."""

import json
from itertools import count
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS, notebook_in, shipped_files
from marginlab_grader.exercises.earlier_releases import RELEASE_1_0
from marginlab_grader.notebook.digests import content_digest
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.files import write_atomically, write_if_missing
from marginlab_grader.plumbing.stored import read_if_sound


def shipped_lessons() -> dict[str, Path]:
    return {lesson: notebook_in(shipped_files() / "solutions", lesson) for lesson in LESSONS}


def shipped_file(course: Course) -> Path:
    """For each lesson, the digest of the last version that marginlab gave this course."""
    return course.root / "solutions" / "shipped.json"


def update_lessons(course: Course) -> list[str]:
    notes = []
    with course.locked():
        given = _last_given(course)
        for lesson, path in shipped_lessons().items():
            if note := _update(course, lesson, path, given.get(lesson, [])):
                notes.append(f"{lesson}: {note}")
            given[lesson] = [content_digest(read_source(path))]
        write_atomically(shipped_file(course), json.dumps(given, indent=1) + "\n")
    if not notes:
        return ["Every lesson is up to date."]
    return [*notes, "Students get a change when you next run `marginlab release`."]


def _last_given(course: Course) -> dict[str, list[str]]:
    given = read_if_sound(shipped_file(course), dict[str, list[str]])
    return dict(RELEASE_1_0) if given is None else given


def _update(course: Course, lesson: str, shipped: Path, given: list[str]) -> str:
    target, newest = course.source(lesson), content_digest(read_source(shipped))
    if not target.exists():  # unless it is new, the instructor removed it
        added = not given and write_if_missing(target, shipped.read_bytes())
        return "added" if added else ""
    theirs = content_digest(read_source(target))
    if newest == theirs or newest in given:
        return ""
    if theirs in given:
        write_atomically(target, shipped.read_bytes())
        return "replaced, as you had not edited it"
    names = (f"{lesson}.new{number if number > 1 else ''}.ipynb" for number in count(1))
    beside = next(path for path in map(target.with_name, names) if not path.exists())
    write_atomically(beside, shipped.read_bytes())
    return f"you have edited it, so the corrected lesson lies beside yours, as {beside.name}"
