"""The processor time and the memory that a call takes."""

import time
import tracemalloc
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T], shortest: float = 0.0) -> tuple[T, float]:
    """The result of `work` and its mean processor time, repeating it for `shortest` seconds."""
    start, repeats = time.process_time(), 0
    while True:
        result, repeats = work(), repeats + 1
        if (spent := time.process_time() - start) >= shortest:
            return result, spent / repeats


def peak_bytes(work: Callable[[], object]) -> int:
    """The most memory that `work` holds at once."""
    tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        work()
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not tracing:
            tracemalloc.stop()
