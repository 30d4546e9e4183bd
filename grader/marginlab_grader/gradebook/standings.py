"""Working out every student's standing from the gradebook and the stored results."""

from marginlab_grader.course.folder import Course
from marginlab_grader.course.roster import Person, Roster
from marginlab_grader.course.standing import ClassStanding, Standing, StandingStatus
from marginlab_grader.course.submission import MISNAMED
from marginlab_grader.gradebook import read
from marginlab_grader.gradebook.freshness import Freshness
from marginlab_grader.gradebook.lateness import apply_late_penalties
from marginlab_grader.gradebook.lost_state import back_up_state
from marginlab_grader.notebook.cells import points_of, read_source


def class_standing(course: Course, lesson: str) -> ClassStanding:
    with course.locked():
        apply_late_penalties(course, lesson)
        source, roster = read_source(course.source(lesson)), Roster.load(course)
        standings = ClassStanding(lesson, source, points_of(source), [])
        freshness, handed_in = Freshness(course, lesson), set(course.students(lesson))
        comments, penalties = read.comments(course, lesson), read.late_penalties(course, lesson)
        enrolled = read.student_names(course)
        for student in sorted(handed_in | set(enrolled)):
            known, (name, email) = (
                roster.people.get(student, Person()),
                enrolled.get(student, ("", "")),
            )
            person = Person(known.key, known.name or name, known.email or email.casefold())
            row = Standing(student, person, roster.receipts.get(lesson, {}).get(student))
            standings.students.append(row)
            if student in handed_in:
                row.result = freshness.current_result(student)
            if row.result:
                row.grades, row.comments = freshness.grades[student], comments[student]
                row.penalty = penalties.get(student, 0.0)
            row.status = _standing(row, student in handed_in, bool(freshness.grades[student]))
            row.flags = _flags(row, standings.points, student in penalties)
        for name in course.misnamed(lesson):
            standings.students.append(
                Standing(name, Person(), None, "unreadable", flags=[MISNAMED])
            )
        back_up_state(course)
    return standings


def _standing(row: Standing, handed_in: bool, recorded: bool) -> StandingStatus:
    if row.result is None:
        return "stale" if recorded else "not graded" if handed_in else "missing"
    if all(grade.score is not None for grade in row.grades.values()):
        return "graded"  # an unreadable file too, once a person has marked all of it
    if row.result.status in ("graded", "held"):
        return "held" if row.held else "not yet marked"
    return row.result.status


def _flags(row: Standing, points: dict[str, float], past_due: bool) -> list[str]:
    flags = [row.result.cause, *row.result.flags] if row.result else []
    if row.receipt:
        if row.receipt.late:
            flags.append("late, by Canvas's mark; no penalty applied")
        flags += row.receipt.flags()
        late, counted = row.receipt.late or past_due, row.receipt.counted
        replaced = [
            each for each in row.receipt.attempts if counted and counted.is_later_than(each)
        ]
        if late and any(each.answered for each in replaced) and not row.receipt.chosen_among:
            flags.append("a late attempt replaced an earlier one; see `marginlab attempts`")
    flags += [
        f"{cell} has a manual mark above its {points[cell]:g} points"
        for cell, grade in row.grades.items()
        if (grade.manual or 0) > points[cell]
    ]
    return list(filter(None, flags))
