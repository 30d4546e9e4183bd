"""Making submitted/, autograded/ and the gradebook hold the attempt that the policy chose."""

import shutil

from marginlab_grader.course.attempt_files import keep_additions, put_in_place
from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import Result
from marginlab_grader.course.roster import Roster
from marginlab_grader.course.standing import Work
from marginlab_grader.course.submission import TIMESTAMP_FILE, Submission
from marginlab_grader.views import read
from marginlab_grader.views.policy.rulings import Choice, Rulings
from marginlab_grader.views.record import Scored, record


def settled_rulings(course: Course, lesson: str) -> Rulings:
    """The rulings, once each chosen attempt is in place with the marks that it already has."""
    roster = Roster.load(course)
    rulings = Rulings(course, roster)
    groups, freshness = rulings.groups(lesson), rulings.freshness(lesson)
    to_restore, moved, reworded = [], False, False
    for student in sorted(rulings.handed_in(lesson)):
        if not (rulings.follows_policy(lesson, student) or course.late and student in groups):
            continue
        choice = rulings.choice(lesson, student)
        if choice is None or choice.work.student != student or choice.waits_for:
            continue
        work, receipt = choice.work, rulings.receipt(lesson, student)
        is_current = work.in_place and freshness.current_result(student)
        if not is_current and (result := freshness.shelved(work)):
            to_restore.append((work, result))
        if receipt and work.number and not receipt.chosen_among:
            if not work.in_place:
                keep_additions(course, student, lesson, receipt)
                put_in_place(course, student, lesson, receipt, work.number)
                moved = True
            said = _reason(choice, receipt.why)
            reworded |= said != (receipt.why, receipt.by_policy)
            receipt.why, receipt.by_policy = said
    if moved or reworded:
        roster.save(course)
    if to_restore and read.cell_points(course, lesson) == freshness.points:
        _restore(course, lesson, to_restore)
    return Rulings(course, roster) if moved or to_restore else rulings


def _reason(choice: Choice, before: str) -> tuple[str, bool]:
    if choice.why:
        return choice.why, True
    if choice.work.in_place and not before.startswith("a late attempt"):
        return before, False
    return "it is the latest with answers", False


def _restore(course: Course, lesson: str, shelved: list[tuple[Work, Result]]) -> None:
    batch = [
        Scored.of(course, lesson, Submission(course, work.student, lesson), result)
        for work, result in shelved
    ]
    record(course, lesson, batch, marks_follow_attempts=True)
    for work, _ in shelved:
        folder = course.autograded(work.student, lesson).parent
        (folder / TIMESTAMP_FILE).unlink(missing_ok=True)
        shutil.copytree(course.shelf(work.student, lesson, work.number), folder, dirs_exist_ok=True)
