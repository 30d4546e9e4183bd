"""Showing a report, in a notebook or in plain Python."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from marginlab.checking.report import FAILED, PASSED, WAITING, Report

IN_ASCII = {
    **{PASSED: "[ok]", FAILED: "[x]", WAITING: "[ ]"},
    **{"−": "-", "‖": "||", "·": "*", "≤": "<=", "≥": ">=", "⟨": "<", "⟩": ">", "ᵀ": "^T"},
}


def current_shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def show(report: Report) -> None:
    if current_shell() is None:
        say(report.text())
        return
    from IPython.display import display

    display(_outputs(report), raw=True)


def show_replaceable(report: Report) -> Callable[[Report], None]:
    """Show it in a notebook, and return a function that shows another in its place."""
    from IPython.display import display

    handle = display(_outputs(report), raw=True, display_id=True)
    return lambda newer: handle.update(_outputs(newer), raw=True)


def _outputs(report: Report) -> dict[str, str]:
    return {"text/plain": report.text(), "text/html": report.html()}


def say(text: str) -> None:
    """Print, even to a stream that lacks some characters, such as a pipe on Windows."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("".join(each if each.encode(encoding, "ignore") else _spelt(each) for each in text))


def _spelt(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    return IN_ASCII.get(character, ascii(character)[1:-1])


class OneLine(BaseException):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        return [str(self)]


class Stopped(OneLine, KeyboardInterrupt):
    """The student pressed Stop."""


@contextmanager
def one_line_on_stop(what: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        said = f"{WAITING} You stopped {what}. Run its cell again when you are ready."
        raise Stopped(said) from None


def current_cell() -> str:
    """The id of the cell that is running; "" if the editor sends none."""
    sent = _request().get("metadata", {})
    return str(sent.get("cellId") or sent.get("colab", {}).get("cell_id", ""))


def current_code() -> str:
    return str(_request().get("content", {}).get("code", ""))


def is_in_jupyterlab() -> bool:
    """Tools such as nbconvert send no cell id. Colab's lies elsewhere, and VS Code's is a URI."""
    cell_id = str(_request().get("metadata", {}).get("cellId", ""))
    return bool(cell_id) and not cell_id.startswith("vscode")


def _request() -> dict[str, Any]:
    return getattr(current_shell(), "parent_header", None) or {}
