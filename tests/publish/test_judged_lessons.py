"""Drivers and judges wherever an exercise works: kernels, grading, feedback and other machines."""

import json
import shutil
import sys
import zipfile

import pytest
from distributed import LocalCluster

from marginlab_grader.autograding.run import Step
from marginlab_grader.batch.grade import grade_class
from marginlab_grader.course.folder import Course
from marginlab_grader.demo.students import filled_in
from marginlab_grader.gradescope.package import write_autograder
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.publish.new_course import init_course
from tests.support.courses import run, submit, totals
from tests.support.notebooks import as_bytes, total
from tests.support.own import COOKBOOK, OWN, answered, own_lesson, said_by_release, shown
from tests.support.recipes import RIGHT, WRONG

pytestmark = pytest.mark.slow
GUESSING = """
def guess(x):
    "Twice x."
    return 2 * x

guessing = Exercise(guess, points=4, seconds=1)
guessing.cases(lambda rng: [Case("one", {"x": (x := rng.normal())}, secret=f"SECRET{x}")])

@guessing.judge
def ruling(got, expected, case):
    print("Printed", case.secret)
    if got == 7:
        raise KeyError(f"Raised {case.secret}")
    assert got in (expected, expected / 2), f"Asserted {case.secret}"
    return 1 if got == expected else 0.25
"""
LESSON = COOKBOOK + GUESSING
ALL_RIGHT = {name: each[0] for name, each in RIGHT.items()} | {"guess": "guess = lambda x: x + x"}
MIXED = ALL_RIGHT | {
    "NearestMean": WRONG["NearestMean"][0],
    "classify": "classify = lambda X, y, X_new: NearestMean().fit(X, y).predict(X_new)",
    "kmeans": WRONG["kmeans"][0],
    "guess": "guess = lambda x: x",
}
FULL, FOR_MIXED = 20, 20 - 3 - 3 - 3


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = init_course(tmp_path_factory.mktemp("judged") / "course", empty=True)[0]
    own_lesson(course, LESSON)
    said_by_release(course)
    return course


@pytest.fixture
def course(released, tmp_path):
    return Course.open(shutil.copytree(released.root, tmp_path / "course"))


def test_the_zip_checks_in_a_kernel_and_holds_no_reference(released, tmp_path):
    zipfile.ZipFile(released.root.parent / "students.zip").extractall(tmp_path)
    (folder,) = tmp_path.glob("marginlab-*")
    assert "pandas" in (folder / "requirements.txt").read_text()
    texts = "".join(path.read_text("utf-8") for path in folder.rglob("*.json"))
    assert "def has_converged" in texts and "linalg.svd" not in texts and "self.means" not in texts
    answers = {name: each for name, each in MIXED.items() if name != "minimise"}
    text = shown(filled_in(read_source(folder / f"{OWN}.ipynb"), answers), folder)
    assert "A row is nearer to another cluster's mean." in text
    assert "return Model().fit(X, y).predict(X_new)" in text
    assert "classify: waiting for NearestMean" in text and "minimise: not answered yet" in text
    assert f"{OWN}: 5 of 20 automatic points so far, and 4 more undecided" in text


def test_the_single_notebook_checks_in_a_kernel(course, tmp_path):
    said_by_release(course, name="alone.ipynb")
    (tmp_path / "empty").mkdir()
    answers = ALL_RIGHT | {"guess": "guess = lambda x: 7"}
    del answers["NearestMean"]
    text = shown(filled_in(read_source(tmp_path / "alone.ipynb"), answers), tmp_path / "empty")
    assert "NearestMean: not answered yet" in text and "cannot judge this result" in text
    assert f"{OWN}: 13 of 20 automatic points so far, and 4 more undecided" in text


def test_grading_and_feedback_keep_the_secret(course, grade, monkeypatch):
    sent, to_json = [], Step.to_json
    monkeypatch.setattr(Step, "to_json", lambda *given: sent.append(to_json(*given)) or sent[-1])
    work = {
        "right": ALL_RIGHT | {"classify": RIGHT["classify"][2], "kmeans": RIGHT["kmeans"][2]},
        "mixed": MIXED,
        "wrong": {name: each[2] for name, each in WRONG.items()} | {"guess": "guess = lambda x: 3"},
        "held": {"guess": "guess = lambda x: 7"},
        "slow": {"guess": "def guess(x):\n    __import__('time').sleep(4)\n    return 2 * x"},
    }
    for student, answers in work.items():
        submit(course, student, answered(course, **answers), OWN)
    results = grade(course, OWN).results
    assert [total(results[name]) for name in ("right", "mixed", "wrong")] == [FULL, FOR_MIXED, 0]
    assert results["right"].flags == ["kmeans hands work to sklearn"]
    assert results["mixed"].exercises["classify"].follow_through == ["NearestMean"]
    assert results["slow"].exercises["guess"].stage == "stopped"
    assert "NearestMean" in results["held"].blank
    assert "raised KeyError" in results["held"].held["test_guess"].advice

    write_feedback(course, [OWN])
    pages = "".join(path.read_text("utf-8") for path in course.root.glob("feedback/*/*/*.html"))
    stored = "".join(p.read_text() for p in course.private.glob(f"releases/{OWN}/keys-*.json"))
    secret = json.loads(stored)["exercises"][-1]["cases"][0]["secret"]
    assert "Asserted SECRET" in pages and "cannot judge its result" in pages
    assert secret not in pages
    assert sent and not any("SECRET" in each or "def ruling" in each for each in sent)


def test_dask_and_gradescope_give_the_same_marks(course, tmp_path):
    submit(course, "mixed", answered(course, **MIXED), OWN)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        (done,) = grade_class(course, [OWN], scheduler=cluster.scheduler_address)
    assert (done.failures, totals(course, OWN)) == ({}, {"mixed": FOR_MIXED})

    write_autograder(course, OWN, tmp_path / "autograder.zip")
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "g" / "source")
    write_atomically(tmp_path / "g/submission/x.ipynb", as_bytes(answered(course, **MIXED)))
    run(sys.executable, "-m", "marginlab_grader.gradescope.run", "g", cwd=tmp_path)
    assert json.loads((tmp_path / "g/results/results.json").read_bytes())["score"] == FOR_MIXED


def test_a_judge_that_needs_the_lessons_files_stops_the_release(course):
    write_atomically(course.folder(OWN) / "private" / "labels.txt", "1")
    reading = GUESSING.replace('print("Printed", case.secret)', 'open("private/labels.txt")')
    course.declaration(OWN).write_text(COOKBOOK.partition("def ")[0] + reading)
    with pytest.raises(UserError, match="FileNotFoundError.*cannot use the lesson's files"):
        said_by_release(course)


def test_millions_of_numbers_go_in_and_come_back(course, grade):
    course.declaration(OWN).write_text(
        COOKBOOK.partition("def ")[0] + 'def negated(X):\n    "Minus X."\n    return -X\n'
        "e = Exercise(negated, 1)\n"
        "e.cases(lambda rng: [Case('images', {'X': rng.random((2600, 784))})])"
    )
    said_by_release(course)
    submit(course, "right", answered(course, negated="negated = lambda X: 0 - X"), OWN)
    submit(course, "wrong", answered(course, negated="negated = abs"), OWN)
    results = grade(course, OWN).results
    assert [results[name].exercises["negated"].stage for name in results] == [
        "passed",
        "wrong value",
    ]
