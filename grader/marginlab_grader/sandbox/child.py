"""The student's process: it reads a plan, runs it, and replies with one line of JSON at a time."""

import importlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from marginlab.checking.calls import call, driven, undefined
from marginlab.checking.judge import judge
from marginlab.checking.key import LessonKey
from marginlab.checking.plain import decode
from marginlab.checking.reach import names_reached
from marginlab.checking.shipped import Shipped
from marginlab_grader.sandbox.absent import Absent, put_off_missing_imports
from marginlab_grader.sandbox.causes import Cause, cause_of
from marginlab_grader.sandbox.optimisers import optimiser_called
from marginlab_grader.sandbox.shell import Shell


def prepare(scratch: Path, output_kb: float) -> Shell:
    """Make the scratch folder this process's home, and start its shell."""
    os.chdir(scratch)
    for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "IPYTHONDIR"):
        os.environ[name] = str(scratch)
    os.environ["USER"] = os.environ["LOGNAME"] = "student"  # for getpass, as /etc/passwd is shut
    # No file's permissions or times may be changed, and a copy of a file need not fail for that.
    vars(shutil).update(dict.fromkeys(["copymode", "copystat"], lambda *args, **options: None))
    shell = Shell.start(scratch, int(output_kb * 1024))
    sys.path.append("")  # last, so that no file that was handed in replaces an installed one
    # Where nothing confines it, this still stops the one-line import.
    sys.modules["marginlab_reference"] = None  # type: ignore[assignment]
    sys.modules["marginlab_grader"].__path__ = []
    return shell


def rehearse(shell: Shell) -> None:
    """Do once what every run does, so that no fork spends time on a first use."""
    for name in ("marginlab.data", "numpy.random"):
        importlib.import_module(name)
    shell.run("pass", "cell")
    json.dumps(call(abs, {"value": decode(1.0)}, ("value",)).to_json())


def serve(shell: Shell, plans: int, replies: int) -> NoReturn:
    """Reply once when ready, then for each step of the plan, and exit."""
    own_pid, dumps, leave, getpid = os.getpid(), json.dumps, os._exit, os.getpid
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        with os.fdopen(replies, "wb") as out:

            def send(reply: object) -> None:
                if getpid() != own_pid:  # a copy that the student's code forked
                    leave(0)
                out.write(dumps(reply).encode() + b"\n")
                out.flush()

            send({})
            with os.fdopen(plans, "rb") as source:
                plan = json.loads(source.readline())
            lenient = False
            for step in plan:
                if "code" in step:
                    if step.get("as_a_kernel"):
                        shell.be_a_kernel()
                    if step["mode"] == "go on" and not lenient:
                        put_off_missing_imports(shell.scratch, shell.note_going_on)
                        lenient = True
                    send(shell.run(step["code"], step["mode"], Cause(*step.get("why_skipped", ()))))
                else:
                    for reply in _try_exercise(shell, step):
                        send(reply)
    finally:
        leave(0)


def _try_exercise(shell: Shell, step: dict[str, Any]) -> Iterator[dict[str, Any]]:
    answer, returns = shell.user_ns.get(step["name"]), tuple(step["returns"])
    inputs = [{name: decode(value) for name, value in case.items()} for case in step["inputs"]]
    uses = names_reached(answer, shell.user_ns)
    yield {"uses": sorted(uses)} | shell.spoiled.doubts(uses | {step["name"]})
    called = driven(answer, step["driver"] and Shipped(*step["driver"]))
    outcomes = []
    for arguments in inputs:
        errors = Absent.used
        errors.clear()
        outcome = undefined()
        if callable(called):
            outcome = call(called, arguments, returns, errors.append, step["most_parts"])
        outcomes.append(outcome)
        yield outcome.to_json() | {"cause": cause_of(errors.pop()) if errors else None}
    yield {"library": optimiser_called(called, inputs[0], returns, step["allow"])}
    if "public" in step:
        from marginlab.checking.leads.find import find_lead

        key = LessonKey.from_json(step["public"]).exercises[step["name"]]
        tried = key, outcomes, judge(key, outcomes)
        yield find_lead(*tried, answer, step["exercises"], shell.texts).to_json()


def main(settings: dict[str, Any]) -> None:
    """One run in a fresh interpreter, for systems where forking is missing or unsafe."""
    shell = prepare(Path(settings["scratch"]), settings["limits"]["output_kb"])
    serve(shell, os.dup(0), os.dup(1))
