"""The command for marking written answers."""

from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.cli.shared import Lesson, open_course, tell
from marginlab_grader.plumbing.errors import UserError

commands = typer.Typer()


@commands.command()
def mark(
    lesson: Lesson,
    files: Annotated[
        list[Path] | None, typer.Argument(help="With --import, what the pages saved.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write the pages in.")] = None,
    markers: Annotated[str, typer.Option(help="Their names, such as A,B.")] = "",
    importing: Annotated[bool, typer.Option("--import", help="Take in the saved files.")] = False,
) -> None:
    """Write a page for each marker of the written answers, or take in their marks."""
    from marginlab_grader.pages.importing import import_marks
    from marginlab_grader.pages.marking_pages import write_marking_pages

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        if importing and files and not (out or markers):
            tell(import_marks(current.course, name, files))
        elif out and not (importing or files):
            tell(write_marking_pages(current.course, name, markers, out))
            print(f"Take in the files that pages save with `marginlab mark {name} --import FILE…`.")
        else:
            raise UserError("Give either --out DIR, with any --markers as A,B, or --import FILE…")
