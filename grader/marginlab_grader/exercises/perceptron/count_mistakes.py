from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.perceptron.shared import TINY, close_calls, with_ties
from marginlab_reference.perceptron import count_mistakes

exercise = Exercise(count_mistakes, points=1, returns=("count",), section="Margins and mistakes")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, n, d in [
        ("a few points in the plane", 3, 2),
        ("more examples than features", 25, 3),
        ("more features than examples", 5, 7),
        ("a single feature", 15, 1),
    ]:
        w, b, X, y = draws.classifier(rng, n, d)
        yield Case(kind, {"w": w, "b": b, "X": X, "y": y})
    w, b, X, y = draws.classifier(rng, 21, 2)
    yield Case("margins between -1 and 1", {"w": w / 32, "b": b / 32, "X": X, "y": y})
    right = np.where(X @ w + b > 0, 1, -1)
    yield Case("no mistakes", {"w": w, "b": b, "X": X, "y": right})
    yield Case("nothing but mistakes", {"w": w, "b": b, "X": X, "y": -right})
    w, b, X, y = close_calls(rng, 8, 8)
    yield Case("as many features as examples", {"w": w, "b": b, "X": X, "y": y})
    w, b, X, y = close_calls(rng, 10, 2)
    y[0] = -y[0]
    yield Case("one mistake, and many small margins", {"w": w, "b": b, "X": X, "y": y})
    yield Case("tiny weights", {"w": w * TINY, "b": b * TINY, "X": X, "y": y}, edge=True)
    yield Case("all weights 0", {"w": np.zeros(2), "b": 0.0, "X": X[:3], "y": y[:3]}, edge=True)
    yield Case("a single example", {"w": w, "b": b, "X": X[:1], "y": y[:1]}, edge=True)
    for label, name in [(1, "positive"), (-1, "negative")]:
        one_label = {"w": w, "b": b, "X": X[:3], "y": np.full(3, label)}
        yield Case(f"only {name} examples", one_label, edge=True)
    w, b, X = with_ties(rng, 2)
    # More ties of one label than of the other, so that the count shows which an answer misses.
    y = np.append([1, -1, 1], draws.labels(rng, 2))
    ties = {"w": w, "b": b, "X": X, "y": y}
    yield Case("points exactly on the boundary", ties, edge=True, exact=True)
    # Cutting this bias to an integer would bring the ties back.
    integers = {"w": w.astype(int), "b": b + 0.5, "X": X.astype(int), "y": y}
    yield Case("integer arrays", integers, edge=True)


exercise.slip(
    "tie_is_right",
    {"<= 0": "< 0"},
    "Some examples here have a margin of exactly 0. Does training count that as a mistake?",
    edge=True,
)
exercise.slip(
    "compares_predictions",
    {"y * (X @ w + b) <= 0": "predict(w, b, X) != y"},
    "A positive example on the boundary is predicted +1. But what is its margin, and does "
    "training count that as a mistake?",
    edge=True,
)
exercise.slip(
    "negative_tie_is_right",
    {"y * (X @ w + b) <= 0": "np.where(X @ w + b > 0, 1, -1) != y"},
    "You count a positive example on the boundary, but not a negative one. What is the margin of "
    "each?",
    edge=True,
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "This is the count for a boundary through the origin. What else is in the score?",
)
exercise.slip(
    "bias_outside_the_bracket",
    {"y * (X @ w + b)": "y * (X @ w) + b"},
    "Does the label multiply the whole score in your code, or only a part of it?",
)
exercise.slip(
    "counts_the_right_ones",
    {"<= 0": "> 0"},
    "Your count and the expected one add up to n. Which sign does the margin of a mistake have?",
)
exercise.slip(
    "fraction_for_count",
    {"int(np.sum": "float(np.mean"},
    "This is the fraction of the examples that are mistakes. What does the docstring ask for?",
)
exercise.slip(
    "labels_ignored",
    {"y * (X @ w + b)": "X @ w + b"},
    "You count the low scores, but a negative example should have a low score. "
    "Where do you use `y`?",
)
exercise.slip(
    "broadcast_to_a_square",
    {"y * (": "y[:, None] * ("},
    "Every label was paired with every score. What shape do `(n, 1)` and `(n,)` broadcast to?",
)
exercise.slip(
    "label_times_matrix",
    {"y * (X @ w + b)": "y * X @ w + y * b"},
    "Python computes `*` and `@` from left to right. "
    "Does your `y` multiply the scores, or the matrix `X`?",
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels) -> int:
    return len([i for i in range(len(y)) if not y[i] * (np.dot(X[i], w) + b) > 0])


@exercise.right_answer
def by_comparing_signs(w: Vector, b: float, X: Matrix, y: Labels) -> np.float64:
    return (np.sign(X @ w + b) != y).astype(float).sum()
