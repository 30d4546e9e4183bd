"""Reading the file that a marker's page saves."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from marginlab.checking.outcome import whole_characters
from marginlab_grader.course.rubrics import Items, Ticks, score_of
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.stored import read_stored

MARKS_FORMAT = 1
MOST_BYTES = 50 * 2**20
IF_DAMAGED = (
    "It is not a file that a marking page saved; on the page, S saves one. Nothing was imported."
)

Points = Annotated[float, Meta(ge=0, le=1e9)]


class _Question(Struct):
    points: Points
    items: Items


class _Mark(Struct):
    question: str
    answer: str
    slots: list[str]
    time: str
    got: Ticks | None = None
    score: Points | None = None
    comment: str | None = None


class _MarksFile(Struct):
    lesson: str
    marker: Annotated[str, Meta(pattern=r"\S")]
    questions: dict[str, _Question]
    marks: list[_Mark]


@dataclass(frozen=True)
class Entry:
    """One student's mark, as the page showed it."""

    slot: str
    answer: str  # the digest of the answer as the page showed it
    marker: str
    time: str  # in UTC, by the marker's clock
    score: float | None  # None if it was skipped, or its mark was taken back
    out_of: float
    items: Items  # empty if a number was typed
    got: Ticks
    comment: str


def read_marks_file(path: Path, lesson: str) -> list[Entry]:
    stored = _read(path)
    if stored.lesson != lesson:
        raise UserError(f"{path} holds marks for {stored.lesson}, not for {lesson}.")
    try:
        return [entry for mark in stored.marks for entry in _entries(stored, mark)]
    except (KeyError, ValueError, OverflowError) as error:
        raise UserError(f"{path} is damaged ({error}). {IF_DAMAGED}") from None


def is_marks_file(path: Path) -> bool:
    """Whether it looks like one, though it may be damaged."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        return False
    content = path.read_bytes().replace(b"\0", b"")  # an editor may have saved it as UTF-16
    return (
        bool(re.match(rb"\W{,9}\{", content)) and b'"lesson"' in content and b'"marks"' in content
    )


def lesson_marked_in(path: Path) -> str:
    lesson = _read(path).lesson
    read_marks_file(path, lesson)
    return lesson


def _read(path: Path) -> _MarksFile:
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise UserError(
            f"{path} is not a file of marks: it is missing, a folder, or far too large."
        )
    return read_stored(path, _MarksFile, MARKS_FORMAT, IF_DAMAGED)


def _entries(stored: _MarksFile, mark: _Mark) -> list[Entry]:
    question, score = stored.questions[mark.question], mark.score
    items, got = (question.items, mark.got) if score is None and mark.got else ((), ())
    if score is None and items and all(abs(item.points) <= 1e9 for item in items):
        score = score_of(items, got, question.points)
    if (score is None and got) or (score or 0) > question.points:
        raise ValueError(f"{mark.question} has no mark from 0 to {question.points:g}")
    time = f"{datetime.fromisoformat(mark.time).astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}"
    marker, comment = (
        whole_characters(each or "").strip() for each in (stored.marker, mark.comment)
    )
    return [
        Entry(slot, mark.answer, marker, time, score, question.points, items, got, comment)
        for slot in mark.slots
    ]
