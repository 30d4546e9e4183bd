"""`export --format term`: a row for each student, and their total once nothing is undecided."""

from collections import Counter
from datetime import UTC, datetime

from marginlab_grader.exports.quiz import QuizStanding
from marginlab_grader.plumbing.sheets import as_text, csv_bytes
from marginlab_grader.plumbing.words import plain_number, rounded, some_of
from marginlab_grader.standings.lateness import Deadlines
from marginlab_grader.standings.rows import LessonStandings, Standing

MAY_BE_ELSEWHERE = "missing, but their work may be under another id"
STILL_OPEN = "missing, and the last day has not passed"
NEVER_CLOSES = "missing, and it has no last day: set [due], and last_day under [late]"


def term_table(lessons: list[LessonStandings]) -> tuple[bytes, list[str]]:
    people = {row.student: row.person for lesson in lessons for row in lesson.students}
    rows = [{row.student: row for row in lesson.students} for lesson in lessons]
    names = [as_text(lesson.lesson) for lesson in lessons]
    table, undecided = (
        [["student", "name", *names, "slip_days_used", "total", "max"]],
        Counter[str](),
    )
    for student, person in sorted(people.items()):
        cells, marks, maximum, slip_days = [], [], 0.0, 0
        is_in_doubt = any(each[student].term_doubts for each in rows if student in each)
        for lesson, by_student in zip(lessons, rows, strict=True):
            row = by_student.get(student) or Standing(student, person, maximum=lesson.maximum)
            if lesson.deadlines.is_excused(student) and not isinstance(row, QuizStanding):
                cells.append("excused")
                continue
            mark, why_not = _mark(row, lesson.deadlines)
            if is_in_doubt and row.status == "missing":
                mark, why_not = None, MAY_BE_ELSEWHERE
            undecided.update([f"{lesson.lesson}: {why_not}"] if why_not else [])
            cells.append(plain_number(mark))
            marks.append(mark)
            maximum += row.maximum or lesson.maximum
            slip_days += row.lateness.slip_days if row.lateness else 0
        total = None if None in marks or is_in_doubt else sum(rounded(mark or 0) for mark in marks)
        numbers = map(plain_number, [slip_days, total, maximum])
        table.append([as_text(student), as_text(person.name), *cells, *numbers])
    blank = sum(not row[-2] for row in table[1:])
    notes = [f"The term: {len(people) - blank} totals, and {blank} left blank."]
    notes += [f"  {count} in {why}" for why, count in sorted(undecided.items())]
    if dropped := [student for student, person in people.items() if person.dropped]:
        notes.append(f"No longer on the roster, but in the table: {some_of(sorted(dropped), 40)}")
    return csv_bytes(table), notes


def _mark(row: Standing, deadlines: Deadlines) -> tuple[float | None, str]:
    """The mark, or why there is none yet."""
    if row.status != "missing":
        return row.total, row.status if row.total is None else ""
    if (
        if_handed_in_now := deadlines.lateness(row.student, datetime.now(UTC), 0)
    ) and if_handed_in_now.too_late:
        return 0.0, ""
    can_close = deadlines.due and deadlines.policy.last_day is not None
    return None, STILL_OPEN if can_close else NEVER_CLOSES
