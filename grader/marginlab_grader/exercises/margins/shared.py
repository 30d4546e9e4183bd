"""Cases that several of this lesson's exercises use."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab_grader.authoring import Case
from marginlab_grader.exercises import draws

Arguments = dict[str, Any]
SIZES = [
    ("more examples than features", 12, 3),
    ("more features than examples", 4, 6),
    ("as many features as examples", 3, 3),
    ("a single feature", 5, 1),
]


def by_hand(rng: Generator) -> Arguments:
    """Whole numbers: a point on each side of a line whose normal has length 5."""
    w = rng.permutation([3.0, 4.0]) * rng.choice([-1, 1], 2)
    b, pool = draws.whole_numbers(rng, 1)[0], draws.whole_numbers(rng, 60, 2)
    scores = pool @ w + b
    return {
        "w": w,
        "b": b,
        "X": np.array([pool[scores > 1][0], pool[scores < -1][0]]),
        "y": np.array([1, -1]),
    }


def mixed(rng: Generator, n: int, d: int) -> Arguments:
    """A hyperplane with only its farthest example on the wrong side."""
    given = separated(rng, n, d)
    given["y"][np.argmax(np.abs(given["X"] @ given["w"] + given["b"]))] *= -1
    return given


def separated(rng: Generator, n: int, d: int) -> Arguments:
    """A hyperplane with every example on its own side, and both labels."""
    w, b = draws.decimals(rng, d, low=1.2, high=2.5) * rng.choice([-1, 1], d), draws.bias(rng)
    pool, y = draws.decimals(rng, 80 * n, d), draws.labels(rng, n)
    X = np.empty((n, d))
    for label in (-1, 1):
        X[y == label] = pool[label * (pool @ w + b) > 0.3][: np.sum(y == label)]
    return {"w": w, "b": b, "X": X, "y": y}


def rescaled(given: Arguments, factor: float) -> Arguments:
    return given | {"w": given["w"] * factor, "b": given["b"] * factor}


def spread_out(given: Arguments, factor: float) -> Arguments:
    """The same picture in other units, so that every distance grows by `factor`."""
    return given | {"b": given["b"] * factor, "X": given["X"] * factor}


def nearest_first(rng: Generator) -> Arguments:
    """The nearest example first and the longest last, to show a loop that skips either end."""
    given = separated(rng, 5, 2)
    order = np.argsort(np.abs(given["X"] @ given["w"] + given["b"]), kind="stable")
    X, y = given["X"][order], given["y"][order]
    X[-1] += 10 * y[-1] * np.sign(given["w"])
    return given | {"X": X.round(1), "y": y}


def mirrored(given: Arguments) -> Arguments:
    """The same margins, with each example in the other class."""
    return rescaled(given, -1) | {"y": -given["y"]}


def in_integers(given: Arguments) -> Arguments:
    """Integer arrays for whole numbers, with a bias that an integer cannot hold."""
    return given | {"w": given["w"].astype(int), "b": given["b"] + 0.5, "X": given["X"].astype(int)}


def on_the_boundary(rng: Generator) -> Arguments:
    """Whole numbers, with one margin of exactly 0 and one that is positive."""
    given = by_hand(rng)
    return given | {"b": -given["w"] @ given["X"][0]}


def separating_cases(rng: Generator) -> Iterator[Case]:
    yield Case("two points", by_hand(rng))
    for kind, n, d in SIZES:
        yield Case(kind, separated(rng, n, d))
    given = nearest_first(rng)
    yield Case("the nearest example first", given)
    yield Case("the nearest example last", given | {"X": given["X"][::-1], "y": given["y"][::-1]})
    given = separated(rng, 6, 2)
    yield Case("a wide margin", spread_out(given, 16))
    yield Case("large weights", rescaled(given, 16))
    yield Case("small weights, with the labels swapped", mirrored(rescaled(given, 1 / 32)))
    yield Case("tiny weights", rescaled(given, 1e-12), edge=True)
    yield Case("every example far away", spread_out(given, 1e5), edge=True)
    yield Case(
        "a bias of 0",
        given | {"b": 0.0, "X": given["X"] + given["b"] * given["w"] / (given["w"] @ given["w"])},
        edge=True,
    )
    yield Case("integer arrays", in_integers(by_hand(rng)), edge=True)
