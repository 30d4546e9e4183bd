"""What people do in Formgrader, through nbgrader and in submitted/ is never lost."""

import shutil

import pytest

from marginlab_grader.course.folder import Course
from tests.support.courses import files_in, gradebook_comments, gradebook_grades, nbgrader
from tests.support.tiny import DUE, EXTENSIONS, LATE, at, work


@pytest.fixture
def marked(tiny):
    tiny.graded({"a.ipynb": work(7, essay="One."), "b.ipynb": work(5, essay="Two.")})
    tiny.mark_essays({"a": 2})
    tiny.type_in("comment", "manual_comment", "Nearly.", "a")
    tiny.run("status")
    return tiny


def test_another_attempt_and_its_helper_that_are_put_in_submitted_are_kept(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded(at("a", "03-01 09:00", work(5)) | at("a", "03-05 09:00", work(7)))
    tiny.write("submitted/a/hw1/hw1.ipynb", work(7))
    tiny.write("submitted/a/hw1/helper.py", "kept = True")
    tiny.run("report")
    assert b"kept = True" in files_in(tiny.root / "attempts").values()
    tiny.run("attempts", "hw1", "a", "--use", "2")
    assert (tiny.root / "submitted/a/hw1/helper.py").read_text() == "kept = True"


def test_a_time_or_a_helper_amends_the_attempt(marked):
    marked.write("submitted/a/hw1/timestamp.txt", "2026-03-01 09:00")
    marked.write("submitted/a/hw1/helper.py", "kept = True")
    marked.run("grade")
    assert marked.totals()["a"] == "9"
    assert marked.run("attempts", "hw1", "a").count("\n") == 1


def test_what_cannot_be_absorbed_is_not_overwritten(marked):
    (link := marked.root / "submitted/a/hw1/data.csv").symlink_to("nowhere")
    marked.write("autograded/a/hw1/hw1.ipynb", "My notes.")
    said = marked.run("status")
    assert "data.csv is not graded, and is left alone" in said
    assert "autograded/a/hw1/hw1.ipynb was not as marginlab left it. It was moved" in said
    marked.graded({"a.ipynb": work(3)})
    assert link.is_symlink()
    assert b"My notes." in files_in(marked.root / ".marginlab/set-aside").values()


@pytest.mark.slow
def test_a_student_whom_nbgrader_removes_loses_nothing(marked):
    nbgrader("db", "student", "remove", "a", "--force", cwd=marked.root)
    said = marked.run("explain", "hw1", "a")
    assert "9 of 10" in said and "Work of a was removed from gradebook.db" in said
    assert gradebook_comments(Course.open(marked.root), "hw1")["a"] == {"essay": "Nearly."}


def test_a_file_that_agrees_with_formgrader_brings_its_comment(marked):
    saved = marked.marked_on_a_page(score=1, comment="And the bias?")["Two."]
    marked.mark_essays({"b": 1})
    marked.run("mark", "hw1", "--import", saved)
    assert "And the bias?" in marked.page("b")


def test_a_mark_that_was_cleared_is_not_imported_again(marked):
    saved = marked.marked_on_a_page(score=1)["Two."]
    marked.run("mark", "hw1", "--import", saved)
    marked.mark_essays({"b": None})
    marked.run("mark", "hw1", "--import", saved)
    assert marked.rows()["b"]["status"] == "not yet marked"


def test_a_mark_typed_before_another_attempt_takes_over_stays_with_what_was_shown(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    late = at("a", "03-09 09:00", work(7, essay="Late."))
    tiny.graded(at("a", "03-01 09:00", work(5, essay="Early.")) | late)
    tiny.mark_essays({"a": 3})
    extensions = tiny.write("extensions.csv", f"{EXTENSIONS}a,hw1,9")
    assert (tiny.totals(), tiny.shown_essay("a")) == ({"a": ""}, "Late.")
    extensions.unlink()
    assert tiny.totals() == {"a": "8"}


@pytest.mark.parametrize("view", ["gradebook.db", "submitted", "autograded", "history"])
def test_a_lost_view_is_rebuilt_and_that_is_said(marked, view):
    def views():
        folders = [files_in(marked.root / top) for top in ("submitted", "autograded", "history")]
        course = Course.open(marked.root)
        return folders, gradebook_grades(course, "hw1"), gradebook_comments(course, "hw1")

    before, path = views(), marked.root / view
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    said = marked.run("status")
    assert view in said and "rebuilt from the record" in said
    assert ("typed in Formgrader since the last command" in said) == (view == "gradebook.db")
    assert views() == before
    assert "rebuilt" not in marked.run("status")


@pytest.mark.parametrize("content", [b"", b"not a database" * 99])
def test_a_damaged_gradebook_is_rebuilt(marked, content):
    marked.write("gradebook.db", content)
    assert "rebuilt from the record" in marked.run("status")
    assert gradebook_grades(Course.open(marked.root), "hw1")["a"]["essay"].manual == 2


def test_an_older_copy_of_the_gradebook_undoes_no_mark(marked):
    older = (marked.root / "gradebook.db").read_bytes()
    marked.mark_essays({"a": 3, "b": 1})
    marked.run("status")
    marked.write("gradebook.db", older)
    assert marked.totals() == {"a": "10", "b": "6"}
    assert gradebook_grades(Course.open(marked.root), "hw1")["b"]["essay"].manual == 1
