"""Cases that several of this lesson's exercises use."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Array, Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Redraw
from marginlab_grader.exercises import draws

TINY = 1e-20  # below any tolerance that an answer might put on a tie


def long_decimals(rng: Generator, *shape: int) -> Array:
    """Numbers that show whether an answer rounds."""
    return rng.uniform(-4, 4, shape).round(7)


def close_calls(rng: Generator, n: int, d: int) -> tuple[Vector, float, Matrix, Labels]:
    """Examples that are barely right, so that any error in the scores moves about half across."""
    w, X = draws.decimals(rng, d, low=-2, high=2), draws.decimals(rng, n, d)
    w[-1] = rng.choice([-1, 1]) * rng.choice([1.6, 2.5])
    b = float(draws.whole_numbers(rng, 1, most=2)[0] + rng.choice([0.3, 0.4, 0.6, 0.7]))
    y = rng.permutation(np.resize([-1, 1], n))
    X[:, -1] += (0.05 * y - X @ w - b) / w[-1]
    return w, round(b, 1), X.round(2), y


def with_ties(rng: Generator, d: int) -> tuple[Vector, float, Matrix]:
    """Whole numbers, with the first three of five examples exactly on the boundary, and b > 0."""
    w, X = draws.whole_numbers(rng, d), draws.whole_numbers(rng, 5, d)
    if w @ X[0] == 0:
        raise Redraw("the boundary passes through the origin")
    w *= -np.sign(w @ X[0])
    X[1:3] = X[0]
    X[1:3, :2] += [[w[1], -w[0]], [-w[1], w[0]]]
    return w, float(-w @ X[0]), X


def tie_after_an_update(rng: Generator, label: int) -> tuple[Matrix, Labels]:
    """Whole numbers in which the second visit, to this label, scores 0 though w is not 0."""
    k, t = draws.whole_numbers(rng, 2, most=3)
    X = np.vstack([[1, k], [-1 - k * t, t], draws.whole_numbers(rng, 2, 2)])
    return X, np.append([-label, label], draws.labels(rng, 2))


def lopsided_pair(rng: Generator) -> tuple[Matrix, Labels]:
    """Two points on one ray from the origin: it takes many epochs, some with a single update."""
    near = draws.decimals(rng, 1, 1, low=1.1, high=1.9)
    return np.vstack([near, near + draws.decimals(rng, 1, low=0.7, high=1.3)]), draws.labels(rng, 2)


def training_edges(rng: Generator, limit: str) -> Iterator[Case]:
    """The edge cases of both learners. `limit` names the argument that holds the epochs."""

    def edge(kind: str, X: Matrix, y: Labels, epochs: int, exact: bool = False) -> Case:
        return Case(kind, {"X": X, "y": y, limit: epochs}, edge=True, exact=exact)

    for label, name in [(1, "positive"), (-1, "negative")]:
        X, y = tie_after_an_update(rng, label)
        yield edge(f"a {name} example with a margin of exactly 0", X, y, 1, exact=True)
        yield edge(f"only {name} examples", draws.decimals(rng, 3, 2), np.full(3, label), 3)
    yield edge("an integer array", X.astype(int), y, 3)
    yield edge("a single example", draws.decimals(rng, 1, 3), rng.choice([-1, 1], 1), 2)
    yield edge("numbers with many decimals", long_decimals(rng, 3, 3), draws.labels(rng, 3), 2)
    # Two updates bring b back to 0, and leave two margins of about 1e-13.
    x = draws.whole_numbers(rng, 2, most=3) * 1e-7
    yield edge("tiny margins that are positive", np.array([x, -x]), draws.labels(rng, 2), 3)
    X = np.vstack([draws.decimals(rng, 2), np.zeros((2, 2))])
    y = np.array([1, -1, -1]) * rng.choice([-1, 1])
    yield edge("the same example twice, with every feature 0", X, y, 1)
    yield edge("over a hundred examples", draws.decimals(rng, 120, 5), draws.labels(rng, 120), 1)
