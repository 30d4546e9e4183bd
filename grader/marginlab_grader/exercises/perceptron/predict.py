from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.perceptron.shared import TINY, close_calls, with_ties
from marginlab_reference.perceptron import predict

exercise = Exercise(predict, points=1, returns=("labels",), section="A line as a classifier")


def on_both_sides(rng: Generator, n: int, d: int) -> dict[str, object]:
    """Both labels are expected, so that a failed check shows what becomes of each."""
    while True:
        w, b, X, _ = draws.classifier(rng, n, d)
        if np.ptp(predict(w, b, X)):
            return {"w": w, "b": b, "X": X}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, n, d in [
        ("a few points in the plane", 4, 2),
        ("more examples than features", 16, 3),
        ("more features than examples", 3, 5),
        ("a single feature", 9, 1),
    ]:
        yield Case(kind, on_both_sides(rng, n, d))
    w, b, X, _ = close_calls(rng, 8, 8)
    yield Case("as many features as examples", {"w": w, "b": b, "X": X})
    w, b, X, y = close_calls(rng, 10, 2)
    yield Case("scores between -1 and 1", {"w": w, "b": b, "X": X})
    for label, name in [(1, "positive"), (-1, "negative")]:
        one_side = {"w": w, "b": b, "X": X[y == label]}
        yield Case(f"every point on the {name} side", one_side, edge=True)
    yield Case("all weights 0", {"w": np.zeros(2), "b": 0.0, "X": X[:3]}, edge=True)
    yield Case("a single example", {"w": w, "b": b, "X": X[:1]}, edge=True)
    yield Case("tiny weights", {"w": w * TINY, "b": b * TINY, "X": X}, edge=True)
    w, b, X = with_ties(rng, 2)
    yield Case("points exactly on the boundary", {"w": w, "b": b, "X": X}, edge=True, exact=True)
    # Cutting this bias to an integer would put three negative points on the boundary.
    integers = {"w": -w.astype(int), "b": -b - 0.5, "X": X.astype(int)}
    yield Case("integer arrays", integers, edge=True)


exercise.slip(
    "tie_is_negative",
    {">= 0": "> 0"},
    "Some point here scores exactly 0. Which label does the docstring give it?",
    edge=True,
)
exercise.slip(
    "sign_gives_zero",
    {"np.where(X @ w + b >= 0, 1, -1)": "np.sign(X @ w + b)"},
    "One of your labels is 0, but a label must be -1 or +1. "
    "Which label should a score of exactly 0 get?",
    edge=True,
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "Your boundary always passes through the origin. Which argument should move it away?",
)
exercise.slip(
    "bias_subtracted",
    {" + b": " - b"},
    "Your boundary is on the other side of the origin. Is `b` added to the score, or subtracted?",
)
exercise.slip(
    "zero_one_labels",
    {"1, -1)": "1, 0)"},
    "Your labels are 1 and 0, or True and False. What does this course call the two classes?",
)
exercise.slip(
    "sides_swapped",
    {"1, -1)": "-1, 1)"},
    "Every label is the opposite of the expected one. On which side is the score positive?",
)
exercise.slip(
    "scores_returned",
    {"np.where(X @ w + b >= 0, 1, -1)": "X @ w + b"},
    "These are the scores. What step turns a score into a label?",
)
exercise.slip(
    "column_of_labels",
    {"X @ w": "X @ w.reshape(-1, 1)"},
    "The labels are right, but their shape is `(n, 1)`. "
    "What shape does `w` have when you multiply?",
)
exercise.slip(
    "one_test_for_all_rows",
    {"np.where(X @ w + b >= 0, 1, -1)": "1 if X @ w + b >= 0 else -1"},
    "An `if` makes one choice, but you gave it a whole array. How can you choose for each row?",
)


@exercise.right_answer
def with_loops(w: Vector, b: float, X: Matrix) -> list[int]:
    labels = []
    for x in X:
        score = b + sum(x[j] * w[j] for j in range(len(w)))
        print("score", score)
        labels.append(-1 if score < 0 else 1)
    return labels


@exercise.right_answer
def from_a_mask(w: Vector, b: float, X: Matrix) -> Labels:
    return 2.0 * (np.sum(X * w, axis=1) >= -b) - 1
