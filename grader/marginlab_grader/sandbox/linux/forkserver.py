"""A warm process that forks a confined child for each run. Linux only.

It passes on two pipes that it never reads, so it holds no key and nobody's work.
"""

import gc
import os
import resource
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from marginlab_grader.course.limits import MEGABYTE, Limits
from marginlab_grader.sandbox import child, libraries
from marginlab_grader.sandbox.linux import landlock, privileges, seccomp, semaphores

MOST_OPEN_FILES = 256
SPARE_PROCESSES = 1024  # for whatever else the user starts meanwhile


def main(settings: dict[str, Any]) -> None:
    scratch, limits = Path(settings["scratch"]), Limits(**settings["limits"])
    try:
        environment = dict(os.environ)
        libraries.put_off_plots()
        secrets = [Path(path) for path in settings["secrets"]]
        rules = landlock.make_rules(scratch, Path(settings["readable"]), secrets)
        shell = child.prepare(scratch, limits.output_kb)
        child.rehearse(shell)
        semaphores.keep_them_private()
        privileges.prctl(privileges.PR_SET_CHILD_SUBREAPER, 1)
        control = socket.socket(fileno=settings["control"])
        memory = _get_ready(control, limits)
        while (request := socket.recv_fds(control, 16, 2))[0]:
            if not (pipes := request[1]):
                _load(request[0].decode(), environment)
                memory = _get_ready(control, limits)
                continue
            ours, theirs = socket.socketpair()
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    ours.close()
                    _set_limits(limits, memory)
                    _confine(rules, settings["user"], theirs)
                    child.serve(shell, pipes[0], pipes[1])
                finally:
                    os._exit(1)
            for descriptor in [*pipes, theirs.detach()]:
                os.close(descriptor)
            _supervise(pid, ours, control, limits)
    except ConnectionError:  # the grader was killed
        pass
    finally:
        subprocess.run(["rm", "-rf", scratch.parent])  # shutil.rmtree fails on deep folders
    os._exit(0)  # IPython's exit handlers need the folder that has just gone


def _get_ready(control: socket.socket, limits: Limits) -> int:
    """Returns the address space that a child may have."""
    gc.freeze()  # so that a child's collector does not copy every page
    control.send(b"ready")
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    return pages * resource.getpagesize() + int(limits.memory_mb * MEGABYTE)


def _load(library: str, environment: dict[str, str]) -> None:
    """As if before `prepare`. Nothing confines this, so it must not look in the scratch folder."""
    scratch, prepared = Path.cwd(), dict(os.environ)
    os.chdir(Path(__file__).parent)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.remove("")
    libraries.load(library)
    sys.path.append("")
    os.environ.update(prepared)
    os.chdir(scratch)


def _set_limits(limits: Limits, memory: int) -> None:
    np.random.seed(0)  # an answer that shuffles gets the same mark in every run
    # This counts all of a user's processes, so it is only a backstop, for when we cannot count.
    running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    for kind, most in [
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, int(limits.file_mb * MEGABYTE)),
        (resource.RLIMIT_NOFILE, MOST_OPEN_FILES),
        (resource.RLIMIT_NPROC, running + int(limits.processes) + SPARE_PROCESSES),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(kind, (most, most))


def _confine(rules: landlock.Rules | None, user: str, supervisor: socket.socket) -> None:
    """Whatever this system cannot do, the probe finds out."""
    os.setsid()
    privileges.drop(user, keep_reading=rules is not None or not user)
    privileges.prctl(privileges.PR_SET_PDEATHSIG, signal.SIGKILL)
    if rules:
        rules.apply()
    listeners = seccomp.install(checks_signals=not (rules and rules.stops_signals))
    socket.send_fds(supervisor, [b"confined"], listeners)
    for descriptor in [*listeners, supervisor.detach()]:
        os.close(descriptor)


def _supervise(pid: int, from_child: socket.socket, control: socket.socket, limits: Limits) -> None:
    """Answer the child's requests until the grader ends the run; then end all its processes."""
    with from_child:
        listeners = socket.recv_fds(from_child, 16, 1)[1]
    try:
        control.send(str(pid).encode())
        waiting = select.poll()
        for descriptor in [control.fileno(), *listeners]:
            waiting.register(descriptor, select.POLLIN)
        requests = seccomp.Requests(group=pid, most_running=limits.processes)
        while control.fileno() not in (events := dict(waiting.poll())):
            if events[listeners[0]] & select.POLLIN:
                requests.answer(listeners[0])
            else:
                waiting.unregister(listeners[0])
        control.recv(16)
    finally:
        with suppress(ProcessLookupError, ChildProcessError):
            os.killpg(pid, signal.SIGKILL)
            while True:
                os.waitpid(-pid, 0)
        for descriptor in listeners:
            os.close(descriptor)
    control.send(b"ended")
