"""`marginlab init`: a course folder, ready to grade."""

from pathlib import Path

from marginlab_grader.course.folder import SETTINGS_FILE, Course
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.gradebook.connect import CONFIG_FILE
from marginlab_grader.gradebook.lost_state import open_intact
from marginlab_grader.gradebook.reconcile import reconcile
from marginlab_grader.notebook.cells import read_source
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_if_missing

GITIGNORE = "# The secret seed, and backups of the gradebook.\n/.marginlab/\n"


def init_course(root: Path) -> tuple[Course, int]:
    """The course, and how many files were added. What is there already is left as it is."""
    shipped = shipped_files()
    config = root / CONFIG_FILE
    if config.exists() and not (root / SETTINGS_FILE).exists():
        raise UserError(f"{root} is another nbgrader course. Choose a new folder.")
    if (root / SETTINGS_FILE).exists():
        open_intact(root)
    # The settings come first: they mark the folder as ours if this run is cut short.
    files = [shipped / SETTINGS_FILE, shipped / CONFIG_FILE]
    files += sorted((shipped / "solutions").glob("*/*.ipynb"))
    added = sum(write_if_missing(root / f.relative_to(shipped), f.read_bytes()) for f in files)
    added += write_if_missing(root / ".gitignore", GITIGNORE)
    course = Course.open(root)
    with course.locked():
        course.seed()
        (course.root / "submitted").mkdir(exist_ok=True)
        for lesson in course.lessons():
            source = read_source(course.source(lesson))
            added += write_if_missing(course.released(lesson), student_notebook(lesson, source))
            reconcile(course, lesson, source)
    return course, added
