"""`update` and `init --from`: lessons move on, and nobody's edits or students go astray."""

import shutil

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS, shipped_files
from marginlab_grader.exports.export import export
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish import update
from marginlab_grader.publish.new_course import init_course
from tests.support.courses import collect_zip, editing, files_in, marginlab, run, student_names
from tests.support.notebooks import LESSON, set_points, solved


@pytest.fixture
def corrected(tmp_path, monkeypatch):
    """A later marginlab, in which every lesson has been corrected."""
    later = Course.open(_copy_of_what_ships(tmp_path / "later"))
    for lesson in LESSONS:
        with editing(later, lesson) as source:
            source["cells"][0]["source"] += " Corrected."
    monkeypatch.setattr(update, "shipped_files", lambda: later.root)
    return later


def _copy_of_what_ships(folder):
    shutil.copytree(shipped_files() / "solutions", folder / "solutions")
    shutil.copy(shipped_files() / "marginlab.toml", folder)
    return folder


def test_with_nothing_new_it_changes_nothing(course):
    with editing(course) as source:
        set_points(source, "test_predict", 3)
    before = files_in(course.root)
    assert update.update_lessons(course) == ["Every lesson is up to date."]
    assert files_in(course.root) == before


def test_it_replaces_the_unedited_and_lays_the_rest_beside(course, corrected):
    with editing(course) as source:
        set_points(source, "test_predict", 3)
    with editing(course, LESSONS[1]) as source:  # only run and saved
        for each in source["cells"]:
            each |= {"outputs": []} if "outputs" in each else {}
    shutil.rmtree(course.source(LESSONS[2]).parent)
    theirs = course.source(LESSON).read_bytes()
    said = update.update_lessons(course)
    assert f"beside yours, as {LESSON}.new.ipynb" in said[0]
    assert course.source(LESSON).read_bytes() == theirs
    assert (
        course.source(LESSON).with_suffix(".new.ipynb").read_bytes()
        == corrected.source(LESSON).read_bytes()
    )
    assert course.source(LESSONS[1]).read_bytes() == corrected.source(LESSONS[1]).read_bytes()
    assert not course.source(LESSONS[2]).exists()
    assert update.update_lessons(course) == ["Every lesson is up to date."]


@pytest.mark.slow
def test_next_years_course_has_the_lessons_and_settings_and_no_students(course, grade, tmp_path):
    with editing(course) as source:
        set_points(source, "test_predict", 3)
    (course.root / "marginlab.toml").write_text(
        'timezone = "Europe/Zurich"\n[due]\n1 = 2027-02-01 17:00:00\n[late]\nslip_days = 2\n'
        f'[not_given.{LESSON}]\npredict = "give"\n'
    )
    collect_zip(course, {"a.ipynb": solved()})
    grade(course)
    marginlab("init", tmp_path / "next", "--from", course.root, cwd=tmp_path)
    following = Course.open(tmp_path / "next")
    assert files_in(following.root / "solutions") == files_in(course.root / "solutions")
    assert (following.timezone.key, student_names(following)) == ("Europe/Zurich", {})
    assert (following.late.slip_days, following.due, following.not_given) == (2, {}, {})
    assert following.seed() != course.seed()
    assert not {"roster.json", "attempts", "history"} & {p.name for p in following.root.iterdir()}
    with pytest.raises(UserError, match="is a course already"):
        init_course(following.root, course.root)


@pytest.mark.slow
def test_git_takes_no_students_work_from_a_course(course, grade):
    collect_zip(course, {"a.ipynb": solved()})
    grade(course)
    write_feedback(course, [LESSON], None), write_report(course, LESSON)
    export(course, [LESSON], "csv", course.root / "marks.csv")
    run("git", "init", cwd=course.root)
    seen = {
        line[3:] for line in run("git", "status", "--short", cwd=course.root).stdout.splitlines()
    }
    assert seen == {
        ".gitignore",
        "marginlab.toml",
        "nbgrader_config.py",
        "notebooks/",
        "solutions/",
    }
