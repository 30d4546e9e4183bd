"""The figures of lesson 8. Counts, rates and costs are given to them, never worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from marginlab.arrays import Labels, Vector
from marginlab.data import Dataset
from marginlab.live.display import NOT_TO_BE_STORED
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = ["confusion", "costs", "differences", "people", "reviews", "roc", "slider", "threshold"]

CELL_NAMES = [["TN", "FP"], ["FN", "TP"]]
SLIDER_SIZE, SLIDER_BOX = (6.8, 3.8), (0.11, 0.22, 0.86, 0.68)


def people(data: Dataset, w: ArrayLike, b: float) -> Picture:
    """The examples, and a classifier's boundary."""
    picture = Picture("many healthy people, a few ill people, and a boundary", size=(5.6, 4.8))
    canvas.draw_examples(picture.axes[0], data, legend=False, room=0.3)
    canvas.draw_boundary(picture.axes[0], w, b, label="boundary")
    canvas.draw_legend(picture.axes[0])
    return picture


def confusion(matrices: Mapping[str, ArrayLike], classes: tuple[str, str]) -> Picture:
    """Confusion matrices, side by side."""
    size = (3.6 * len(matrices), 2.9)
    picture = Picture("the count of each true label with each prediction", len(matrices), size)
    names = [f"{classes[0]} (−1)", f"{classes[1]} (+1)"]
    for axes, (title, counts) in zip(picture.axes, matrices.items(), strict=True):
        axes.imshow(np.eye(2), cmap="Greys", vmin=0, vmax=6, aspect="auto")
        for (row, column), count in np.ndenumerate(np.asarray(counts)):
            text = f"{CELL_NAMES[row][column]}\n{count:,.0f}"
            axes.text(column, row, text, ha="center", va="center", size=13, color=canvas.INK)
        axes.set_xticks([0, 1], names)
        axes.set_yticks([0, 1], names, rotation=90, va="center")
        axes.set(title=title, xlabel="prediction", ylabel="true label")
        axes.spines[:].set_visible(True)
    return picture


def threshold(data: Dataset, scores: Vector, at: float, title: str) -> Picture:
    """A histogram of each class's scores, and the threshold."""
    description = "the scores of healthy and of ill people overlap, and a threshold divides them"
    stage = canvas.wiped_stage(description, SLIDER_SIZE, SLIDER_BOX)
    axes, edges = stage.axes[0], np.arange(np.floor(scores.min()), scores.max() + 0.5, 0.5)
    tallest = 0
    for label, name, hatch in zip((-1, 1), data.classes, (None, "///"), strict=True):
        counts = np.histogram(scores[data.y == label], edges)[0]
        look = {"color": canvas.CLASS_COLOURS[label], "hatch": hatch, "alpha": 0.7}
        axes.stairs(counts, edges, fill=label < 0, linewidth=1.5, label=name).set(**look)
        tallest = max(tallest, counts.max())
    axes.axvline(at, color=canvas.INK, label="threshold: +1 on its right")
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * tallest), title=title)
    axes.set(xlabel="score", ylabel="people")
    stage.legends.clear()
    stage.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=3, frameon=False)
    return stage


def roc(curves: Mapping[str, ArrayLike]) -> Picture:
    """ROC curves. Each is a list of (false positive rate, recall) points."""
    picture = Picture("ROC curves, of which the higher one is better", size=(5.4, 5.0))
    axes = picture.axes[0]
    looks = [(canvas.GREEN, "-"), (canvas.PURPLE, "--")]
    for (name, points), (colour, style) in zip(curves.items(), looks, strict=False):
        axes.plot(*np.asarray(points).T, style, color=colour, lw=2, label=name)
    axes.plot([0, 1], [0, 1], ":", color=canvas.GREY, label="random scores")
    axes.set(xlabel="false positive rate", ylabel="recall (true positive rate)", aspect="equal")
    canvas.draw_legend(axes, columns=2)
    return picture


def costs(thresholds: ArrayLike, totals: ArrayLike, chosen: float) -> Picture:
    """The total cost of each threshold."""
    picture = Picture("the total cost is lowest at a threshold below 0", size=(6.8, 3.6))
    axes = picture.axes[0]
    axes.plot(thresholds, totals, color=canvas.GREEN, lw=2, label="validation set")
    axes.axvline(chosen, color=canvas.INK, label="your threshold")
    axes.axvline(0, color=canvas.GREY, ls="--", label="the usual threshold")
    axes.set(xlabel="threshold", ylabel="total cost", ylim=(0, None))
    canvas.draw_legend(axes)
    return picture


def differences(intervals: Mapping[str, tuple[float, float]], other: str) -> Picture:
    """Each algorithm's accuracy minus that of `other`, with the half-width of its interval."""
    picture = Picture("differences in test accuracy, with their intervals", size=(6.8, 3.2))
    axes, rows = picture.axes[0], np.arange(len(intervals))
    means, widths = np.array(list(intervals.values())).T
    label = "difference, with a 95% interval"
    axes.errorbar(means, rows, xerr=widths, fmt="s", color=canvas.GREEN, capsize=3, label=label)
    axes.axvline(0, color=canvas.GREY, ls="--", label=f"as good as the {other}")
    axes.set_yticks(rows, list(intervals))
    axes.set(xlabel=f"accuracy minus the {other}'s (percentage points)")
    axes.set_ylim(len(rows) - 0.5, -0.5)
    canvas.draw_legend(axes)
    return picture


@dataclass(frozen=True)
class Reviews:
    """Texts to read. They may not be redistributed, so the shipped notebooks store none."""

    texts: Sequence[str]
    y: Labels

    def _repr_html_(self) -> str:
        parts = [
            f"<p><b>True label: {'positive' if label > 0 else 'negative'}.</b> {escape(text)}</p>"
            for text, label in zip(self.texts, self.y, strict=True)
        ]
        # The last two classes stop MathJax from reading a price in dollars as a formula.
        classes = f"{NOT_TO_BE_STORED} tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}">{"".join(parts)}</div>'

    def __repr__(self) -> str:
        return f"<{len(self.texts)} reviews>"


def reviews(texts: Sequence[str], y: Labels, rows: ArrayLike) -> Reviews:
    """The reviews that have these row numbers, each with its true label."""
    chosen = np.asarray(rows, dtype=int)
    return Reviews([texts[row] for row in chosen], y[chosen])
