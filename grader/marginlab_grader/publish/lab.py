"""`marginlab lab`: a folder of notebooks to work in, and JupyterLab opened on it."""

import os
import subprocess
import sys
from pathlib import Path

from marginlab.checking.key import COURSES_KEYS
from marginlab.live.fresh import BESIDE_NOTEBOOKS
from marginlab_grader.course.lessons import shipped_files, supporting_files
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.plumbing.files import write_atomically, write_files, write_if_missing


def _lessons() -> list[Path]:
    """The notebooks of the course that the command is run in, or else those that ship."""
    course = Path.cwd() if Path(SETTINGS_FILE).is_file() else shipped_files()
    return sorted((course / "notebooks").glob("*/*.ipynb"))


def copy_missing_notebooks(folder: Path) -> int:
    copied = 0
    for notebook in _lessons():
        lesson = notebook.parent
        target = folder if notebook.stem == lesson.name else folder / lesson.name
        copied += write_if_missing(target / notebook.name, notebook.read_bytes())
        write_files(target, supporting_files(lesson))
        for key in (lesson / COURSES_KEYS).glob("*.json"):
            write_atomically(target / COURSES_KEYS / key.name, key.read_bytes())
    return copied


def keep_untouched_copies(folder: Path) -> list[str]:
    """For `fresh_copy`. Returns the notebooks whose lessons have changed since the last time."""
    corrected = []
    for path in (each for each in _lessons() if each.stem == each.parent.name):
        copy = folder / BESIDE_NOTEBOOKS / f"{path.stem}.json"
        if copy.is_file() and copy.read_bytes() != path.read_bytes():
            corrected.append(path.name)
        write_atomically(copy, path.read_bytes())
    return corrected


def open_jupyterlab(folder: Path, options: list[str]) -> int:
    # So that `!pip` in a cell is this environment's, though it was never activated.
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ.get("PATH", "")
    # nbgrader's menus need an instructor's course, and its Validate blocks the whole server.
    settings = [
        str(Path(__file__).with_name("students_lab")),
        os.environ.get("JUPYTER_CONFIG_PATH"),
    ]
    environment = {"PATH": path, "JUPYTER_CONFIG_PATH": os.pathsep.join(filter(None, settings))}
    command = [sys.executable, "-m", "jupyterlab", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:  # JupyterLab got it too, and asks whether to stop
                continue
