"""`marginlab canvas`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from marginlab_grader.cli.shared import Lesson, open_course, tell
from marginlab_grader.plumbing.errors import UserError

commands = typer.Typer(no_args_is_help=True)

Assignment = Annotated[
    str | None, typer.Option(help="Its title or number in Canvas. It is remembered.")
]


@commands.callback()
def canvas() -> None:
    """Fetch work from Canvas, and post marks and feedback there, without files."""
    if find_spec("canvasapi") is None:
        raise UserError('That needs the extra canvas: in the clone, run pip install ".[canvas]"')


@commands.command()
def pull(lesson: Lesson, assignment: Assignment = None) -> None:
    """Fetch the roster, and every attempt with its time."""
    from marginlab_grader.canvas import pull as pulling

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        tell(pulling.pull(current.course, name, assignment))


@commands.command()
def push(
    lesson: Lesson,
    assignment: Assignment = None,
    yes: Annotated[bool, typer.Option("--yes", help="Send them, and not only show.")] = False,
    overwrite: Annotated[
        list[str] | None, typer.Option(help="A student whose mark in Canvas may be replaced.")
    ] = None,
) -> None:
    """Show what would change in Canvas. With --yes, post the marks and attach the pages."""
    from marginlab_grader.canvas import push as pushing

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        said, succeeded = pushing.push(current.course, name, assignment, yes, overwrite or [])
        tell(said)
    raise typer.Exit(not succeeded)
