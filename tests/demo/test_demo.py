"""`marginlab demo`."""

import random
import re

import pytest

from marginlab_grader.demo.students import simulated_notebook
from tests.support.courses import marginlab, read_csv
from tests.support.notebooks import AUTOMATIC, LESSON, blank


@pytest.mark.slow
def test_the_demo_grades_right_partly_right_and_blank_notebooks(tmp_path):
    printed = marginlab("demo", cwd=tmp_path).stdout
    points = {float(each) for each in re.findall(r"([\d.]+) of 11", printed)}
    assert {0, 11} < points
    statuses = {row["status"] for row in read_csv(tmp_path / "demo" / "marks.csv")}
    assert statuses == {"graded", "not yet marked", "unreadable"}
    assert len(list(tmp_path.glob("demo/feedback/*/*/*.html"))) == 12
    assert "simulated" in (tmp_path / "demo/reports/01_perceptron.html").read_text("utf-8")


def test_a_simulated_students_skill_decides_their_marks(marked):
    def points(skill):
        notebook = simulated_notebook(LESSON, blank(), random.Random(0), skill)
        return sum(filter(None, marked(notebook).result.scores.values()))

    assert points(0) < points(1) == AUTOMATIC
