from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.margins import shared
from marginlab_reference.margins import functional_margins

exercise = Exercise(
    functional_margins, points=1, returns=("margins",), section="Two kinds of margin"
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    yield Case("two points", shared.by_hand(rng))
    for kind, n, d in shared.SIZES:
        yield Case(kind, shared.mixed(rng, n, d))
    given = shared.mixed(rng, 5, 2)
    yield Case("short weights", shared.rescaled(given, 1 / 32))
    yield Case("one example", given | {"X": given["X"][:1], "y": given["y"][:1]}, edge=True)
    yield Case("weights of 0", given | {"w": np.zeros(2)}, edge=True)
    yield Case("a point on the hyperplane", shared.on_the_boundary(rng), edge=True)
    yield Case("integer arrays", shared.in_integers(shared.by_hand(rng)), edge=True)


exercise.slip(
    "labels_ignored",
    {"y * ": ""},
    "These are the scores. "
    "What makes the margin positive for a negative example on the correct side?",
)
exercise.slip(
    "size_of_the_score",
    {"y * ": "np.abs"},
    "None of your margins is negative. What should an example on the wrong side get?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "These are margins for a hyperplane through the origin. What else is in the score?",
)
exercise.slip(
    "bias_outside_the_bracket",
    {"w + b)": "w) + b"},
    "Only your negative examples are wrong. Does the label multiply the whole score?",
)
exercise.slip(
    "geometric",
    {"+ b)": "+ b) / np.linalg.norm(w)"},
    "These are signed distances. Which of the two kinds of margin grows with w and b?",
)
exercise.slip(
    "smallest_only",
    {"y * (X @ w + b)": "(y * (X @ w + b)).min()"},
    "This is the smallest margin. How many are asked for?",
)
exercise.slip(
    "broadcast_to_a_square",
    {"y * (": "y[:, None] * ("},
    "Every label was paired with every score. What shape do `(n, 1)` and `(n,)` broadcast to?",
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels) -> list[float]:
    scores = [np.dot(w, x) + b for x in X]
    return [score if label == 1 else -score for score, label in zip(scores, y, strict=True)]


@exercise.right_answer
def with_the_dummy_feature(w: Vector, b: float, X: Matrix, y: Labels) -> Vector:
    return np.column_stack([y, y[:, None] * X]) @ np.append(b, w)
