"""One job, as a worker process does it, here or on a cluster."""

import atexit
import os
import pickle
import threading
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from marginlab_grader.autograding.kept_tasks import KeptTasks
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.course.limits import Limits
from marginlab_grader.notebook.cells import Files
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.sandbox.launch import Sandbox

if TYPE_CHECKING:
    from marginlab_grader.autograding.grade import Autograded
    from marginlab_grader.autograding.lone_answers import LoneAnswer
    from marginlab_grader.autograding.task import Task
    from marginlab_grader.course.result import ExerciseResult


@cache
def _sandbox(owner: tuple[int, int], limits: Limits, course_root: str) -> Sandbox:
    sandbox = Sandbox(limits, [course_root, str(shipped_files())])
    atexit.register(sandbox.close)
    return sandbox


def own_sandbox(limits: Limits, course_root: str) -> Sandbox:
    """This thread's sandbox, kept warm between jobs."""
    return _sandbox((os.getpid(), threading.get_ident()), limits, course_root)


def warm_up(limits: Limits, course_root: str) -> None:
    own_sandbox(limits, course_root).start()


@lru_cache(maxsize=2)
def _unpack(kept: KeptTasks) -> list["Task"]:
    """The tasks are the instructor's own data. Nothing from a student is ever unpickled."""
    tasks: list[Task] = pickle.loads(kept.pickled())
    if tasks[0].grader != grader_digest():
        raise RuntimeError("a worker has another version of marginlab; install the same on all")
    return tasks


def do_job(
    kept: KeptTasks, content: bytes | None, files: Files, course_root: str, explain: bool
) -> "Autograded":
    from marginlab_grader.autograding import assignment  # while the sandbox starts

    tasks = _unpack(kept)
    run = assignment.explain_attempt if explain else assignment.grade_attempt
    return run(tasks, content, own_sandbox(tasks[0].limits, course_root), files)


def explain_answer(kept: KeptTasks, answer: "LoneAnswer", course_root: str) -> "ExerciseResult":
    from marginlab_grader.autograding.lone_answers import explain_alone

    tasks = _unpack(kept)
    return explain_alone(tasks, answer, own_sandbox(tasks[0].limits, course_root))
