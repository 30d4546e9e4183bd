"""The figures of lesson 3. Hyperplanes, support vectors and multipliers are given to them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from marginlab.arrays import Matrix, Vector
from marginlab.data import Dataset
from marginlab.plots import canvas
from marginlab.plots.canvas import Picture
from marginlab.plots.slider import slider

__all__ = ["band", "close_up", "feasible", "floors", "hulls", "multipliers", "shifted", "slider"]

Classifier = tuple[ArrayLike, float]

GAP_BETWEEN_PENGUINS = {"xlim": (36, 51), "ylim": (13.5, 20.5)}


def _draw_hulls(axes: Axes, data: Dataset) -> None:
    from scipy.spatial import ConvexHull

    for label, colour in canvas.CLASS_COLOURS.items():
        points = data.X[data.y == label]
        corners = points[ConvexHull(points).vertices] if len(points) > 2 else points
        axes.fill(*corners.T, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.2)


def band(data: Dataset, w: ArrayLike, b: float) -> Picture:
    """A boundary and the edges of its band. If the examples are few, each shows its margin."""
    few = len(data.y) < 10
    picture = Picture("a boundary and its band", size=(6.0, 4.6) if few else (6.8, 3.4))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False, room=1.5 if few else 1)
    canvas.draw_band(axes, w, b)
    if few:
        for x, label in zip(data.X, data.y, strict=True):
            across, up = ("left", "bottom") if label > 0 else ("right", "top")
            text, offset = f"m = {label * (x @ w + b):g}", (3 * label, 5 * label)
            axes.annotate(text, x, offset, textcoords="offset points", ha=across, va=up)
    canvas.draw_legend(axes)
    return picture


def feasible(G: ArrayLike, h: ArrayLike, best: tuple[float, float] | None = None) -> Picture:
    """The plane of z = (w, b) for one feature: a line for each constraint, and what they allow."""
    picture = Picture("the region of the pairs (w, b) that meet every constraint", size=(6.6, 4.4))
    axes = picture.axes[0]
    G, h = np.asarray(G, dtype=float), np.asarray(h, dtype=float)
    axes.set(xlim=(-0.25, 2.5), ylim=(-6, 1), xlabel="weight w", ylabel="bias b")
    w, b = np.meshgrid(np.linspace(-0.25, 2.5, 276), np.linspace(-6, 1, 281))
    excess = (np.stack([w, b], axis=-1) @ G.T - h).max(axis=-1)
    axes.contourf(w, b, excess, [min(excess.min(), 0) - 1, 0], colors=[canvas.GREEN], alpha=0.25)
    for row, limit in zip(G, h, strict=True):
        # A positive example's constraint is a lower limit on b.
        label, style = (1, "-") if row[1] < 0 else (-1, "--")
        canvas.draw_line(axes, row, -limit, colour=canvas.CLASS_COLOURS[label], style=style)
        if row[1]:
            _name_constraint(axes, row, limit, label)
    if best:
        axes.plot(*best, "*", color=canvas.INK, markersize=14, label="the smallest w", zorder=6)
    axes.plot([], [], "--", color=canvas.ORANGE, label="m = 1 for a negative example")
    axes.plot([], [], "-", color=canvas.BLUE, label="m = 1 for a positive example")
    axes.fill([], [], color=canvas.GREEN, alpha=0.25, linewidth=0, label="feasible")
    canvas.draw_legend(axes, columns=2)
    return picture


def _name_constraint(axes: Axes, row: Vector, limit: float, label: int) -> None:
    """The example that a line stands for, and an arrow to the side that it allows."""
    x, intercept = row[0] / row[1], limit / row[1]
    w = 2.1 if label < 0 else (intercept + 4.6) / x
    b = intercept - x * w
    canvas.draw_arrow(axes, (w, b), (0, 0.6 * label), canvas.CLASS_COLOURS[label])
    offset, side = ((0, 7), "left") if label < 0 else ((-5, -8), "right")
    axes.annotate(f"x = {x + 0:g}", (w, b), offset, textcoords="offset points", ha=side)


def shifted(panels: Sequence[tuple[Dataset, Classifier, Classifier]]) -> Picture:
    """A row for each placing of the examples: the band with b free, and with b penalised."""
    description = "the band moves with the points unless b is penalised"
    picture = Picture(description, columns=0, size=(6.6, 0.6 + 2.9 * len(panels)))
    for row, (data, *fits) in enumerate(panels):
        for column, (name, (w, b)) in enumerate(
            zip(("not penalised", "penalised"), fits, strict=True)
        ):
            axes = picture.add_subplot(len(panels), 2, 2 * row + column + 1)
            canvas.draw_examples(axes, data, legend=False, room=1.2)
            axes.set_xlim(data.X[:, 0].mean() - 2.8, data.X[:, 0].mean() + 2.8)
            canvas.draw_band(axes, w, b)
            if column:
                canvas.draw_line(axes, w, b, colour=canvas.RED, width=2.2)
            axes.set_title(f"b {name}: {2 / np.linalg.norm(np.asarray(w)):.2f} wide", size=11)
    canvas.draw_legend(picture.axes[0])
    return picture


def close_up(
    data: Dataset,
    marked: tuple[str, ArrayLike],
    before: Classifier,
    after: Classifier | None = None,
    rows: ArrayLike = (),
) -> Picture:
    """The gap between the penguins, once the named point has been added or removed.

    `rows` are ringed. With no `after`, the title says that the program is infeasible.
    """
    description = "the widest band and its support vectors"
    picture = canvas.wiped_stage(description, (6.8, 4.4), (0.09, 0.29, 0.89, 0.64))
    axes = picture.axes[0]
    canvas.draw_examples(axes, data, legend=False)
    axes.set(**GAP_BETWEEN_PENGUINS)
    title = "Infeasible: no line separates these penguins"
    if after is not None:
        rows, width = np.asarray(rows, dtype=int), 2 / np.linalg.norm(np.asarray(after[0]))
        canvas.draw_band(axes, *after)
        canvas.draw_rings(axes, data.X[rows], label="support vectors")
        title = f"Band {width:.2f} mm wide, {len(rows)} support vectors"
    axes.set_title(title, y=1)
    canvas.draw_line(axes, *before, colour=canvas.GREEN, style=":", width=2, label="before")
    name, point = marked
    across, up = np.asarray(point)
    axes.scatter(across, up, s=70, marker="X", color=canvas.RED, label=name, zorder=5)
    canvas.draw_legend(axes, columns=3)
    return picture


def floors(steps: ArrayLike, values: ArrayLike, best: float) -> Picture:
    """The dual objective along one line of multipliers, under the primal's minimum."""
    picture = Picture("the dual objective rising to touch the primal minimum", size=(6.2, 3.4))
    axes = picture.axes[0]
    axes.axhspan(best, 1.6 * best, color=canvas.GREEN, alpha=0.25, lw=0)
    axes.text(0.02, 0.9, "½‖w‖² of the feasible hyperplanes", transform=axes.transAxes)
    axes.plot(steps, values, color=canvas.PURPLE, linewidth=2, label="the lower bound D = 2a − 4a²")
    axes.set(xlabel="a", ylabel="objective", ylim=(0, 1.6 * best), xmargin=0)
    canvas.draw_legend(axes)
    return picture


