"""The probe finds each protection that is off, and nothing is graded without the needed ones."""

import platform
import sys
from contextlib import closing, contextmanager

import pytest

from marginlab_grader.course.limits import Limits
from marginlab_grader.sandbox import probe, protections
from marginlab_grader.sandbox.launch import Sandbox
from marginlab_grader.sandbox.refusal import NotConfined
from marginlab_grader.sandbox.watch import TOO_MANY, Stopped
from tests.support import systems
from tests.support.courses import BIN, read_csv, zip_bytes
from tests.support.running import run_in
from tests.support.systems import LANDLOCK, in_each_sandbox, without_landlock
from tests.support.tiny import work

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="for Linux")]

LINUX = "from marginlab_grader.sandbox.linux import forkserver, landlock, seccomp, syscalls\n"
LET_THROUGH = (LINUX + "for call in {!r}.split(): del syscalls.NUMBERS[call]").format
ALSO_READING = LINUX + "landlock.SYSTEM.append({!r})"
THREADS = """
import threading, time
for _ in range({}):
    threading.Thread(target=time.sleep, args=[5]).start()
"""
OWN_CHILD = "import subprocess; (p := subprocess.Popen(['sleep', '5'])).terminate(); p.wait()"


@pytest.fixture
def sandbox_on(monkeypatch):
    @contextmanager
    def start(system, secrets=(), **limits):
        in_each_sandbox(monkeypatch, system)
        with closing(Sandbox(Limits(**limits), secrets)) as sandbox:
            yield sandbox

    return start


@pytest.mark.parametrize(
    "system",
    [LANDLOCK(1), LANDLOCK(2), LANDLOCK(3), systems.ANOTHER_LISTENER, systems.OLD_VERSION],
    ids=["ABI 1", "ABI 2", "ABI 3", "another listener", "Linux before 5.5"],
)
def test_each_of_these_systems_has_what_is_needed_and_runs_honest_code(sandbox_on, system):
    with sandbox_on(system, processes=8) as sandbox:
        missing = sandbox.check().missing
        assert missing == [] or ("abi" not in system and missing == [protections.SIGNALS])
        assert "error" not in run_in(sandbox, THREADS.format(4))
        assert run_in(sandbox, OWN_CHILD)["result"] == "-15"
        try:
            reply = run_in(sandbox, THREADS.format(30) + "\ntime.sleep(5)")
            assert reply["cause"] == ["limit", "processes"]
        except Stopped as why:
            assert str(why) == TOO_MANY


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_landlock_lets_no_readable_file_be_emptied(sandbox_on, tmp_path, version):
    (path := tmp_path / "readable").write_text("as it was")
    ways = [f"os.open({str(path)!r}, {mode} | os.O_TRUNC)" for mode in range(4)]
    how = "struct.pack('QQQ', os.O_TRUNC, 0, 0)"
    ways += [f"assert ctypes.CDLL(None).syscall(437, -100, {bytes(path)!r}, {how}, 24) > 0"]
    with sandbox_on(f"{LANDLOCK(version)}\n{ALSO_READING.format(str(tmp_path))}") as sandbox:
        assert run_in(sandbox, f"open({str(path)!r}).read()")["result"] == "'as it was'"
        for way in ways:
            assert "error" in run_in(sandbox, f"import ctypes, os, struct; {way}")
    assert path.read_text() == "as it was"


@pytest.mark.parametrize(
    ("system", "missing"),
    [
        (systems.NO_LANDLOCK, [protections.READING, protections.WRITING]),
        (f"{LINUX}landlock.SECRET_PACKAGES = ()", [protections.READING]),
        (f"{LINUX}landlock.READ |= landlock.AccessFs.WRITE_FILE", [protections.WRITING]),
        (f"{LANDLOCK(2)}\n{LET_THROUGH('open openat')}", [protections.EMPTYING]),
        (f"{LANDLOCK(2)}\n{LET_THROUGH('truncate')}", [protections.EMPTYING]),
        (LET_THROUGH("utimensat"), [protections.METADATA]),
        (f"{LANDLOCK(3)}\n{LET_THROUGH('socket connect')}", [protections.NETWORK]),
        (f"{LANDLOCK(3)}\n{LET_THROUGH('kill')}", [protections.SIGNALS]),
        (LET_THROUGH("setsid"), [protections.PROCESSES]),
        (f"{LINUX}forkserver._set_limits = print", [protections.MEMORY]),
    ],
    ids=lambda each: each[-1] if isinstance(each, list) else "",
)
def test_a_protection_that_is_switched_off_is_found(sandbox_on, system, missing):
    with sandbox_on(system, unconfined=True) as sandbox:
        assert sandbox.check().missing == missing
        sandbox.limits = Limits()
        if missing[0] in protections.NEEDED:
            with pytest.raises(NotConfined, match=missing[0]):
                run_in(sandbox, "pass")


