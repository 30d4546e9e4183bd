"""Reading the file that a marker's page saves."""

import json
import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from marginlab.checking.outcome import whole_characters
from marginlab_grader.course.questions import GivenMark, Item, score_of
from marginlab_grader.pages.marking_pages import MARKS_FORMAT
from marginlab_grader.plumbing.errors import UserError

MOST_BYTES = 50 * 2**20


def read_marks_file(path: Path, lesson: str) -> list[tuple[str, GivenMark]]:
    """Each slot's id, with its mark as the page showed it. The page does not know the work."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise UserError(
            f"{path} is not a file of marks: it is missing, a folder, or far too large."
        )
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != MARKS_FORMAT:
            raise UserError(f"{path} is in a newer format; upgrade marginlab.")
        if stored["lesson"] != lesson:
            raise UserError(f"{path} holds marks for {stored['lesson']}, not for {lesson}.")
        return [entry for mark in stored["marks"] for entry in _entries(stored, mark)]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise UserError(
            f"{path} is not a file that a marking page saved, or it is damaged. "
            "On the page, S saves one. Nothing was imported."
        ) from None


def _entries(stored: dict[str, Any], mark: dict[str, Any]) -> list[tuple[str, GivenMark]]:
    question, items, got = stored["questions"][mark["question"]], [], []
    worth, typed = float(question["points"]), mark.get("score")
    if typed is None:
        items = [Item(float(points), str(text)) for points, text in question["items"]]
        got = [{True: True, False: False}[each] for each in mark["got"]]
    score = score_of(items, got, worth) if typed is None else float(typed)
    if not (items or typed is not None) or not (math.isfinite(worth) and 0 <= score <= worth):
        raise ValueError("no mark")
    time = f"{datetime.fromisoformat(mark['time']).astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}"
    marker, comment = (
        whole_characters(each).strip() for each in (stored["marker"], mark["comment"] or "")
    )
    given = GivenMark(marker, time, score, worth, items, got, comment, str(mark["answer"]), work="")
    return [(str(slot), given) for slot in mark["slots"]]
