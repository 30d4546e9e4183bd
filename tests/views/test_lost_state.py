"""What cannot be made again is never made again in silence."""

import shutil

import pytest

from marginlab_grader.batch.summary import print_summary
from marginlab_grader.course.folder import Course
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import make_console
from marginlab_grader.publish.new_course import init_course
from marginlab_grader.views.lost_state import open_intact
from marginlab_grader.views.standings import class_standing
from tests.support.courses import collect_zip, files_in, marginlab, mark_by_hand
from tests.support.notebooks import AUTOMATIC, LESSON, solved
from tests.support.pages import page_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def with_marks(new_course, tmp_path_factory, grade):
    course = Course.open(shutil.copytree(new_course.root, tmp_path_factory.mktemp("m") / "course"))
    collect_zip(course, {"a.ipynb": solved(), "b.ipynb": solved()})
    grade(course)
    mark_by_hand(course, "a", "written_averaging", 1.5)
    write_feedback(course, [LESSON])
    return course


@pytest.fixture
def course(with_marks, tmp_path):
    return Course.open(shutil.copytree(with_marks.root, tmp_path / "course"))


@pytest.mark.parametrize("emptied", [False, True])
@pytest.mark.parametrize("name", ["gradebook.db", ".marginlab/seed", "roster.json"])
def test_a_command_stops_changes_nothing_and_names_the_backup(course, name, emptied):
    path = course.root / name
    path.write_bytes(b"") if emptied else path.unlink()
    before = files_in(course.root)
    for command in ("grade", "export --out a.csv"):
        done = marginlab(*command.split(), cwd=course.root, check=False)
        assert done.returncode == 1
        assert f"{name} is missing or empty" in done.stderr
    with pytest.raises(UserError, match=f"copy the backup .marginlab/backup/{path.name}"):
        init_course(course.root)
    assert files_in(course.root) == before
    shutil.copy(course.backup_of(path), path)
    assert class_standing(open_intact(course.root), LESSON).students[0].so_far == AUTOMATIC + 1.5


def test_a_gradebook_that_nbgrader_made_anew_or_that_is_no_database(course, new_course):
    shutil.copy(new_course.gradebook_file, course.gradebook_file)
    with pytest.raises(UserError, match="gradebook.db is missing or empty"):
        open_intact(course.root)
    course.gradebook_file.write_text("not a database" * 99)
    with pytest.raises(UserError, match="cannot use gradebook.db.*backup"):
        open_intact(course.root)


def test_with_the_backups_gone_too_none_is_named(course):
    shutil.rmtree(course.private)
    with pytest.raises(UserError, match="seed is missing.*your own backup"):
        open_intact(course.root)
    assert not course.private.exists()


@pytest.mark.parametrize("name", ["result.json", f"{LESSON}.ipynb"])
def test_a_damaged_output_file_is_stale_alone_and_is_graded_again(course, grade, name, capsys):
    path = course.autograded("a", LESSON).with_name(name)
    path.unlink() if name == "result.json" else path.write_bytes(path.read_bytes()[:999])
    assert "No page for a: stale" in write_feedback(course, [LESSON])[0]
    assert page_of(course, "b")
    print_summary(make_console(), course, grade(course))
    assert "was missing or damaged: a." in capsys.readouterr().out
    assert class_standing(course, LESSON).students[0].so_far == AUTOMATIC + 1.5
