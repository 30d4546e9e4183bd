"""A seccomp filter for what Landlock lets through, and the requests that it passes to us.

It is assembled here because libseccomp is a system library, which pip cannot install.
"""

import ctypes
import errno
import fcntl
import os
import platform
import re
import socket
import struct
from contextlib import suppress
from dataclasses import dataclass

import psutil

from marginlab_grader.sandbox.linux.privileges import libc
from marginlab_grader.sandbox.linux.syscalls import FIRST_UNKNOWN, MACHINES, NUMBERS

LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT = 0, 4, 16
ALLOW, ASK, FAIL, KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
REFUSE, UNKNOWN = FAIL | errno.EPERM, FAIL | errno.ENOSYS
SET_MODE_FILTER, NEW_LISTENER, CARRY_ON = 1, 8, 1
RECEIVE, RESPOND = 0xC0502100, 0xC0182101
FIRST_THAT_CARRIES_ON = (5, 5)  # an older Linux can pass us a request, but not let it go ahead
WHOLE = 0xFFFFFFFF

STARTING = ("clone", "clone3", "fork", "vfork")
SIGNALLING = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
# These two have an argument's number, a mask for it, and values.
ALLOWED_ONLY_WITH = {
    "socketpair": (1, 0xF, [int(socket.SOCK_STREAM)]),  # asyncio needs one, and it reaches nobody
    "prlimit64": (0, WHOLE, [0]),
    "sched_setaffinity": (0, WHOLE, [0]),
}
# Before its third version, Landlock let a file be emptied if it was not opened for writing.
EMPTYING = os.O_ACCMODE | os.O_TRUNC, [os.O_RDONLY | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC]
REFUSED_ONLY_WITH = {
    "open": (1, *EMPTYING),
    "openat": (2, *EMPTYING),
    # These name a process that the kernel is to signal.
    "fcntl": (1, WHOLE, [8, 15]),  # F_SETOWN, F_SETOWN_EX
    "ioctl": (1, WHOLE, [0x8901, 0x8902]),  # FIOSETOWN, SIOCSPGRP
}

Instruction = tuple[int, int, int, int]


def _rule(call: str, can_ask: bool, checks_signals: bool) -> list[Instruction]:
    """Every call in NUMBERS that has no other rule is refused."""
    if call in ALLOWED_ONLY_WITH:
        return _by_argument(*ALLOWED_ONLY_WITH[call], then=ALLOW, otherwise=REFUSE)
    if call in REFUSED_ONLY_WITH:
        return _by_argument(*REFUSED_ONLY_WITH[call], then=REFUSE, otherwise=ALLOW)
    verdict = REFUSE
    if call in STARTING:
        verdict = ASK if can_ask else ALLOW
    elif call in SIGNALLING:
        verdict = ASK if can_ask and checks_signals else ALLOW
    elif call == "openat2":  # its flags are out of a filter's reach
        verdict = UNKNOWN
    return [(RETURN, 0, 0, verdict)]


def _by_argument(
    argument: int, mask: int, values: list[int], then: int, otherwise: int
) -> list[Instruction]:
    code = [(LOAD, 0, 0, ARGUMENTS_AT + 8 * argument), (AND, 0, 0, mask)]
    for value in values:
        code += [(IF_EQUAL, 0, 1, value), (RETURN, 0, 0, then)]
    return [*code, (RETURN, 0, 0, otherwise)]


def program(can_ask: bool, checks_signals: bool) -> bytes:
    """The filter in classic BPF."""
    column, architecture = MACHINES[platform.machine()]
    code = [(LOAD, 0, 0, ARCHITECTURE_AT), (IF_EQUAL, 1, 0, architecture), (RETURN, 0, 0, KILL)]
    code += [(LOAD, 0, 0, NUMBER_AT), (IF_AT_LEAST, 0, 1, FIRST_UNKNOWN), (RETURN, 0, 0, UNKNOWN)]
    for call, numbers in NUMBERS.items():
        if (number := numbers[column]) is not None:
            rule = _rule(call, can_ask, checks_signals)
            code += [(IF_EQUAL, 0, len(rule), number), *rule]
    return b"".join(struct.pack("HBBI", *line) for line in [*code, (RETURN, 0, 0, ALLOW)])


def install(checks_signals: bool) -> list[int]:
    """Filter this process, if it can be. Returns the descriptor for its requests, if it has one.

    A process can have one listener only, and WSL2 may have taken that.
    """
    if platform.machine() not in MACHINES or ctypes.sizeof(ctypes.c_void_p) != 8:
        return []
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    if version >= FIRST_THAT_CARRIES_ON:
        listener = load(program(True, checks_signals), NEW_LISTENER)
        if listener >= 0:
            return [listener]
    load(program(False, checks_signals), 0)
    return []


def load(instructions: bytes, flags: int) -> int:
    code = ctypes.create_string_buffer(instructions)
    header = struct.pack("HP", len(instructions) // 8, ctypes.addressof(code))
    return int(libc.syscall(_number("seccomp"), SET_MODE_FILTER, flags, header))


def _number(call: str) -> int | None:
    return NUMBERS[call][MACHINES[platform.machine()][0]]


@dataclass
class Requests:
    """Answers the system calls that the filter passes up from one run's processes."""

    group: int
    most_running: float
    running: int = 0  # or fewer, since some may have ended

    def answer(self, listener: int) -> None:
        request = bytearray(80)
        with suppress(OSError):  # the process that asked has gone
            fcntl.ioctl(listener, RECEIVE, request)
            call, target = struct.unpack_from("i12xi", request, 16)
            if call in map(_number, STARTING):
                error = self._why_not_start()
            else:
                error = self._why_not_signal(target)
            reply = struct.pack("qiI", 0, -error, 0 if error else CARRY_ON)
            fcntl.ioctl(listener, RESPOND, bytes(request[:8]) + reply)

    def _why_not_start(self) -> int:
        if self.running >= self.most_running:
            self.running = -1  # the run's own first thread
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    self.running += process.num_threads()
        if self.running >= self.most_running:
            return errno.EAGAIN
        self.running += 1
        return 0

    def _why_not_signal(self, target: int) -> int:
        """As `kill` has it, 0 is the caller's own group, and a negative number is a group too."""
        try:
            group = os.getpgid(target) if target > 0 else -target or self.group
        except ProcessLookupError:
            return errno.ESRCH
        return 0 if group == self.group else errno.EPERM
