"""The figures of lesson 5."""

import io
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imsave
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullLocator
from numpy.typing import ArrayLike

from marginlab import race
from marginlab.arrays import Vector
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = ["Runs", "corners", "costs", "gaps", "paths", "routes", "slider"]

LOOKS = [
    (canvas.RED, "o--"),
    (canvas.GREEN, "s-"),
    (canvas.PURPLE, "D-."),
    (canvas.INK, "v:"),
    (canvas.GREY, "P-"),
]
SMALLEST_GAP = 1e-7  # a logarithmic axis cannot show 0


def corners() -> Picture:
    """The hinge, and the objective of the lesson's two points, each with lines that stay below."""
    picture = Picture("lines that touch a convex function at its corner", 2, size=(7.2, 3.5))
    hinge, bowl = picture.axes
    hinge.plot([-0.5, 1, 2.5], [1.5, 0, 0], color=canvas.INK, lw=2.2, zorder=3)
    hinge.set(xlabel="margin $m$", ylabel="loss", title="the hinge loss", ylim=(-0.8, 1.6))
    left, right = np.linspace(-0.1, 1, 30), np.linspace(1, 2.1, 30)
    bowl.plot(left, (left - 2) ** 2 / 2, right, right**2 / 2, color=canvas.INK, lw=2.2, zorder=3)
    bowl.plot([0.2, 1.6], [1.62, 1.28], "o:", color=canvas.PURPLE, label="a chord", zorder=4)
    bowl.set(xlabel="weight $w$", ylabel="$J(w)$", title="the two examples", ylim=(-0.1, 2.3))
    for axes, height, reach, slopes in [
        (hinge, 0.0, 1.5, (-0.75, -0.5, -0.25)),
        (bowl, 0.5, 1.1, (-0.7, 0.7)),
    ]:
        steps = np.array([-reach, reach])
        for slope in slopes:
            (line,) = axes.plot(1 + steps, height + slope * steps, "--", color=canvas.GREY, lw=1)
    line.set_label("sub-gradients at the corner")
    bowl.axhline(0.5, color=canvas.GREEN, label="the sub-gradient 0")
    canvas.draw_legend(bowl)
    return picture


def paths(lines: Mapping[str, Sequence[float]], minimum: float) -> Picture:
    """One weight after each step."""
    picture = Picture("the weight after each step", size=(6.8, 3.2))
    axes = picture.axes[0]
    for (name, values), (colour, style) in zip(lines.items(), cycle(LOOKS)):
        axes.plot(values, style, color=colour, markersize=4, lw=1.2, label=name)
    axes.axhline(minimum, color=canvas.INK, lw=0.8, label="the minimum", zorder=1)
    axes.set(xlabel="steps taken", ylabel="weight $w$")
    canvas.draw_legend(axes)
    return picture


