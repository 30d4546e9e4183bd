"""A command that is stopped at any write, and run again, gives the undisturbed result."""

import shutil
from itertools import count

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import shipped_files
from tests.support.courses import files_in, gradebook_comments, gradebook_grades, zip_bytes
from tests.support.interrupting import copy_course, fill_the_disk, interrupted, kill
from tests.support.tiny import DUE, LATE, at, work

pytestmark = pytest.mark.slow


def marked_class(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded(at("a", "03-01 09:00", work(3, essay="First.")))
    tiny.mark_essays({"a": 1})  # the command that is stopped is the first to see it


def collect(tiny):
    marked_class(tiny)
    late = at("a", "03-03 09:00", work(7, essay="Second.")) | at("b", "03-02 09:00", work(5))
    return "collect", "hw1", tiny.write("late.zip", zip_bytes(late))


def collect_from_canvas(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.graded({"a_1_10_x.ipynb": work(3)})
    return "collect", "hw1", tiny.write("late.zip", zip_bytes({"a_LATE_1_20_x.ipynb": work(7)}))


def grade(tiny):
    tiny.run(*collect(tiny))
    tiny.write("submitted/b/hw1/helper.py", "added = True")
    return ("grade",)


def import_marks(tiny):
    tiny.write("marginlab.toml", LATE(0) + DUE)
    tiny.collect(at("a", "03-01 09:00", work(6, essay="First.")))
    tiny.graded(at("a", "03-03 09:00", work(7, essay="Second.")))
    return "mark", "hw1", "--import", *tiny.marked_on_a_page(score=2, comment="Why?").values()


def upgrade(tiny):
    copy_course(shipped_files() / "tests/fixtures/release-1.1-class", tiny.root)
    tiny.write(".marginlab/seed", "no seed is ever committed")
    return ("status",)


def outcome(tiny):
    tiny.run("grade")
    rows, course = tiny.rows(), Course.open(tiny.root)
    assert not (course.private / "set-aside").exists()
    return (
        rows,
        [tiny.run("attempts", "hw1", student) for student in rows],
        [files_in(tiny.root / top) for top in ("attempts", "submitted", "autograded")],
        gradebook_grades(course, "hw1"),
        gradebook_comments(course, "hw1"),
    )


@pytest.mark.parametrize("how", [kill, fill_the_disk])
@pytest.mark.parametrize("prepare", [collect, collect_from_canvas, grade, import_marks, upgrade])
def test_stopped_at_each_write(tiny, prepare, how):
    command = prepare(tiny)
    start = shutil.copytree(tiny.root, tiny.root.with_name("start"))
    tiny.run(*command)
    undisturbed = outcome(tiny)
    for write in count(step=5 if prepare is upgrade else 1):  # an upgrade has hundreds
        copy_course(start, tiny.root)
        if not interrupted(tiny.root, command, write, how)[1]:
            break
        tiny.run(*command)
        assert outcome(tiny) == undisturbed, f"stopped at write {write}"
    assert write > 10
