"""What a course's nbgrader_config.py plugs in. Each of nbgrader's commands, and each of
Formgrader's buttons, then does what marginlab would or says which command to use.

nbgrader makes these before it touches a file, and deletes its old output as soon as it starts work.
So each does the whole job when it is made, and leaves nbgrader nothing to convert.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn

from nbconvert.exporters import NotebookExporter
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import NbGraderException
from nbgrader.exchange import default
from nbgrader.plugins import ExportPlugin, ExtractorPlugin
from nbgrader.preprocessors import NbGraderPreprocessor
from sqlalchemy import text

from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.edits import take_up_edits


def _take_over(converter: Any) -> dict[str, list[str]]:
    """The students that it was asked about, by lesson."""
    asked: dict[str, list[str]] = {}
    for folder in map(Path, converter.assignments):
        if folder.parent.name not in converter.coursedir.student_id_exclude.split(","):
            asked.setdefault(folder.name, []).append(folder.parent.name)
    converter.assignments = {}
    return asked


def _refuse(converter: Any, why: str) -> NoReturn:
    converter.log.error("%s", why)
    raise NbGraderException(why)


def _marginlab(converter: Any, *arguments: str) -> None:
    """In a process of its own, since Formgrader's is the Jupyter server."""
    command = [sys.executable, "-X", "utf8", "-m", "marginlab_grader", *arguments]
    done = subprocess.run(
        command, cwd=converter.coursedir.root, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        _refuse(converter, f"`marginlab {arguments[0]}` said: {done.stdout}{done.stderr}")
    converter.log.info("%s", done.stderr + done.stdout)


class UnreadExporter(NotebookExporter):
    """Autograde is `marginlab grade`. Courses have it under this name."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter: Any = self.parent
        for lesson, students in _take_over(converter).items():
            arguments = ["--force"] if converter.force else []
            if converter.coursedir.student_id != "*" or converter.coursedir.student_id_exclude:
                arguments += [f"--student={student}" for student in students]
            _marginlab(converter, "grade", lesson, *arguments)


class WriteFeedback(NotebookExporter):
    """Generate Feedback is `marginlab feedback`. nbgrader's own pages would show hidden cases."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for lesson in _take_over(self.parent):
            _marginlab(self.parent, "feedback", lesson)


class ReleaseAndReconcile(NbGraderPreprocessor):  # type: ignore[misc]
    """Generate is `marginlab release`, without the bundle."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter = self.parent.parent
        lessons = list(_take_over(converter))
        try:
            course = Course.open(Path(converter.coursedir.root))
            take_up_edits(course, course.lessons(lessons), converter.log.warning)
        except UserError as error:
            _refuse(converter, f"{error} Nothing was changed; `marginlab release` says the same.")
        converter.log.info("For the file to give students, run `marginlab release --out FILE`.")


class GradeInSandbox(NbGraderPreprocessor):  # type: ignore[misc]
    """Reached only if the line that names UnreadExporter is gone. No code may then be run."""

    def preprocess(self, nb: Any, resources: Any) -> NoReturn:
        _refuse(self, "Use `marginlab grade`, which also puts right nbgrader_config.py.")


class NoRelease(default.ExchangeReleaseAssignment):  # type: ignore[misc]
    def start(self) -> None:
        self.fail("Students need the lesson's library too. Use `marginlab release --out FILE`.")


class NoCollect(default.ExchangeCollect):  # type: ignore[misc]
    def start(self) -> None:
        self.fail("That would replace earlier attempts. Use `marginlab collect LESSON FOLDER`.")


class NoReleaseFeedback(default.ExchangeReleaseFeedback):  # type: ignore[misc]
    def start(self) -> None:
        self.fail("Use `marginlab feedback`, and return the pages in feedback/ through your LMS.")


class NoZipCollect(ExtractorPlugin):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        sys.exit("That would replace earlier attempts. Use `marginlab collect LESSON FILE.zip`.")


class NoExport(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        sys.exit("That would write 0 for undecided work. Use `marginlab export --out FILE.csv`.")


PENALTIES = text("""
    SELECT notebook.id, submission.id, submission.student_id, notebook.late_submission_penalty
    FROM submitted_notebook AS notebook
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    WHERE notebook.late_submission_penalty
""")


def _less_penalties(listing: Any) -> Any:
    """One of Formgrader's lists, whose rows are notebooks, submissions or students."""

    def net(api: Any, *arguments: Any, **options: Any) -> Any:
        rows, penalties = listing(api, *arguments, **options), Counter[str]()
        with api.gradebook as book:
            for *ids, penalty in book.db.execute(PENALTIES):
                penalties.update(dict.fromkeys(ids, penalty))
        return [row | {"score": row["score"] - penalties[row["id"]]} for row in rows]

    return net


# nbgrader stores late penalties but leaves them out of Formgrader's totals, and has no setting for
# that. Formgrader loads this module, as the course's exchange, before it lists anything.
for _name in (
    "get_submissions",
    "get_notebook_submissions",
    "get_students",
    "get_student_submissions",
    "get_student_notebook_submissions",
):
    setattr(NbGraderAPI, _name, _less_penalties(getattr(NbGraderAPI, _name)))
