"""`marginlab lab`: a folder of notebooks to work in, and JupyterLab opened on it."""

import os
import subprocess
import sys
from pathlib import Path

from marginlab_grader.course.folder import SETTINGS_FILE
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.plumbing.files import write_if_missing


def copy_missing_notebooks(folder: Path) -> int:
    """From the course that the command is run in, or else the lessons as they ship."""
    course = Path.cwd() if Path(SETTINGS_FILE).is_file() else shipped_files()
    notebooks = sorted((course / "notebooks").glob("*/*.ipynb"))
    return sum(write_if_missing(folder / path.name, path.read_bytes()) for path in notebooks)


def open_jupyterlab(folder: Path, options: list[str]) -> int:
    # Validate and Formgrader call commands that are on the PATH only in an activated venv.
    path = str(Path(sys.executable).parent) + os.pathsep + os.environ.get("PATH", "")
    command = [sys.executable, "-m", "jupyterlab", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=folder, env=os.environ | {"PATH": path}) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:  # JupyterLab got it too, and asks whether to stop
                continue
