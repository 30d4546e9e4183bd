"""Lines from a child's pipe, with a limit on the wait and on their length."""

import os
import queue
import select
import threading
import time
from contextlib import suppress
from typing import IO

from marginlab_grader.course.limits import MEGABYTE

LONGEST = 16 * MEGABYTE  # a longer line ends the run
PIPE_BYTES = 2**16
NAP_MILLISECONDS = 3


class ByPolling:
    """Waking for each of a run's hundred replies would cost a fifth of the run, so this naps."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._unread, self._is_open = pipe, bytearray(), True
        os.set_blocking(pipe.fileno(), False)
        self._waking = select.poll()
        self._waking.register(pipe, select.POLLIN)  # the child waits, after its first line

    def next(self, seconds: float) -> bytes | None:
        """The next line. It is None if none came in that time, and b"" once the pipe is closed."""
        deadline, searched = time.monotonic() + seconds, 0
        while not (end := self._unread.find(b"\n", searched) + 1):
            if not self._is_open or (searched := len(self._unread)) >= LONGEST:
                return b""
            if time.monotonic() > deadline:
                return None
            try:
                self._unread += (chunk := os.read(self._pipe.fileno(), PIPE_BYTES))
                self._is_open = bool(chunk)
            except BlockingIOError:
                self._waking.poll(NAP_MILLISECONDS)
        line = bytes(self._unread[:end])
        del self._unread[:end]
        self._waking.modify(self._pipe, select.POLLHUP)
        return line

    def close(self) -> None:
        self._pipe.close()


class ByAThread:
    """Only Linux is sure to wake a poll when a pipe closes, and Windows cannot poll one at all."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._lines: queue.Queue[bytes] = queue.Queue(maxsize=8)
        self._closed = False
        threading.Thread(target=self._read, args=(pipe,), daemon=True).start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._closed:
                self._lines.put(line := pipe.readline(LONGEST))
                if not line.endswith(b"\n"):
                    return

    def next(self, seconds: float) -> bytes | None:
        with suppress(queue.Empty):
            return self._lines.get(timeout=seconds)
        return None

    def close(self) -> None:
        self._closed = True
        with suppress(queue.Empty):  # frees the reader, if the queue was full
            while True:
                self._lines.get_nowait()


Lines = ByPolling | ByAThread
