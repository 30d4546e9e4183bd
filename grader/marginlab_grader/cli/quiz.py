"""The command for the supervised quiz."""

from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.cli.shared import Lesson, open_course, tell
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import progress_bars

commands = typer.Typer()


@commands.command()
def quiz(
    lesson: Lesson,
    out: Annotated[Path | None, typer.Option(help="The folder to write the quiz in.")] = None,
    answers: Annotated[
        Path | None, typer.Option("--import", help="The filled answers.csv.")
    ] = None,
) -> None:
    """Write a ten-minute quiz on paper for each student, or take in their answers."""
    from marginlab_grader.pages.quiz import write_quiz
    from marginlab_grader.quiz.tables import import_answers

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        if out and not answers:
            with progress_bars("writing quizzes") as advance:
                notes = write_quiz(current, name, out, advance)
            tell(notes)
        elif answers and not out:
            tell(import_answers(current.record, name, answers))
            print("`marginlab report`, `feedback` and `export --quiz` now show the quiz.")
        else:
            raise UserError("Give either --out DIR or --import FILE.")
