"""Stopping an endless loop from inside the same process, on any system."""

import ctypes
import itertools
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

POLL_SECONDS = 0.02
CLOCK_SHARE = 1.5  # on the clock it may take this much longer, as the machine may be busy
OUT_OF_TIME = "ran out of time"
# Only a signal cuts a sleep short. On Windows, only the signal of Ctrl+C does.
ALARM = getattr(signal, "SIGALRM", signal.SIGINT)


class OutOfTime(BaseException):
    """Not an Exception, so that an answer's `except Exception` lets it through."""


def _raise_on_a_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise OutOfTime
    return _raise_on_a_line


@contextmanager
def time_limit(seconds: float, clock_share: float = CLOCK_SHARE) -> Iterator[None]:
    """Raise OutOfTime in the block once it has used `seconds` of processor time, or slept."""
    thread, finished, expired = threading.get_ident(), threading.Event(), threading.Event()
    cpu_end, clock_end = time.process_time() + seconds, time.monotonic() + clock_share * seconds
    by_signal = thread == threading.main_thread().ident  # no other thread receives any
    tracer, stops = sys.gettrace(), itertools.count()

    def stop(number: int, frame: FrameType | None) -> None:
        if not expired.is_set():  # the Stop button, or a limit around this one
            if callable(previous):
                previous(number, frame)
            return
        if finished.is_set():
            return
        if next(stops):  # a bare `except` has caught it, so raise from its own line too
            sys.settrace(lambda *_: None)
            while frame:
                if frame.f_globals.get("__name__") == "__main__" and frame is not caller:
                    frame.f_trace = _raise_on_a_line
                frame = None if frame is caller else frame.f_back
        raise OutOfTime

    def watch() -> None:
        left = seconds
        while not finished.wait(max(left / 2, POLL_SECONDS)):
            left = min(cpu_end - time.process_time(), clock_end - time.monotonic())
            if left <= 0:
                expired.set()
                _interrupt(thread, by_signal)

    caller = sys._getframe(2)  # past contextmanager's
    previous = signal.signal(ALARM, stop) if by_signal else None
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        sys.settrace(tracer)
        if by_signal:
            signal.signal(ALARM, previous or signal.SIG_DFL)


def _interrupt(thread: int, by_signal: bool) -> None:
    if not by_signal:
        target = ctypes.c_ulong(thread)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(OutOfTime))
    elif hasattr(signal, "pthread_kill"):
        signal.pthread_kill(thread, ALARM)
    else:
        signal.raise_signal(ALARM)
