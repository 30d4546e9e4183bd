"""Which of the files beside a lesson go to the sandbox, and to students."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import PurePosixPath

from marginlab_grader.course.folder import Course, nbgrader_config, setting
from marginlab_grader.course.lessons import supporting_files
from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.notebook.cells import Files, Notebook
from marginlab_grader.plumbing.errors import UserError

NBGRADER_IGNORES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]  # by default
NAMED_LIKE_ANSWERS = re.compile(
    r"(?i)(?<![a-z])(answers?|answerkey|solutions?|sol|solns?|solved|rubrics?|marking)(?![a-z])"
)


def files_beside(course: Course, lesson: str) -> Files:
    """The lesson's files that nbgrader's `ignore` and `include` let through."""
    config = nbgrader_config(course)
    ignored = setting(config, "CourseDirectory", "ignore", NBGRADER_IGNORES)
    included = setting(config, "CourseDirectory", "include", ["*"])
    files = {
        name: content
        for name, content in supporting_files(course.folder(lesson)).items()
        if not any(fnmatch(part, each) for part in name.split("/") for each in ignored)
        if any(fnmatch(PurePosixPath(name).name, each) for each in included)
    }
    if (size := sum(map(len, files.values())) / MEGABYTE) > course.limits.file_mb / 4:
        raise UserError(
            f"The files beside solutions/{lesson} take {size:.0f} MB, and may take a quarter of "
            "file_mb. Raise that in marginlab.toml, or move some to private/."
        )
    return files


def needed_by(notebooks: Iterable[Notebook], files: Files) -> Files:
    """A file that is named like answers stays back, unless one of the notebooks uses it."""
    cells = [cell for notebook in notebooks for cell in notebook["cells"]]
    text = "\n".join(cell["source"] for cell in cells)
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")

    def is_used(path: PurePosixPath) -> bool:
        imported = rf"(?m)^\s*(from|import) +{re.escape(path.parts[0].removesuffix('.py'))}\b"
        folder = rf"""["']{re.escape(path.parts[0])}[/"']"""
        in_a_used_folder = len(path.parts) > 1 and re.search(folder, code)
        return bool(path.name in text or re.search(imported, code) or in_a_used_folder)

    return {
        name: content
        for name, content in files.items()
        if not NAMED_LIKE_ANSWERS.search(name) or is_used(PurePosixPath(name))
    }
