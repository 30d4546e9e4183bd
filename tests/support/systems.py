"""Code that makes a process, and all that it starts, meet another Linux than this one."""

import sys

from marginlab_grader.sandbox import launch
from tests.support.courses import run

FILTERING = """
import struct
from marginlab_grader.sandbox.linux import privileges, seccomp
privileges.prctl(privileges.PR_SET_NO_NEW_PRIVS, 1)
def answer(call, verdict, flags=0):
    lines = [(0x20, 0, 0, 0), (0x15, 0, 1, call), (6, 0, 0, verdict), (6, 0, 0, seccomp.ALLOW)]
    assert seccomp.load(b"".join(struct.pack("HBBI", *line) for line in lines), flags) >= 0
"""
NO_LANDLOCK = f"{FILTERING}\nanswer(444, seccomp.UNKNOWN)"  # landlock_create_ruleset
ANOTHER_LISTENER = f"{FILTERING}\nanswer(9999, seccomp.ASK, seccomp.NEW_LISTENER)"
OLD_VERSION = "import ctypes; ctypes.CDLL(None).personality(0x20000)"  # uname then says 2.6
LANDLOCK = "import py_landlock; py_landlock.get_abi_version = lambda: {}".format


def in_each_sandbox(patch, code):
    patch.setattr(launch, "BOOT", f"{code}\n{launch.BOOT}")


def without_landlock(*command, **how):
    start = f"{NO_LANDLOCK}\nimport os, sys; os.execvp(sys.argv[1], sys.argv[1:])"
    return run(sys.executable, "-c", start, *command, check=False, **how)
