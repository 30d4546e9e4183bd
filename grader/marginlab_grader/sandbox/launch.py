"""Starting and ending students' processes, from the grader's side."""

import json
import os
import platform
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil

from marginlab_grader.course.limits import MEGABYTE, SMALLEST_FILE_BYTES, Limits
from marginlab_grader.notebook.cells import Files
from marginlab_grader.plumbing.files import write_files
from marginlab_grader.sandbox import macos
from marginlab_grader.sandbox.lines import ByAThread, ByPolling
from marginlab_grader.sandbox.probe import LIBRARY, Findings, make_decoys, probe
from marginlab_grader.sandbox.refusal import refusal
from marginlab_grader.sandbox.watch import Child

BOOT = (
    "import importlib, json, sys; settings = json.loads(sys.argv.pop());"
    "sys.path += [path for path in settings['path'] if path not in sys.path];"
    "importlib.import_module('marginlab_grader.sandbox.' + settings['main']).main(settings)"
)
# HOME only finds matplotlib's font cache, and is replaced before a student's code runs.
INHERITED = ("HOME", "USERPROFILE", "SYSTEMROOT", "COMSPEC", "LD_LIBRARY_PATH")
THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
SETTINGS = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MALLOC_ARENA_MAX": "2",  # or each thread would take 64 MB of the limit on memory
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",
}


