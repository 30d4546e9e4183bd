"""The README's first two commands, in a clone that has no environment yet."""

import os
import sys

import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from tests.support.courses import committed_copy, read_csv, run, submit
from tests.support.jupyter import notebooks_served, serving
from tests.support.notebooks import with_progress_bars

DEVELOPERS_TOOLS = {"dask", "distributed", "playwright", "mypy", "pytest", "ruff"}


@pytest.mark.install
def test_make_demo_and_make_lab_install_only_what_they_need(tmp_path):
    run("git", "clone", committed_copy(tmp_path / "origin"), "clone", cwd=tmp_path)
    clone = tmp_path / "clone"
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    make = ["make", f"PYTHON={sys._base_executable}"]
    assert "7 graded, 3 not yet marked" in run(*make, "demo", cwd=clone, env=env).stdout
    assert "11 of 11" in run(clone / ".venv/bin/marginlab", "grade", cwd=clone / "demo").stdout

    with serving([*make, "lab"], clone, tmp_path / "home", env) as address:
        assert notebooks_served(*address) == list(LESSONS)
    listed = run(clone / ".venv/bin/pip", "list", cwd=clone).stdout.split()
    assert "nbgrader" in listed
    assert DEVELOPERS_TOOLS.isdisjoint(listed)

    # This environment is the test's own, so it can show what installing a package does.
    def status_after_grading():
        for command in (["grade"], ["export", "--out", "marks.csv"]):
            run(clone / ".venv/bin/marginlab", *command, cwd=clone / "demo")
        row = read_csv(clone / "demo" / "marks.csv")[-1]
        return row["status"], row["so_far"]

    submit(Course.open(clone / "demo"), "colab", with_progress_bars())
    assert status_after_grading() == ("held", "5")
    run(clone / ".venv/bin/pip", "install", "tqdm", cwd=clone)
    assert status_after_grading() == ("not yet marked", "11")
