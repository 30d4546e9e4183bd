"""Showing a report, in a notebook or in plain Python."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from marginlab.checking.report import WAITING, Report


def current_shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def show(report: Report) -> None:
    if current_shell() is None:
        print(report.text())
        return
    from IPython.display import display

    display({"text/plain": report.text(), "text/html": report.html()}, raw=True)


class Stopped(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        return [f"{WAITING} {self}"]


@contextmanager
def one_line_on_stop(what: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Stopped(f"You stopped {what}. Run its cell again when you are ready.") from None


def current_cell() -> str:
    """The id of the cell that is running; "" if the editor sends none."""
    request = getattr(current_shell(), "parent_header", None) or {}
    return str(request.get("metadata", {}).get("cellId", ""))
