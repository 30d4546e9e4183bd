"""What a course's nbgrader_config.py plugs in, so that nbgrader's commands and Formgrader's
buttons take the same way as marginlab's."""

import pickle
from functools import lru_cache
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from marginlab_grader.batch.store import Finished, store
from marginlab_grader.batch.worker import do_job
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.submission import Submission
from marginlab_grader.gradebook.connect import open_gradebook
from marginlab_grader.gradebook.freshness import Freshness
from marginlab_grader.gradebook.lateness import apply_late_penalties
from marginlab_grader.gradebook.lost_state import open_intact
from marginlab_grader.gradebook.reconcile import reconcile
from marginlab_grader.marking.prepare import prepare_task
from marginlab_grader.notebook.cells import parse_notebook, read_source
from marginlab_grader.notebook.strip import student_notebook

Resources = dict[str, Any]


class UnreadExporter(NotebookExporter):
    """Leaves the reading of a submission to marginlab, which copes with damaged files."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        path = Path(filename)
        if path.parents[2].name == "autograded":  # nbgrader's second pass, over our own output
            return path.read_text(encoding="utf-8"), resources | {"output_extension": ".ipynb"}
        return self.from_notebook_node(nbformat.v4.new_notebook(), resources, **options)


@lru_cache(maxsize=1)
def _packed_task(lesson: str, source: bytes, seed: str, limits: Limits) -> bytes:
    return pickle.dumps(prepare_task(lesson, parse_notebook(source), seed, limits))


class GradeInSandbox(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        course = open_intact(Path.cwd())  # nbgrader changes to the course's folder
        student, lesson = resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
        course.lessons([lesson])
        with course.locked():
            source = course.source(lesson).read_bytes()
            task = _packed_task(lesson, source, course.seed(), course.limits)
            reconcile(course, lesson, parse_notebook(source))
            submission = Submission(course, student, lesson)
            fingerprint = Freshness(course, lesson).fingerprint(submission)
            marked = do_job(task, submission.content, submission.files, str(course.root))
            with open_gradebook(course) as book:
                store(course, book, lesson, [Finished(submission, fingerprint, marked)])
            apply_late_penalties(course, lesson)
        for protection in marked.result.missing_protections:
            self.log.warning("Students' code ran without this protection: %s", protection)
        return nbformat.reads(marked.notebook, 4), resources


class ReleaseAndReconcile(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        course, lesson = open_intact(Path.cwd()), resources["nbgrader"]["assignment"]
        source = read_source(course.source(*course.lessons([lesson])))
        released = student_notebook(lesson, source)
        reconcile(course, lesson, source)
        return nbformat.reads(released, 4), resources
