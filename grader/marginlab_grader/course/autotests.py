"""Turning AUTOTEST lines into tests. nbgrader does it, by running the model answers in a kernel."""

import json
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

from marginlab_grader.course.lessons import supporting_files
from marginlab_grader.notebook.cells import Notebook, dump_notebook
from marginlab_grader.plumbing.cache import Cached
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest


def with_autotests(notebook: Notebook, folder: Path, kept: Path, config: Any) -> Notebook:
    """The tests are `kept` until the code or its files change, so the whole class gets the same."""
    settings = dict(config.InstantiateTests)
    sign = settings.get("autotest_delimiter", "AUTOTEST")
    code = [cell["source"] if cell["cell_type"] == "code" else "" for cell in notebook["cells"]]
    if not any(sign in each for each in code):
        return notebook
    name = settings.get("autotest_filename", "autotests.yml")
    templates = next(
        (p / name for p in (folder, folder.parent.parent) if (p / name).is_file()), None
    )
    if templates is None:
        raise UserError(f"solutions/{folder.name} has {sign} lines, but the course has no {name}.")
    inputs = [*map(str.encode, code), templates.read_bytes(), *supporting_files(folder).values()]
    cached = Cached(kept, digest(*inputs))
    if (made := cached.read()) is None:
        made = json.dumps(_run_nbgrader(notebook, folder, templates, settings)).encode()
        cached.write(made)
    cells = zip(notebook["cells"], code, json.loads(made), strict=True)
    return notebook | {"cells": [c | {"source": new} if old else c for c, old, new in cells]}


def _run_nbgrader(
    notebook: Notebook, folder: Path, templates: Path, settings: dict[str, Any]
) -> list[str]:
    import nbformat  # slow
    from nbgrader.preprocessors import InstantiateTests

    with tempfile.TemporaryDirectory() as scratch:  # the answers may write files
        copy = shutil.copytree(folder, Path(scratch, folder.name))
        shutil.copy(templates, copy)
        instantiate = InstantiateTests(
            log=logging.Logger("autotests", logging.CRITICAL), **settings
        )
        try:
            made, _ = instantiate.preprocess(
                nbformat.reads(dump_notebook(notebook), 4), {"metadata": {"path": str(copy)}}
            )
        except Exception as error:
            why = (str(error).strip().splitlines() or ["is each in a test cell?"])[-1]
            raise UserError(f"The AUTOTEST lines of solutions/{folder.name} fail: {why}") from None
        finally:
            if instantiate.kc:
                instantiate.kc.shutdown()
    return [cell.source for cell in made.cells]
