"""Reading a child's replies, while holding it to the limits on time, memory and files."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from marginlab.checking.time_limit import OUT_OF_TIME
from marginlab_grader.course.limits import MEGABYTE, SMALLEST_FILE_BYTES, Limits
from marginlab_grader.sandbox.lines import Lines

POLL_SECONDS = 0.1
START_SECONDS = 120
BYTES_OF_A_PART = 12  # a float takes up to 26 in JSON, but a key allows three times the parts
PYTHONS_OWN_MB, PYTHONS_OWN_THREADS = 256, 8
OUT_OF_MEMORY = "used too much memory"
OUT_OF_ROOM = "wrote too much to files"
TOO_MANY = "started too many processes or threads"
ENDED = "ended or broke the Python process"
STOPS = (OUT_OF_TIME, OUT_OF_MEMORY, OUT_OF_ROOM, TOO_MANY, ENDED)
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
        self, pid: int, plans: IO[bytes], replies: Lines, scratch: Path, limits: Limits
    ) -> None:
        self._pid, self._plans, self._scratch, self._limits = pid, plans, scratch, limits
        self._lines = replies
        self._allowed = self._idle = self.seconds = 0.0
        self._cpu_at_start: float | None = None

    def close(self) -> None:
        with suppress(OSError):
            self._plans.close()
        self._lines.close()

    def send(self, steps: list[str]) -> None:
        """Each step is JSON."""
        self._plans.write(f"[{', '.join(steps)}]\n".encode())
        self._plans.close()

    def expect_results_of(self, parts: int) -> None:
        """Take replies that are long enough for a result with this many parts."""
        self._lines.longest = max(self._lines.longest, BYTES_OF_A_PART * parts)

    def start_clock(self, allowed: float) -> None:
        self._allowed, self._idle, self.seconds, self._cpu_at_start = allowed, 0.0, 0.0, None

    def reply(self) -> dict[str, Any]:
        """The next reply. It is JSON from the student's process, and is only ever data."""
        while True:
            asked = time.monotonic()
            if (line := self._lines.next(POLL_SECONDS)) is not None:
                break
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
        cpu = memory = threads = 0.0
        busy = False
        for member in family:
            with suppress(psutil.Error):
                cpu += sum(member.cpu_times()[:4])
                busy |= member.status() in NOT_IDLE
                memory += member.memory_info().rss
                threads += member.num_threads()
        if threads > self._limits.processes + PYTHONS_OWN_THREADS:  # where no kernel counts them
            raise Stopped(TOO_MANY)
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
