"""Stopping an endless loop from inside the same process, on any system."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.02
OUT_OF_TIME = "ran out of time"


class OutOfTime(BaseException):
    """Not an Exception, so that an answer's `except Exception` lets it through."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block once it has used `seconds` of processor time."""
    thread = ctypes.c_ulong(threading.get_ident())
    deadline = time.process_time() + seconds
    finished = threading.Event()

    def watch() -> None:
        # Windows has no alarm signal. Raising again gets past most bare `except` clauses.
        while not finished.wait(POLL_SECONDS):
            if time.process_time() > deadline:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
