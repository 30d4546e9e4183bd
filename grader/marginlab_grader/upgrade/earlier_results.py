"""The results that releases 1.0 and 1.1 kept in autograded/ and on their shelf, as facts."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from marginlab_grader.course.folder import Course
from marginlab_grader.course.releases import (
    contents_digest,
    files_graded_with,
    seed_and_limits,
    settings_digest,
)
from marginlab_grader.course.result import RESULT_FILE, RESULT_FORMAT, Result
from marginlab_grader.course.submission import TIMESTAMP_FILE, helpers_that_fit
from marginlab_grader.notebook.cells import Files, Unreadable, parse_notebook
from marginlab_grader.notebook.digests import grading_digest
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.stored import read_if_sound
from marginlab_grader.record.facts import Attempt, Grading
from marginlab_grader.record.gradings import grading_of
from marginlab_grader.record.kept_files import read_file
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.views.folders import Folders

MARKED_BEFORE = "manual marks were given to an earlier version of this submission"
NO_ATTEMPT = -1  # a notebook that was replaced by hand is nowhere any more


class EarlierResult(NamedTuple):
    grading: Grading
    is_current: bool
    notebook: str  # the digest of the file that was graded
    marked_on: str  # that of the file which the manual marks were given to


class EarlierResults:
    """The results that an earlier release stored for one lesson."""

    def __init__(self, course: Course, record: StoredRecord, folders: Folders, lesson: str) -> None:
        self._course, self._record, self._folders, self._lesson = course, record, folders, lesson
        self._version = grading_digest(joined(course.read_sources(lesson)))
        self._settings = settings_digest(course, lesson)
        # A file in private/ used to hide one of the same name.
        files = files_graded_with(course, lesson).items()
        visible = {re.sub(r"^private/(.*/)?", "", name): content for name, content in files}
        self._old_settings = f"{seed_and_limits(course)}{contents_digest(visible)}".encode()

    def take_in(self, student: str, folder: str, likeliest: int) -> EarlierResult | None:
        """A stored result as a grading, or None if it is missing or damaged."""
        files, names = self._folders.read(folder), self._course.notebooks(self._lesson)
        stored = read_if_sound(self._course.root / folder / RESULT_FILE, dict[str, Any]) or {}
        with suppress(msgspec.MsgspecError, KeyError, TypeError, ValueError, Unreadable):
            if stored["format"] <= RESULT_FORMAT:
                notebooks = {name: files[f"{name}.ipynb"] for name in names}
                return self._take_in(
                    student, stored, notebooks, files.get(TIMESTAMP_FILE, b""), likeliest
                )
        return None

    def _take_in(
        self, student: str, stored: dict[str, Any], notebooks: Files, time: bytes, likeliest: int
    ) -> EarlierResult:
        result, graded = msgspec.convert(stored, Result), stored["submission"]
        marked_on = stored.get("marked_on") or (
            "unknown" if MARKED_BEFORE in result.flags else graded
        )
        result.flags = [each for each in result.flags if each != MARKED_BEFORE]
        result.elsewhere = [
            cell
            for cell in result.scores
            if any(
                f" {cell.rpartition('/')[2]} is blank, but" in f" {each}" for each in result.flags
            )
        ]
        same = attempts_with(self._record, self._lesson, student, graded, likeliest)
        fits = [
            each
            for each in same
            if not result.grader or self._fingerprint(each, time) == stored["fingerprint"]
        ]
        attempt, *_ = [*fits, *same, Attempt(self._lesson, student, NO_ATTEMPT, 0)]
        version = grading_digest(joined({n: parse_notebook(each) for n, each in notebooks.items()}))
        grading = grading_of(attempt, result, notebooks, version, self._settings if fits else "")
        self._record.add([grading], {digest(each): each for each in notebooks.values()})
        return EarlierResult(grading, bool(fits) and version == self._version, graded, marked_on)

    def _fingerprint(self, attempt: Attempt, time: bytes) -> str:
        """As release 1.1 made it. That of 1.0 took in its own code, and cannot be checked."""
        others = attempt.files.keys() - {attempt.notebook}
        files = {name: read_file(self._course, attempt, name) for name in others}
        names = helpers_that_fit(
            {name: len(each) for name, each in files.items()}, self._course.limits
        )
        helpers = digest(*map(os.fsencode, names), *(files[name] for name in names))
        return digest(
            self._old_settings, f"{attempt.digest or digest(b'')}{helpers}".encode(), time
        )


def attempts_with(
    record: StoredRecord, lesson: str, student: str, start: str, likeliest: int
) -> list[Attempt]:
    """Those whose notebook's digest begins so, the likeliest first and then the latest."""
    theirs = record.attempts[lesson].get(student, {}).values()
    same = [each for each in theirs if (each.digest or digest(b"")).startswith(start)]
    return sorted(same, key=lambda each: (each.number == likeliest, each.number), reverse=True)
