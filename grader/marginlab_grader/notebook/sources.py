"""Reading an instructor's notebook from solutions/."""

from pathlib import Path

from marginlab_grader.notebook.cells import Notebook, Unreadable, parse_notebook
from marginlab_grader.plumbing.errors import UserError


def read_source(path: Path) -> Notebook:
    try:
        return parse_notebook(path.read_bytes())
    except Unreadable as problem:
        raise UserError(f"Cannot read {path}: {problem}.") from None
