"""Cases that several of this lesson's exercises use, and the set of optimal biases."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case
from marginlab_grader.exercises import draws


def optimal_biases(w: Vector, X: Matrix, y: Labels) -> tuple[float, float]:
    """The ends of the interval of b that minimises the total hinge loss, given w.

    Far to the left the total's slope is minus the number of positive examples, and it rises by 1
    at each b that puts an example's margin at 1. So it is flat between two such corners.
    """
    corners, n_positive = np.sort(y - X @ w), int(np.sum(y > 0))
    return float(corners[n_positive - 1]), float(corners[n_positive])


def margin_cases(rng: Generator) -> Iterator[Case]:
    """Arguments for a loss."""
    one_of_each = rng.uniform([-3, 0.2, 1.2], [-1.2, 0.8, 4]).round(1)
    yield Case("one margin below 0, one below 1 and one above", {"m": one_of_each})
    spread = (np.arange(-3, 3, 0.5) + rng.uniform(0.05, 0.45, 12)).round(2)
    # np.vectorize takes its type from the first result, so only an edge case starts with a 0.
    spread[1:] = rng.permutation(spread[1:])
    yield Case("margins from -3 to 3", {"m": spread})
    yield Case("a margin above 1 comes first", {"m": one_of_each[::-1]}, edge=True)
    corners = rng.permutation(np.append([0.0, 1.0, -1.0], draws.whole_numbers(rng, 2)))
    yield Case("margins of exactly -1, 0 and 1", {"m": corners}, edge=True, exact=True)
    near = rng.integers(2, 10, 4) * np.array([1e-14, -1e-14, 1e-5, -1e-5]) + [0, 0, 1, 1]
    yield Case("margins very near 0 and 1", {"m": near}, edge=True)
    yield Case("large margins", {"m": one_of_each * 1000}, edge=True)
    yield Case("an array of one margin", {"m": one_of_each[:1]}, edge=True)
    yield Case("a matrix of margins", {"m": spread.reshape(3, 4)}, edge=True)
    yield Case("a column of margins", {"m": one_of_each[:, None]}, edge=True)
    integers = rng.permutation(np.append(draws.whole_numbers(rng, 2), [-2, 3])).astype(int)
    yield Case("an integer array", {"m": integers}, edge=True)


def classifier_cases(rng: Generator) -> Iterator[Case]:
    """Arguments (w, b, X, y), with margins in each of the hinge's three cases."""
    for kind, n, d in [
        ("a few points in the plane", 3, 2),
        ("more examples than features", 20, 3),
        ("more features than examples", 4, 6),
        ("a single feature", 9, 1),
    ]:
        w, b, X, y = draws.classifier(rng, n, d)
        yield Case(kind, {"w": w, "b": b, "X": X, "y": y})
    w, b, X, y = draws.classifier(rng, 8, 2)
    scores = X @ w + b
    right = np.where(scores > 0, 1, -1)
    shrink = np.ceil(np.abs(scores).max() / 10) * 10
    inside = {"w": w / shrink, "b": b / shrink, "X": X, "y": right}
    yield Case("every point inside the band, on the correct side", inside)
    outside = {"w": w * 200, "b": b * 200, "X": X, "y": right}
    yield Case("every point outside the band, on the correct side", outside)
    far = {"w": w * 200, "b": b * 200, "X": X, "y": -right}
    yield Case("points far on the wrong side", far, edge=True)
    yield Case("w is zero", {"w": np.zeros(2), "b": b, "X": X, "y": y}, edge=True)

    # With w_1 = 1, the first feature can be set to give any score.
    w, b = np.append(1.0, draws.whole_numbers(rng, 1)), float(round(draws.bias(rng)))
    X, y = draws.whole_numbers(rng, 5, 2), np.array([1, -1, 1, -1, 1])
    X[:, 0] = y * np.array([0, 0, 1, 1, -2]) - b - w[1] * X[:, 1]
    ties = Case("margins of exactly 0 and 1", {"w": w, "b": b, "X": X, "y": y}, True, exact=True)
    yield ties
    integers = {"w": w.astype(int), "b": b + 0.25, "X": X.astype(int), "y": y}
    yield replace(ties, kind="integer arrays", arguments=integers, exact=False)
