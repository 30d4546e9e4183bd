"""Working out every student's standing from the gradebook and the stored results."""

from dataclasses import astuple, replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import State, record_moves
from marginlab_grader.course.result import Result
from marginlab_grader.course.roster import Person, Roster
from marginlab_grader.course.standing import ClassStanding, Grade, Standing, StandingStatus
from marginlab_grader.course.submission import MISNAMED
from marginlab_grader.gradebook import read
from marginlab_grader.gradebook.freshness import Freshness, Stored
from marginlab_grader.gradebook.lateness import apply_late_penalties
from marginlab_grader.gradebook.lost_state import back_up_state
from marginlab_grader.notebook.cells import TEST_PREFIX, points_of
from marginlab_grader.notebook.joined import joined


def class_standing(course: Course, lesson: str) -> ClassStanding:
    """As it is now. Whatever has moved since the last look is added to the history."""
    with course.locked():
        apply_late_penalties(course, lesson)
        source, roster = joined(course.read_sources(lesson)), Roster.load(course)
        standings = ClassStanding(lesson, source, points_of(source), [])
        freshness, handed_in = Freshness(course, lesson), set(course.students(lesson))
        comments, penalties = read.comments(course, lesson), read.late_penalties(course, lesson)
        enrolled, worth = read.student_names(course), read.cell_points(course, lesson)
        decided, states = course.not_given.get(lesson, {}), {}
        for student in sorted(handed_in | set(enrolled)):
            person = _person(student, roster, enrolled)
            row = Standing(student, person, roster.receipts.get(lesson, {}).get(student))
            standings.students.append(row)
            grades, row.maximum = freshness.grades[student], standings.maximum
            stored = freshness.stored(student) if student in handed_in else None
            if stored:
                grades, row.excused = _decide(grades, stored.result.not_given, decided, worth)
            elif grades and student in handed_in:
                standings.lost.append(student)
            if stored and stored.holds:
                row.result, row.grades, row.comments = stored.result, grades, comments[student]
                row.penalty = penalties.get(student, 0.0)
                row.maximum -= sum(worth[cell] for cell in row.excused)
            row.status = _standing(row, student in handed_in, bool(grades))
            row.flags = _flags(row, standings, student in penalties)
            if grades:
                states[student] = _state(row, grades, worth, penalties.get(student, 0.0), stored)
        for name in course.misnamed(lesson):
            standings.students.append(
                Standing(name, Person(), None, "unreadable", flags=[MISNAMED])
            )
        standings.moves = record_moves(course, lesson, states)
        back_up_state(course)
    return standings


def _person(student: str, roster: Roster, enrolled: dict[str, tuple[str, str]]) -> Person:
    known = roster.people.get(student, Person())
    name, email = enrolled.get(student, ("", ""))
    name = "" if name == student else name  # it only stands in for one in Formgrader
    return Person(known.key, known.name or name, known.email or email.casefold())


def _decide(
    grades: dict[str, Grade], not_given: list[str], decided: dict[str, str], worth: dict[str, float]
) -> tuple[dict[str, Grade], list[str]]:
    """The marks with marginlab.toml's decisions on what was not given, and the cells excused."""
    grades, excused = dict(grades), []
    for cell in not_given:
        decision = decided.get(cell.removeprefix(TEST_PREFIX)) or decided.get(cell)
        if decision and cell in grades and grades[cell].score is None:
            grades[cell] = replace(grades[cell], auto=worth[cell] if decision == "give" else 0.0)
            if decision == "excuse":
                excused.append(cell)
    return grades, excused


def _state(
    row: Standing,
    grades: dict[str, Grade],
    worth: dict[str, float],
    penalty: float,
    stored: Stored | None,
) -> State:
    result = stored.result if stored else Result("graded")
    return State(
        row.status,
        sum(grade.score or 0 for grade in grades.values()) - penalty,
        sum(points for cell, points in worth.items() if cell not in row.excused),
        penalty,
        {cell: [worth[cell], *astuple(grade)] for cell, grade in grades.items()},
        result.submission[:12],
        stored.lesson if stored else "",
        result.fingerprint[:12],
        result.grader[:12],
    )


def _standing(row: Standing, handed_in: bool, recorded: bool) -> StandingStatus:
    if row.result is None:
        return "stale" if recorded else "not graded" if handed_in else "missing"
    if all(grade.score is not None for grade in row.grades.values()):
        return "graded"  # an unreadable file too, once a person has marked all of it
    if row.result.status in ("graded", "held"):
        return "held" if row.held else "not yet marked"
    return row.result.status


def _flags(row: Standing, standings: ClassStanding, past_due: bool) -> list[str]:
    points = standings.points
    flags = [row.result.cause, *row.result.flags] if row.result else []
    for cell in row.result.not_given if row.result else []:
        if row.grades[cell].score is None:
            name = cell.removeprefix(TEST_PREFIX)
            flags.append(
                f"{name} was not in the lesson that this student had. Mark it by hand, or put "
                f'{name} = "excuse" (or "give") under [not_given.{standings.lesson}] '
                "in marginlab.toml"
            )
    if row.receipt:
        if row.receipt.late:
            flags.append("late, by Canvas's mark; no penalty applied")
        flags += row.receipt.flags()
        late, counted = row.receipt.late or past_due, row.receipt.counted
        replaced = [
            each for each in row.receipt.attempts if counted and counted.is_later_than(each)
        ]
        if late and any(each.answered for each in replaced) and not row.receipt.chosen_among:
            flags.append(
                "a late attempt counts in place of an earlier one; see `marginlab attempts`"
            )
    flags += [
        f"{cell} has a manual mark above its {points[cell]:g} points"
        for cell, grade in row.grades.items()
        if (grade.manual or 0) > points[cell]
    ]
    return list(filter(None, flags))
