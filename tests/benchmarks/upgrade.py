"""A class of 3,000 that release 1.1 graded: its upgrade, and `export` before and after."""

import shutil
import statistics

from marginlab_grader.course.folder import Course
from tests.benchmarks.measuring import (
    earlier_release,
    handed_in,
    header,
    new_course,
    row,
    time_command,
)
from tests.support.courses import read_csv
from tests.support.notebooks import LESSON

SIZE, ROUNDS = 3000, 5
EXPORT = ["export", "--out", "marks.csv"]


def measure(folder):
    earlier = earlier_release("1.1", folder / "venv")
    old = new_course(earlier, folder / "old")
    handed_in(old, LESSON, SIZE)
    time_command(old, earlier, "grade")
    new = Course.open(shutil.copytree(old.root, folder / "new"))
    upgrading, _ = time_command(new, "marginlab", "status")
    turns = [
        (time_command(new, "marginlab", *EXPORT)[0], time_command(old, earlier, *EXPORT)[0])
        for _ in range(ROUNDS)
    ]
    now, then = map(statistics.median, zip(*turns, strict=True))
    header("upgrade", "export", "release 1.1", "ratio")
    row(f"{upgrading:.0f} s", f"{now:.2f} s", f"{then:.2f} s", f"{then / now:.2f}")
    yield "export: no slower than release 1.1", now <= then
    yield "the same marks", read_csv(new.root / "marks.csv") == read_csv(old.root / "marks.csv")
