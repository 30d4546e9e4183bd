"""A seccomp filter for what Landlock lets through, and the counting of new processes.

It is assembled here because libseccomp is a system library, which pip cannot install.
"""

import ctypes
import errno
import fcntl
import platform
import socket
import struct
from contextlib import suppress
from functools import cache

from marginlab_grader.sandbox.linux.syscalls import FIRST_UNKNOWN, MACHINES, NUMBERS

LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT = 0, 4, 16
ALLOW, ASK, FAIL, KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
SET_MODE_FILTER, NEW_LISTENER, CARRY_ON = 1, 8, 1
RECEIVE, RESPOND = 0xC0502100, 0xC0182101
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38
CAP_DAC_READ_SEARCH, CAPABILITY_VERSION = 2, 0x20080522

COUNTED = ("clone", "clone3", "fork", "vfork")
# Allowed only when (argument & mask) == value. asyncio needs a stream pair, which reaches nobody.
CONDITIONAL = {
    "socketpair": (1, 0xF, int(socket.SOCK_STREAM)),
    "prlimit64": (0, 0xFFFFFFFF, 0),
    "sched_setaffinity": (0, 0xFFFFFFFF, 0),
}

_libc = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, value: int) -> None:
    _libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def drop_privileges() -> None:
    """Root keeps only the right to read, in case another user owns the Python that it runs."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
    sets = (ctypes.c_uint32 * 6)()
    _libc.capget(header, sets)
    kept = sets[0] & 1 << CAP_DAC_READ_SEARCH
    if _libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "could not drop capabilities")


@cache
def program(count_processes: bool) -> bytes:
    """The filter in classic BPF. Every call in NUMBERS that has no rule above is refused."""
    column, architecture = MACHINES[platform.machine()]
    refuse = (RETURN, 0, 0, FAIL | errno.EPERM)
    code = [(LOAD, 0, 0, ARCHITECTURE_AT), (IF_EQUAL, 1, 0, architecture), (RETURN, 0, 0, KILL)]
    code += [(LOAD, 0, 0, NUMBER_AT), (IF_AT_LEAST, 0, 1, FIRST_UNKNOWN)]
    code += [(RETURN, 0, 0, FAIL | errno.ENOSYS)]
    for name, numbers in NUMBERS.items():
        rule = [refuse]
        if name in COUNTED:
            rule = [(RETURN, 0, 0, ASK if count_processes else FAIL | errno.EAGAIN)]
        elif name in CONDITIONAL:
            argument, mask, value = CONDITIONAL[name]
            rule = [(LOAD, 0, 0, ARGUMENTS_AT + 8 * argument), (AND, 0, 0, mask)]
            rule += [(IF_EQUAL, 0, 1, value), (RETURN, 0, 0, ALLOW), refuse]
        if (number := numbers[column]) is not None:
            code += [(IF_EQUAL, 0, len(rule), number), *rule]
    return b"".join(struct.pack("HBBI", *line) for line in [*code, (RETURN, 0, 0, ALLOW)])


def install() -> list[int] | None:
    """Filter this process. Returns the descriptor to count on, if any; None if it cannot filter.

    Where the kernel cannot ask a supervisor, no new process is allowed at all.
    """
    if platform.machine() not in MACHINES or ctypes.sizeof(ctypes.c_void_p) != 8:
        return None
    number = NUMBERS["seccomp"][MACHINES[platform.machine()][0]]
    for counting in (True, False):
        code = ctypes.create_string_buffer(program(counting))
        header = struct.pack("HP", len(program(counting)) // 8, ctypes.addressof(code))
        result = _libc.syscall(number, SET_MODE_FILTER, NEW_LISTENER if counting else 0, header)
        if result >= 0:
            return [result] if counting else []
    return None


def answer_request(listener: int, allow: bool) -> None:
    """Let one waiting request for a new process or thread go ahead, or fail it."""
    request = bytearray(80)
    with suppress(OSError):  # the process that asked has gone
        fcntl.ioctl(listener, RECEIVE, request)
        reply = (0, CARRY_ON) if allow else (-errno.EAGAIN, 0)
        fcntl.ioctl(listener, RESPOND, bytes(request[:8]) + struct.pack("qiI", 0, *reply))
