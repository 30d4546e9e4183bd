from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_reference.kernels import kernel_scores

exercise = Exercise(kernel_scores, points=1, returns=("scores",), section="Scores without weights")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, k, n in [
        ("one new point", 1, 2),
        ("more new points than examples", 5, 3),
        ("more examples than new points", 2, 7),
        ("as many new points as examples", 4, 4),
    ]:
        alpha, K_new = draws.decimals(rng, n, low=0.1, high=3), draws.decimals(rng, k, n)
        alpha[2::3] = 0
        y = draws.labels(rng, n)
        yield Case(kind, {"alpha": alpha, "b": draws.bias(rng), "y": y, "K_new": K_new})
    alpha, K_new = rng.integers(1, 5, 3), rng.integers(1, 9, (2, 3))
    whole = {"alpha": alpha, "b": 0.5, "y": draws.labels(rng, 3), "K_new": K_new}
    yield Case("integer arrays", whole, edge=True)


exercise.slip(
    "labels_left_out",
    {"(alpha * y)": "alpha"},
    "Your sum treats every example as positive. What sign should a negative example's term have?",
)
exercise.slip(
    "alphas_left_out",
    {"(alpha * y)": "y"},
    "Every training example has the same weight in your sum. What should multiply each term?",
)
exercise.slip(
    "bias_forgotten", {" + b": ""}, "Every score is wrong by the same amount. What is missing?"
)
exercise.slip(
    "bias_in_every_term", {"+ b": "+ len(y) * b"}, "How many times should b be added to a score?"
)
exercise.slip(
    "summed_over_the_new_points",
    {"K_new @ (alpha * y)": "(alpha * y) @ K_new"},
    "K_new has a row for each new point. Along which axis do the training examples lie?",
)
exercise.slip(
    "labels_for_scores",
    {"K_new @ (alpha * y) + b": "np.sign(K_new @ (alpha * y) + b)"},
    "You return −1 and +1. Does the exercise ask for predictions, or for scores?",
)
exercise.equivalent(
    "return K_new @ (alpha * y) + b -> return K_new @ (alpha / y) + b",
    "A label is its own reciprocal.",
)


@exercise.right_answer
def vote_by_vote(alpha: Vector, b: float, y: Labels, K_new: Matrix) -> list[float]:
    return [b + sum(alpha[j] * y[j] * row[j] for j in range(len(y))) for row in K_new]


@exercise.right_answer
def from_the_support_vectors(alpha: Vector, b: float, y: Labels, K_new: Matrix) -> Vector:
    kept = alpha > 0
    return np.sum(K_new[:, kept] * alpha[kept] * y[kept], axis=1) + b
