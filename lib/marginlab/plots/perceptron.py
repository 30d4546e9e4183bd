"""The figures of lesson 1."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes

from marginlab.arrays import Vector
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = ["boundary", "curves", "examples", "geometry", "slider", "telling_words", "update"]


def examples(data: Dataset) -> Picture:
    few = len(data.y) < 10
    description = f"a scatter plot of {len(data.y)} examples of two classes"
    picture = Picture(description, size=(3.8, 3.6) if few else (6.8, 3.4))
    canvas.draw_examples(picture.axes[0], data, room=0.4 if few else 1)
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
    """The boundary before and after an update, beside the sum that gives the new w."""
    picture = _update_stage()
    picture.wipe()
    axes, weights = picture.axes
    _draw_sum(weights, np.asarray(before[0]), np.asarray(after[0]))
    canvas.draw_examples(axes, data, legend=False)
    canvas.draw_rings(axes, data.X[row], label="the mistake")
    canvas.draw_line(axes, *before, colour=canvas.GREY, style="--", label="before")
    canvas.draw_boundary(axes, *after, label="after")
    canvas.draw_legend(axes, columns=5)
    axes.set_title(title, y=1)
    return picture


@cache
def _update_stage() -> canvas.Stage:
    description = "one perceptron update: the line turns as y x is added to w"
    stage = canvas.Stage(description, 2, size=(8.0, 3.4))
    stage.axes[0].set_position((0.09, 0.25, 0.56, 0.66))
    stage.axes[1].set_position((0.72, 0.25, 0.27, 0.66))
    stage.axes[1].set(xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    stage.axes[1].set_title("old w + y x = new w", y=1)
    stage.axes[1].locator_params(nbins=4)
    return stage


def _draw_sum(axes: Axes, old: Vector, new: Vector) -> None:
    corners = np.array([np.zeros(2), old, new])
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    reach = 0.8 * (np.ptp(corners, axis=0).max() or 1)
    axes.set(
        xlim=(centre[0] - reach, centre[0] + reach), ylim=(centre[1] - reach, centre[1] + reach)
    )
    arrows = [("old w", 0, 1, canvas.GREY), ("y x", 1, 2, canvas.RED), ("new w", 0, 2, canvas.INK)]
    for name, tail, head, colour in arrows:
        step, middle = corners[head] - corners[tail], (corners[head] + corners[tail]) / 2
        if step.any():
            canvas.draw_arrow(axes, corners[tail], step, colour)
            # Beside the arrow, and outside the triangle.
            side = np.array([-step[1], step[0]]) / np.hypot(*step)
            side *= np.sign(side @ (middle - corners.mean(axis=0))) if old.any() else 1 - 2 * tail
            place = middle + 0.3 * reach * side
            axes.text(place[0], place[1], name, color=colour, ha="center", va="center")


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
    w = np.asarray(w)
    order = np.argsort(w, kind="stable")
    lowest, highest = (", ".join(words[j] for j in end[:3]) for end in (order, order[::-1]))
    description = f"bars for the lowest weights, led by {lowest}, and the highest, led by {highest}"
    picture = Picture(description, 2, size=(6.8, 3.8))
    sides = [(order[:count], -1, "negative"), (order[::-1][:count], 1, "positive")]
    for axes, (chosen, label, name) in zip(picture.axes, sides, strict=True):
        axes.barh([words[j] for j in chosen], w[chosen], color=canvas.CLASS_COLOURS[label])
        axes.set(title=f"most {name}", xlabel="weight")
        axes.set_xlim(*sorted([0, label * 1.05 * np.abs(w).max()]))
        axes.invert_yaxis()
    return picture
