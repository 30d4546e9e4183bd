"""Storing marks: the gradebook first, then the files that say it is done."""

from dataclasses import dataclass
from pathlib import Path

from marginlab_grader.autograding.grade import Autograded
from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import RESULT_FILE, read_result
from marginlab_grader.course.submission import TIMESTAMP_FILE, Submission, parse_timestamp
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.views.freshness import seal_of
from marginlab_grader.views.record import Scored, record

MARKED_BEFORE = "manual marks were given to an earlier version of this submission"


@dataclass(frozen=True)
class Finished:
    submission: Submission
    fingerprint: str
    marked: Autograded
    shelf: Path | None = None  # where the result goes, if the attempt does not count


def store(course: Course, lesson: str, batch: list[Finished]) -> None:
    """One commit for the batch. A kill before a result.json is written leaves that one stale."""
    scored = [
        Scored.of(course, lesson, each.submission, each.marked.result)
        for each in batch
        if each.shelf is None
    ]
    manually_marked = record(course, lesson, scored, marks_follow_attempts=bool(course.late))
    for finished in batch:
        submission, result = finished.submission, finished.marked.result
        result.submission, result.fingerprint = submission.digest, finished.fingerprint
        result.grader = grader_digest()
        path = course.autograded(submission.student, lesson)
        if submission.path and submission.path.stem not in course.notebooks(lesson):
            result.repairs.insert(0, f"graded the file named {submission.path.name}")
        if submission.timestamp.strip() and not parse_timestamp(submission.timestamp):
            result.flags.append(
                f"{TIMESTAMP_FILE} holds no time, so it is treated as on time. "
                "Write it as 2027-02-01 17:00:00 UTC"
            )
        if finished.shelf:
            path = finished.shelf / path.name
        elif submission.student in manually_marked and (before := read_result(path)):
            unknown = "an earlier one" if MARKED_BEFORE in before.flags else before.submission
            result.marked_on = before.marked_on or unknown
            if result.marked_on != result.submission:
                result.flags.append(MARKED_BEFORE)
        texts = {path.stem: finished.marked.notebook} | finished.marked.others
        notebooks = {name: text.encode() for name, text in texts.items()}
        result.seal = seal_of(notebooks)
        for name, content in notebooks.items():
            write_atomically(path.with_stem(name), content)
        if submission.timestamp:  # Formgrader compares the two copies
            write_atomically(path.with_name(TIMESTAMP_FILE), submission.timestamp)
        else:
            path.with_name(TIMESTAMP_FILE).unlink(missing_ok=True)
        write_atomically(path.with_name(RESULT_FILE), result.to_json())
