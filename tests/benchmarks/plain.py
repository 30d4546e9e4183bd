"""nbgrader's own ps1 with 100 submissions, graded here and by stock nbgrader."""

import shutil
from pathlib import Path

import nbgrader

from marginlab_grader.course.folder import Course
from tests.benchmarks.measuring import header, new_course, row, time_command
from tests.support.courses import STOCK_CONFIG, auto_scores

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
SIZE, TARGET = 100, 10


def measure(folder):
    ours = new_course("marginlab", folder / "ours")
    shutil.copytree(GUIDE / "source" / "ps1", ours.folder("ps1"))
    for number in range(SIZE):
        work = GUIDE / "submitted" / ("hacker", "bitdiddle")[number % 2] / "ps1"
        shutil.copytree(work, ours.root / "submitted" / f"s{number}" / "ps1")
    stock = Course.open(shutil.copytree(ours.root, folder / "stock"))
    (stock.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    time_command(stock, "nbgrader", "generate_assignment", "ps1")
    now = time_command(ours, "marginlab", "grade", "ps1")[0]
    then = time_command(stock, "nbgrader", "autograde", "ps1")[0]
    header("marginlab", "stock", "ratio")
    row(f"{now:.1f} s", f"{then:.0f} s", f"{then / now:.0f}")
    yield f"ps1: {TARGET} times stock", then / now >= TARGET
    marks = [
        {student: sum(filter(None, scores.values())) for student, scores in each.items()}
        for each in (auto_scores(ours, "ps1"), auto_scores(stock, "ps1"))
    ]
    yield "ps1: the same marks", marks[0] == marks[1]
