"""What `marginlab grade` prints."""

from collections import Counter

from rich.console import Console
from rich.table import Table
from rich.text import Text

from marginlab_grader.batch.grade import LessonRun
from marginlab_grader.course.result import Result
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.terminal import printable
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.standings.rows import by_cause
from marginlab_grader.standings.term import MISNAMED

MOST_ROWS = 40


def print_summary(console: Console, run: LessonRun) -> None:
    """Every student of a small class; of a large one, those whom a person must look at."""
    standings, points = run.standings, run.standings.points
    lesson, rows = (
        standings.lesson,
        [r for r in standings.one_row_for_each_work if r.work_of in run.asked],
    )
    results = {row.work_of: row.result for row in rows if row.result}
    results |= {name: Result("unreadable", MISNAMED) for name in standings.source.misnamed}
    shown = dict(sorted(results.items()))
    if len(shown) > MOST_ROWS:
        shown = {
            name: each for name, each in shown.items() if each.cause or each.flags or each.held
        }
    if shown:
        table = Table("student", "status", "points", "by hand", "notes", title=lesson)
        table.columns[0].overflow = "fold"
        for student, result in list(shown.items())[:MOST_ROWS]:
            table.add_row(*(Text(printable(cell)) for cell in _row(student, result, points)))
        table.caption = "Automatic points, before manual marks and late penalties."
        console.print(table)
    if len(shown) > MOST_ROWS:
        console.print(f"{len(shown) - MOST_ROWS} more need a look: see `marginlab report`.")
    statuses = Counter(result.status for result in results.values())
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
    unchanged = len(results.keys() - {attempt.student for attempt in run.graded})
    console.print(f"{lesson}: {counts or 'no results'} ({unchanged} unchanged).")
    waiting = [(row.work_of, hold) for row in rows for hold in row.held.values()]
    for hold, students in by_cause(waiting).items():
        console.print(
            printable(f"Held, as {hold.cause}: {some_of(students)}. {hold.advice}."), soft_wrap=True
        )
    for line in standings.notes + run.notes:
        console.print(printable(line), soft_wrap=True)
    graders = [row.result.grader for row in rows if row.result]
    if older := sum(grader != grader_digest() for grader in graders):
        said = f"Marks given by another version of marginlab stand ({older} here)."
        console.print(
            f"{said} `marginlab grade --force` would use the newer grader.", soft_wrap=True
        )
    missing = [each for result in results.values() for each in result.missing_protections]
    if missing:
        listed = "; ".join(dict.fromkeys(missing))
        console.print(f"Students' code ran without these protections: {listed}.")
    for student, cause in run.failures.items():
        console.print(printable(f"Could not grade {student}: {cause}"))


def _row(student: str, result: Result, points: dict[str, float]) -> list[str]:
    notes = "\n".join(filter(None, [result.cause, *result.flags, *result.repairs]))
    if result.cause:
        return [student, result.status, "", "", notes]
    scored = {name: score for name, score in result.scores.items() if score is not None}
    automatic = [name for name in scored if name not in result.blank]
    earned, most = sum(scored.values()), sum(points[name] for name in automatic)
    by_hand = len(result.scores) - len(scored)
    return [student, result.status, f"{earned:g} of {most:g}", str(by_hand or ""), notes]
