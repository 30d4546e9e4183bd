"""Commands that make a course and give out its lessons."""

from pathlib import Path
from typing import Annotated

import typer

from marginlab_grader.cli.shared import Lesson, Lessons, Out, open_course, tell
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import make_console

commands = typer.Typer()


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(help="Where to make the course.")],
    last_year: Annotated[
        Path | None, typer.Option("--from", help="A course to take the lessons and settings of.")
    ] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Leave out every lesson.")] = False,
) -> None:
    """Make a course with a fresh secret seed. Never overwrites a file."""
    from marginlab_grader.publish.new_course import init_course, machines_timezone

    is_new, zone = not (folder / SETTINGS_FILE).exists(), machines_timezone()
    course, added = init_course(folder, last_year, zone or "UTC", empty)
    print(f"{course.root} is ready; {added} files added.")
    if is_new:
        whose = "this machine's" if zone else "since this machine names none"
        whose = "the old course's" if last_year else whose
        print(f"Its timezone is {course.timezone}, {whose}.")
        print(f"If your LMS shows times in another zone, change it in {SETTINGS_FILE}.")
    if not course.lessons():
        print("Copy assignments into solutions/, or make one: marginlab new NAME --from FILE.py")
    print("Next, in that folder: marginlab release --out students.zip")


@commands.command()
def new(
    name: Annotated[str, typer.Argument(help="The new lesson's folder in solutions/.")],
    file: Annotated[
        Path | None, typer.Option("--from", help="A file that declares exercises.")
    ] = None,
) -> None:
    """Make a checked lesson of your own, from a small example or from your exercises."""
    from marginlab_grader.publish.new_lesson import new_lesson

    with open_course() as current:
        tell(new_lesson(current.course, name, file))


@commands.command()
def update() -> None:
    """Bring marginlab's corrected lessons into this course. Your edits are never replaced."""
    from marginlab_grader.publish.update import update_lessons

    with open_course() as current:
        tell(update_lessons(current.course))


@commands.command(context_settings={"allow_extra_args": True})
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


@commands.command()
def release(out: Out, lessons: Lessons = None) -> None:
    """Take up your edits in solutions/, and write the students' .zip, or one lesson's .ipynb."""
    from marginlab_grader.publish import bundle

    with open_course() as current:
        chosen = current.course.lessons(lessons)
        name = bundle.release(current.course, chosen, out, lambda line: tell([line]))
        print(f"Wrote {out}: {', '.join(chosen)}" + ("" if name == out.name else f" in {name}/"))


@commands.command()
def gradescope(lesson: Lesson, out: Out) -> None:
    """Write a Gradescope autograder that gives the same marks."""
    from marginlab_grader.gradescope.package import write_autograder

    with open_course() as current:
        (name,) = current.course.lessons([lesson])
        write_autograder(current.course, name, out)
        print(f"Wrote {out}. It holds the seed and the answers: keep it from students.")


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")] = Path("demo"),
) -> None:
    """Go through an instructor's week on a simulated class, and say what to open."""
    from marginlab_grader.demo.course import run_demo

    run_demo(folder, make_console())
