"""Cases that several of this lesson's exercises use."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case
from marginlab_grader.exercises import draws

TOLERANCE = 1e-9
MANY = 2000
# Up to here even a careless formula is accurate, so a numerical slip fails only edge cases.
MODEST_SCORE = 6


def elementwise_cases(rng: Generator, name: str) -> Iterator[Case]:
    """Arguments for a function that acts on each entry of the array called `name`."""
    few = np.array([-rng.integers(1, 5), 0, rng.integers(1, 5)], dtype=float)
    yield Case("a negative number, zero and a positive number", {name: few})
    spread = rng.permutation((np.arange(-6, 6) + rng.uniform(0.1, 0.9, 12)).round(2))
    yield Case("numbers from -6 to 6", {name: spread})
    sizes = (np.array([8, 11, 14, 17, 20, 25, 38, 100]) + rng.uniform(0, 2, 8)).round(1)
    yield Case("large numbers", {name: np.append(-sizes, sizes)}, edge=True)
    huge = np.array([-1000, -rng.integers(750, 999), rng.integers(750, 999), 1000], dtype=float)
    yield Case("numbers as large as 1000", {name: np.insert(huge, 2, spread[0])}, edge=True)
    yield Case("an array of one number", {name: spread[:1]}, edge=True)
    yield Case("a matrix", {name: spread.reshape(3, 4)}, edge=True)
    yield Case("a column", {name: spread[:3, None]}, edge=True)
    yield Case("an integer array", {name: few.astype(int)}, edge=True)


def bags_of_words(rng: Generator, n: int) -> Matrix:
    """Thousands of features, nearly all 0, so that the outputs are short in a key's JSON."""
    return (rng.random((n, MANY)) < 0.005).astype(int)


def _modest(w: Vector, b: float, X: Matrix, y: Labels) -> dict[str, Vector | float]:
    while np.abs(X @ w + b).max() > MODEST_SCORE:
        w = w / 2
    return {"w": w, "b": b, "X": X, "y": y}


def classifier_cases(rng: Generator) -> Iterator[Case]:
    """Arguments (w, b, X, y)."""
    two = draws.whole_numbers(rng, 1), draws.bias(rng), draws.whole_numbers(rng, 2, 1, most=2)
    yield Case("two points on a line", _modest(*two, draws.labels(rng, 2)))
    for kind, n, d in [
        ("a few points in the plane", 3, 2),
        ("more examples than features", 20, 3),
        ("more features than examples", 4, 6),
    ]:
        yield Case(kind, _modest(*draws.classifier(rng, n, d)))
    w, b, X, y = draws.classifier(rng, 5, 2)
    yield Case("every score is 0", {"w": np.zeros(2), "b": 0.0, "X": X, "y": y}, edge=True)
    integers = draws.whole_numbers(rng, 2, most=1), draws.whole_numbers(rng, 5, 2, most=1)
    w, X = (array.astype(int) for array in integers)
    yield Case("integer arrays", {"w": w, "b": b, "X": X, "y": y}, edge=True)

    # Each label on each side, since a formula may treat the four differently.
    w, sides, y = np.array([10.0]), np.array([[1], [1], [-1], [-1]]), np.array([1, -1, 1, -1])
    large = sides * rng.uniform([1.2, 4, 4, 1.2], [1.5, 6, 6, 1.5]).round(1)[:, None]
    yield Case("large scores", {"w": w, "b": b, "X": large, "y": y}, edge=True)
    huge = sides * rng.uniform(76, 99, (4, 1)).round(1)
    yield Case("scores in the hundreds", {"w": w, "b": b, "X": huge, "y": y}, edge=True)
    wide = rng.integers(-1, 2, MANY) / 2, b, bags_of_words(rng, 2), draws.labels(rng, 2)
    yield Case("thousands of weights", _modest(*wide), edge=True)


def with_sigma(rng: Generator, cases: Iterator[Case]) -> Iterator[Case]:
    """The same cases with a sigma, above and below 1 by turns. Never 2, where 2σ = σ²."""
    for index, case in enumerate(cases):
        sigma = rng.choice([0.3, 0.5, 0.7] if index % 2 else [1.5, 3.0, 4.0])
        yield replace(case, arguments=case.arguments | {"sigma": sigma})
