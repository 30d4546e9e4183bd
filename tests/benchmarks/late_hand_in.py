"""One changed submission in a class of 300, beside release 1.1."""

import statistics

from marginlab_grader.notebook.sources import read_source
from tests.benchmarks.measuring import (
    earlier_release,
    handed_in,
    header,
    new_course,
    row,
    time_command,
)
from tests.benchmarks.week import floor_seconds
from tests.support.courses import submit, submitted
from tests.support.notebooks import LESSON

SIZE, ROUNDS = 300, 9


def measure(folder):
    commands = ["marginlab", earlier_release("1.1", folder / "venv")]
    courses = [new_course(each, folder / str(at)) for at, each in enumerate(commands)]
    for command, course in zip(commands, courses, strict=True):
        handed_in(course, LESSON, SIZE)
        time_command(course, command, "grade")
    seconds = [[], []]
    for number in range(1, ROUNDS + 1):
        for command, course, took in zip(commands, courses, seconds, strict=True):
            submit(course, "s0", read_source(submitted(course, f"s{number}", LESSON)))
            took.append(time_command(course, command, "grade")[0])
    now, then = map(statistics.median, seconds)
    idle = time_command(courses[0], "marginlab", "grade")[0]
    floor = floor_seconds(courses[0], LESSON, [read_source(submitted(courses[0], "s0", LESSON))])
    header("grade", "release 1.1", "ratio", "with nothing changed", "floor")
    row(f"{now:.2f} s", f"{then:.2f} s", f"{then / now:.2f}", f"{idle:.2f} s", f"{floor:.2f} s")
    yield "one hand-in: no slower than release 1.1", now <= then
