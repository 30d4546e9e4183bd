"""Cases that several of this lesson's exercises use."""

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.exercises import draws


def with_ties(rng: Generator, d: int) -> tuple[Vector, float, Matrix]:
    """Whole numbers, with the first two of five examples exactly on the boundary."""
    w, X = draws.whole_numbers(rng, d), draws.whole_numbers(rng, 5, d)
    X[1] = X[0]
    X[1, :2] += [w[1], -w[0]]
    return w, float(-w @ X[0]), X


def tie_after_an_update(rng: Generator) -> tuple[Matrix, Labels]:
    """Whole numbers in which the second visit scores exactly 0, though w is not 0."""
    k, t = draws.whole_numbers(rng, 2, most=3)
    X = np.vstack([[1, k], [-1 - k * t, t], draws.whole_numbers(rng, 2, 2)])
    return X, np.append(rng.permutation([-1, 1]), draws.labels(rng, 2))
