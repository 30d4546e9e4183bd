from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_reference.hard_svm import dual_scores

exercise = Exercise(
    dual_scores, points=2, returns=("scores",), section="Predicting with inner products"
)


def model(rng: Generator, n: int, d: int, k: int) -> dict[str, Any]:
    alpha = draws.decimals(rng, n, low=0.2, high=2.5)
    alpha[2::3] = 0
    X, y, X_new = draws.off_centre(rng, n, d), draws.labels(rng, n), draws.off_centre(rng, k, d)
    return {"alpha": alpha, "b": draws.bias(rng), "X": X, "y": y, "X_new": X_new}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, n, d, k in [
        ("two examples and one new point", 2, 2, 1),
        ("more examples than new points", 9, 3, 4),
        ("more new points than examples", 4, 6, 7),
        ("as many new points as examples", 5, 2, 5),
        ("a single feature", 6, 1, 3),
    ]:
        yield Case(kind, model(rng, n, d, k))
    given = model(rng, 5, 2, 3)
    integers = {name: given[name].round().astype(int) for name in ("X", "X_new")}
    yield Case("integer arrays", given | integers, edge=True)
    large = {name: given[name] * 1e6 for name in ("X", "X_new")}
    tiny = {"alpha": given["alpha"] / 1e12}
    yield Case("every alpha is tiny", given | large | tiny, edge=True)


exercise.slip(
    "labels_forgotten",
    {"(alpha * y)": "alpha"},
    "In your sum, a negative example has the same effect as a positive one. Where is its label?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "Every score is wrong by the same amount. What does the score contain besides w·x?",
)
exercise.slip(
    "bias_inside_the_sum",
    {"X_new.T) + b": "X_new.T + b)"},
    "Your b is multiplied by each α_j y_j. Is it inside the sum or outside?",
)
exercise.slip(
    "bias_once_for_each_example",
    {"+ b": "+ len(y) * b"},
    "You add b once for every training example. How many times does b appear in the score?",
)
exercise.slip(
    "multipliers_forgotten",
    {"(alpha * y)": "y"},
    "Every training example has the same weight in your sum. What should multiply each term?",
)
exercise.slip(
    "training_points_scored",
    {"X_new.T": "X.T"},
    "These are the scores of the training examples. Which points were you asked about?",
)
exercise.slip(
    "labels_for_scores",
    {"return ": "return np.sign(", "+ b": "+ b)"},
    "These are predicted labels. Does the exercise ask for labels or for scores?",
)
exercise.slip(
    "mean_for_sum",
    {" + b": " / len(y) + b"},
    "Your scores would change if you added an example with α = 0. Is it a mean or a sum?",
)
exercise.slip(
    "small_alphas_dropped",
    {"(alpha * y)": "(alpha * y * (alpha > 1e-6))"},
    "You leave out the examples whose α is small. "
    "Is their term small if their features are very large?",
    edge=True,
)
exercise.equivalent(
    "return alpha * y @ (X @ X_new.T) + b -> return alpha / y @ (X @ X_new.T) + b",
    "A label is its own reciprocal.",
)


@exercise.right_answer
def with_loops(alpha: Vector, b: float, X: Matrix, y: Labels, X_new: Matrix) -> list[float]:
    support = [j for j in range(len(y)) if alpha[j] != 0]
    return [b + sum(alpha[j] * y[j] * np.dot(X[j], x) for j in support) for x in X_new]


@exercise.right_answer
def through_w(alpha: Vector, b: float, X: Matrix, y: Labels, X_new: Matrix) -> Vector:
    return X_new @ (alpha[:, None] * y[:, None] * X).sum(axis=0) + b
