"""Timing commands, and printing Markdown tables. A benchmark yields (target, whether it is met)."""

import random
import subprocess
import time
from contextlib import suppress

import psutil

from marginlab_grader.demo.students import simulated_notebook
from tests.support.courses import ACTIVATED, BIN
from tests.support.notebooks import add, blank, code

SKILL = 0.75


def simulated_class(lesson, size):
    rng, released = random.Random(lesson), blank(lesson)
    for number in range(size):
        notebook = simulated_notebook(lesson, released, rng, SKILL)
        yield add(notebook, "setup", code(f"print('simulated student {number}')"))


def seconds_for(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def time_command(course, program, *arguments):
    """Seconds on the clock, start-up included, and the peak megabytes of the first process."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([BIN / program, *arguments], cwd=course.root, env=ACTIVATED, **quiet) as job:
        while job.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, job.memory_info().rss)
            time.sleep(0.02)
    assert job.returncode == 0, f"{program} {arguments} failed"
    return time.perf_counter() - start, peak / 2**20


def stock_seconds(course, command, lesson, sample, size):
    """What stock nbgrader would take for `size` students. Its start-up is counted once."""
    whole, start_up = (time_command(course, "nbgrader", command, lesson)[0] for _ in range(2))
    return start_up + (whole - start_up) * size / sample


def header(*titles):
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