def routes(gap: Callable[[Vector], float], lines: Mapping[str, ArrayLike]) -> Picture:
    """A panel for each path of two weights, on the contours of `gap`, a function of them."""
    from scipy.optimize import minimize

    description = "paths down the contours of J: a few long steps, and many short steps"
    picture = Picture(description, len(lines), size=(7.6, 3.4))
    visited = np.vstack([np.asarray(path) for path in lines.values()])
    across, up = np.linspace(visited.min(axis=0) - 0.4, visited.max(axis=0) + 0.4, 60).T
    heights = np.array([[gap(np.array([w1, w2])) for w1 in across] for w2 in up])
    lowest = minimize(gap, visited[-1], method="Nelder-Mead").x
    for axes, (title, path), (colour, _) in zip(picture.axes, lines.items(), LOOKS, strict=False):
        path = np.asarray(path)
        levels = [0.01, 0.1, 0.5, 1, 2, 4]
        rings = axes.contour(across, up, heights, levels, colors=canvas.GREY, linewidths=0.8)
        axes.clabel(rings, fmt=_percent, fontsize=8)
        axes.plot(*path.T, ".-", color=colour, lw=0.8, markersize=7 if len(path) < 50 else 1.5)
        axes.plot(*path[0], "s", color=canvas.INK, label="start")
        axes.plot(*lowest, "*", color=canvas.INK, markersize=11, label="the minimum")
        axes.plot(*path[-1], "o", color=canvas.INK, fillstyle="none", markersize=9, label="end")
        axes.set(title=title, xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    axes.plot([], [], color=canvas.GREY, lw=0.8, label="equal gap to the optimum")
    canvas.draw_legend(axes)
    return picture


def gaps(epochs: Sequence[int], lines: Mapping[str, Sequence[float]]) -> Picture:
    """Gaps, given as shares of the optimum, after each number of epochs."""
    picture = Picture("the gap to the optimum against epochs", size=(6.8, 3.5))
    _draw_gaps(picture.axes[0], epochs, lines)
    canvas.draw_legend(picture.axes[0])
    return picture


class Runs(canvas.Stage):
    """The examples, beside the gaps of every run. `showing` picks out one run.

    Text takes most of the time of a redraw, so what never moves is painted once and kept.
    """

    def __init__(self, data: Dataset, gaps_by_r0: Mapping[float, Mapping[int, float]]) -> None:
        super().__init__("a boundary, and the gap for each first step", 2, size=(7.6, 4.2))
        self.subplots_adjust(left=0.07, right=0.97, bottom=0.28, top=0.91, wspace=0.38)
        plane, curves = self.axes
        canvas.draw_examples(plane, data, legend=False, room=0.4)
        lines = {f"r0 = {r0:g}": list(run.values()) for r0, run in gaps_by_r0.items()}
        _draw_gaps(curves, list(next(iter(gaps_by_r0.values()))), lines)
        self.legend(*plane.get_legend_handles_labels(), loc="lower left", frameon=False)
        self.legend(*curves.get_legend_handles_labels(), loc="lower right", ncols=3, frameon=False)
        self._gaps, self._painter = gaps_by_r0, FigureCanvasAgg(self)
        self._painter.draw()
        self._backdrop = self._painter.copy_from_bbox(self.bbox)
        self.keep()
        curves.autoscale(False)  # the ring must not move the axes under the kept backdrop

    def showing(self, weights: tuple[Vector, float], r0: float, epochs: int) -> "Runs":
        """This picture, now with that run's boundary drawn and its gap ringed."""
        self.wipe()
        plane, curves = self.axes
        gap = max(self._gaps[r0][epochs], SMALLEST_GAP)
        canvas.draw_boundary(plane, *weights)
        canvas.draw_rings(curves, [epochs, gap])
        plane.set_title(f"b = {weights[1]:.2f}".replace("-", "−"))
        curves.set_title(f"r0 = {r0:g}, epoch {epochs}: gap {_percent(float(f'{gap:.2g}'))}")
        return self

    def png(self) -> bytes:
        self._painter.restore_region(self._backdrop)
        for artist in [*self.moving(), *(axes.title for axes in self.axes)]:
            self.draw_artist(artist)
        buffer = io.BytesIO()
        unsigned: dict[str, Any] = {"Software": None}
        imsave(buffer, np.asarray(self._painter.buffer_rgba()), format="png", metadata=unsigned)
        return buffer.getvalue()


def costs(results: race.Results) -> Picture:
    """Each method's visits and processor time against n."""
    picture = Picture("the visits and the time needed to come within 1%", 2, size=(7.6, 3.7))
    visits, seconds = picture.axes
    sizes = list(results[race.QP])
    for method, (colour, style) in zip(
        (race.BATCH, race.SGD, race.DCD, race.QP), LOOKS, strict=False
    ):
        found = results[method]
        name = method if len(found) == len(sizes) else f"{method} (gave up)"
        if method != race.QP:
            counts = np.array([cost.visits for cost in found.values()])
            visits.plot(list(found), counts, style, color=colour)
        times = [cost.seconds for cost in found.values()]
        seconds.plot(list(found), times, style, color=colour, label=name)
    visits.plot(sizes, sizes, color=canvas.GREY, lw=0.8, zorder=1)
    seconds.plot([], [], color=canvas.GREY, lw=0.8, label="one epoch")
    for axes, label in [(visits, "visits to examples"), (seconds, "processor time (s)")]:
        axes.set(xscale="log", yscale="log", xlabel="examples $n$", ylabel=label)
        _mark(axes.xaxis, sizes)
    canvas.draw_legend(seconds, columns=5)
    return picture


def _draw_gaps(axes: Axes, epochs: Sequence[int], lines: Mapping[str, Sequence[float]]) -> None:
    for (name, values), (colour, style) in zip(lines.items(), cycle(LOOKS)):
        shown = np.maximum(values, SMALLEST_GAP)
        axes.plot(epochs, shown, style, color=colour, markersize=4, label=name)
    axes.axhline(race.TARGET, color=canvas.GREY, lw=0.8, zorder=1)
    axes.set(xscale="log", yscale="log", xlabel="epochs", ylabel="gap to the optimum")
    _mark(axes.xaxis, epochs)
    axes.yaxis.set_major_locator(LogLocator(numticks=8))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: _percent(share)))
    axes.yaxis.set_minor_locator(NullLocator())


def _mark(axis: Axis, values: Sequence[int]) -> None:
    axis.set_major_locator(FixedLocator(values))
    axis.set_major_formatter("{x:,.0f}")
    axis.set_minor_locator(NullLocator())


def _percent(share: float) -> str:
    return f"{share:,.0%}" if share >= 1 else f"{100 * share:g}%"
