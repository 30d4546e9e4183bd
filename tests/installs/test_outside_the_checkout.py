"""Installed from a wheel and from git, for an ordinary user, in a path with spaces and accents."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.demo.students import filled_in
from marginlab_grader.notebook.sources import read_source
from tests.support.courses import committed_copy, read_csv, run, zip_bytes
from tests.support.jupyter import notebooks_served, serving
from tests.support.notebooks import LESSON, answering, as_bytes
from tests.support.own import COUNTING, OWN, WORDS

pytestmark = pytest.mark.install

NOBODY = 65534
ORDINARY = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def ordinary_users_python():
    """Root's own Python may sit in a folder that nobody else can enter."""
    for python in (sys._base_executable, "/usr/bin/python3"):
        command = ["env", python, "-c", "import sys; assert sys.version_info >= (3, 11)"]
        if subprocess.run(command, cwd="/", capture_output=True, **ORDINARY).returncode == 0:
            return python
    raise AssertionError("an ordinary user can run no Python 3.11 or later on this machine")


@pytest.fixture(scope="module")
def place():
    with tempfile.TemporaryDirectory(prefix="été à l'école ") as name:
        folder = Path(name)
        folder.chmod(0o755)
        committed_copy(folder / "source")
        run(ordinary_users_python(), "-m", "venv", "--without-pip", "venv", cwd=folder)
        yield folder


def install(place, origin):
    pip = [sys.executable, "-m", "pip"]
    target = f"git+{(place / 'source').as_uri()}"
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "./source", cwd=place)
        (target,) = place.glob("*.whl")
    pip += ["--python", place / "venv" / "bin" / "python"]
    run(*pip, "uninstall", "--yes", "marginlab", cwd=place)
    run(*pip, "install", target, cwd=place)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_commands_work_and_the_reference_is_out_of_reach(place, origin):
    install(place, origin)
    (home := place / f"home {origin}").mkdir()
    home.chmod(0o777)
    program = place / "venv" / "bin" / "marginlab"
    env = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def marginlab(*arguments, cwd=home):
        return run(program, *arguments, cwd=cwd, env=env, **ORDINARY).stdout

    assert "7 graded, 3 not yet marked" in marginlab("demo")
    assert "11 of 11" in marginlab("grade", cwd=home / "demo")
    marginlab("init", "mon cours")
    course = home / "mon cours"
    assert LESSONS[-1] in marginlab("release", "--out", "élèves.zip", cwd=course)
    assert any(
        n.endswith("/GLOSSARY.md") for n in zipfile.ZipFile(course / "élèves.zip").namelist()
    )

    # Each answer is right only if the file is there and cannot be read.
    (site,) = place.glob("venv/lib/python*/site-packages")
    secrets = [site / "marginlab_reference/perceptron.py", course / ".marginlab/seed"]
    secrets += [site / f"marginlab_grader/course_files/solutions/{LESSON}/{LESSON}.ipynb"]
    secrets += [site / "marginlab_grader/exercises/perceptron/predict.py"]
    secrets += [next(site.glob("marginlab_reference/__pycache__/perceptron*"))]
    (home / "in").mkdir()
    for number, path in enumerate([*secrets, site / "marginlab/data.py"]):
        answer = (
            f"try:\n    open({str(path)!r}, 'rb').read()\nexcept PermissionError:\n"
            "    predict = lambda w, b, X: np.where(X @ w + b >= 0, 1, -1)"
        )
        (home / "in" / f"s{number}.ipynb").write_bytes(as_bytes(answering(predict=answer)))
    marginlab("collect", "1", home / "in", cwd=course)
    assert "WITHOUT" not in marginlab("grade", cwd=course)
    marginlab("export", "--out", "marks.csv", cwd=course)
    assert [row["predict"] for row in read_csv(course / "marks.csv")] == [*"1" * len(secrets), "0"]

    # An instructor's own lesson, solved with nothing but the bundle.
    (home / "words.py").write_text(WORDS)
    marginlab("new", OWN, "--from", home / "words.py", cwd=course)
    marginlab("release", OWN, "--out", "own.zip", cwd=course)
    zipfile.ZipFile(course / "own.zip").extractall(home / "student")
    assert list(home.glob("student/*/GLOSSARY.md")) == []
    (notebook,) = home.glob(f"student/*/{OWN}.ipynb")
    solved = filled_in(read_source(notebook), {"count_words": COUNTING})
    script = "\n".join(each["source"] for each in solved["cells"] if each["cell_type"] == "code")
    alone = "import sys; sys.modules['marginlab_grader'] = None\n"
    assert "2 of 2" in run(sys.executable, "-c", alone + script, cwd=notebook.parent).stdout
    (home / "own.zip").write_bytes(zip_bytes({"a.ipynb": solved}))
    marginlab("collect", OWN, home / "own.zip", cwd=course)
    assert "2 of 2" in marginlab("grade", OWN, cwd=course)

    with serving([program, "lab", "work", "--"], home, home, env, **ORDINARY) as address:
        assert notebooks_served(*address) == list(LESSONS)


def test_a_command_that_stops_does_not_wait_for_its_workers(place, course):
    """Here, since the system's Python is often older than the one that runs the tests."""
    script = (
        "import sys, time; from pathlib import Path\n"
        "from marginlab_grader.batch.executors import local_pool\n"
        "from marginlab_grader.course.folder import Course\n"
        "with local_pool(Course.open(Path.cwd()), 2) as (pool, _):\n"
        "    pool.map(time.sleep, [30, 30]), pool.map(len, [bytes(10**6)] * 4)\n"
        "    time.sleep(1), sys.exit(0)"
    )
    python = place / "venv" / "bin" / "python"
    if not (python.parent / "marginlab").exists():
        install(place, "wheel")
    assert subprocess.run([python, "-c", script], cwd=course.root, timeout=25).returncode == 0
