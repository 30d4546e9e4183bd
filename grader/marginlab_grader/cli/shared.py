"""What the commands have in common."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.terminal import printable
from marginlab_grader.publish.safeguards import add_safeguards
from marginlab_grader.steps.opening import OpenCourse, opened

Lessons = Annotated[
    list[str] | None,
    typer.Argument(help="Folders in solutions/, by name or number; default all."),
]
Lesson = Annotated[str, typer.Argument(help="A folder in solutions/, by name or number.")]
Student = Annotated[str, typer.Argument(help="An id, as in submitted/ and the export.")]
Out = Annotated[Path, typer.Option(help="The file to write.")]


@contextmanager
def open_course() -> Iterator[OpenCourse]:
    """When the command's own job is done, the views are written and the moves are told."""
    with opened(course := Course.open(Path.cwd())) as current:
        if course.gradebook_file.exists():  # as an earlier release may have left it
            for note in add_safeguards(course):
                print(note, file=sys.stderr)
        yield current


def tell(lines: list[str]) -> None:
    print(*map(printable, lines), sep="\n")
