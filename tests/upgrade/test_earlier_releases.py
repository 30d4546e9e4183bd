"""What each release stored must open and grade in every later one. Never remake these fixtures.

Two are Moodle courses: a simulated student with right answers, one who made a known mistake in
lesson 1, a manual mark and comment, and the export that the release itself wrote. 1.0 has every
lesson completed. 1.1 has lesson 1 alone, with attempts, a helper file, releases and a history.

1.1-class is a tiny lesson, pulled from Canvas and pushed back, with a late policy. Student 2 has a
late attempt, whose marks wait in a marker's file. 3 and 4 are a group, and 5 and 6 are late
partners, of whom 5 has an extension. 7 is excused, and 8 has handed in nothing.

2.0 is an own lesson with a judge, after two runs of `week` and a quiz. Student b has a comment with
no mark, and their mark waits in a marker's file. c is a day late.
"""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from marginlab_grader.course.folder import Course
from marginlab_grader.exercises.earlier_releases import RELEASE_1_0
from marginlab_grader.intake.attempts import list_attempts
from marginlab_grader.notebook.digests import content_digest
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.explain import explain_marks
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.publish.bundle import release
from marginlab_grader.publish.update import shipped_lessons, update_lessons
from marginlab_grader.steps.opening import opened
from tests.support.courses import class_standing, files_in, marginlab, nbgrader, read_csv
from tests.support.notebooks import LESSON
from tests.support.pages import page_of

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).parent.with_name("fixtures")
each_release = pytest.mark.parametrize("name", ["release-1.0", "release-1.1"])


@each_release
def test_its_course_keeps_its_marks_with_no_regrade_and_with_one(name, grade, tmp_path, capsys):
    course = Course.open(shutil.copytree(FIXTURES / name, tmp_path / name))
    write_atomically(course.seed_file, "no seed is ever committed")
    stored = class_standing(course).students[1].result
    assert stored.exercises["predict"].mistake == "bias_forgotten"
    settled = course.root / "autograded" / "simulated-right"  # a held row is tried again
    results, lessons = files_in(settled), course.lessons()

    def assert_same_marks():
        marginlab("export", "--out", tmp_path / "marks.csv", cwd=course.root)
        now, then = (read_csv(folder / "marks.csv") for folder in (tmp_path, course.root))
        assert [row.items() >= old.items() for row, old in zip(now, then, strict=True)] == [
            True
        ] * len(then)

    assert_same_marks()
    write_feedback(course, [LESSON], tmp_path / "feedback.zip")
    assert "A simulated comment." in page_of(course, "simulated-right")
    said = marginlab("grade", cwd=course.root).stdout
    assert ("--force` would use the newer grader" in said) == (stored.grader != grader_digest())
    assert "returned" in "".join(explain_marks(course, LESSON, "simulated-slip"))
    update_lessons(course)
    assert content_digest(read_source(course.source(LESSON))) == content_digest(
        read_source(shipped_lessons()[LESSON])
    )
    assert release(course, lessons, tmp_path / "students.zip")
    assert_same_marks()
    assert files_in(settled) == results

    capsys.readouterr()
    for lesson in lessons:
        grade(course, lesson, force=True)
    assert "marks moved" not in capsys.readouterr().out
    assert_same_marks()


@pytest.mark.parametrize(("name", "lesson"), [("release-1.0", lesson) for lesson in RELEASE_1_0])
def test_its_completed_notebooks_still_run(name, lesson, tmp_path):
    path = FIXTURES / name / "submitted" / "simulated-right" / lesson / f"{lesson}.ipynb"
    notebook = NotebookClient(nbformat.read(path, 4)).execute(cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    assert notebook.cells[-1].outputs[0].data["text/plain"].startswith(f"✓ {lesson}")


def test_a_course_of_1_0_gets_todays_safeguards(tmp_path):
    root = shutil.copytree(FIXTURES / "release-1.0", tmp_path / "course")
    write_atomically(root / ".marginlab" / "seed", "a seed")
    assert "Brought nbgrader_config.py up to date" in marginlab("feedback", cwd=root).stderr
    assert marginlab("feedback", cwd=root).stderr == ""
    pages = files_in(root / "feedback")
    nbgrader("generate_feedback", LESSON, "--force", cwd=root)
    assert files_in(root / "feedback") == pages
    assert "/submitted/" in (root / ".gitignore").read_text()


def test_a_class_of_1_1_keeps_its_policy_its_markers_work_and_its_link_to_canvas(tiny):
    shutil.rmtree(tiny.root)
    shutil.copytree(FIXTURES / "release-1.1-class", tiny.root)
    tiny.write(".marginlab/seed", "no seed is ever committed")
    term = read_csv(tiny.root / "term.csv")
    assert [row["hw1"] for row in term] == ["6", "", "8", "8", "4", "3", "excused", "0"]
    assert tiny.export("--format", "term")[0] == term
    tiny.run("grade", "--force")
    assert tiny.export("--format", "term")[0] == term
    with opened(Course.open(tiny.root)) as current:
        link, left = current.record.canvas["hw1"], current.record.left_in_canvas
    assert (left[link.course, 5, "1"], left[link.course, 5, "7"]) == ([12], ["excused"])

    assert "(1 by B)" in tiny.run("mark", "hw1", "--import", "hw1-B-marks.json")
    assert tiny.totals()["2"] == "8"  # 7 + 3, less two days
    tiny.run("attempts", "hw1", "2", "--use", "1")
    tiny.run("grade")
    assert tiny.totals()["2"] == "2"  # 1, and the 1 that was set aside
    source = tiny.root / "solutions/hw1/hw1.ipynb"
    source.write_text(source.read_text().replace("- 1 points", "- 0.5 points"))
    assert (tiny.totals()["1"], "A simulated comment." in tiny.page("1")) == ("5.5", True)


def test_the_superseded_files_of_1_0_become_attempts(tmp_path):
    root = shutil.copytree(FIXTURES / "release-1.0", tmp_path / "course")
    write_atomically(root / ".marginlab" / "seed", "a seed")
    right, slip = (root / "submitted" / f"simulated-{each}" / LESSON for each in ("right", "slip"))
    shutil.copytree(slip, root / "superseded/simulated-right" / LESSON / "0123")
    notebooks = [(each / f"{LESSON}.ipynb").read_bytes() for each in (slip, right)]
    for number, notebook in enumerate(notebooks, 1):
        list_attempts(Course.open(root), LESSON, "simulated-right", number)
        assert (right / f"{LESSON}.ipynb").read_bytes() == notebook


def test_a_course_of_2_0_keeps_its_marks_its_quiz_and_what_its_week_remembers(tiny):
    shutil.rmtree(tiny.root)
    shutil.copytree(FIXTURES / "release-2.0", tiny.root)
    tiny.write(".marginlab/seed", "no seed is ever committed")
    marks, quiz = (read_csv(tiny.root / name) for name in ("marks.csv", "quiz.csv"))
    assert [row["total"] for row in marks] == ["6", "", "6.3"]
    assert (tiny.export()[0], tiny.export("hw1", "--quiz")[0]) == (marks, quiz)
    tiny.run("grade", "--force")
    assert tiny.export()[0] == marks
    assert "It has new marks for b." in tiny.run("week", "hw1-A-marks.json")
    upload = read_csv(tiny.root / "outbox/hw1/upload.csv")
    assert [list(row.values())[-1] for row in upload] == ["6", "3", "6.3"]
    assert "A simulated comment." in tiny.page("b")
