"""Letting `multiprocessing` work without /dev/shm, which other programs and students share."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing
import os
from multiprocessing import heap, synchronize
from types import SimpleNamespace
from typing import Any

from marginlab_grader.sandbox.linux.privileges import libc

MOST_WORKERS = 8  # of a pool that is not told how many, so that it stays within the limit
_pages: list[mmap.mmap] = []


def keep_them_private() -> None:
    """A semaphore then lies in memory that only this process and its forks can see."""
    multiprocessing.set_start_method("fork")
    # So that the notebook may still choose for itself, as it could in a kernel.
    vars(multiprocessing)["set_start_method"] = lambda method, force=False: None
    vars(synchronize)["_multiprocessing"] = SimpleNamespace(SemLock=_unnamed_semaphore)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    cores = min(os.cpu_count() or 1, MOST_WORKERS)
    os.cpu_count = lambda: cores


def _unnamed_semaphore(kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
    _pages.append(mmap.mmap(-1, mmap.PAGESIZE))
    address = ctypes.addressof(ctypes.c_char.from_buffer(_pages[-1]))
    libc.sem_init(ctypes.c_void_p(address), 1, value)
    return _multiprocessing.SemLock._rebuild(address, kind, most, None)
