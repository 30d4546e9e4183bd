"""A held row, from `grade` to the LMS."""

import random

import pytest

from marginlab_grader.demo.students import simulated_notebook
from marginlab_grader.exports.export import export
from marginlab_grader.pages.feedback import write_feedback
from marginlab_grader.pages.report import write_report
from tests.support.courses import collect_zip, marginlab, mark_by_hand, read_csv, submitted
from tests.support.notebooks import LESSON, RIGHT, answering, blank, total
from tests.support.pages import page_of
from tests.support.sheets import canvas_rows, save

pytestmark = pytest.mark.slow

HELPED = answering(*RIGHT, predict="from helper import predict")
HELPER = "import numpy as np\npredict = lambda w, b, X: np.where(X @ w + b >= 0, 1, -1)"


def test_it_has_no_total_until_the_file_comes_or_a_person_decides(course, grade, tmp_path):
    flagged = answering(*RIGHT, count_mistakes="def check(): pass")
    collect_zip(course, {f"s_{n}_{n}_x.ipynb": HELPED if n < 3 else flagged for n in (1, 2, 3)})
    printed = marginlab("grade", cwd=course.root).stdout
    assert printed.count("helper.py did not come with it, nor is it installed: 1, 2.") == 1
    assert write_report(course, LESSON).read_text("utf-8").count("helper.py did not come") == 1
    write_feedback(course, [LESSON])
    assert "It is not a mark of 0" in page_of(course, "1")

    def exported(*how):
        notes = export(course, [LESSON], how[0], tmp_path / "out.csv", *how[1:])
        return read_csv(tmp_path / "out.csv"), "\n".join(notes)

    rows, notes = exported("csv")
    assert [(row["status"], row["total"], row["predict"]) for row in rows[:2]] == [
        ("held", "", "")
    ] * 2
    assert "3 of the 3 rows written carry a flag" in notes
    sheet = save(tmp_path / "sheet.csv", canvas_rows(dict.fromkeys("123", "Sim"), maximum="15"))
    rows, notes = exported("canvas", sheet)
    assert [row["Perceptron (901)"] for row in rows[1:]] == ["", "", "10"]
    assert "1 of the 1 rows written carry a flag:\n  s (3): it redefines check" in notes

    assert grade(course).graded_now == 2
    mark_by_hand(course, "1", "test_predict", 0.5)
    submitted(course, "2", LESSON).with_name("helper.py").write_text(HELPER)
    assert grade(course).graded_now == 1
    assert [(row["status"], row["total"]) for row in exported("csv")[0][:2]] == [
        ("graded", "10.5"),
        ("graded", "11"),
    ]


def test_a_class_of_ordinary_wrong_answers_has_no_held_row(graded_with):
    rng = random.Random(0)
    results = [graded_with(simulated_notebook(LESSON, blank(), rng, 0.3)).result for _ in range(25)]
    assert {result.status for result in results} == {"graded"}
    assert min(map(total, results)) < 3
