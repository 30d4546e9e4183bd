"""Taking in what Canvas says of each student's due time, and who it has excused."""

from copy import deepcopy
from datetime import datetime
from typing import Any

from marginlab_grader.course.roster import Receipt
from marginlab_grader.course.times import as_written
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.facts import CanvasAssignment, DueInLms
from marginlab_grader.steps.opening import OpenCourse

EXCUSED = "excused"
MOST_NAMED = 40


def take_deadlines(
    current: OpenCourse, link: CanvasAssignment, assignment: Any, submissions: list[Any]
) -> list[str]:
    """Returns what the instructor should be told."""
    record, lesson = current.record, link.lesson
    roster = deepcopy(record.roster)
    students = {
        roster.person(id_).ids.get("Canvas"): roster.student_of(id_) for id_ in roster.listed
    }
    dues = {str(each.user_id): _time(each, "cached_due_date") for each in submissions}
    # An assignment may have only its sections' due times.
    common = _time(assignment, "due_at") or min(filter(None, dues.values()), default="")
    moved, excused = [], []
    for submission in (each for each in submissions if str(each.user_id) in students):
        user = str(submission.user_id)
        student, own_due = students[user], "" if dues[user] == common else dues[user]
        # An excusal that `push` sent stays only while extensions.csv has it.
        was_pushed = EXCUSED in record.left_in_canvas.get((link.course, link.assignment, user), [])
        is_excused = bool(getattr(submission, "excused", False)) and not was_pushed
        if own_due or is_excused or roster.receipt(lesson, student):
            receipts = roster.receipts.setdefault(lesson, {})
            receipt = receipts.setdefault(roster.id_in(lesson, student), Receipt("Canvas", user))
            receipt.own_due, receipt.is_excused = own_due, is_excused
        moved += [student] if own_due else []
        excused += [student] if is_excused else []
    is_new = common != record.due_in_lms.get(lesson, "")
    record.add([*record.news_in(roster), *([DueInLms(lesson, common)] if is_new else [])])
    said = {"With a due time of their own in Canvas": moved, "Excused in Canvas": excused}
    return [f"{what}: {some_of(who, MOST_NAMED)}" for what, who in said.items() if who]


def _time(remote: Any, field: str) -> str:
    text = getattr(remote, field, None)
    return as_written(datetime.fromisoformat(text)) if text else ""
