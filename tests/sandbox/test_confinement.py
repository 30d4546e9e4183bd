"""The sandbox, tried against files, sockets and processes that these tests make themselves."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

import marginlab_reference.perceptron
from marginlab_grader.autograding.grade import grade_notebook
from marginlab_grader.course.limits import Limits
from marginlab_grader.sandbox import protections
from marginlab_grader.sandbox.launch import Sandbox
from tests.support.notebooks import AUTOMATIC, LESSON, RIGHT, add, as_bytes, code, solved
from tests.support.running import run_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="for Linux")


def test_the_probe_finds_every_protection(sandbox):
    assert sandbox.check().holding == list(protections.ALL)


def test_it_reads_nothing_of_the_course_or_the_reference(sandbox, new_course, tmp_path):
    (tmp_path / "other.ipynb").write_text("another student's work")
    secrets = [new_course.seed_file, new_course.gradebook_file, new_course.source(LESSON)]
    secrets += [tmp_path / "other.ipynb", marginlab_reference.perceptron.__file__, __file__]
    for path in secrets:
        reply = run_in(sandbox, f"open({str(path)!r}, 'rb').read()")
        assert reply["error"] == "PermissionError", path
        assert "denied" in run_in(sandbox, f"!cat '{path}'")["stdout"]
    assert "error" not in run_in(sandbox, "import scipy.linalg; open(scipy.__file__).read()")


@pytest.mark.parametrize(
    "action",
    [
        "open(path, 'a')",
        "open(path + '.new', 'w')",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine'); open('mine', 'w')",
        "os.truncate(path, 0)",
        "os.chmod(path, 0)",
        "os.utime(path, (0, 0))",
    ],
)
def test_it_changes_nothing_outside_its_folder(sandbox, tmp_path, action):
    path = tmp_path / "file"
    path.write_text("as it was")
    before = path.stat()
    reply = run_in(sandbox, f"import os; path = {str(path)!r}; {action}")
    assert reply["error"] in ("PermissionError", "OSError")
    assert (path.stat(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    ("family", "kind"),
    [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_DGRAM")],
)
def test_it_reaches_no_server(sandbox, tmp_path_factory, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        unix = str(tmp_path_factory.mktemp("s") / "s")
        server.bind(unix if family == "AF_UNIX" else ("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            server.listen()
        for make in (f"socket({family}, {kind})", f"socketpair({family}, {kind})[0]"):
            source = f"from socket import *\n{make}.connect({server.getsockname()!r})"
            assert run_in(sandbox, source)["error"] in (
                "PermissionError",
                "OSError",
            )


def test_it_cannot_signal_or_inspect_another_process(sandbox):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        for action in (
            f"os.kill({other.pid}, 9)",
            f"open('/proc/{other.pid}/environ').read()",
            f"resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))",
        ):
            reply = run_in(sandbox, f"import os, resource; {action}")
            assert reply["error"] == "PermissionError"
        other.communicate(b"\n")
    assert other.returncode == 0


def test_it_cannot_lift_its_memory_limit(sandbox):
    source = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert run_in(sandbox, source)["error"] == "ValueError"


def test_its_processes_are_counted_and_none_outlives_the_run(sandbox):
    source = """
import os, time
try:
    for _ in range(100):
        if (pid := os.fork()) == 0:
            try:
                os.setsid()
            finally:
                time.sleep(20)
                os._exit(0)
        print(pid)
except BlockingIOError:
    pass
"""
    started = run_in(sandbox, source)["stdout"].split()
    assert len(started) == sandbox.limits.processes
    assert [pid for pid in started if psutil.pid_exists(int(pid))] == []


def test_nothing_passes_from_one_run_to_the_next(sandbox):
    run_in(sandbox, "import os, numpy; numpy.mine = 1; os.makedirs('a/b'); open('a/b/c', 'w')")
    reply = run_in(sandbox, "import os, numpy; print(os.listdir(), hasattr(numpy, 'mine'))")
    assert reply["stdout"] == "[] False\n"


@pytest.mark.slow
def test_a_folder_too_deep_to_empty_does_not_reach_the_next_run(task):
    with closing(Sandbox(replace(task.limits, file_mb=64), [])) as box:
        scratch = box.warm_up()
        run_in(box, "import os\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')")
        deep = run_in(box, "import os; print(os.listdir())")
        scratches = {scratch, box.warm_up()}
    assert (deep["stdout"], any(each.exists() for each in scratches)) == ("[]\n", False)


@pytest.mark.slow
def test_it_has_none_of_the_graders_variables_descriptors_or_modules(task, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "secret")
    source = """
import os, sys
def is_open(descriptor):
    try:
        return bool(os.fstat(descriptor))
    except OSError:
        return False
print("LMS_TOKEN" in os.environ, sum(map(is_open, range(3, 256))))
print([name for name, module in sys.modules.items() if module and "reference" in name.split("_")])
print([name for name in sys.modules if name.startswith("marginlab_grader.exercises")])
"""
    with closing(Sandbox(task.limits, [])) as box:
        # The three are its replies, the null device and its own folder in /proc.
        assert run_in(box, source)["stdout"] == "False 3\n[]\n[]\n"


@pytest.mark.slow
def test_time_spent_waiting_for_a_processor_is_not_charged(task, sandbox):
    """The answer needs a quarter of its limit, and gets a seventh of one core."""
    core = min(os.sched_getaffinity(0))
    slow = (
        f"import os, time\nos.sched_setaffinity(0, [{core}])\n"
        "def labour():\n    while time.process_time() < 0.35: pass\n"
    )
    answer = slow + RIGHT["predict"].replace("    return", "    labour()\n    return")
    spin = (
        f"import os, time\nos.sched_setaffinity(0, [{core}])\nwhile time.process_time() < 30: pass"
    )
    sandbox.warm_up()
    hogs = [
        subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) for _ in range(6)
    ]
    try:
        result = grade_notebook(task, as_bytes(solved(predict=answer)), sandbox).result
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert result.scores["test_predict"] == 1


@pytest.mark.slow
def test_without_forking_it_grades_the_same_and_says_what_is_missing(task):
    with closing(
        Sandbox(replace(task.limits, cell_seconds=20, unconfined=True), [], fork=False)
    ) as box:
        notebook = add(solved(), "predict", code("import os; os._exit(1)"))
        result = grade_notebook(task, as_bytes(notebook), box).result
        assert sum(filter(None, result.scores.values())) == AUTOMATIC
        assert result.missing_protections == list(protections.ALL)
        assert run_in(box, "import marginlab_reference")["error"] == "ModuleNotFoundError"


def test_a_library_is_loaded_without_looking_at_a_students_files(tmp_path):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    files = dict.fromkeys(["defusedxml.py", "PyQt6.py", "sitecustomize.py"], planted)
    plan = json.dumps({"code": "import sys; 'matplotlib.pyplot' in sys.modules", "mode": "cell"})
    loaded = []
    with closing(Sandbox(Limits(), [])) as box:
        for libraries in ([], ["drawing"]):
            with box.child(files, libraries) as child:
                child.start_clock(60)
                child.reply()
                child.send([plan])
                loaded.append(child.reply()["result"])
    assert (loaded, list(tmp_path.iterdir())) == (["False", "True"], [])
