"""Cases that several of this lesson's exercises use."""

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix
from marginlab_grader.authoring import Redraw
from marginlab_grader.exercises import draws
from marginlab_reference.hard_svm import solve_hard_dual, train_hard_svm

SIZES = [
    ("more examples than features", 12, 3),
    ("more features than examples", 4, 6),
    ("as many features as examples", 3, 3),
    ("a single feature", 5, 1),
]


def pair(rng: Generator) -> tuple[Matrix, Labels]:
    """One point of each class, in whole numbers: the answer can be found with a ruler."""
    first = draws.whole_numbers(rng, 2)
    return np.array([first, first + draws.whole_numbers(rng, 2, most=2)]), draws.labels(rng, 2)


def clear_cut(rng: Generator, n: int, d: int, least: int = 2) -> tuple[Matrix, Labels]:
    """Separable data with one optimal alpha, and `least` or more support vectors, none in doubt."""
    for _ in range(30):
        X, y = draws.separable(rng, n, d)
        (w, b), alpha = train_hard_svm(X, y), solve_hard_dual(X, y)
        near = y * (X @ w + b) < 1.05
        rows = np.column_stack([X, np.ones(n)])[near]
        independent = len(rows) <= d + 1 and np.linalg.cond(rows) < 100
        if independent and len(rows) >= least and alpha[near].min() > 0.05 * alpha.max():
            return X, y
    raise Redraw("the support vectors are not clear cut")


def rectangle(rng: Generator) -> tuple[Matrix, Labels]:
    """A class on each of two opposite sides, so all four corners are on the margin."""
    width, height = rng.integers(1, 4), rng.integers(1, 5)
    corners = np.array([[0, 0], [0, height], [width, 0], [width, height]])
    return corners + draws.whole_numbers(rng, 2), np.repeat(draws.labels(rng, 2), 2)
