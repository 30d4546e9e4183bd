"""Reading an instructor's notebook from solutions/."""

from pathlib import Path

from marginlab_grader.notebook.cells import Cell, Notebook, Unreadable, parse_notebook
from marginlab_grader.plumbing.errors import UserError

FIRST_WITH_IDS = 5


def read_source(path: Path) -> Notebook:
    try:
        return parse_notebook(path.read_bytes())
    except Unreadable as problem:
        raise UserError(f"Cannot read {path}: {problem}.") from None


def with_header_and_footer(notebook: Notebook, header: Path | str, footer: Path | str) -> Notebook:
    """The notebook between the two. `header` or `footer` is "" if the course has none."""

    def cells_of(path: Path | str, name: str) -> list[Cell]:
        if path and not Path(path).is_file():
            raise UserError(f"IncludeHeaderFooter.{name} names {path}, which is no file.")
        cells = read_source(Path(path))["cells"] if path else []
        for number, cell in enumerate(cells):
            cell.pop("id", None)
            if notebook.get("nbformat_minor", 0) >= FIRST_WITH_IDS:
                cell["id"] = f"{name}-{number}"
        return cells

    cells = [*cells_of(header, "header"), *notebook["cells"], *cells_of(footer, "footer")]
    return notebook | {"cells": cells}
