"""What a person should know about one student's standing. A flag never changes a mark."""

from collections.abc import Iterator

from marginlab_grader.course.folder import Course
from marginlab_grader.course.standing import LessonStandings, Standing
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.views.policy.rulings import Choice, Rulings, is_same_work

NO_TIME = "Put its time in timestamp.txt beside the notebook in submitted/"


def marking_flags(row: Standing, standings: LessonStandings) -> Iterator[str]:
    points = standings.points
    if row.result:
        yield from filter(None, [row.result.cause, *row.result.flags])
    for cell in row.result.not_given if row.result else []:
        if row.grades[cell].score is None:
            name = cell.removeprefix(TEST_PREFIX)
            yield (
                f"{name} was not in the lesson that this student had. Mark it by hand, or put "
                f'{name} = "excuse" (or "give") under [not_given.{standings.lesson}] '
                "in marginlab.toml"
            )
    for cell, grade in row.grades.items():
        if (grade.manual or 0) > points[cell]:
            yield f"{cell} has a manual mark above its {points[cell]:g} points"
    for cell, given in row.given.items():
        if given.items and given.items != standings.questions[cell].items:
            yield f"{cell} was marked by a rubric whose items have since changed; the mark stands"


def lateness_flags(course: Course, row: Standing, choice: Choice, is_due: bool) -> Iterator[str]:
    attempt, late, receipt = choice.work.attempt, row.lateness, row.work_receipt
    is_late = bool(late.days) if late else attempt.late
    if course.late and is_due and not late:
        if attempt.late:
            yield (
                "late, by Canvas's mark, but its time is unknown; no penalty applied. "
                f"{NO_TIME}, or use `marginlab canvas pull`"
            )
        elif row.so_far is not None and not attempt.serial:  # Canvas would have marked it late
            yield f"its time is unknown, so no late penalty is applied. {NO_TIME}"
    elif attempt.late and not (course.late and late):
        applied = f"a penalty of {plain_number(row.penalty)}" if row.penalty else "no penalty"
        yield f"late, by Canvas's mark; {applied} applied"
    elif is_late and row.result and not row.how_late:
        yield "late, but the course has no [late] policy; no penalty applied"
    if receipt:
        yield from receipt.flags()
        replaced = [each for each in receipt.attempts if attempt.is_later_than(each)]
        if is_late and not receipt.chosen_among and any(e.answered or e.problem for e in replaced):
            yield "a late attempt counts in place of an earlier one; see `marginlab attempts`"


def group_flags(rulings: Rulings, lesson: str, row: Standing, choice: Choice) -> Iterator[str]:
    if row.group is None:
        return
    work, deadlines = choice.work, rulings.deadlines
    others = {
        each.student
        for each in choice.among
        if each.student != work.student and not is_same_work(each.attempt, work.attempt)
    }
    if others and not choice.why:
        yield (
            f"{' and '.join(sorted(others))} handed in another notebook for the group, and "
            f"{work.student}'s counts. To choose: `marginlab attempts {lesson} STUDENT --use N`"
        )
    if row.lateness and row.lateness.days:
        longest = max(deadlines.extension(lesson, each) for each in row.group.members)
        if longest > row.lateness.extension:
            yield "a partner has a longer extension, which does not cover this student"


def kept_marks_flags(row: Standing, kept: dict[str, float]) -> Iterator[str]:
    attempts = row.work_receipt.attempts if row.work_receipt else []
    numbers = {attempt.digest: f"attempt {number}" for number, attempt in enumerate(attempts, 1)}
    for work, points in kept.items():
        yield (
            f"{numbers.get(work, 'an earlier version')} was marked by hand "
            f"({plain_number(points)} points), and those marks stay with it"
        )
