"""What a course's nbgrader_config.py plugs in. Each of nbgrader's commands, and each of
Formgrader's buttons, then does what marginlab would or says which command to use.

nbgrader makes these before it touches a file, and deletes its old output as soon as it starts work.
So each does the whole job when it is made, and leaves nbgrader nothing to convert.
"""

import sys
from pathlib import Path
from typing import Any, NoReturn

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin, ExtractorPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from marginlab_grader import formgrader_hooks
from marginlab_grader.course.folder import Course
from marginlab_grader.exchange import hooks as exchange_hooks
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.publish.edits import take_up_edits
from marginlab_grader.steps.opening import opened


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
    if why := exchange_hooks.run_marginlab(converter, *arguments):
        _refuse(converter, why)


class Grade(NotebookExporter):
    """Autograde is `marginlab grade`."""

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
        converter: Any = self.parent
        for lesson, students in _take_over(converter).items():
            _marginlab(converter, "feedback", lesson)
            with opened(Course.open(Path(converter.coursedir.root)), converter.log.info) as current:
                rows = [current.row(lesson, student) for student in students]
            if waiting := [row.student for row in rows if row.status in ("stale", "not graded")]:
                why = f"There is no new page for {some_of(waiting)}"
                _refuse(converter, f"{why}: run Autograde or `marginlab grade` first.")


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


class RunNothing(NbGraderPreprocessor):  # type: ignore[misc]
    """Reached only if the line that names Grade is gone. No code may then be run."""

    def preprocess(self, nb: Any, resources: Any) -> NoReturn:
        _refuse(self, "Use `marginlab grade`, which also puts right nbgrader_config.py.")


class NoZipCollect(ExtractorPlugin):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        sys.exit("That would replace earlier attempts. Use `marginlab collect LESSON FILE.zip`.")


class NoExport(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        sys.exit("That would write 0 for undecided work. Use `marginlab export --out FILE.csv`.")


exchange_hooks.install()
formgrader_hooks.install()
