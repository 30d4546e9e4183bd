"""`marginlab attempts` and `marginlab settle`: a person's decisions about a student's work."""

from collections.abc import Sequence

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.record.facts import Chosen, Settled
from marginlab_grader.standings.flags import about_attempts
from marginlab_grader.standings.reasons import describe_attempts
from marginlab_grader.steps.opening import opened


def list_attempts(course: Course, lesson: str, student: str, use: int | None) -> list[str]:
    """Describe a student's attempts. With `use`, that one counts from now on."""
    with opened(course) as current:
        record = current.record
        row = current.row(lesson, student)
        if use is not None:
            if not record.attempts_of(lesson, student):
                student = record.roster.id_in(lesson, student)
            numbers = [each.number for each in record.attempts_of(lesson, student) if each.number]
            if use not in numbers:
                raise UserError(f"{student} has no attempt {use}; they have {len(numbers)}.")
            record.add([Chosen(lesson, student, use, record.last_hand_in)])
            row = current.row(lesson, student)
    if row.work is None:
        return [f"{student} handed in nothing for {lesson}."]
    lines = describe_attempts(row.work, student)
    for other in (each for each in record.roster.ids_of(row.student) if each != student):
        if its_own := describe_attempts(row.work, other) if not row.group else []:
            lines += [f"Under the id {other}:", *its_own]
    if row.group and row.work_of != student:
        lines += [
            f"{row.work_of}'s work counts for the group:",
            *describe_attempts(row.work, row.work_of),
        ]
    receipt = record.roster.receipt(lesson, student)
    flags = [*(receipt.all_notes if receipt else []), *about_attempts(row.work, lesson)]
    lines += [f"Flag: {flag}" for flag in flags]
    return lines if row.result or use is None else [*lines, "Run `marginlab grade` to grade it."]


def settle(course: Course, lesson: str, students: Sequence[str]) -> list[str]:
    """Accept these students' totals, or everyone's, as they stand."""
    with opened(course) as current:
        rows = [current.row(lesson, each) for each in students]
        everyone = rows or current.standings(lesson).students
        doubted = [row for row in everyone if row.all_doubts]
        names = dict.fromkeys(doubt.name for row in doubted for doubt in row.all_doubts)
        current.record.add(Settled(lesson, name) for name in names)
    lines = [f"Settled for {r.label}: {doubt.cause}." for r in doubted for doubt in r.all_doubts]
    for row in (each for each in rows if not each.all_doubts):
        lines.append(f"No doubt holds {row.label}'s total, which is {row.status}.")
    for row in (each for each in rows or doubted if each.held):
        lines.append(f"{row.label} has an answer that the grader held. Mark it, or `grade` again.")
    return lines or [f"No doubt holds a total of {lesson}."]
