"""nbgrader's Release and Collect, for its default exchange and for a course's own plugin."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeFactory, default

from marginlab_grader.course.folder import Course
from marginlab_grader.exchange.library import library_beside
from marginlab_grader.plumbing.errors import UserError


def run_marginlab(nbgraders: Any, *arguments: str) -> str:
    """Returns why it failed, if it did. It gets a process, since Formgrader's is the server."""
    command = [sys.executable, "-X", "utf8", "-m", "marginlab_grader", *arguments]
    done = subprocess.run(
        command, cwd=nbgraders.coursedir.root, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        return f"`marginlab {arguments[0]}` said: {done.stdout}{done.stderr}"
    nbgraders.log.info("%s", done.stderr + done.stdout)
    return ""


def install() -> None:
    make_release, make_collect = ExchangeFactory.ReleaseAssignment, ExchangeFactory.Collect
    ExchangeFactory.ReleaseAssignment = lambda *a, **named: _with_library(make_release(*a, **named))
    ExchangeFactory.Collect = lambda *a, **named: _keeping_attempts(make_collect(*a, **named))


def _with_library(release: Any) -> Any:
    start = release.start

    def start_with_library() -> None:
        try:
            course = Course.open(Path(release.coursedir.root))
            with library_beside(course, release.coursedir.assignment_id):
                start()
        except UserError as error:
            release.fail(str(error))

    release.start = start_with_library
    return release


def _keeping_attempts(collect: Any) -> Any:
    start, lesson = collect.start, collect.coursedir.assignment_id

    def run(*arguments: str) -> None:
        if why := run_marginlab(collect, *arguments):
            collect.fail(why)

    def from_inbound() -> None:
        if not (course_id := collect.coursedir.course_id):
            collect.fail("Set CourseDirectory.course_id in nbgrader_config.py.")
        run("collect", lesson, str(Path(collect.root, course_id, "inbound").resolve()))

    def through_submitted() -> None:
        run("status", lesson)  # first, since the plugin replaces whatever is in submitted/
        start()
        run("status", lesson)

    collect.start = from_inbound if type(collect) is default.ExchangeCollect else through_submitted
    return collect