def multipliers(data: Dataset, w: ArrayLike, b: float, alpha: ArrayLike) -> Picture:
    """An arrow points at each penguin whose multiplier is above 0. Its length is that number."""
    picture = Picture("the two support vectors and their multipliers", size=(6.4, 4.8))
    axes = picture.axes[0]
    w, alpha = np.asarray(w, dtype=float), np.asarray(alpha, dtype=float)
    canvas.draw_examples(axes, data, legend=False)
    pushing = np.flatnonzero(alpha > 1e-6 * alpha.max())
    across, up = data.X[pushing].mean(axis=0)
    axes.set(xlim=(across - 3, across + 3), ylim=(up - 2, up + 2))
    canvas.draw_band(axes, w, b)
    canvas.draw_rings(axes, data.X[pushing], label="α above 0")
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": canvas.RED}
    for row in pushing:
        x, inwards = data.X[row], -data.y[row] * w / np.linalg.norm(w)
        push, tip = 0.9 * alpha[row] / alpha.max() * inwards, x - 0.12 * inwards
        canvas.draw_arrow(axes, tip - push, push, colour=canvas.RED)
        across, up = tip - push - 0.2 * inwards
        text = f"α = {alpha[row]:.2f}"
        axes.text(across, up, text, ha="center", va="center", bbox=box, zorder=6)
    canvas.draw_legend(axes, columns=3)
    return picture


def hulls(*sets: Dataset) -> Picture:
    """Each set of examples, with the convex hull of each class shaded."""
    picture = Picture("the convex hulls of the classes", len(sets), size=(7.8, 2.5))
    widths = [_aspect(data.X) for data in sets]
    picture.axes[0].get_gridspec().set_width_ratios(widths)  # type: ignore[union-attr]
    for axes, data in zip(picture.axes, sets, strict=True):
        canvas.draw_examples(axes, data, legend=False, room=0.1 * np.ptp(data.X[:, 1]))
        _draw_hulls(axes, data)
    canvas.draw_legend(picture.axes[-1])
    return picture


def _aspect(X: Matrix) -> float:
    width, height = np.ptp(X, axis=0)
    return float((width + 0.2 * height) / (1.2 * height))
