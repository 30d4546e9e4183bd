"""The command, made of its subcommands. Each imports its own stage, since nbgrader loads slowly."""

import sqlite3
import sys
from typing import Annotated

import typer
from typer.core import TyperGroup

from marginlab_grader.cli import canvas, lessons, quiz, results, review, similar, work
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.terminal import printable

# In the order of --help.
PANELS = {
    "To try it": ["lab", "demo"],
    "Once a term": ["init", "roster"],
    "Each week": ["release", "week", "status", "quiz"],
    "A week's steps, one at a time": ["collect", "grade", "mark", "feedback", "report", "export"],
    "When a submission needs you": ["explain", "attempts", "settle", "similar"],
    "To change the lessons": ["new", "update"],
    "Other ways to collect and return work": ["canvas", "gradescope"],
}


class ByWhenNeeded(TyperGroup):
    """Typer would list the commands in the order of their modules."""

    def list_commands(self, ctx: object) -> list[str]:
        order = [name for names in PANELS.values() for name in names]
        return sorted(self.commands, key=order.index)


def _panel(command: str) -> str:
    return next(title for title, names in PANELS.items() if command in names)


app = typer.Typer(
    cls=ByWhenNeeded,
    help="Eight Jupyter lessons on linear classifiers (the last two are optional), "
    "and their autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (lessons, work, review, similar, quiz, results):
    for command in module.commands.registered_commands:
        assert command.callback
        command.rich_help_panel = _panel(command.callback.__name__)
    app.add_typer(module.commands)
app.add_typer(canvas.commands, name="canvas", rich_help_panel=_panel("canvas"))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"marginlab {metadata.version('marginlab')} (grader {grader_digest()[:12]})")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def run() -> None:
    # jsonschema would spend two seconds on this grammar, for a format that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Windows would give a pipe an encoding that lacks the letters of many students' ids.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(printable(f"marginlab: {error}"))
    except Exception as error:
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps sqlite3's errors
        if not isinstance(cause, sqlite3.DatabaseError):
            raise
        sys.exit(f"marginlab: cannot write the record or gradebook.db: {cause}")
