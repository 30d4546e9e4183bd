"""The subcommands. Each imports its own stage, since nbgrader loads slowly."""

import sqlite3
import sys
from enum import StrEnum
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.course.folder import Course
from marginlab_grader.gradebook.lost_state import open_intact
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.terminal import make_console, printable, progress_bars
from marginlab_grader.publish.safeguards import add_safeguards

app = typer.Typer(
    help="Six Jupyter lessons on linear classifiers, and their autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Lessons = Annotated[
    list[str] | None,
    typer.Argument(help="Folders in solutions/, by name or number; default all."),
]
Lesson = Annotated[str, typer.Argument(help="A folder in solutions/, by name or number.")]
Student = Annotated[str, typer.Argument(help="An id, as in submitted/ and the export.")]
Out = Annotated[Path, typer.Option(help="The file to write.")]


class Format(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"marginlab {metadata.version('marginlab')} (grader {grader_digest()[:12]})")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="Where to make the course.")],
    last_year: Annotated[
        Path | None, typer.Option("--from", help="A course to take the lessons and settings of.")
    ] = None,
) -> None:
    """Make a course with a fresh secret seed. Never overwrites a file."""
    from marginlab_grader.publish.new_course import init_course

    course, added = init_course(folder, last_year)
    print(f"{course.root} is ready; {added} files added.")
    print("Next, in that folder: marginlab release --out students.zip")


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The new lesson's folder in solutions/.")],
    file: Annotated[
        Path | None, typer.Option("--from", help="A file that declares exercises.")
    ] = None,
) -> None:
    """Make a checked lesson of your own, from a small example or from your exercises."""
    course = _open_course()
    from marginlab_grader.publish.new_lesson import new_lesson

    _tell(new_lesson(course, name, file))


@app.command()
def update() -> None:
    """Bring marginlab's corrected lessons into this course. Your edits are never replaced."""
    course = _open_course()
    from marginlab_grader.publish.update import update_lessons

    _tell(update_lessons(course))


@app.command(context_settings={"allow_extra_args": True})
def lab(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Where your notebooks are kept.")] = Path("work"),
) -> None:
    """Copy the student notebooks that FOLDER lacks, and open JupyterLab there.

    Options for JupyterLab go last: marginlab lab work -- --port 9000
    """
    from marginlab_grader.publish.lab import (
        copy_missing_notebooks,
        keep_untouched_copies,
        open_jupyterlab,
    )

    if str(folder).startswith("-"):
        raise UserError("Name the folder before JupyterLab's options: marginlab lab work -- …")
    for name in keep_untouched_copies(folder):
        print(f'{name} has been corrected. To move your answers: marginlab.fresh_copy("{name}")')
    print(f"Copied {copy_missing_notebooks(folder)} new notebooks to {folder}.", flush=True)
    raise typer.Exit(open_jupyterlab(folder, context.args))


@app.command()
def release(out: Out, lessons: Lessons = None) -> None:
    """Take up your edits in solutions/, and write the students' .zip, or one lesson's .ipynb."""
    course = _open_course()
    chosen = course.lessons(lessons)
    from marginlab_grader.publish import bundle

    name = bundle.release(course, chosen, out, lambda line: _tell([line]))
    print(f"Wrote {out}: {', '.join(chosen)}" + ("" if name == out.name else f" in {name}/"))


@app.command()
def collect(
    lesson: Lesson,
    download: Annotated[Path, typer.Argument(help="The LMS's zip, or a folder.")],
    sheet: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, to tell namesakes apart.")
    ] = None,
) -> None:
    """File the submissions from Canvas, Moodle, Blackboard, Brightspace or a hand-made folder."""
    course = _open_course()
    (name,) = course.lessons([lesson])
    from marginlab_grader.intake import collect as intake

    print(intake.collect(course, name, download, sheet).table())


