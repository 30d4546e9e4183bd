"""Feedback pages as the zip that each LMS takes back, named as its download was."""

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from marginlab_grader.course.roster import Receipt
from marginlab_grader.lms.brightspace import BRIGHTSPACE
from marginlab_grader.lms.canvas import CANVAS
from marginlab_grader.lms.uploading import WHERE_FEEDBACK_GOES
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import zipped
from marginlab_grader.record.contents import Record
from marginlab_grader.standings.rows import LessonStandings, Standing


def feedback_zip(
    record: Record,
    standings: LessonStandings,
    pages: dict[str, Path],
    groups_page: Callable[[Standing], str],
) -> tuple[bytes, list[str]]:
    """`pages` are by student. Also returns what the instructor should be told."""
    lesson = standings.lesson
    of_lesson = record.roster.receipts.get(lesson, {})
    found = (row.receipt or of_lesson.get(row.work_of) for row in standings.students)
    systems = [receipt.system for receipt in found if receipt]
    if not (takers := [each for each in systems if each in WHERE_FEEDBACK_GOES]):
        raise UserError(
            f"{standings.lesson} was not collected from Moodle, Brightspace or Canvas, so there is "
            "no zip for it. Blackboard takes no feedback files in bulk."
        )
    system, notes, files = max(set(takers), key=takers.count), [], {}
    for row in (each for each in standings.students if each.student in pages):
        whose, page = record.roster.id_in(lesson, row.student), pages[row.student].read_bytes()
        is_a_teams = bool(row.group and row.work_of in row.group.teams)
        if is_a_teams:  # the LMS knows only the group's folder
            whose = row.work_of
        if row.group and (is_a_teams or system == "Canvas"):  # every member sees it
            page = groups_page(row).encode(errors="replace")
        attempts = [row.card.attempt] if row.card and whose == row.work_of else []
        entries = [
            each.entry for each in attempts + record.attempts_of(standings.lesson, whose)[::-1]
        ]
        name = f"feedback-{standings.lesson}.html"
        if file := _file_for(system, of_lesson.get(whose), entries, name, page):
            files[file[0]] = file[1]
        else:
            notes.append(f"{row.label} did not hand in through {system}, and is not in the zip.")
    return zipped(files), [*notes, WHERE_FEEDBACK_GOES[system]]


def _file_for(
    system: str, receipt: Receipt | None, entries: list[str], name: str, page: bytes
) -> tuple[str, bytes] | None:
    if receipt is None or receipt.system != system:
        return None
    if system == "Moodle":
        return (f"{receipt.folder}/{name}", page) if receipt.folder else None
    pattern = BRIGHTSPACE if system == "Brightspace" else CANVAS
    parts = (part for entry in entries for part in entry.split("/"))
    if (match := next(filter(None, map(pattern.fullmatch, parts)), None)) is None:
        return None
    if system == "Brightspace":
        return f"{match['folder']}/{name}", page
    # Canvas gives the file back the student's own name for it, so it must be of that kind.
    suffix = PurePosixPath(match[0]).suffix.lower()
    if suffix == ".zip":
        return match[0], zipped({name: page})
    return match[0], _as_notebook(page) if suffix == ".ipynb" else page


def _as_notebook(page: bytes) -> bytes:
    body = page.decode().partition("<body>")[2].rpartition("</body>")[0]
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    cell: dict[str, object] = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": "# Your feedback is below. There is nothing to run.",
        "outputs": [output],
    }
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    return json.dumps(notebook, ensure_ascii=False).encode()
