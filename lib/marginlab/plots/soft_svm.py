"""The figures of lesson 4. Slacks, losses and objectives are given to them, never worked out."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from marginlab.arrays import Vector
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = [
    "Band",
    "errors",
    "learning_curves",
    "losses",
    "objective",
    "outlier",
    "slack_by_hand",
    "slider",
]

Classifier = tuple[ArrayLike, float]


def _draw_slacks(axes: Axes, data: Dataset, w: ArrayLike, slacks: ArrayLike) -> None:
    """A segment from each example to the edge of the band on its own side."""
    w = np.asarray(w, dtype=float)
    if w.any():
        ends = data.X + np.outer(data.y * np.asarray(slacks), w / (w @ w))
        segments = list(np.stack([data.X, ends], axis=1))
        lines = LineCollection(segments, colors=canvas.RED, linewidths=1.3, label="slack")
        axes.add_collection(lines, autolim=False)


def outlier(
    data: Dataset, point: Sequence[float], before: Classifier, after: Classifier
) -> Picture:
    """A close view of the band without and with one more negative example."""
    picture = Picture("the band without and with an outlier", 2, size=(7.6, 3.7))
    more = Dataset(np.vstack([data.X, point]), np.append(data.y, -1), data.features, data.classes)
    panels = [(data, before, "Without the outlier"), (more, after, "With the outlier")]
    for axes, (examples, (w, b), title) in zip(picture.axes, panels, strict=True):
        canvas.draw_examples(axes, examples, legend=False)
        axes.set(xlim=(point[0] - 5, point[0] + 7), ylim=(point[1] - 3, point[1] + 5), title=title)
        canvas.draw_band(axes, w, b)
    canvas.draw_rings(picture.axes[1], point, label="the outlier", colour=canvas.RED)
    canvas.draw_legend(picture.axes[1], columns=3)
    return picture


def slack_by_hand(data: Dataset, w: Vector, b: float, slacks: Sequence[float]) -> Picture:
    """A few examples, each labelled with its slack."""
    picture = Picture("a band, and the slack of each example", size=(5.6, 4.8))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False, room=1.8)
    canvas.draw_band(axes, w, b)
    _draw_slacks(axes, data, w, slacks)
    for x, label, slack in zip(data.X, data.y, slacks, strict=True):
        # On the side that the segment leaves free.
        side = -label if slack else label
        across, up = ("left", "bottom") if side > 0 else ("right", "top")
        offset = (5 * side, 5 * side)
        if slack and side > 0:
            across, offset = "center", (0, 7)
        axes.annotate(f"ξ = {slack:g}", x, offset, textcoords="offset points", ha=across, va=up)
    canvas.draw_legend(axes, columns=3)
    return picture


class Band(canvas.Stage):
    """The examples, among which `showing` draws a band and its slacks."""

    def __init__(self, data: Dataset) -> None:
        super().__init__("the band of a soft SVM, and its slacks", size=(7.2, 5.0))
        axes = self.axes[0]
        axes.set_position((0.09, 0.22, 0.89, 0.71))
        axes.xaxis.set_label_coords(0.5, -0.09)
        axes.yaxis.set_label_coords(-0.06, 0.5)
        canvas.draw_examples(axes, data, legend=False)
        # A close-up of where the classes meet, in the shape of the axes.
        middle = np.mean([data.X[data.y == label, 0].mean() for label in (-1, 1)])
        reach = 0.9 * np.ptp(axes.get_ylim())
        axes.set_xlim(middle - reach, middle + reach)
        self._data = data
        self.keep()

    def showing(self, w: ArrayLike, b: float, slacks: ArrayLike, title: str) -> "Band":
        axes = self.axes[0]
        self.wipe()
        canvas.draw_band(axes, w, b)
        _draw_slacks(axes, self._data, w, slacks)
        if not self.legends:
            canvas.draw_legend(axes, columns=3)
        axes.set_title(title, fontsize=11, y=1)
        return self


def losses(m: Vector, zero_one: ArrayLike, hinge: ArrayLike) -> Picture:
    picture = Picture("the 0-1 loss and the hinge loss against the margin", size=(6.0, 3.4))
    axes = picture.axes[0]
    axes.axvspan(0, 1, color=canvas.GREY, alpha=0.15, lw=0, label="correct, but inside the band")
    axes.plot(m, np.asarray(hinge), color=canvas.RED, lw=2.4, label="hinge loss")
    axes.plot(m, np.asarray(zero_one, dtype=float), "--", color=canvas.INK, label="0-1 loss")
    axes.set(xlabel="margin m", ylabel="loss")
    canvas.draw_legend(axes)
    return picture


def objective(biases: Vector, values: Sequence[float]) -> Picture:
    picture = Picture("the objective against the bias", size=(5.4, 2.8))
    picture.axes[0].plot(biases, values, color=canvas.GREEN, lw=2)
    picture.axes[0].set(xlabel="bias b", ylabel="J, with w fixed", ylim=(0, None))
    return picture


def errors(
    Cs: Sequence[float], training: Sequence[float], validation: Sequence[float], chosen: float
) -> Picture:
    """The shares of mistakes for each C, with the chosen value marked."""
    picture = Picture("training and validation mistakes against C", size=(6.4, 3.4))
    axes = picture.axes[0]
    axes.semilogx(Cs, 100 * np.array(training), "o--", color=canvas.RED, label="training")
    axes.semilogx(Cs, 100 * np.array(validation), "s-", color=canvas.GREEN, label="validation")
    axes.axvline(chosen, color=canvas.GREY, ls=":", label="your choice")
    axes.set(xlabel="C", ylabel="mistakes (% of examples)")
    canvas.draw_legend(axes)
    return picture


def learning_curves(
    sizes: Sequence[int], panels: Mapping[str, ArrayLike], irreducible: float | None = None
) -> Picture:
    """Each panel's shares of mistakes have the shape (draws, sizes, 2): training, then held out."""
    description = "learning curves: training and held-out mistakes as the training set grows"
    picture = Picture(description, len(panels), size=(7.8, 3.5))
    for axes, (title, shares) in zip(picture.axes, panels.items(), strict=True):
        seen, unseen = 100 * np.moveaxis(np.asarray(shares), 2, 0)
        axes.semilogx(sizes, seen.mean(axis=0), "o--", color=canvas.RED, label="training")
        axes.semilogx(sizes, unseen.mean(axis=0), "s-", color=canvas.GREEN, label="held out")
        low, high = np.percentile(unseen, [10, 90], axis=0)
        label = "middle 80% of held-out errors"
        axes.fill_between(sizes, low, high, color=canvas.GREEN, alpha=0.15, lw=0, label=label)
        if irreducible is not None:
            axes.axhline(100 * irreducible, color=canvas.INK, ls=":", label="irreducible error")
        axes.set_title(title, size=10)
        axes.set_xlabel("training examples n")
        axes.set_xticks(sizes, map(str, sizes))
        axes.set_xticks([], minor=True)
    highest = max(axes.get_ylim()[1] for axes in picture.axes)
    for axes in picture.axes:
        axes.set_ylim(-0.5, highest)
    picture.axes[0].set_ylabel("mistakes (% of examples)")
    canvas.draw_legend(picture.axes[0])
    return picture
