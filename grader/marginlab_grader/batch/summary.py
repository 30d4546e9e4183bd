"""What `marginlab grade` prints."""

from collections import Counter

from rich.console import Console
from rich.table import Table
from rich.text import Text

from marginlab_grader.batch.grade import LessonRun
from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import describe_moves
from marginlab_grader.course.result import Result
from marginlab_grader.course.standing import by_cause, still_held
from marginlab_grader.notebook.cells import points_of
from marginlab_grader.notebook.joined import joined
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.terminal import printable
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.views.read import grades

MOST_ROWS = 40


def print_summary(console: Console, course: Course, run: LessonRun) -> None:
    """Every student of a small class; of a large one, those whom a person must look at."""
    shown = dict(sorted(run.results.items()))
    if len(shown) > MOST_ROWS:
        shown = {
            name: result
            for name, result in shown.items()
            if result.cause or result.flags or result.held
        }
    points = points_of(joined(course.read_sources(run.lesson)))
    if shown:
        table = Table("student", "status", "points", "by hand", "notes", title=run.lesson)
        table.columns[0].overflow = "fold"
        for student, result in list(shown.items())[:MOST_ROWS]:
            table.add_row(*(Text(printable(cell)) for cell in _row(student, result, points)))
        table.caption = "Automatic points, before manual marks and late penalties."
        console.print(table)
    if len(shown) > MOST_ROWS:
        console.print(f"{len(shown) - MOST_ROWS} more need a look: see `marginlab report`.")
    statuses = Counter(result.status for result in run.results.values())
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
    unchanged = max(len(run.results) - run.graded_now, 0)  # partners may have had one each
    console.print(f"{run.lesson}: {counts or 'no results'} ({unchanged} unchanged).")
    given = grades(course, run.lesson)
    waiting = [
        (student, hold)
        for student, result in sorted(run.results.items())
        for hold in still_held(result, given[student]).values()
    ]
    for hold, students in by_cause(waiting).items():
        console.print(
            printable(f"Held, as {hold.cause}: {some_of(students)}. {hold.advice}."), soft_wrap=True
        )
    for line in [*describe_moves(run.lesson, run.moves), *run.notes]:
        console.print(printable(line), soft_wrap=True)
    graders = [result.grader for result in run.results.values() if result.submission]
    if older := sum(grader != grader_digest() for grader in graders):
        said = f"Marks given by another version of marginlab stand ({older} here)."
        console.print(
            f"{said} `marginlab grade --force` would use the newer grader.", soft_wrap=True
        )
    if run.lost:
        lost = "Graded again, as a result.json or a notebook in autograded/ was missing or damaged"
        console.print(printable(f"{lost}: {some_of(run.lost)}."), soft_wrap=True)
    missing = [each for result in run.results.values() for each in result.missing_protections]
    if missing:
        listed = "; ".join(dict.fromkeys(missing))
        console.print(f"Students' code ran WITHOUT these protections: {listed}.")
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
