"""Numbers for cases: short enough to check by hand, and placed so that mistakes show."""

import numpy as np
from numpy.random import Generator

from marginlab import Array, Labels, Matrix, Orders, Vector


def decimals(rng: Generator, *shape: int, low: float = -4, high: float = 4) -> Array:
    """Numbers with one decimal, none of them 0."""
    values = rng.uniform(low, high, shape).round(1)
    return np.where(values == 0, 0.1, values)


def whole_numbers(rng: Generator, *shape: int, most: int = 4) -> Array:
    """Floats that hold whole numbers other than 0: sums of them are exact in any order."""
    return (rng.integers(1, most + 1, shape) * rng.choice([-1, 1], shape)).astype(float)


def bias(rng: Generator) -> float:
    """A bias large enough that forgetting it shows."""
    return float(rng.choice([-1, 1]) * round(rng.uniform(1.1, 2.9), 1))


def labels(rng: Generator, n: int) -> Labels:
    """Labels of both classes, in a random order. `n` is at least 2."""
    return rng.permutation(np.append([-1, 1], rng.choice([-1, 1], n - 2)))


def off_centre(rng: Generator, n: int, d: int) -> Matrix:
    """Examples whose mean is away from the origin."""
    return (decimals(rng, n, d, low=-2.5, high=2.5) + whole_numbers(rng, d, most=2)).round(1)


def separable(rng: Generator, n: int, d: int, gap: float = 0.4) -> tuple[Matrix, Labels]:
    """Off-centre examples, each at least `gap` from a hyperplane that separates them."""
    normal = decimals(rng, d)
    pool = off_centre(rng, 40 * n, d)
    heights = (pool - pool.mean(axis=0)) @ normal / np.linalg.norm(normal)
    y = labels(rng, n)
    X = np.empty((n, d))
    for label in (-1, 1):
        X[y == label] = pool[label * heights >= gap][: np.sum(y == label)]
    return X, y


def overlapping(rng: Generator, n: int, d: int) -> tuple[Matrix, Labels]:
    """Examples that no hyperplane separates: one lies midway between two of the other class."""
    X, y = separable(rng, n - 1, d)
    majority = 1 if y.sum() >= 0 else -1
    X = np.vstack([X, X[y == majority][:2].mean(axis=0).round(2)])
    order = rng.permutation(n)
    return X[order], np.append(y, -majority)[order]


def classifier(rng: Generator, n: int, d: int) -> tuple[Vector, float, Matrix, Labels]:
    """Weights, a bias and unrelated examples, so that margins of both signs come up."""
    return decimals(rng, d, low=-2, high=2), bias(rng), off_centre(rng, n, d), labels(rng, n)


def orders(rng: Generator, epochs: int, n: int) -> Orders:
    return np.array([rng.permutation(n) for _ in range(epochs)])
