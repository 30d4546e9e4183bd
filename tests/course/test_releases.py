"""The files that a lesson's marks depend on, and strays among the course's own."""

import shutil

from marginlab_grader.course.folder import Course
from marginlab_grader.course.releases import settings_digest
from tests.support.tiny import work


def test_a_file_is_not_hidden_by_a_private_one_of_its_name(tiny):
    tiny.write("solutions/hw1/data.csv", "1")
    tiny.write("solutions/hw1/private/data.csv", "2")
    tiny.graded({"a.ipynb": work(7)})
    tiny.write("solutions/hw1/data.csv", "3")
    assert tiny.rows()["a"]["status"] == "stale"

    tiny.write("solutions/hw1/exercises.py", "")  # only this can read private/
    course, digests = Course.open(tiny.root), set()
    for name in ("data.csv", "private/data.csv", "private/old/data.csv", "data.csv"):
        tiny.write(f"solutions/hw1/{name}", f"{len(digests)}")
        digests.add(settings_digest(course, "hw1"))
    assert len(digests) == 4


def test_a_sync_programs_copy_of_a_release_is_ignored(tiny):
    tiny.graded({"a.ipynb": work(7)})
    first = tiny.root / ".marginlab/releases/hw1/1.json"
    for name in ("1 2.json", "1 (conflicted copy).json", "._1.json"):
        shutil.copy(first, first.with_name(name))
    tiny.run("grade", "--force")
    assert "7 of 10" in tiny.run("explain", "hw1", "a")


def test_huge_settings_are_refused_unread(tiny):
    with (tiny.root / "marginlab.toml").open("wb") as settings:
        settings.truncate(3 * 2**30)
    assert "marginlab.toml is over the limit of 1 MB" in tiny.refusal("grade")