def test_a_python_that_cannot_be_read_is_named_and_unconfined_does_without(sandbox_on, monkeypatch):
    on_a_windows_drive = f"{LINUX}landlock._readable = lambda secrets: []"
    monkeypatch.setattr(sys, "prefix", "/mnt/c/venv")
    said = "Permission denied.*/mnt/c/venv.*Linux home folder"
    with sandbox_on(on_a_windows_drive) as sandbox, pytest.raises(NotConfined, match=said):
        sandbox.check()
    with sandbox_on(on_a_windows_drive, unconfined=True) as sandbox:
        assert "error" not in run_in(sandbox, "import colorsys")
        assert sandbox.check().ways_out == list(protections.NEEDED)


def test_a_thread_that_hangs_is_named(sandbox_on, monkeypatch):
    monkeypatch.setattr(probe, "STEP_SECONDS", 1)
    never_answered = f"{LINUX}seccomp.Requests.answer = lambda *_: __import__('time').sleep(0.1)"
    with sandbox_on(never_answered) as sandbox, pytest.raises(NotConfined, match="start a thread"):
        sandbox.check()


@pytest.mark.parametrize(("system", "advice"), [("Windows", "WSL2"), ("FreeBSD", "on Linux")])
def test_a_system_with_no_sandbox_is_told_the_way_out(monkeypatch, system, advice):
    monkeypatch.setattr(platform, "system", lambda: system)
    said = f"{advice}.*`unconfined = true`"
    with closing(Sandbox(Limits(), [], fork=False)) as box, pytest.raises(NotConfined, match=said):
        box.check()


def test_without_landlock_no_command_runs_a_students_code_until_that_is_chosen(tiny, tmp_path):
    def marginlab(*arguments):
        return without_landlock(BIN / "marginlab", *arguments, cwd=tiny.root)

    def telling(points):
        ran = f"open({str(tmp_path / 'ran')!r}, 'w') and True".encode()
        return work(points).replace(b"return True", b"return " + ran)

    tiny.collect({"a.ipynb": telling(7), "b.ipynb": b"unreadable"})
    marginlab("status")
    tiny.write("rivals.zip", zip_bytes({f"c_9_{n}_x.ipynb": telling(n) for n in (1, 3)}))
    for command in ["grade", "grade --jobs 1", "collect hw1 rivals.zip"]:
        done = marginlab(*command.split())
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert "It needs Landlock" in done.stderr
    assert {row["status"] for row in tiny.rows().values()} == {"not graded"}
    assert marginlab("release", "hw1", "--out", "students.zip").returncode == 0
    assert not (tmp_path / "ran").exists()

    tiny.write("marginlab.toml", "[limits]\nunconfined = true\n")
    assert f"without these protections: {protections.READING}" in marginlab("grade").stdout
    tiny.run("report")
    assert "unconfined = true" in (tiny.root / "reports/hw1.html").read_text("utf-8")
    tiny.write("marginlab.toml", "")
    assert tiny.totals()["a"] == "7"


def test_without_landlock_the_demo_runs_but_not_work_that_was_added_to_it(tmp_path):
    def marginlab(*arguments, cwd=tmp_path / "demo"):
        return without_landlock(BIN / "marginlab", *arguments, cwd=cwd)

    assert marginlab("demo", cwd=tmp_path).returncode == 0
    assert read_csv(tmp_path / "demo/marks.csv")[0]["total"] == "15"
    for leads in tmp_path.glob("demo/.marginlab/cache/*/leads/*"):
        leads.unlink()
    assert "It needs Landlock" in marginlab("feedback").stderr
    (tmp_path / "demo/submitted/1001/01_perceptron/helper.py").write_text("added = True")
    assert "It needs Landlock" in marginlab("demo", cwd=tmp_path).stderr
