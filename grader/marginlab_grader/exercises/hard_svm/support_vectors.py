from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Indices, Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.hard_svm.shared import clear_cut
from marginlab_reference.hard_svm import support_vectors, train_hard_svm

exercise = Exercise(
    support_vectors, points=1, returns=("rows",), section="Support vectors", rule="indices"
)


def with_margins(rng: Generator, margins: list[float]) -> dict[str, Any]:
    """Examples of both labels at each of these margins. w[0] is ±2, so halves stay exact."""
    order = rng.permutation(2 * len(margins))
    m, y = np.tile(margins, 2)[order], np.repeat([-1, 1], len(margins))[order]
    w = np.append(rng.choice([-2, 2]), draws.whole_numbers(rng, 1))
    b, up = draws.whole_numbers(rng, 1)[0], draws.whole_numbers(rng, len(y))
    return {"w": w, "b": b, "X": np.column_stack([(y * m - b - w[1] * up) / w[0], up]), "y": y}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    yield Case("a few points in the plane", with_margins(rng, [1, 3]))
    for kind, n, d in [("more examples than features", 12, 3), ("a single feature", 5, 1)]:
        X, y = clear_cut(rng, n, d)
        w, b = train_hard_svm(X, y)
        yield Case(kind, {"w": w.round(9), "b": round(b, 9), "X": X, "y": y})
    yield Case("margins very near 1", with_margins(rng, [1 - 3e-6, 1 + 7e-6, 1 + 1.4e-5, 1.0005]))
    yield Case("a wider tol", with_margins(rng, [1, 1.2, 1.28, 1.32, 2]) | {"tol": 0.3})
    yield Case("a narrower tol", with_margins(rng, [1, 1 + 3e-6, 2]) | {"tol": 1e-6})
    yield Case("margins below 1", with_margins(rng, [-3, -0.5, 0, 0.5, 1, 2]), edge=True)
    yield Case("no margin is small enough", with_margins(rng, [2, 3]), edge=True)
    for kind, tol in [("a margin of exactly 1 + tol", 0.5), ("a tol of 0", 0.0)]:
        given = with_margins(rng, [1, 1 + 2**-18, 1.5, 2])
        yield Case(kind, given | {"tol": tol}, edge=True, exact=True)
    even = with_margins(rng, [1, 2, 3])
    integers = even | {"w": even["w"].astype(int), "X": (2 * even["X"]).astype(int)}
    yield Case("integer arrays", integers, edge=True)


exercise.slip(
    "mask",
    {"np.flatnonzero": ""},
    "This is True or False for every example. "
    "Which NumPy function gives the positions of the True entries?",
)
exercise.slip(
    "tuple_from_where",
    {"np.flatnonzero": "np.where"},
    "Your row numbers are inside a tuple or another array. "
    "What does `np.where` return when you give it only a mask?",
)
exercise.slip(
    "no_tolerance",
    {"<= 1 + tol": "<= 1 + 1e-7"},
    "You miss margins that are just above 1. How exact is a solver's 1, and what is `tol` for?",
)
exercise.slip(
    "tolerance_fixed",
    {"+ tol": "+ 1e-5"},
    "You are right for the default `tol` only. What if your function is given another `tol`?",
)
exercise.slip(
    "labels_ignored",
    {"y * (X @ w + b)": "X @ w + b"},
    "Every negative example is in your list. Are you comparing the score with 1, or the margin?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "These rows would be right for a hyperplane through the origin. What else is in the score?",
)
exercise.slip(
    "distance_for_margin",
    {"+ b)": "+ b) / np.linalg.norm(w)"},
    "You pick the examples within a distance of 1. Is the band's edge at a distance of 1?",
)
exercise.slip(
    "only_on_the_edge",
    {"y * (X @ w + b) <= 1 + tol": "np.abs(y * (X @ w + b) - 1) <= tol"},
    "You keep only margins near 1. What does the docstring say about a margin far below 1?",
    edge=True,
)
exercise.slip(
    "side_ignored",
    {"y * (X @ w + b)": "np.abs(X @ w + b)"},
    "You miss examples far on the wrong side. What is the margin of such an example?",
    edge=True,
)
exercise.slip(
    "strict",
    {"<=": "<"},
    "Some margins here are exactly 1 + tol. Should these examples be included?",
    edge=True,
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels, tol: float = 1e-5) -> list[int]:
    return [i for i in reversed(range(len(y))) if y[i] * (np.dot(w, X[i]) + b) - 1 <= tol]


@exercise.right_answer
def by_sorting(w: Vector, b: float, X: Matrix, y: Labels, tol: float = 1e-5) -> Indices:
    margins = (y[:, None] * X) @ w + y * b
    return np.argsort(margins)[: np.sum(margins <= 1 + tol)]