class Sandbox:
    """Gives one child at a time, each with a fresh scratch folder. The probe goes first."""

    def __init__(
        self, limits: Limits, secrets: Sequence[str], fork: bool = True, user: str = ""
    ) -> None:
        """`user` is an account that root gives the children to."""
        self.limits, self.secrets, self._user = limits, list(secrets), user
        self._fork = fork and sys.platform == "linux"
        self._confines = True
        self._findings: Findings | None = None
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._scratch: Path | None = None
        self._loaded: set[str] | None = None  # until the warm process says that it is ready

    def check(self) -> Findings:
        """What the probe finds. Raises NotConfined if no student's code may run here."""
        if self._findings is None:
            self._findings = self._probe()
            if self._findings.cannot and self.limits.unconfined:
                self.close()
                self._confines = self._fork = False
                self._findings = self._probe()
        if self._findings.cannot or (self._findings.ways_out and not self.limits.unconfined):
            raise refusal(self._findings, self.limits.unconfined)
        return self._findings

    def _probe(self) -> Findings:
        try:
            with self._child() as child:
                return probe(child, self._decoys, self.secrets, self.limits.memory_mb)
        except (OSError, RuntimeError, ValueError) as error:
            return Findings(cannot=f"start ({error})")

    @property
    def _decoys(self) -> Path:
        assert self._scratch
        return self._scratch.with_name("decoys")

    def start(self) -> Path:
        """Begin to get ready, without waiting. Returns the scratch folder."""
        if self._scratch is None:
            self._scratch = Path(tempfile.mkdtemp(prefix="marginlab-")).resolve() / "home"
            self._scratch.parent.chmod(0o711)  # for a second user to reach theirs
            self._scratch.mkdir(0o700)
            make_decoys(self._decoys)
        if self._fork and self._server is None:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                pipes = {"stdin": subprocess.DEVNULL, "pass_fds": [theirs.fileno()]}
                process = self._python("linux.forkserver", pipes, control=theirs.fileno())
            self._server, self._loaded = (process, ours), None
        return self._scratch

    def warm_up(self, libraries: Iterable[str] = ()) -> Path:
        """Get ready for a run that may use these of `sandbox.libraries`."""
        scratch = self.start()
        if self._server and self._loaded is None:
            self._wait_until_ready()
            self._loaded = set()
        if self._server and self._loaded is not None:
            for library in sorted(set(libraries) - self._loaded):
                self._server[1].send(library.encode())
                self._wait_until_ready()
                self._loaded.add(library)
        return scratch

    def _wait_until_ready(self) -> None:
        assert self._server
        if not self._server[1].recv(16):
            self.close()
            raise RuntimeError("the sandbox's process did not start")
        self._empty_scratch()

    def child(
        self, files: Files | None = None, libraries: Iterable[str] = (), left: Files | None = None
    ) -> AbstractContextManager[Child]:
        """`files` are put in its scratch folder. At its end, `left` is set to all that is there."""
        self.check()
        return self._child(files, libraries, left)

    @contextmanager
    def _child(
        self, files: Files | None = None, libraries: Iterable[str] = (), left: Files | None = None
    ) -> Iterator[Child]:
        try:
            scratch = self.warm_up(libraries)
            write_files(scratch, files or {})
            with (self._forked if self._fork else self._spawned)(scratch) as child:
                try:
                    yield child
                finally:
                    child.close()
            if left is not None:  # only now, when no process could swap a file for a link
                left.clear()
                left.update(_files_in(scratch, self.limits))
        except (ConnectionError, ValueError):  # the warm process is gone; the next run makes one
            self.close()
            raise
        finally:
            self._empty_scratch()

    @contextmanager
    def _forked(self, scratch: Path) -> Iterator[Child]:
        assert self._server
        control = self._server[1]
        (plan_out, plan_in), (reply_out, reply_in) = os.pipe(), os.pipe()
        socket.send_fds(control, [b"run"], [plan_out, reply_in])
        os.close(plan_out)
        os.close(reply_in)
        pipes = os.fdopen(plan_in, "wb"), ByPolling(os.fdopen(reply_out, "rb"))
        try:
            yield Child(int(control.recv(16)), *pipes, scratch, self.limits)
        finally:
            control.send(b"end")
            control.recv(16)

    @contextmanager
    def _spawned(self, scratch: Path) -> Iterator[Child]:
        process = self._python("child", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE})
        assert process.stdin and process.stdout
        try:
            yield Child(process.pid, process.stdin, ByAThread(process.stdout), scratch, self.limits)
        finally:
            with suppress(psutil.Error):
                for descendant in psutil.Process(process.pid).children(recursive=True):
                    descendant.kill()
            process.kill()
            process.wait()

    def _python(self, main: str, pipes: dict[str, Any], **more: int) -> subprocess.Popen[bytes]:
        """A fresh interpreter with a clean environment and none of our descriptors."""
        specs = filter(None, map(find_spec, ("marginlab", "marginlab_grader")))
        path = [str(Path(spec.origin or "").parent.parent) for spec in specs]
        path += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
        settings = {"main": main, "path": path, "scratch": str(self._scratch), **more}
        settings |= {"limits": asdict(self.limits), "secrets": self.secrets}
        settings |= {"readable": str(self._decoys / LIBRARY), "user": self._user}
        command = [sys.executable, "-s", "-P", "-X", "utf8", "-c", BOOT, json.dumps(settings)]
        if self._confines and self._scratch and platform.system() == "Darwin":
            readable = [*path, str(self._decoys / LIBRARY)]
            command = macos.confining(self._scratch, readable, self.secrets) + command
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment |= dict.fromkeys(THREAD_COUNTS, "1")
        environment |= SETTINGS
        environment["PATH"] = str(Path(sys.executable).parent) + os.pathsep + os.defpath
        pipes.setdefault("stdout", subprocess.DEVNULL)
        return subprocess.Popen(
            command,
            env=environment,
            cwd=self._scratch,
            start_new_session=True,  # it outlives a killed grader just long enough to clear up
            **pipes,
        )

    def _empty_scratch(self) -> None:
        if self._scratch is None:
            return
        try:
            for entry in self._scratch.iterdir():
                if entry.is_dir() and not entry.is_symlink():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
        except (OSError, RecursionError):  # the next student gets another folder instead
            self.close()

    def close(self) -> None:
        if self._server:
            self._server[1].close()
            self._server[0].wait()
        if self._scratch:
            with suppress(RecursionError):
                shutil.rmtree(self._scratch.parent, ignore_errors=True)
        self._server = self._scratch = None


def _files_in(scratch: Path, limits: Limits) -> Iterator[tuple[str, bytes]]:
    """Plain files only. A folder's name ends in a slash."""
    room, folders = limits.file_mb * MEGABYTE, [scratch]
    while folders and room > 0:
        with suppress(OSError):
            for entry in list(os.scandir(folders.pop())):
                name = Path(entry).relative_to(scratch).as_posix()
                room -= max(entry.stat(follow_symlinks=False).st_size, SMALLEST_FILE_BYTES)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))
                    yield f"{name}/", b""
                elif entry.is_file(follow_symlinks=False) and room >= 0:
                    yield name, Path(entry).read_bytes()
