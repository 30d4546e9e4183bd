"""What a cell shows besides its text: figures and tables, as a kernel would send them."""

import base64
import sys
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter

SENT = ("image/png", "image/jpeg", "text/html", "text/plain")
MOST_CHARACTERS = 6_000_000  # of one cell's, which must fit into one reply
MOST_DISPLAYS = 100


class Displays(DisplayPublisher):
    """Keeps what the running cell displays."""

    shown: list[dict[str, str]]
    was_cut = False

    def start(self) -> None:
        self.shown, self.was_cut = [], False

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        bundle = {kind: _as_text(data[kind]) for kind in SENT if kind in data}
        if "image/svg+xml" in data and bundle.keys() <= {"text/plain"}:
            bundle = {"text/plain": "[An SVG picture, which is not shown.]"}
        size = sum(len(text) for each in [*self.shown, bundle] for text in each.values())
        if size > MOST_CHARACTERS or len(self.shown) == MOST_DISPLAYS:
            self.was_cut = True
        else:
            self.shown.append(bundle)

    def clear_output(self, wait: bool = False) -> None:
        self.start()


class KeepResult(DisplayHook):
    text = ""

    def write_output_prompt(self) -> None:
        """A notebook shows no prompt in a cell's output."""

    def write_format_data(self, format_dict: dict[str, Any], md_dict: object = None) -> None:
        self.text = format_dict.get("text/plain", "")
        if self.shell and format_dict.keys() - {"text/plain"}:
            self.shell.display_pub.publish(format_dict | {"text/plain": ""})


class FiguresAsPng(DisplayFormatter):
    """Even if the notebook asks for SVG or PDF."""

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        data, metadata = super().format(obj, include, exclude)
        figures = sys.modules.get("matplotlib.figure")
        lacks_a_png = figures and isinstance(obj, figures.Figure) and "image/png" not in data
        if lacks_a_png and "image/png" in self.active_types:
            from IPython.core.pylabtools import print_figure

            data |= {"image/png": png} if (png := print_figure(obj)) else {}
        return data, metadata


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
