"""Running a command in a fork that is killed, or whose disk fills, before one of its writes."""

import os
import resource
import shutil
import signal
import sqlite3
import sys
from contextlib import suppress
from itertools import count

from marginlab_grader.cli.commands import app

WRITES = {"os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir"}


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    """The kernel then refuses every byte, from SQLite too."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def interrupted(root, arguments, at, how=kill):
    """What the command printed, and whether it got as far as write number `at`."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            sys.stdout = sys.stderr = os.fdopen(writing, "w", encoding="utf-8", buffering=1)
            os.chdir(root)
            _count_writes(root, at, how)
            with suppress(OSError, sqlite3.Error):  # the command line makes one line of these
                app(list(map(str, arguments)), standalone_mode=False)
            print("\1", flush=True)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as pipe:
        said = pipe.read()
    _, status = os.waitpid(child, 0)
    assert "\1" in said or os.WIFSIGNALED(status), f"It ended in a traceback: {said}"
    return said, "\0" in said


def _count_writes(root, at, how):
    writes, connect = count(), sqlite3.connect

    def before_a_write():
        if next(writes) == at:
            print("\0", flush=True)
            how()

    def audit(event, given):
        is_write = event in WRITES or (event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR))
        is_there = event == "os.mkdir" and os.access(given[0], os.F_OK)
        if is_write and not is_there and (root / str(given[0])).is_relative_to(root):
            before_a_write()

    def traced(*given, **options):
        database = connect(*given, **options)
        database.set_trace_callback(lambda sql: sql == "COMMIT" and before_a_write())
        return database

    sys.addaudithook(audit)
    sqlite3.connect = traced


def copy_course(root, copy):
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(root, copy)
