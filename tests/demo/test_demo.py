"""`marginlab demo`."""

import random
import re

import pytest

from marginlab_grader.demo.course import run_demo
from marginlab_grader.demo.students import simulated_notebook
from marginlab_grader.plumbing.terminal import make_console
from tests.support.courses import marginlab, read_csv
from tests.support.notebooks import AUTOMATIC, LESSON, blank


@pytest.mark.slow
def test_the_demo_shows_what_it_says_and_can_be_run_again(tmp_path):
    demo = tmp_path / "demo"
    printed = marginlab("demo", cwd=tmp_path).stdout
    upload = read_csv(demo / "outbox" / LESSON / "upload.csv")
    assert {"", "0", "15"} < {list(row.values())[-1] for row in upload}
    rows = {row["student"]: row for row in read_csv(demo / "marks.csv")}
    statuses = {row["status"] for row in rows.values()}
    assert statuses == {"graded", "not yet marked", "unreadable", "missing"}
    assert [rows[each]["late_penalty"] for each in ("1005", "1006")] == ["3", ""]
    assert rows["1002"]["so_far"] == rows["1011"]["so_far"] != ""
    term = {row["student"]: row["total"] for row in read_csv(demo / "term.csv")}
    assert (term["1001"], term["1002"], term["1012"]) == ("15", "", "0")
    pairs = [(row["student_a"], row["student_b"]) for row in read_csv(demo / "similar.csv")]
    assert pairs == [("1003", "1008")]
    named = re.findall(r"(?m)^demo/\S+$", printed.partition("what to open")[2])
    report, marking, unlisted, _, _ = ((tmp_path / name).read_text("utf-8") for name in named)
    assert ("Simulated 08" in report, marking.count("<template>")) == (True, 4)
    assert re.search(r"look at +line 8: b = b \+ 2", unlisted)

    before = (demo / "marks.csv").read_bytes()
    run_demo(demo, make_console())
    assert (demo / "marks.csv").read_bytes() == before


def test_a_simulated_students_skill_decides_their_marks(marked):
    def points(skill):
        notebook = simulated_notebook(LESSON, blank(), random.Random(0), skill)
        return sum(filter(None, marked(notebook).result.scores.values()))

    assert points(0) < points(1) == AUTOMATIC
