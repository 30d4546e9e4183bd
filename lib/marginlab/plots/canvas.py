"""What every figure shares: its size and colours, the examples, and a boundary among them."""

import base64
import io
import re
from functools import cache
from html import escape

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from marginlab.data import Dataset
from marginlab.live.display import current_shell

# From the Okabe-Ito palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
RED = "#b2182b"  # that palette's vermilion looks like the orange class
INK, GREY = "#222222", "#888888"
CLASS_COLOURS = {-1: ORANGE, 1: BLUE}
CLASS_MARKERS = {-1: "o", 1: "^"}

Box = tuple[float, float, float, float]  # left, bottom, width and height, as shares of a picture


class Picture(Figure):
    """A figure that shows itself in a notebook without pyplot, and so keeps no global state."""

    def __init__(
        self, description: str, columns: int = 1, size: tuple[float, float] = (6.8, 4.2)
    ) -> None:
        super().__init__(figsize=size, dpi=100, layout="constrained", facecolor="white")
        self.description = description
        for column in range(columns):
            self.add_subplot(1, columns, column + 1).spines[["top", "right"]].set_visible(False)

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", metadata={"Software": None})
        return buffer.getvalue()

    def alt_text(self) -> str:
        """The description, then what the titles, axes and legends say now."""
        parts = [self.description[:1].upper() + self.description[1:]]
        for axes in self.axes:
            labels = " against ".join(filter(None, [axes.get_ylabel(), axes.get_xlabel()]))
            parts += [axes.get_title(), labels and f"Axes: {labels}"]
        for legend in self.legends:
            parts.append("Legend: " + "; ".join(text.get_text() for text in legend.texts))
        return re.sub(r"[$\\]", "", ". ".join(dict.fromkeys(filter(None, parts))) + ".")

    def outputs(self) -> dict[str, str]:
        """JupyterLab gives a bare PNG no alt text, and an export to PDF cannot use HTML."""
        if (shell := current_shell()) and "image/png" not in shell.display_formatter.active_types:
            return {}  # as in grading, where drawing would be most of a demonstration's time
        png = base64.b64encode(self.png()).decode()
        html = f'<img alt="{escape(self.alt_text())}" src="data:image/png;base64,{png}">'
        return {"image/png": png, "text/html": html}

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return self.outputs()

    def __repr__(self) -> str:
        return f"<Figure: {self.description}>"


class Stage(Picture):
    """A picture that a slider redraws. Keeping its axes and their layout makes that quick."""

    def __init__(
        self, description: str, columns: int = 1, size: tuple[float, float] = (6.8, 4.2)
    ) -> None:
        super().__init__(description, columns, size)
        self.set_layout_engine(None)
        self.keep()

    def keep(self) -> None:
        """What is drawn so far stays through every `wipe`."""
        self._kept = {artist for axes in self.axes for artist in axes.get_children()}

    def moving(self) -> list[Artist]:
        """What has been drawn since `keep`."""
        drawn = (artist for axes in self.axes for artist in axes.get_children())
        return [artist for artist in drawn if artist not in self._kept]

    def wipe(self) -> None:
        for artist in self.moving():
            artist.remove()


@cache
def _shared_stage(description: str, size: tuple[float, float], box: Box) -> Stage:
    stage = Stage(description, size=size)
    axes = stage.axes[0]
    axes.set_position(box)
    # Placing these by hand saves measuring every tick's label.
    axes.xaxis.set_label_coords(0.5, -0.33 / (box[3] * size[1]))
    axes.yaxis.set_label_coords(-0.36 / (box[2] * size[0]), 0.5)
    return stage


def wiped_stage(description: str, size: tuple[float, float], box: Box) -> Stage:
    """The same stage each time, with empty axes in `box`."""
    stage = _shared_stage(description, size, box)
    stage.wipe()
    return stage


def draw_examples(axes: Axes, examples: Dataset, legend: bool = True, room: float = 1.0) -> None:
    """Scatter two features on equal axes, and fix the limits `room` units beyond the points."""
    X = examples.X
    for label, name in zip((-1, 1), examples.classes, strict=True):
        sign = "+1" if label > 0 else "−1"
        axes.scatter(
            X[examples.y == label, 0],
            X[examples.y == label, 1],
            s=70 if len(X) < 20 else 24,
            color=CLASS_COLOURS[label],
            marker=CLASS_MARKERS[label],
            edgecolors="white",
            linewidths=0.4,
            label=f"{name} ({sign})" if name else f"y = {sign}",
            zorder=3,
        )
    low, high = X.min(axis=0) - room, X.max(axis=0) + room
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    axes.set(xlabel=examples.features[0], ylabel=examples.features[1])
    if legend:
        draw_legend(axes)


def draw_legend(axes: Axes, columns: int = 4) -> None:
    """One legend below the whole picture, for all that is labelled in `axes` so far."""
    figure = axes.figure
    figure.legends.clear()
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def draw_line(
    axes: Axes,
    w: ArrayLike,
    b: float,
    *,
    colour: str = INK,
    style: str = "-",
    width: float = 1.6,
    alpha: float = 1.0,
    label: str | None = None,
) -> None:
    """The line w·x + b = 0, without moving the limits. With w = 0 there is none."""
    w = np.asarray(w, dtype=float)
    length = np.hypot(*w)
    if length == 0:
        return
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    centre, reach = limits.mean(axis=1), np.ptp(limits, axis=1).sum()
    normal = w / length
    foot = centre - (normal @ centre + b / length) * normal
    ends = foot + np.outer([-reach, reach], [-normal[1], normal[0]])
    look = {"color": colour, "ls": style, "lw": width, "alpha": alpha, "label": label}
    axes.plot(*ends.T, scalex=False, scaley=False, zorder=2)[0].set(**look)


def draw_boundary(axes: Axes, w: ArrayLike, b: float, label: str | None = None) -> None:
    """The line w·x + b = 0, with each side tinted in the colour of the class it is given."""
    w = np.asarray(w, dtype=float)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    across, up = np.meshgrid([left, right], [bottom, top])
    heights = w[0] * across + w[1] * up + b
    far = np.abs(heights).max() + 1
    if not w.any():
        heights = np.full((2, 2), 0.5 if b >= 0 else -0.5)
        axes.text(0.02, 0.97, "w = 0: no line", transform=axes.transAxes, va="top", color=INK)
    axes.contourf(across, up, heights, [-far, 0, far], colors=[ORANGE, BLUE], alpha=0.09)
    draw_line(axes, w, b, label=label)


def draw_band(axes: Axes, w: ArrayLike, b: float) -> None:
    """A boundary, and the lines on which the score is ±1."""
    draw_boundary(axes, w, b, label="boundary")
    for shift, label in [(1, "edges of the band"), (-1, None)]:
        draw_line(axes, w, b + shift, colour=GREY, style="--", width=1, label=label)


def draw_rings(axes: Axes, points: ArrayLike, label: str | None = None, colour: str = INK) -> None:
    """Ring some of the examples."""
    across, up = np.reshape(points, (-1, 2)).T
    axes.scatter(across, up, s=190, fc="none", ec=colour, linewidths=1.6, label=label, zorder=4)


def draw_arrow(axes: Axes, start: ArrayLike, step: ArrayLike, colour: str = INK) -> None:
    """An arrow from `start` to `start + step`, in the data's units."""
    tail, head = np.asarray(start), np.add(start, step)
    look = {"arrowstyle": "-|>", "color": colour, "lw": 1.6, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (head[0], head[1]), (tail[0], tail[1]), arrowprops=look, zorder=5)
