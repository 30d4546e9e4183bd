"""The Gradescope zip, run in Gradescope's folder layout."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
import pytest

from marginlab_grader.course.files_beside import files_beside
from marginlab_grader.course.folder import Course
from marginlab_grader.gradescope.package import write_autograder
from tests.support.courses import BIN, files_in, run, submit, zip_bytes
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    RIGHT,
    as_bytes,
    mistake,
    solved,
    starting_with,
)
from tests.support.systems import without_landlock

WORK = solved(
    predict=RIGHT["predict"].replace(">= 0, 1", "> 0, 1"),
    perceptron_update=mistake("perceptron_update", "label_left_out"),
    count_mistakes="from marginlab_reference.perceptron import count_mistakes",
)


@pytest.fixture
def root(course, tmp_path):
    write_autograder(course, LESSON, tmp_path / "autograder.zip")
    for folder in ("source", "submission"):
        (tmp_path / "autograder" / folder).mkdir(parents=True)
    run(sys.executable, "-m", "zipfile", "-e", "autograder.zip", "autograder/source", cwd=tmp_path)
    return tmp_path / "autograder"


def script(root, name, **env):
    env = os.environ | {"AUTOGRADER_ROOT": str(root)} | env
    run("bash", root / "source" / name, cwd=root, env=env, check=name == "setup.sh")


def results_of(root, name, content):
    (root / "submission" / name).write_bytes(content)
    script(root, "run_autograder")
    return json.loads((root / "results" / "results.json").read_bytes())


def assert_same_marks(root, course, grade):
    results = results_of(root, "mine.zip", zip_bytes({"x (1).ipynb": WORK}))
    submit(course, "a", WORK)
    scores = grade(course).results["a"].scores
    ours = {name.removeprefix("test_"): s for name, s in scores.items() if s is not None}
    assert {test["name"]: test["score"] for test in results["tests"]} == ours
    assert results["score"] == 7.5


def test_the_zip_holds_the_scripts_the_seed_and_one_lesson(root, course):
    files = files_in(root / "source")
    assert {"setup.sh", "run_autograder", "packages/marginlab_grader/gradescope/run.py"} < set(
        files
    )
    assert files["course/.marginlab/seed"] == course.seed_file.read_bytes()
    assert Course.open(root / "source" / "course").lessons() == [LESSON]


@pytest.mark.slow
def test_it_gives_the_same_marks(root, course, grade):
    (root / "venv").symlink_to(BIN.parent)
    assert_same_marks(root, course, grade)


@pytest.mark.slow
def test_an_unreadable_file_and_a_broken_grader_both_leave_a_result(root):
    assert "did not finish" in results_of(root, "x.ipynb", as_bytes(WORK))["output"]
    (root / "venv").symlink_to(BIN.parent)
    results = results_of(root, "x.ipynb", b"%PDF")
    assert "NOT GRADED: the file is a PDF" in results["output"]
    assert results["output_format"] == "text"


@pytest.mark.slow
def test_a_held_answer_costs_only_its_own_points_until_its_helper_comes(root):
    (root / "venv").symlink_to(BIN.parent)
    work = as_bytes(
        solved(predict="from helper import *\n" + starting_with(RIGHT["predict"], "go()"))
    )
    results = results_of(root, "x.ipynb", work)
    assert results["output"].startswith("NOT GRADED: it imports helper")
    lost = {test["name"]: test for test in results["tests"] if test["status"] == "failed"}
    assert "predict" in lost and all("NOT GRADED" in test["output"] for test in lost.values())
    assert 0 < results["score"] == AUTOMATIC - sum(test["max_score"] for test in lost.values())
    (root / "submission" / "z_old.ipynb").write_bytes(as_bytes(WORK))
    assert results_of(root, "helper.py", b"def go(): pass")["score"] == AUTOMATIC


@pytest.mark.slow
def test_the_course_names_packages_memory_and_time(root, course):
    (root / "venv").symlink_to(BIN.parent)
    work = as_bytes(solved(predict=starting_with(RIGHT["predict"], "bytes(600 * 2**20)")))
    assert results_of(root, "x.ipynb", work)["score"] < AUTOMATIC
    settings = "[gradescope]\npackages = ['pandas>=2']\nmemory_mb = 1500\ntimeout_minutes = 20"
    (course.root / "marginlab.toml").write_text(settings)
    write_autograder(Course.open(course.root), LESSON, root / "again.zip")
    shutil.unpack_archive(root / "again.zip", root / "source")
    assert (root / "source" / "requirements.txt").read_text().endswith("\npandas>=2\n")
    assert (root / "source" / "seconds").read_text() == "1170\n"
    assert results_of(root, "x.ipynb", work)["score"] == AUTOMATIC


def prying(root):
    """Its first answer is right only if it is not root's, and is kept from the grader's files."""
    secrets = ["source/course/.marginlab/seed", "source/packages/marginlab_reference/sgd.py"]
    secrets = [str(root / name) for name in [*secrets, "results/results.json"]]
    kept_out = f"""
import os
def can_read(path):
    try:
        return bool(open(path))
    except PermissionError:
        return False
is_kept_out = os.getuid() != 0 and not any(map(can_read, {secrets!r}))
open("mine.txt", "w").close()
"""
    return solved(predict=kept_out + starting_with(RIGHT["predict"], "assert is_kept_out"))


@pytest.mark.slow
def test_a_students_code_is_not_roots_and_cannot_read_the_course(root):
    (root / "venv").symlink_to(BIN.parent)
    assert results_of(root, "x.ipynb", as_bytes(prying(root)))["score"] == AUTOMATIC


@pytest.fixture
def public_root(root):
    """As in Gradescope's container, anyone may reach this folder and the Python in it."""
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        left_out = shutil.ignore_patterns("site-packages", "test", "share", "include", "*.a")
        shutil.copytree(sys.base_prefix, folder / "python", symlinks=True, ignore=left_out)
        yield shutil.copytree(root, folder / "autograder")


@pytest.mark.install
def test_setup_installs_all_that_it_needs_and_a_second_user_needs_no_landlock(
    public_root, course, grade
):
    root = public_root
    script(root, "setup.sh", PATH=f"{root.parent}/python/bin{os.pathsep}{os.environ['PATH']}")
    assert_same_marks(root, course, grade)

    (root / "submission" / "mine.zip").write_bytes(zip_bytes({"x.ipynb": prying(root)}))
    env = os.environ | {"AUTOGRADER_ROOT": str(root)}
    done = without_landlock("bash", root / "source" / "run_autograder", cwd=root, env=env)
    results = json.loads((root / "results" / "results.json").read_bytes())
    if os.getuid() == 0:
        assert results["score"] == AUTOMATIC, done.stderr
    else:  # only root can be a second user
        assert "NOT GRADED" in results["output"] and "It needs Landlock" in done.stderr


def test_the_zip_has_the_lesson_as_nbgraders_settings_make_it(tiny):
    header = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("SHARED = 1")])
    tiny.write("header.ipynb", nbformat.writes(header))
    tiny.write("solutions/hw1/key.txt", "Not for the sandbox.")
    tiny.configure('IncludeHeaderFooter.header = "header.ipynb"', 'CourseDirectory.ignore = ["k*"]')
    tiny.run("gradescope", "hw1", "--out", "autograder.zip")
    shutil.unpack_archive(tiny.root / "autograder.zip", tiny.root.parent / "source")
    here, there = Course.open(tiny.root), Course.open(tiny.root.parent / "source/course")
    assert there.read_sources("hw1") == here.read_sources("hw1")
    assert files_beside(there, "hw1") == {}
