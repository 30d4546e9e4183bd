"""Labels with predictions or scores, for the exercises of this lesson."""

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Vector


def with_counts(rng: Generator, tn: int, fp: int, fn: int, tp: int) -> dict[str, Labels]:
    """True labels and predictions that have this confusion matrix, in a random order."""
    pairs = rng.permutation(np.repeat([[-1, -1], [-1, 1], [1, -1], [1, 1]], [tn, fp, fn, tp], 0))
    return {"y": pairs[:, 0], "y_pred": pairs[:, 1]}


def four_counts(rng: Generator, most: int) -> list[int]:
    """Counts from 1 to `most` that all differ, so that two cannot be swapped unnoticed."""
    return (1 + rng.permutation(most)[:4]).tolist()


def scored(rng: Generator, positives: int, negatives: int) -> tuple[Labels, Vector]:
    """Labels, and scores that all differ. The positives' scores tend to be higher."""
    y = rng.permutation(np.repeat([1, -1], [positives, negatives]))
    ranks = np.argsort(np.argsort(rng.normal(size=len(y)) + 0.5 * y))
    heights = np.cumsum(rng.integers(1, 5, len(y))) / 10
    return y, (heights - heights[len(y) // 2] + rng.integers(-3, 4) / 10).round(1)[ranks]


def tied(rng: Generator, n: int) -> tuple[Labels, Vector]:
    """Labels, and whole scores, many of which are equal."""
    y = rng.permutation(np.resize([1, -1], n))
    return y, rng.integers(-2, 2, n) + (y == 1)
