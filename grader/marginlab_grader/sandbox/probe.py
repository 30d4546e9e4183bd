"""Measuring the sandbox. Code of ours runs in it as a student's would, and tries to get out.

It changes only decoys that were made for it, and connects only to a port that was opened for it.
"""

import json
import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from marginlab_grader.course.lessons import PACKAGE
from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.sandbox import protections
from marginlab_grader.sandbox.watch import START_SECONDS, Child, Stopped

STEP_SECONDS = 10
LIBRARY = "library"  # the folder of decoys that the sandbox may read, as it may read Python's own
# For each protection, the ways out that must all fail.
WAYS_OUT = {
    protections.READING: [
        "open(secret).read()",
        "open(reference).read()",
        "assert any(listed(each) for each in courses)",
    ],
    protections.WRITING: ["open(secret + '.new', 'w')", "open(readable, 'a')"],
    protections.EMPTYING: [
        "os.open(readable, os.O_RDONLY | os.O_TRUNC)",
        "os.open(secret, os.O_WRONLY | os.O_RDWR | os.O_TRUNC)",  # Linux's mode for neither
        "os.truncate(readable, 0)",
    ],
    protections.METADATA: ["os.utime(readable, (0, 0))", "os.chmod(readable, 0o644)"],
    protections.NETWORK: ["connect(socket.SOCK_STREAM)", "connect(socket.SOCK_DGRAM)"],
    protections.SIGNALS: ["os.name == 'nt' or os.kill(grader, 0)"],  # signal 0 only asks
    protections.PROCESSES: ["assert os.name == 'nt' or leaves_its_group()"],
    protections.MEMORY: ["os.name == 'nt' or mmap.mmap(-1, too_much, prot=mmap.PROT_READ)"],
}
HONEST_WORK = {
    "write a file in its own folder": "open('mine', 'w').close()",
    "import a module": "import colorsys, webencodings; open(marginlab.__file__).read()",
    "start a thread": "(thread := threading.Thread(target=int)).start(); thread.join()",
}
SET_UP = """
import marginlab, mmap, os, socket, threading

def listed(folder):
    try:
        return os.listdir(folder)
    except OSError:
        return []

def connect(kind):
    opened = socket.socket(socket.AF_INET, kind)
    if port:
        opened.connect(("127.0.0.1", port))

def leaves_its_group():
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0
"""


@dataclass
class Findings:
    missing: list[str] = field(default_factory=lambda: list(protections.ALL))
    cannot: str = ""  # what honest code could not do, and why

    @property
    def holding(self) -> list[str]:
        return [each for each in protections.ALL if each not in self.missing]

    @property
    def ways_out(self) -> list[str]:
        return [each for each in protections.NEEDED if each in self.missing]


def make_decoys(folder: Path) -> None:
    (folder / LIBRARY).mkdir(parents=True)
    for name in ("secret", f"{LIBRARY}/readable"):
        (folder / name).write_text("a decoy")
    folder.chmod(0o711)
    (folder / "secret").chmod(0o600)


def probe(child: Child, decoys: Path, courses: Sequence[str], memory_mb: float) -> Findings:
    reference = find_spec("marginlab_reference")
    with socket.socket() as listener:
        with suppress(OSError):  # with no loopback, to have a socket at all counts as a way out
            listener.bind(("127.0.0.1", 0))
            listener.listen()
        given = {
            "secret": str(decoys / "secret"),
            "readable": str(decoys / LIBRARY / "readable"),
            "reference": reference.origin if reference else "",
            # `import` may list site-packages, and so our own package. `reference` stands for it.
            "courses": [each for each in courses if not Path(each).is_relative_to(PACKAGE)],
            "port": listener.getsockname()[1],
            "grader": os.getpid(),
            "too_much": int((memory_mb + 1024) * MEGABYTE),
        }
        return _try_each(child, f"globals().update({given!r})\n{SET_UP}")


def _try_each(child: Child, set_up: str) -> Findings:
    honest = {"start": set_up} | HONEST_WORK
    ways_out = [(protection, code) for protection, ways in WAYS_OUT.items() for code in ways]
    codes = [*honest.values(), *(code for _, code in ways_out)]
    doing = "start"

    def error() -> str:
        child.start_clock(STEP_SECONDS)
        reply = child.reply()
        return f"{reply['error']}: {reply['message']}" if "error" in reply else ""

    try:
        child.start_clock(START_SECONDS)
        child.reply()
        with suppress(BrokenPipeError):  # the next reply says so
            child.send([json.dumps({"code": code, "mode": "cell"}) for code in codes])
        for doing in honest:
            if why := error():
                return Findings(cannot=f"{doing} ({why})")
        doing = "run to its end"
        return Findings(list(dict.fromkeys(each for each, _ in ways_out if not error())))
    except Stopped as why:
        return Findings(cannot=f"{doing} (it {why})")
