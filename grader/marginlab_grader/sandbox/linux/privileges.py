"""Giving up what root may do, and becoming a second user."""

import ctypes
import os
import pwd
import struct
from pathlib import Path

PR_SET_PDEATHSIG, PR_SET_KEEPCAPS, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 8, 36, 38
CAP_DAC_READ_SEARCH, CAPABILITY_VERSION = 2, 0x20080522

libc = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, value: int) -> None:
    libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def drop(user: str, keep_reading: bool) -> None:
    """Root's right to read may be kept, in case Python lies in a folder that is not public."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
    sets = (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    kept = sets[0] & 1 << CAP_DAC_READ_SEARCH if keep_reading else 0
    if user:
        _become(pwd.getpwnam(user))
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "could not drop capabilities")


def _become(account: pwd.struct_passwd) -> None:
    """Switch to that user, and give them the run's own folder."""
    for path in [Path(), *Path().rglob("*")]:
        os.lchown(path, account.pw_uid, account.pw_gid)
    prctl(PR_SET_KEEPCAPS, 1)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
