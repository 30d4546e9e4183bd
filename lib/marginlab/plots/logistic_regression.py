"""The figures of lesson 6. Probabilities and losses are given to them, never worked out."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from marginlab.arrays import Array, Labels, Matrix, Vector
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = [
    "Beliefs",
    "beliefs_in_the_plane",
    "calibration",
    "curve",
    "league",
    "losses",
    "probabilities",
    "slider",
]

BELIEFS = ("prior", "likelihood", "posterior")
FEWEST_IN_A_BIN = 20


def curve(z: Vector, p: ArrayLike) -> Picture:
    picture = Picture("the probability of +1 against the score", size=(5.6, 2.9))
    axes = picture.axes[0]
    axes.axhline(0.5, color=canvas.GREY, lw=0.8, ls=":")
    axes.axvline(0, color=canvas.GREY, lw=0.8, ls=":")
    axes.plot(z, np.asarray(p), color=canvas.BLUE, lw=2)
    axes.set(xlabel="score f(x)", ylabel="P(+1 | x)", yticks=[0, 0.25, 0.5, 0.75, 1])
    return picture


def losses(m: Vector, logistic: ArrayLike) -> Picture:
    """The given logistic loss in two bases, beside the hinge and the 0-1 loss."""
    picture = Picture("the logistic, hinge and 0-1 losses against the margin", size=(6.4, 3.8))
    axes = picture.axes[0]
    left, right, logistic = m[0], m[-1], np.asarray(logistic)
    axes.plot([left, 0, 0, right], [1, 1, 0, 0], "--", color=canvas.INK, label="0-1")
    axes.plot([left, 1, right], [1 - left, 0, 0], "-.", color=canvas.RED, label="hinge")
    axes.plot(m, logistic, color=canvas.BLUE, lw=2.2, label="logistic")
    axes.plot(m, logistic / np.log(2), ":", color=canvas.BLUE, lw=2, label="logistic, in base 2")
    axes.set(xlabel="margin m", ylabel="loss")
    canvas.draw_legend(axes)
    return picture


class Beliefs(canvas.Stage):
    """Prior, likelihood and their product, over one weight. `showing` sets the prior."""

    def __init__(self, ws: Vector, log_likelihoods: ArrayLike) -> None:
        super().__init__("prior, likelihood and posterior of one weight", 3, size=(7.8, 2.9))
        self._ws, self._likelihood = ws, np.exp(log_likelihoods)
        labels = "density", "probability of the labels", "prior × likelihood"
        for column, axes in enumerate(self.axes):
            axes.set_position((0.05 + column / 3, 0.17, 0.265, 0.7))
            axes.set(xlabel="weight w", ylabel=labels[column], xlim=(ws[0], ws[-1]), yticks=[])
            axes.xaxis.set_label_coords(0.5, -0.14)
            axes.yaxis.set_label_coords(-0.04, 0.5)
        self.axes[1].set_yticks([0, 1])
        self.axes[1].yaxis.set_label_coords(-0.11, 0.5)
        self.keep()

    def showing(self, log_priors: ArrayLike, sigma: float) -> "Beliefs":
        prior = np.exp(log_priors)
        curves = prior, self._likelihood, prior * self._likelihood
        peak = self._ws[np.argmax(curves[2])]
        titles = f"prior, σ = {sigma:g}", "likelihood", f"posterior: peak at {peak:.2f}"
        colours = canvas.PURPLE, canvas.GREEN, canvas.BLUE
        self.wipe()
        for axes, heights, title, colour in zip(self.axes, curves, titles, colours, strict=True):
            axes.plot(self._ws, heights, color=colour, lw=2)
            axes.set_ylim(0, 1.05 * heights.max())
            axes.set_title(title, fontsize=11, y=1.02)
        self.axes[2].axvline(peak, color=canvas.INK, lw=1, ls=":")
        return self


def beliefs_in_the_plane(
    log_prior: Callable[[Vector], float], log_likelihood: Callable[[Vector], float], reach: float
) -> Picture:
    """Prior, likelihood and posterior over two weights, each shaded relative to its highest."""
    picture = Picture("prior, likelihood and posterior of two weights", 3, size=(7.8, 3.1))
    ticks = np.linspace(-reach, reach, 61)
    prior, likelihood = (
        np.array([[float(log(np.array([across, up]))) for across in ticks] for up in ticks])
        for log in (log_prior, log_likelihood)
    )
    panels = zip(picture.axes, BELIEFS, (prior, likelihood, prior + likelihood), strict=True)
    for axes, title, logs in panels:
        heights = np.exp(logs - logs.max())
        shades = axes.contourf(ticks, ticks, heights, np.linspace(0, 1, 11), cmap="Blues")
        axes.plot(0, 0, "+", color=canvas.RED, markersize=9)
        axes.set(title=title, xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    up, across = np.unravel_index(np.argmax(heights), heights.shape)
    picture.axes[2].plot(ticks[across], ticks[up], "*", color="white", markersize=9)
    picture.colorbar(shades, ax=picture.axes, shrink=0.6, label="relative height", ticks=[0, 1])
    return picture


def probabilities(data: Dataset, probability: Callable[[Matrix], ArrayLike]) -> Picture:
    """The examples, with lines of equal `probability`, a function of rows of features."""
    picture = Picture("the examples, and lines of equal probability", size=(6.2, 5.0))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False, room=0.5)
    across, up = np.meshgrid(np.linspace(*axes.get_xlim(), 90), np.linspace(*axes.get_ylim(), 90))
    p = np.reshape(probability(np.column_stack([across.ravel(), up.ravel()])), across.shape)
    for level, style in [(0.1, ":"), (0.5, "-"), (0.9, "--")]:
        if p.min() < level < p.max():
            axes.contour(across, up, p, [level], colors=canvas.INK, linestyles=style)
            axes.plot([], [], style, color=canvas.INK, label=f"P(+1 | x) = {level}")
    canvas.draw_legend(axes, columns=3)
    return picture


def calibration(y: Labels, forecasts: Mapping[str, Array]) -> Picture:
    """A reliability diagram for each model's probabilities of +1."""
    picture = Picture("reliability diagrams", len(forecasts), size=(7.8, 3.4))
    for axes, (title, p) in zip(picture.axes, forecasts.items(), strict=True):
        p = np.asarray(p)
        bins = np.digitize(p, np.linspace(0.1, 0.9, 9))
        groups = [bins == k for k in range(10) if np.sum(bins == k) >= FEWEST_IN_A_BIN]
        stated, seen = [p[g].mean() for g in groups], [np.mean(y[g] > 0) for g in groups]
        axes.plot([0, 1], [0, 1], "--", color=canvas.GREY, lw=1, label="perfect calibration")
        axes.plot(stated, seen, "o-", color=canvas.BLUE, markersize=4, label="the model")
        axes.set(title=title, xlabel="predicted P(+1 | x)", aspect="equal")
        axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    picture.axes[0].set_ylabel("fraction that are +1")
    canvas.draw_legend(picture.axes[0])
    return picture


def league(
    accuracies: Mapping[str, tuple[float, float]], n_held_out: int, interval: bool = False
) -> Picture:
    """Each learner's training and held-out accuracy.

    The latter has a bar of one standard error each way, or with `interval` a 95% interval.
    """
    picture = Picture("every learner's accuracy in training and on held-out data", size=(7.4, 4.0))
    axes = picture.axes[0]
    seen, unseen = 100 * np.array(list(accuracies.values())).T
    rows, error = np.arange(len(seen)), np.sqrt(unseen * (100 - unseen) / n_held_out)
    label = "held out, ± one standard error"
    if interval:
        error, label = 1.96 * error, "test, with a 95% interval"
    axes.plot(seen, rows, "o", color=canvas.RED, fillstyle="none", label="training")
    axes.errorbar(unseen, rows, xerr=error, fmt="s", color=canvas.GREEN, capsize=3, label=label)
    for row, value, end in zip(rows, unseen, unseen + error, strict=True):
        axes.annotate(f"{value:.1f}", (end, row), (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(rows, list(accuracies))
    axes.set(xlabel="reviews labelled correctly (%)", ylim=(len(rows) - 0.5, -0.5))
    canvas.draw_legend(axes)
    return picture
