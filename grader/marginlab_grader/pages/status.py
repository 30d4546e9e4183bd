"""`marginlab status`: where each lesson stands, and what needs a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.steps.opening import opened


@dataclass(frozen=True)
class Need:
    lesson: str
    what: str
    students: list[str]
    command: str


def describe_status(course: Course, asked: list[str] | None) -> list[str]:
    with opened(course) as current:
        lessons = [current.standings(each) for each in current.lessons_handed_in(asked)]
    lines = []
    for standings in lessons:
        counts = Counter(row.status for row in standings.students)
        said = ", ".join(f"{count} {status}" for status, count in counts.items())
        lines.append(f"{standings.lesson}: {said or 'nothing is handed in'}")
    for need in (need for standings in lessons for need in _needs(standings)):
        lines += [f"{need.lesson}: {need.what}: {some_of(need.students)}", f"    {need.command}"]
    return lines


def _needs(standings: LessonStandings) -> Iterator[Need]:
    """The most urgent first."""
    lesson, rows = standings.lesson, standings.students

    def need(what: str, found: list[Standing], command: str) -> Iterator[Need]:
        if found:
            command = command.format(lesson=lesson, student=found[0].student)
            yield Need(lesson, what, [row.student for row in found], f"marginlab {command}")

    yield from need(
        "the LMS has an old mark",
        [row for row in rows if row.has_moved_since_sent],
        "export {lesson} --format SYSTEM --sheet FILE --out upload.csv",
    )
    ungraded = [row for row in rows if row.status in ("stale", "not graded")]
    yield from need("to grade", ungraded, "grade {lesson}")
    for status in ("held", "unreadable", "wrong lesson"):
        found = [row for row in rows if row.status == status]
        yield from need(status, found, "explain {lesson} {student}")
    in_doubt = defaultdict(list)
    for row in (each for each in rows if each.work):
        for doubt in row.term_doubts:
            in_doubt[doubt.cause, doubt.remedy].append(row.student)
    for (cause, remedy), students in in_doubt.items():
        yield Need(lesson, f"term totals are held, since {cause}", students, remedy)
    unmarked = [row for row in rows if row.status == "not yet marked"]
    yield from need("to mark", unmarked, "mark {lesson} --out marking")
