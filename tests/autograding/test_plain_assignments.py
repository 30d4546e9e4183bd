"""nbgrader's own example course, read from its package."""

import json
import shutil
import zipfile
from pathlib import Path

import nbgrader as nbgrader_package
import pytest

from marginlab_grader.course.folder import Course
from marginlab_grader.exports.export import export
from marginlab_grader.pages.explain import explain_marks
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.sandbox import protections
from tests.support.courses import (
    STOCK_CONFIG,
    class_standing,
    collect_zip,
    nbgrader,
    open_gradebook,
    read_csv,
    submitted,
)
from tests.support.notebooks import total
from tests.support.own import said_by_release
from tests.support.pages import code_in
from tests.support.tiny import work

pytestmark = pytest.mark.slow

GUIDE = Path(nbgrader_package.__file__).parent / "docs" / "source" / "user_guide"
STUDENTS = ("bitdiddle", "hacker")


@pytest.fixture
def course(course):
    shutil.copytree(GUIDE / "source" / "ps1", course.folder("ps1"))
    return course


def work_of(student, name):
    return (GUIDE / "submitted" / student / "ps1" / name).read_bytes()


def by_place(course):
    with open_gradebook(course) as book:
        return {
            (student, notebook.name, grade.name): grade.auto_score
            for student in STUDENTS
            for notebook in book.find_submission("ps1", student).notebooks
            for grade in notebook.grades
        }


def test_it_gets_nbgraders_marks_and_goes_through_every_command(course, grade, tmp_path):
    stock = Course.open(shutil.copytree(course.root, tmp_path / "stock"))
    (stock.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    shutil.copytree(GUIDE / "submitted", stock.root / "submitted", dirs_exist_ok=True)
    for command in ("generate_assignment", "autograde"):
        nbgrader(command, "ps1", cwd=stock.root)

    assert said_by_release(course, "ps1") == "ps1 ships with jupyter.png."
    names = [
        name.partition("/")[2] for name in zipfile.ZipFile(tmp_path / "students.zip").namelist()
    ]
    assert {"ps1/problem1.ipynb", "ps1/problem2.ipynb", "ps1/jupyter.png"} == set(names)
    files = {
        f"{s}/{n}": work_of(s, f"problem{k}.ipynb")
        for s in STUDENTS
        for k, n in [(1, "b.ipynb"), (2, "a.ipynb")]
    }
    collect_zip(course, files, "ps1")
    grade(course, "ps1")
    assert by_place(course) == by_place(stock)
    assert {0, None} < set(by_place(course).values())
    assert grade(course, "ps1").graded_now == 0

    write_feedback(course, ["ps1"]), write_report(course, "ps1")
    page = (course.root / "feedback/bitdiddle/ps1/ps1.html").read_text("utf-8")
    assert "def squares" in "".join(code_in(page))
    assert "NotImplementedError" in page and "HIDDEN" not in page
    export(course, ["ps1"], "csv", tmp_path / "marks.csv")
    assert [row["max"] for row in read_csv(tmp_path / "marks.csv")] == ["13", "13"]
    assert "by the grader" in "".join(explain_marks(course, "ps1", "hacker"))


def test_a_notebook_that_is_missing_or_damaged_costs_only_itself(course, grade):
    first, second = (work_of("hacker", f"problem{n}.ipynb") for n in (1, 2))
    files = {"a/problem1.ipynb": first, "b/problem1.ipynb": first, "b/problem2.ipynb": second[:99]}
    collect_zip(course, files | {"c/problem2.ipynb": second}, "ps1")
    results = grade(course, "ps1").results
    assert total(results["a"]) == total(results["b"]) > total(results["c"])
    assert "problem2: it was not handed in" in results["a"].flags
    assert "problem1: it was not handed in" in results["c"].flags
    assert (results["a"].scores["part-a"], results["b"].scores["part-a"]) == (0, None)
    assert "cut short" in results["b"].flags[0]


def test_a_last_notebook_with_no_tests_raises_no_alarm(tiny):
    source = json.loads((tiny.root / "solutions/hw1/hw1.ipynb").read_bytes())
    essay = json.dumps(source | {"cells": [source["cells"][-1]]}).replace('"essay"', '"report"')
    tiny.write("solutions/hw1/report.ipynb", essay)
    tiny.collect({"a_1_1_hw1.ipynb": work(7), "a_1_2_report.ipynb": essay})
    assert "protections" not in tiny.run("grade")
    result = json.loads((tiny.root / "autograded/1/hw1/result.json").read_bytes())
    assert result["protections"] == list(protections.ALL)


def test_cells_of_one_id_in_two_notebooks_keep_their_own_marks(course, grade):
    shutil.copy(course.source("ps1", "problem1"), course.source("ps1", "problem3"))
    for student, name in [("hacker", "problem1.ipynb"), ("bitdiddle", "problem3.ipynb")]:
        write_atomically(
            submitted(course, "a", "ps1").with_name(name), work_of(student, "problem1.ipynb")
        )
    scores = grade(course, "ps1").results["a"].scores
    assert scores["problem1/correct_squares"] != scores["problem3/correct_squares"]
    assert class_standing(course, "ps1").students[0].status == "not yet marked"


def test_autotest_lines_become_tests_once(course, grade):
    shutil.copytree(GUIDE / "source" / "ps1_autotest", course.folder("ps2"))
    with pytest.raises(UserError, match="AUTOTEST lines, but the course has no autotests.yml"):
        said_by_release(course, "ps2")
    shutil.copy(GUIDE / "autotests.yml", course.root)
    source = course.source("ps2", "problem1").read_bytes()
    said_by_release(course, "ps2")
    released = course.released("ps2", "problem1").read_text("utf-8")
    assert "sha1" in released and "AUTOTEST" not in released
    assert course.source("ps2", "problem1").read_bytes() == source
    files = {"right/problem1.ipynb": source, "blank/problem1.ipynb": released}
    collect_zip(course, files, "ps2")
    results = grade(course, "ps2").results
    assert [results[each].scores["correct_squares"] for each in ("right", "blank")] == [1, 0]
