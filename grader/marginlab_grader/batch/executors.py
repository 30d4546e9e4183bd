"""Where jobs run: in processes on this machine, or on a Dask cluster."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from marginlab_grader.batch import worker
from marginlab_grader.course.folder import Course
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.installed import grader_digest


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    """A worker leaves Ctrl+C to the command, and ends when the command does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # a task is many objects, and a job makes few cycles

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


class _InThisProcess(Executor):
    """Starting a worker takes several times as long as one late hand-in."""

    def submit(self, job: Any, /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(job(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def local_pool(course: Course, jobs: int) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many jobs it runs at once."""
    if jobs == 1:
        worker.warm_up(course.limits, str(course.root))
        yield _InThisProcess(), 1
        return
    others = set(multiprocessing.active_children())
    # A fork need not import anything, but is safe only on Linux and with no other thread.
    if may_fork := sys.platform == "linux" and threading.active_count() == 1:
        importlib.import_module("marginlab_grader.autograding.assignment")
        grader_digest()
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker)
    try:
        for _ in range(jobs):  # they warm up while this process makes the task
            pool.submit(worker.warm_up, course.limits, str(course.root))
        yield pool, jobs
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        raise
    finally:
        # Debian 12's Python would wait for ever to send a job to killed workers (gh-94777).
        if sys.version_info[:3] < (3, 11, 5):
            pool._call_queue._reader.close()  # type: ignore[attr-defined]
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Jobs carry their own bytes, so the workers need marginlab and no shared disk."""
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask: run `pip install distributed`.") from None
    try:
        client = Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise UserError(f"The Dask scheduler at {address} has no workers.")
        yield client.get_executor(pure=False), threads
