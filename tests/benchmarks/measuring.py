"""Timing commands, and printing Markdown tables. A benchmark yields (target, whether it is met)."""

import io
import random
import subprocess
import sysconfig
import tarfile
import time
import venv
from contextlib import suppress

import psutil

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.demo.students import simulated_notebook
from marginlab_grader.notebook.sources import read_source
from tests.support.courses import ACTIVATED, BIN, submit
from tests.support.notebooks import add, code

SKILL = 0.75
RELEASES = {"1.1": "7616961"}


def simulated_class(lesson, size, released):
    """The same answers for any release's notebook."""
    rng = random.Random(lesson)
    for number in range(size):
        notebook = simulated_notebook(lesson, released, rng, SKILL)
        yield add(notebook, "setup", code(f"print('simulated student {number}')"))


def handed_in(course, lesson, size):
    notebooks = list(simulated_class(lesson, size, read_source(course.released(lesson))))
    for number, notebook in enumerate(notebooks):
        submit(course, f"s{number}", notebook, lesson)
    return notebooks


def earlier_release(name, folder):
    """The `marginlab` command of that release, in a venv of its own with today's libraries."""
    venv.create(folder)
    archive = subprocess.check_output(["git", "archive", RELEASES[name]], cwd=shipped_files())
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "src", filter="data")
    paths = [folder / "src" / "lib", folder / "src" / "grader", sysconfig.get_path("purelib")]
    (site,) = folder.glob("lib/python*/site-packages")
    (site / "paths.pth").write_text("".join(f"{path}\n" for path in paths))
    script = (BIN / "marginlab").read_text().partition("\n")[2]
    command = folder / "bin" / "marginlab"
    command.write_text(f"#!{folder / 'bin' / 'python'}\n{script}")
    command.chmod(0o755)
    return command


def new_course(command, root):
    subprocess.run([BIN / command, "init", root], check=True, stdout=subprocess.DEVNULL)
    return Course.open(root)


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


def header(*titles):
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
