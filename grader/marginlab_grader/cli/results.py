"""Commands that show marks and return them."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.cli.shared import Lesson, Lessons, Out, Student, open_course, tell
from marginlab_grader.plumbing.terminal import progress_bars

commands = typer.Typer()


class Format(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"
    brightspace = "brightspace"
    term = "term"


@commands.command()
def feedback(
    lessons: Lessons = None,
    lms_zip: Annotated[
        Path | None,
        typer.Option("--zip", "--moodle-zip", help="Also zip the pages for the LMS's bulk upload."),
    ] = None,
) -> None:
    """Write a page for each student, under feedback/."""
    from marginlab_grader.pages.feedback import write_feedback

    with open_course() as current:
        with progress_bars("explaining mistakes") as advance:
            notes = write_feedback(
                current.course, current.lessons_handed_in(lessons), lms_zip, advance
            )
        tell(notes)


@commands.command()
def report(lessons: Lessons = None) -> None:
    """Write a page about the class, with the marking guide, under reports/."""
    from marginlab_grader.pages.report import write_report

    with open_course() as current:
        tell(
            [
                f"Wrote {write_report(current.course, each)}"
                for each in current.lessons_handed_in(lessons)
            ]
        )


@commands.command()
def status(
    lessons: Lessons = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it for a script.")] = False,
) -> None:
    """Say where each lesson stands, and what needs a person."""
    from marginlab_grader.pages.status import status_of

    # For a script, what any command may have to tell goes to the other stream.
    with redirect_stdout(sys.stderr if as_json else sys.stdout), open_course() as current:
        found = status_of(current.course, lessons)
    tell([json.dumps(asdict(found), indent=2)] if as_json else found.describe())


@commands.command()
def explain(lesson: Lesson, student: Student) -> None:
    """Show why one student has their marks: the attempt, each lost point, and the history."""
    from marginlab_grader.pages.explain import explain_marks

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        tell(explain_marks(current.course, name, student))


@commands.command()
def export(
    out: Out,
    lessons: Lessons = None,
    file_format: Annotated[Format, typer.Option("--format", help="Who reads it.")] = Format.csv,
    sheet: Annotated[Path | None, typer.Option(help="The sheet downloaded from the LMS.")] = None,
    column: Annotated[str | None, typer.Option(help="The title of the sheet's column.")] = None,
    quiz: Annotated[bool, typer.Option("--quiz", help="The quiz's marks instead.")] = False,
) -> None:
    """Write the marks as a table, as the term's totals, or into an LMS's own sheet."""
    from marginlab_grader.exports import export as exports

    with open_course() as current:
        course, answers = current.course, current.record.quiz_answers
        if quiz and not lessons:
            lessons = [each for each in course.lessons() if answers[each]]
        chosen = current.lessons_handed_in(lessons)
        tell(exports.export(course, chosen, file_format.value, out, sheet, column, quiz=quiz))
