"""The instructor's commands on lesson 1, as the class grows."""

import random
import statistics

from tests.benchmarks.measuring import header, new_course, row, time_command
from tests.support import copying
from tests.support.courses import zip_bytes
from tests.support.notebooks import LESSON, as_bytes

SMALL, LARGE = 300, 3000
MOST_TIMES, MOST_MEGABYTES = 11, 500
STEPS = [
    ["collect", LESSON, "in.zip"],
    ["grade"],
    ["mark", LESSON, "--markers", "A,B", "--out", "pages"],
    ["feedback"],
    ["report"],
    ["similar", LESSON, "--out", "similar.csv"],
    ["export", "--out", "marks.csv"],
    ["status"],
]


def week(folder, size):
    """The seconds and the megabytes of each step."""
    course, rng = new_course("marginlab", folder), random.Random(size)
    works = copying.independent_class(size, rng)
    copying.plant_copies(works, rng)
    files = {
        f"s_{n}_{n}_x.ipynb": as_bytes(copying.as_notebook(work)) for n, work in enumerate(works, 1)
    }
    (course.root / "in.zip").write_bytes(zip_bytes(files))
    return {words[0]: time_command(course, "marginlab", *words) for words in STEPS}


def measure(folder):
    # A machine's speed drifts, so the short week is run on both sides of the long one.
    before, large, after = (
        week(folder / str(turn), size) for turn, size in enumerate([SMALL, LARGE, SMALL])
    )
    header("command", SMALL, LARGE, "ratio", f"memory at {LARGE}")
    for step, (many, megabytes) in large.items():
        few = statistics.mean([before[step][0], after[step][0]])
        row(step, f"{few:.1f} s", f"{many:.1f} s", f"{many / few:.1f}", f"{megabytes:.0f} MB")
        yield f"{step}: at most {MOST_TIMES} times as long", many / few <= MOST_TIMES
        yield f"{step}: under {MOST_MEGABYTES} MB", megabytes < MOST_MEGABYTES
