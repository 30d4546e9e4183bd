"""The students' bundle, in a fresh environment that holds only its own requirements."""

import sys
import zipfile

import pytest

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.publish.bundle import release
from tests.support.courses import run
from tests.support.notebooks import as_bytes, solved


@pytest.mark.install
def test_every_completed_lesson_runs_and_passes_its_checks(course, tmp_path):
    folder = tmp_path / release(course, list(LESSONS), tmp_path / "students.zip")
    zipfile.ZipFile(tmp_path / "students.zip").extractall(tmp_path)
    run(sys.executable, "-m", "venv", ".venv", cwd=folder)
    programs = folder / ".venv" / "bin"
    run(programs / "pip", "install", "--no-compile", "-r", "requirements.txt", cwd=folder)
    assert run(
        programs / "pip", "show", "marginlab", "nbgrader", cwd=folder, check=False
    ).returncode
    for lesson in LESSONS:
        path = folder / f"{lesson}.ipynb"
        path.write_bytes(as_bytes(solved(lesson)))
        env = {"PATH": str(programs), "HOME": str(tmp_path), "OMP_NUM_THREADS": "1"}
        run(programs / "jupyter", "execute", "--inplace", path, cwd=folder, env=env)
        (progress,) = read_source(path)["cells"][-1]["outputs"]
        assert "".join(progress["data"]["text/plain"]).startswith(f"✓ {lesson}")
