"""`marginlab release`: the instructor's edits taken up, and the zip that students get."""

from collections.abc import Callable
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS, shipped_files
from marginlab_grader.notebook.cells import Files
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import check_output, digest, write_atomically, zipped
from marginlab_grader.plumbing.installed import requirements
from marginlab_grader.publish.edits import ForStudents, take_up_edits
from marginlab_grader.publish.library import library_for, packages_for, uses_the_library
from marginlab_grader.publish.single_file import single_file

COURSES_OWN = ("solutions", "notebooks", "submitted", "attempts", "autograded")
README = """\
# marginlab

You need Python 3.11 or later.

**If you have Jupyter already** (Anaconda, VS Code or a JupyterHub), open a lesson, run this once in
a new cell, and restart the kernel:

    %pip install {packages}

**If not,** in a terminal, in this folder:

    python -m venv .venv
    source .venv/bin/activate        (on Windows: .venv\\Scripts\\activate)
    pip install -r requirements.txt
    jupyter lab

Open a lesson and work down it. Keep the notebooks beside the `marginlab` folder, which holds the
data loaders, the figures and the checks.

If a notebook is damaged, or you are moving to a corrected lesson, this writes a fresh copy with
your answers in it and leaves the old file alone. Run it in a cell, in the newest folder:

    from marginlab import fresh_copy
    fresh_copy("path/to/your/notebook.ipynb")

Before you hand in, restart the kernel, run all cells and save. Hand in the `.ipynb` file itself,
not a PDF or a script.
"""


def release(
    course: Course, lessons: list[str], out: Path, tell: Callable[[str], object] = print
) -> str:
    """Write the bundle or a single file, and return the name that students will see.

    A faulty lesson changes nothing.
    """
    alone = out.suffix.lower() == ".ipynb"
    check_output(out, ".ipynb" if alone else ".zip")
    if alone and len(lessons) > 1:
        raise UserError("A notebook holds one lesson. Name it, or write a .zip.")
    if alone and any(out.resolve().is_relative_to(course.root / name) for name in COURSES_OWN):
        raise UserError(f"{out} lies among the course's own notebooks. Choose another folder.")
    if alone and len(course.notebooks(lessons[0])) > 1:
        raise UserError(f"{lessons[0]} has several notebooks, so it needs a .zip.")
    given = take_up_edits(course, lessons, tell)
    if alone:
        write_atomically(out, single_file(given[0]))
        return out.name
    library = library_for(given)
    files: Files = _instructions(given) if library else {}
    for each in given:
        theirs = each.all_files()
        # All lie beside the library, unless their names would be confused with another lesson's.
        clash = any(files.get(name, content) != content for name, content in theirs.items())
        if clash or list(each.notebooks) != [each.lesson]:
            theirs |= library if uses_the_library(each) else {}
            theirs = {f"{each.lesson}/{name}": content for name, content in theirs.items()}
        files |= theirs
    files |= library
    # Named for its content, so that unzipping a correction never overwrites a student's work.
    top = f"marginlab-{digest(*files.values())[:8]}"
    write_atomically(out, zipped({f"{top}/{name}": content for name, content in files.items()}))
    return top


def _instructions(given: list[ForStudents]) -> Files:
    needed = packages_for(given).values()
    lines = [*needed, requirements()["jupyterlab"]]
    files = {
        "README.md": README.format(packages=" ".join(f'"{line}"' for line in needed)).encode(),
        "requirements.txt": "".join(f"{line}\n" for line in lines).encode(),
    }
    if any(each.lesson in LESSONS for each in given):
        files["GLOSSARY.md"] = _glossary().encode()
    return files


def _glossary() -> str:
    """That section of the course's page, which a wheel carries too."""
    page = (shipped_files() / "docs" / "course.md").read_text(encoding="utf-8")
    return "# Glossary\n" + page.partition("\n## Glossary\n")[2].partition("\n## ")[0]