@app.command()
def attempts(
    lesson: Lesson,
    student: Student,
    use: Annotated[int | None, typer.Option(help="Grade this attempt, from now on.")] = None,
) -> None:
    """List a student's attempts and say which counts, or choose one."""
    course = _open_course()
    (name,) = course.lessons([lesson])
    chosen = course.student([name], student)
    from marginlab_grader.intake.attempts import list_attempts

    _tell(list_attempts(course, name, chosen, use))


@app.command()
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

    course = _open_course()
    chosen = course.lessons(lessons)
    only = [course.student(chosen, each) for each in student or []]
    with progress_bars() as advance:
        runs = grade_class(course, chosen, jobs, force, scheduler, advance, only)
    runs = [run for run in runs if run.results or run.failures]
    for run in runs:
        print_summary(make_console(), course, run)
    if not runs:
        print("There are no submissions yet. File them with `marginlab collect`.")
    raise typer.Exit(any(run.failures for run in runs))


@app.command()
def feedback(
    lessons: Lessons = None,
    moodle_zip: Annotated[
        Path | None, typer.Option(help="Also zip the pages for Moodle's feedback upload.")
    ] = None,
) -> None:
    """Write a page for each student, under feedback/."""
    from marginlab_grader.course.submission import lessons_handed_in
    from marginlab_grader.results.feedback import write_feedback

    course = _open_course()
    _tell(write_feedback(course, lessons_handed_in(course, lessons), moodle_zip))


@app.command()
def report(lessons: Lessons = None) -> None:
    """Write a page about the class, with the marking guide, under reports/."""
    from marginlab_grader.course.submission import lessons_handed_in
    from marginlab_grader.results.report import write_report

    course = _open_course()
    _tell([f"Wrote {write_report(course, each)}" for each in lessons_handed_in(course, lessons)])


@app.command()
def explain(lesson: Lesson, student: Student) -> None:
    """Show why one student has their marks: the attempt, each lost point, and the history."""
    from marginlab_grader.results.explain import explain_marks

    course = _open_course()
    (name,) = course.lessons([lesson])
    _tell(explain_marks(course, name, course.student([name], student)))


@app.command()
def export(
    out: Out,
    lessons: Lessons = None,
    file_format: Annotated[Format, typer.Option("--format", help="Who reads it.")] = Format.csv,
    sheet: Annotated[Path | None, typer.Option(help="The sheet downloaded from the LMS.")] = None,
    column: Annotated[str | None, typer.Option(help="The assignment's title in Canvas.")] = None,
) -> None:
    """Write the marks as a table, or as Canvas's or Moodle's import file."""
    from marginlab_grader.course.submission import lessons_handed_in
    from marginlab_grader.results import export as exports

    course = _open_course()
    chosen = lessons_handed_in(course, lessons)
    _tell(exports.export(course, chosen, file_format.value, out, sheet, column))


@app.command()
def gradescope(lesson: Lesson, out: Out) -> None:
    """Write a Gradescope autograder that gives the same marks."""
    course = _open_course()
    (name,) = course.lessons([lesson])
    from marginlab_grader.gradescope.package import write_autograder

    write_autograder(course, name, out)
    print(f"Wrote {out}. It holds the seed and the answers: keep it from students.")


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")] = Path("demo"),
) -> None:
    """Make a course with a simulated class, then collect, grade, report and export."""
    from marginlab_grader.demo.course import run_demo

    run_demo(folder, make_console())


def _open_course() -> Course:
    course = open_intact(Path.cwd())
    if course.gradebook_file.exists():  # as an earlier release may have left it
        for note in add_safeguards(course):
            print(note, file=sys.stderr)
    return course


def _tell(lines: list[str]) -> None:
    print(*map(printable, lines), sep="\n")


def main() -> None:
    # jsonschema would spend two seconds on this grammar, for a format that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # A name that the terminal's encoding lacks must not end the command.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(printable(f"marginlab: {error}"))
    except Exception as error:
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps sqlite3's errors
        if not isinstance(cause, sqlite3.DatabaseError):
            raise
        sys.exit(f"marginlab: cannot use gradebook.db: {cause}")
