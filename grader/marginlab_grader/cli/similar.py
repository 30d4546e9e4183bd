"""The command that looks for copying."""

import typer

from marginlab_grader.cli.shared import Lesson, Out, open_course, tell

commands = typer.Typer()


@commands.command()
def similar(lesson: Lesson, out: Out) -> None:
    """List work that is unusually alike, or like the solutions, for a person to judge."""
    from marginlab_grader.similarity.pairs import write_similar

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        tell(write_similar(current.course, name, out))
