"""The README's first two commands, in a clone that has no environment yet."""

import os
import sys

import pytest

from marginlab_grader.course.lessons import LESSONS
from tests.support.courses import committed_copy, run
from tests.support.jupyter import notebooks_served, serving

DEVELOPERS_TOOLS = {"dask", "distributed", "playwright", "mypy", "pytest", "ruff"}


@pytest.mark.install
def test_make_demo_and_make_lab_install_only_what_they_need(tmp_path):
    run("git", "clone", committed_copy(tmp_path / "origin"), "clone", cwd=tmp_path)
    clone = tmp_path / "clone"
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    make = ["make", f"PYTHON={sys._base_executable}"]
    assert "11 of 11" in run(*make, "demo", cwd=clone, env=env).stdout

    with serving([*make, "lab"], clone, tmp_path / "home", env) as address:
        assert notebooks_served(*address) == list(LESSONS)
    listed = run(clone / ".venv/bin/pip", "list", cwd=clone).stdout.split()
    assert "nbgrader" in listed
    assert DEVELOPERS_TOOLS.isdisjoint(listed)
