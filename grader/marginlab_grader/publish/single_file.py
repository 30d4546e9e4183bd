"""A lesson as one notebook that needs no other file, for Colab and its like."""

import base64
import json

from marginlab_grader.notebook.cells import (
    LIBRARY_FUNCTION,
    Cell,
    dump_notebook,
    parse_notebook,
)
from marginlab_grader.plumbing.files import zipped
from marginlab_grader.publish.edits import ForStudents
from marginlab_grader.publish.library import library_for, packages_for

LIBRARY_CELL = """\
# @title Run this cell first. It holds the lesson's checks and figures, and is not graded.
def {function}(needed, packed):
    import base64, importlib, importlib.metadata, io, pathlib, subprocess, sys, tempfile, zipfile

    found = importlib.metadata.distributions
    missing = [line for name, line in needed.items() if not any(found(name=name))]
    if missing:
        print("Installing what this lesson needs and this Python lacks:", ", ".join(missing))
        command = [sys.executable, "-m", "pip", "install", *missing]
        pip = subprocess.run(command, capture_output=True, text=True)
        if pip.returncode:
            print("That failed, so some cells will not run. pip said:", pip.stderr[-1000:])
    folder = tempfile.mkdtemp(prefix="marginlab-")
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder)
    for path in pathlib.Path(folder, "beside").rglob("*"):
        target = path.relative_to(pathlib.Path(folder, "beside"))
        if path.is_file() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(path.read_bytes())
    sys.path.insert(0, folder)
    importlib.invalidate_caches()


{function}({needed}, "{packed}")"""
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in Jupyter


def single_file(given: ForStudents) -> str:
    (released,) = given.notebooks.values()
    files = library_for([given])
    needed = json.dumps(packages_for([given]) if files else {})
    files |= {f"beside/{name}": content for name, content in given.files.items()}
    if not files:
        return released
    packed = base64.b64encode(zipped(files)).decode()
    library: Cell = {
        "cell_type": "code",
        "id": "marginlab-library",
        "metadata": FOLDED | {"editable": False, "deletable": False},
        "source": LIBRARY_CELL.format(function=LIBRARY_FUNCTION, needed=needed, packed=packed),
        "execution_count": None,
        "outputs": [],
    }
    notebook = parse_notebook(released.encode())
    return dump_notebook(notebook | {"cells": [library, *notebook["cells"]]})
