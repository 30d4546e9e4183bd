"""`marginlab new`: a checked lesson that releases and grades at once."""

import re
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import EXERCISES_FILE, LESSONS, topic_of
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import dump_notebook
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.edits import write_public_key
from marginlab_grader.publish.own_lesson import bring_in_step, new_cell
from marginlab_grader.publish.source import KERNEL

EXAMPLE = Path(__file__).with_name("example_exercises.py")
OPENING = """\
# {title}

Run each cell with Shift+Enter. In an exercise, replace `raise NotImplementedError()` with your
code, run that cell, then run the `check` below it."""


def new_lesson(course: Course, name: str, file: Path | None) -> list[str]:
    """A faulty file changes nothing."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise UserError(f"{name!r} cannot name a lesson. Use letters, digits, _ and -.")
    folder, file = course.folder(name), (file or EXAMPLE).resolve()
    declaration = folder / EXERCISES_FILE
    if name in LESSONS or name.casefold() in map(str.casefold, course.lessons()):
        raise UserError(f"{name} is a lesson already. Choose another name.")
    if file == EXAMPLE and declaration.is_file():  # the instructor has made a start
        file = declaration
    if not file.is_file():
        raise UserError(f"There is no file {file}.")
    if declaration.is_file() and declaration.read_bytes() != file.read_bytes():
        raise UserError(f"{declaration} is there already, and is not {file}.")
    declared = Declared.of(name, file)
    title = OPENING.format(title=topic_of(name).replace("_", " ").capitalize())
    cells = [new_cell("markdown", title, "title"), new_cell("code", "progress()", "progress")]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    source = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    bring_in_step({name: source}, declared)
    with course.locked():
        write_atomically(declaration, file.read_bytes())
        write_atomically(course.source(name), dump_notebook(source))
        write_public_key(folder, declared)
    return [
        f"Made solutions/{name}, with {', '.join(declared.own)}.",
        f"Edit the exercises in its {EXERCISES_FILE}, and the text in its {name}.ipynb.",
        f"Then: marginlab release {name} --out students.zip",
    ]
