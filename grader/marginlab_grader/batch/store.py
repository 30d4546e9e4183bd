"""Storing marks: the gradebook first, then the files that say it is done."""

from dataclasses import dataclass

from nbgrader.api import Gradebook
from nbgrader.utils import parse_utc

from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import RESULT_FILE, read_result
from marginlab_grader.course.submission import TIMESTAMP_FILE, Submission
from marginlab_grader.gradebook.read import names_by_id
from marginlab_grader.gradebook.record import Scored, record
from marginlab_grader.marking.mark import Marked
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.installed import grader_digest

MARKED_BEFORE = "manual marks were given to an earlier version of this submission"


@dataclass(frozen=True)
class Finished:
    submission: Submission
    fingerprint: str
    marked: Marked


def store(course: Course, book: Gradebook, lesson: str, batch: list[Finished]) -> None:
    """One commit for the batch. A kill before a result.json is written leaves that one stale."""
    scored = [_scored(course, lesson, finished) for finished in batch]
    manually_marked = record(book, lesson, scored, names_by_id(course, lesson))
    for finished in batch:
        submission, result = finished.submission, finished.marked.result
        result.submission, result.fingerprint = submission.digest, finished.fingerprint
        result.grader = grader_digest()
        path = course.autograded(submission.student, lesson)
        if submission.path and submission.path.stem not in course.notebooks(lesson):
            result.repairs.insert(0, f"graded the file named {submission.path.name}")
        before = read_result(path) if submission.student in manually_marked else None
        if before:
            unknown = "an earlier one" if MARKED_BEFORE in before.flags else before.submission
            result.marked_on = before.marked_on or unknown
            if result.marked_on != result.submission:
                result.flags.append(MARKED_BEFORE)
        write_atomically(path, finished.marked.notebook)
        for name, text in finished.marked.others.items():
            write_atomically(course.autograded(submission.student, lesson, name), text)
        if submission.timestamp:  # Formgrader compares the two copies
            write_atomically(path.with_name(TIMESTAMP_FILE), submission.timestamp)
        else:
            path.with_name(TIMESTAMP_FILE).unlink(missing_ok=True)
        write_atomically(path.with_name(RESULT_FILE), result.to_json())


def _scored(course: Course, lesson: str, finished: Finished) -> Scored:
    result, timestamp = finished.marked.result, None
    if text := finished.submission.timestamp.decode("utf-8-sig", errors="replace").strip():
        try:
            timestamp = parse_utc(text)
        except (ValueError, OverflowError):
            result.flags.append(f"{TIMESTAMP_FILE} holds no time, so it is treated as on time")
    student = finished.submission.student
    had_a_time = course.autograded(student, lesson).with_name(TIMESTAMP_FILE).exists()
    return Scored(student, timestamp, had_a_time, result.scores, result.blank)
