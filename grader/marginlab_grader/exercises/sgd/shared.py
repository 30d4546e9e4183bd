"""Cases that several of this lesson's exercises use."""

import numpy as np
from numpy.random import Generator

from marginlab import Array, Labels, Matrix, Orders, Vector
from marginlab.checking.key import Leeway
from marginlab_grader.authoring import Redraw
from marginlab_grader.exercises import draws

CORNER_WIDTH = 1e-4  # wider than np.isclose, with which an answer may look for the corner
EITHER_SLOPE = "at a margin of 1 both slopes are right"
LABEL_IS_ITS_INVERSE = "a label is -1 or +1, so dividing by it is multiplying"


def between(rng: Generator, low: float, high: float, places: int = 2) -> float:
    return round(float(rng.uniform(low, high)), places)


def crowd(rng: Generator, n: int) -> tuple[Matrix, Labels]:
    """Many examples, in small whole numbers so that the key stays short."""
    y = draws.labels(rng, n)
    return draws.whole_numbers(rng, n, 2, most=2) + y[:, None], y


def refuse_the_corner(margins: Array) -> None:
    """Right answers may part ways at the hinge's corner, so a trace must stay clear of it."""
    if np.any(np.abs(margins - 1) < CORNER_WIDTH):
        raise Redraw("a margin comes too near 1")


def any_slope(origin: tuple[Vector, float], X: Matrix, y: Labels, factor: float) -> Leeway:
    """`origin`, plus any share of `factor` y (x, 1) for each of these examples at the corner."""
    rows = y[:, None] * np.column_stack([X, np.ones(len(X))])
    return Leeway(np.append(*origin), factor * rows)


def varied_orders(rng: Generator, epochs: int, n: int) -> Orders:
    """Orders that differ from the one before, from the given order, and from their own inverse."""
    rows: list[Vector] = []
    while len(rows) < epochs:
        row = draws.orders(rng, 1, n)[0]
        if np.any(np.argsort(row) != row) and not (rows and np.array_equal(row, rows[-1])):
            rows.append(row)
    return np.array(rows)
