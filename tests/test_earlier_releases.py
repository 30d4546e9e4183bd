"""What each release stored must open and grade in every later one. Never remake these fixtures.

Each is a Moodle course: a simulated student who completed every lesson, one who made a known
mistake in lesson 1, a manual mark and comment, and the export that the release itself wrote.
"""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.course.result import read_result
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.bundle import release
from marginlab_grader.results.export import export
from marginlab_grader.results.feedback import write_feedback
from tests.support.courses import read_csv
from tests.support.notebooks import LESSON

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).with_name("fixtures")
each_release = pytest.mark.parametrize("name", ["release-1.0"])


@each_release
def test_its_course_grades_to_the_same_marks(name, grade, tmp_path):
    course = Course.open(shutil.copytree(FIXTURES / name, tmp_path / name))
    write_atomically(course.seed_file, "no seed is ever committed")
    stored = read_result(course.autograded("simulated-slip", LESSON))
    assert stored.exercises["predict"].mistake == "bias_forgotten"
    for lesson in LESSONS:
        grade(course, lesson, force=True)
    export(course, list(LESSONS), "csv", tmp_path / "marks.csv")
    for now, then in zip(
        *(read_csv(f / "marks.csv") for f in (tmp_path, course.root)), strict=True
    ):
        assert now.items() >= then.items()
    write_feedback(course, [LESSON], tmp_path / "feedback.zip")
    page = course.root / "feedback" / "simulated-right" / LESSON / f"{LESSON}.html"
    assert "A simulated comment." in page.read_text(encoding="utf-8")
    assert release(course, list(LESSONS), tmp_path / "students.zip")


@each_release
@pytest.mark.parametrize("lesson", LESSONS)
def test_its_completed_notebooks_still_run(name, lesson, tmp_path):
    path = FIXTURES / name / "submitted" / "simulated-right" / lesson / f"{lesson}.ipynb"
    notebook = NotebookClient(nbformat.read(path, 4)).execute(cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    assert notebook.cells[-1].outputs[0].data["text/plain"].startswith(f"✓ {lesson}")
