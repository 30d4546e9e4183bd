"""Commands that take in a class and its work, and grade it."""

from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.cli.shared import Lesson, Lessons, Student, open_course, tell
from marginlab_grader.exchange.shape import is_inbound
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import make_console, progress_bars

commands = typer.Typer()


@commands.command()
def week(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Downloads, the LMS's sheet and markers' files, in any order."),
    ] = None,
    markers: Annotated[str, typer.Option(help="Their names, such as A,B. Remembered.")] = "",
    lesson: Annotated[str | None, typer.Option(help="Which one the files are for.")] = None,
    column: Annotated[str | None, typer.Option(help="Its title in the sheet. Remembered.")] = None,
) -> None:
    """Collect, grade, take in marks, and write the pages and outbox/. It posts nothing."""
    from marginlab_grader.pages.status import status_of
    from marginlab_grader.week.run import run_week

    with open_course() as current:
        journal = run_week(current.course, files or [], markers, lesson, column)
        with_work = [each for each in current.course.lessons() if current.record.attempts[each]]
        with journal.trying("The status"):
            journal.status = status_of(current.course, with_work).describe()
    tell(journal.ending())
    raise typer.Exit(journal.has_failed)


@commands.command()
def roster(
    file: Annotated[
        Path | None, typer.Argument(help="An LMS's gradebook sheet, or a plain table.")
    ] = None,
    same: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID OTHER", help="Record that two ids are one student."),
    ] = None,
) -> None:
    """Say who is in the class. Run it again after adds and drops; no marks are lost."""
    from marginlab_grader.intake.enrolment import import_roster, join_ids

    if bool(file) == bool(same):
        raise UserError("Give the class list as FILE, or two ids with --same.")
    with open_course() as current:
        if file:
            tell(import_roster(current.course, file))
        elif same:
            tell(join_ids(current.course, *same))


@commands.command()
def collect(
    lesson: Lesson,
    download: Annotated[Path, typer.Argument(help="The LMS's zip, a tar or a folder.")],
    sheet: Annotated[
        Path | None,
        typer.Option(help="Moodle's grading worksheet, for times, extensions and groups."),
    ] = None,
) -> None:
    """File the submissions from Canvas, Moodle, Blackboard, Brightspace or a hand-made folder."""
    from marginlab_grader.intake import collect as intake

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        if is_inbound(download):
            from marginlab_grader.exchange.inbound import collect_inbound

            print(collect_inbound(current.course, name, download).table())
        else:
            print(intake.collect(current.course, name, download, sheet).table())


@commands.command()
def attempts(
    lesson: Lesson,
    student: Student,
    use: Annotated[int | None, typer.Option(help="Grade this attempt, from now on.")] = None,
) -> None:
    """List a student's attempts and say which counts, or choose one."""
    from marginlab_grader.intake.attempts import list_attempts

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        tell(list_attempts(current.course, name, student, use))


@commands.command()
def settle(
    lesson: Lesson,
    students: Annotated[list[str] | None, typer.Argument(help="Ids, as in the export.")] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Every total that a doubt holds.")
    ] = False,
) -> None:
    """Accept a total that a doubt holds, as it stands."""
    from marginlab_grader.intake import attempts as deciding

    if bool(students) == everyone:
        raise UserError("Name the students, or give --all.")
    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        tell(deciding.settle(current.course, name, students or []))


@commands.command()
def grade(
    lessons: Lessons = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes; default one a core.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    student: Annotated[list[str] | None, typer.Option(help="Grade only this student.")] = None,
) -> None:
    """Grade what is new or changed. Manual marks and comments are kept."""
    from marginlab_grader.batch.grade import grade_class
    from marginlab_grader.batch.summary import print_summary

    with open_course() as current:
        chosen = current.course.lessons(lessons)
        with progress_bars("grading") as advance:
            runs = grade_class(
                current.course, chosen, jobs, force, scheduler, advance, student or ()
            )
        runs = [run for run in runs if run.asked or run.standings.source.misnamed]
        for run in runs:
            print_summary(make_console(), run)
        if not runs:
            print("There are no submissions yet. File them with `marginlab collect`.")
    raise typer.Exit(any(run.failures for run in runs))
