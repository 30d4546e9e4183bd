"""Reading a child's replies, while holding it to the limits on time, memory and files."""

import json
import os
import queue
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from marginlab.checking.time_limit import OUT_OF_TIME
from marginlab_grader.course.limits import MEGABYTE, SMALLEST_FILE_BYTES, Limits

POLL_SECONDS = 0.1
MOST_REPLY_BYTES = 16 * MEGABYTE
PYTHONS_OWN_MB = 256
OUT_OF_MEMORY = "used too much memory"
OUT_OF_ROOM = "wrote too much to files"
ENDED = "ended or broke the Python process"
STOPS = (OUT_OF_TIME, OUT_OF_MEMORY, OUT_OF_ROOM, ENDED)
# Runnable, or waiting for a disk: on a busy machine, neither is the student's doing.
NOT_IDLE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Stopped(Exception):
    """The run cannot go on. The text completes the sentence "It …"."""


def _share_of_memory(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        memory = process.memory_full_info()
        return getattr(memory, "pss", memory.uss)
    with suppress(psutil.Error):  # a process can hide its pages, but not their number
        return process.memory_info().rss
    return 0


class Child:
    def __init__(
        self, pid: int, plans: IO[bytes], replies: IO[bytes], scratch: Path, limits: Limits
    ) -> None:
        self._pid, self._plans, self._scratch, self._limits = pid, plans, scratch, limits
        self._lines: queue.Queue[bytes] = queue.Queue(maxsize=8)
        self._closed = False
        self._allowed = self._idle = self.seconds = 0.0
        self._cpu_at_start: float | None = None
        # Windows cannot wait on a pipe with a timeout, so a thread reads it.
        threading.Thread(target=self._read, args=(replies,), daemon=True).start()

    def _read(self, replies: IO[bytes]) -> None:
        with replies:
            while not self._closed:
                line = replies.readline(MOST_REPLY_BYTES)
                self._lines.put(line)
                if not line.endswith(b"\n"):
                    return

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self._plans.close()
        with suppress(queue.Empty):  # frees the reader, if the queue was full
            while True:
                self._lines.get_nowait()

    def send(self, plan: list[dict[str, Any]]) -> None:
        self._plans.write(json.dumps(plan).encode() + b"\n")
        self._plans.close()

    def start_clock(self, allowed: float) -> None:
        self._allowed, self._idle, self.seconds, self._cpu_at_start = allowed, 0.0, 0.0, None

    def reply(self) -> dict[str, Any]:
        """The next reply. It is JSON from the student's process, and is only ever data."""
        while True:
            asked = time.monotonic()
            try:
                line = self._lines.get(timeout=POLL_SECONDS)
                break
            except queue.Empty:
                self._enforce_limits()
        self.seconds += min(time.monotonic() - asked, POLL_SECONDS)
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            raise Stopped(ENDED) from None

    def _enforce_limits(self) -> None:
        """Charge processor time, and time asleep; never time spent queueing for a processor."""
        try:
            process = psutil.Process(self._pid)
            family = [process, *process.children(recursive=True)]
        except psutil.Error:
            raise Stopped(ENDED) from None
        cpu = memory = 0.0
        busy = False
        for member in family:
            with suppress(psutil.Error):
                cpu += sum(member.cpu_times()[:4])
                busy |= member.status() in NOT_IDLE
                memory += member.memory_info().rss
        if self._cpu_at_start is None:
            self._cpu_at_start = cpu
        # Windows calls every process running, so there only the lack of progress tells.
        stalled = os.name == "nt" and cpu - self._cpu_at_start + self._idle <= self.seconds
        if stalled or not busy:
            self._idle += POLL_SECONDS
        self.seconds = max(self.seconds, cpu - self._cpu_at_start + self._idle)
        if self.seconds > self._allowed:
            raise Stopped(OUT_OF_TIME)
        most = (self._limits.memory_mb + PYTHONS_OWN_MB) * MEGABYTE
        # The quick sum counts a page once for each fork that shares it.
        if memory > most and sum(map(_share_of_memory, family)) > most:
            raise Stopped(OUT_OF_MEMORY)
        self.enforce_file_limit()

    def enforce_file_limit(self) -> None:
        room = self._limits.file_mb * MEGABYTE + SMALLEST_FILE_BYTES
        folders = [self._scratch]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    room -= max(entry.stat(follow_symlinks=False).st_size, SMALLEST_FILE_BYTES)
                    if room < 0:
                        raise Stopped(OUT_OF_ROOM)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(Path(entry.path))
