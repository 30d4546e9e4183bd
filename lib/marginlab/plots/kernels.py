"""The figures of lesson 7. Kernels, scores and multipliers are given to them, never worked out."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from marginlab.arrays import Matrix
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.perceptron import examples
from marginlab.plots.slider import slider

__all__ = ["boundaries", "examples", "fit", "grams", "lifted", "slider", "validation"]

Scores = Callable[[Matrix], ArrayLike]  # of rows of two features
GRID = 45  # points each way. A student's kernel may be a Python loop over every pair


def lifted(data: Dataset, feature: ArrayLike, name: str) -> Picture:
    """The examples, and again with a new `feature` in place of the second."""
    picture = Picture("classes that no line separates, until a feature is added", 2, (6.6, 3.6))
    moved = Dataset(np.column_stack([data.X[:, 0], feature]), data.y, (data.features[0], name))
    for axes, shown in zip(picture.axes, (data, moved), strict=True):
        canvas.draw_examples(axes, shown, room=0.7)
    canvas.draw_line(picture.axes[1], [0, 1], 0, label=f"{name} = 0")
    canvas.draw_legend(picture.axes[1])
    return picture


def grams(matrices: Mapping[str, ArrayLike]) -> Picture:
    """Gram matrices with entries from 0 to 1, side by side."""
    description = "Gram matrices, in which only the diagonal stays large as gamma grows"
    picture = Picture(description, len(matrices), size=(7.8, 2.8))
    for axes, (title, K) in zip(picture.axes, matrices.items(), strict=True):
        shades = axes.imshow(np.asarray(K), vmin=0, vmax=1, cmap="Blues")
        axes.set(title=title, xlabel="example j")
    picture.axes[0].set_ylabel("example i")
    picture.colorbar(shades, ax=picture.axes, shrink=0.8, label="K[i, j]")
    return picture


def boundaries(data: Dataset, models: Mapping[str, Scores]) -> Picture:
    """A panel for each model's boundary."""
    picture = Picture("the boundary that each kernel gives", len(models), size=(7.8, 3.6))
    for axes, (title, scores) in zip(picture.axes, models.items(), strict=True):
        canvas.draw_examples(axes, data, legend=False, room=0.2)
        _draw_scores(axes, scores, edges=False)
        axes.set_title(title, size=11)
        axes.label_outer()
    canvas.draw_legend(picture.axes[0])
    return picture


def fit(data: Dataset, scores: Scores, support: ArrayLike, title: str) -> Picture:
    """A curved boundary and its band, with the rows that `support` picks ringed."""
    description = "the boundary and band of a kernel SVM"
    picture = canvas.wiped_stage(description, (6.4, 5.6), (0.17, 0.19, 0.66, 0.75))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False, room=0.2)
    _draw_scores(axes, scores, edges=True)
    across, up = data.X[np.asarray(support)].T
    axes.scatter(across, up, s=80, fc="none", ec=canvas.INK, lw=0.7, label="support vectors")
    axes.set_title(title, size=11, y=1)
    canvas.draw_legend(axes, columns=3)
    return picture


def validation(gammas: Sequence[float], Cs: Sequence[float], accuracies: ArrayLike) -> Picture:
    """A table of accuracies, with a row for each gamma and a column for each C."""
    picture = Picture("validation accuracy for each gamma and C", size=(5.2, 3.4))
    axes, shares = picture.axes[0], np.asarray(accuracies)
    axes.imshow(shares, vmin=0.5, vmax=1, cmap="Blues", aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.8 else canvas.INK
        axes.text(column, row, f"{share:.1%}", color=colour, ha="center", va="center")
    axes.set_xticks(range(len(Cs)), [f"{C:g}" for C in Cs])
    axes.set_yticks(range(len(gammas)), [f"{gamma:g}" for gamma in gammas])
    axes.set(xlabel="C", ylabel="gamma", title="validation accuracy")
    return picture


def _draw_scores(axes: Axes, scores: Scores, edges: bool) -> None:
    ticks = [np.linspace(*limits, GRID) for limits in (axes.get_xlim(), axes.get_ylim())]
    across, up = np.meshgrid(*ticks)
    heights = np.reshape(scores(np.column_stack([across.ravel(), up.ravel()])), across.shape)
    far = np.abs(heights).max() + 1
    tints = [canvas.ORANGE, canvas.BLUE]
    axes.contourf(across, up, heights, [-far, 0, far], colors=tints, alpha=0.09)
    lines = [("boundary", [0], canvas.INK, "-"), ("edges of the band", [-1, 1], canvas.GREY, "--")]
    for label, levels, colour, style in lines if edges else lines[:1]:
        axes.contour(across, up, heights, levels, colors=colour, linestyles=style, linewidths=1.3)
        axes.plot([], [], style, color=colour, label=label)
