"""The figures of lesson 1."""

from collections.abc import Mapping, Sequence

import numpy as np

from marginlab.arrays import Vector
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = ["boundary", "curves", "examples", "geometry", "slider", "telling_words", "update"]


def examples(data: Dataset) -> Picture:
    picture = Picture("the examples of the two classes", size=(6.8, 3.4))
    canvas.draw_examples(picture.axes[0], data)
    return picture


def geometry(data: Dataset, w: Vector, b: float) -> Picture:
    """A boundary, with w drawn from a point on it and each example's score beside it."""
    picture = Picture("a boundary, its normal w and the scores", size=(5.4, 4.6))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False, room=1.5)
    canvas.draw_boundary(axes, w, b, label="w·x + b = 0")
    foot = -b * w / (w @ w)
    canvas.draw_arrow(axes, foot, w)
    axes.annotate("w", tuple(foot + w / 2), (-12, 6), textcoords="offset points", weight="bold")
    for x in data.X:
        text = f"f = {w @ x + b:g}".replace("-", "−")
        axes.annotate(
            text, x, (0, -17 if w @ x + b < 0 else 9), textcoords="offset points", ha="center"
        )
    canvas.draw_legend(axes)
    return picture


def boundary(data: Dataset, w: Vector, b: float) -> Picture:
    picture = Picture("the examples and a boundary", size=(6.8, 3.4))
    canvas.draw_examples(picture.axes[0], data)
    canvas.draw_boundary(picture.axes[0], np.asarray(w), b)
    return picture


def update(
    data: Dataset, before: tuple[Vector, float], after: tuple[Vector, float], row: int, title: str
) -> Picture:
    """The boundary before and after an update, with the example that caused it ringed."""
    picture = canvas.wiped_stage("one perceptron update", (6.8, 3.6), (0.09, 0.32, 0.89, 0.59))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False)
    canvas.draw_rings(axes, data.X[row], label="the mistake")
    canvas.draw_line(axes, *before, colour=canvas.GREY, style="--", label="before")
    canvas.draw_boundary(axes, *after, label="after")
    canvas.draw_legend(axes, columns=3)
    axes.set_title(title)
    return picture


def curves(steps: Sequence[int], lines: Mapping[str, Sequence[float]], y_label: str) -> Picture:
    """Something measured after each number of epochs, for one learner or two."""
    picture = Picture(f"{y_label} against epochs", size=(6.8, 3.4))
    axes = picture.axes[0]
    looks = [(canvas.RED, "o--"), (canvas.GREEN, "s-")]
    for (name, values), (colour, style) in zip(lines.items(), looks, strict=False):
        axes.plot(steps, values, style, color=colour, markersize=4, label=name)
    axes.set(xlabel="epochs", ylabel=y_label, ylim=(0, None))
    canvas.draw_legend(axes)
    return picture


def telling_words(words: Sequence[str], w: Vector, count: int = 12) -> Picture:
    """The words with the lowest and the highest weights."""
    picture = Picture("the words with the lowest and highest weights", 2, size=(6.8, 3.8))
    w = np.asarray(w)
    order = np.argsort(w, kind="stable")
    sides = [(order[:count], -1, "negative"), (order[::-1][:count], 1, "positive")]
    for axes, (chosen, label, name) in zip(picture.axes, sides, strict=True):
        axes.barh([words[j] for j in chosen], w[chosen], color=canvas.CLASS_COLOURS[label])
        axes.set(title=f"most {name}", xlabel="weight")
        axes.set_xlim(*sorted([0, label * 1.05 * np.abs(w).max()]))
        axes.invert_yaxis()
    return picture
