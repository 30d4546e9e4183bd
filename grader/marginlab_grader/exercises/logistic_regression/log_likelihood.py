from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.logistic_regression.shared import MANY, TOLERANCE, classifier_cases
from marginlab_reference.logistic_regression import log_likelihood

exercise = Exercise(
    log_likelihood, points=2, returns=("log-likelihood",), section="Likelihood", tolerance=TOLERANCE
)

MARGINS = "y * (X @ w + b)"
BODY = f"-np.sum(logistic_loss({MARGINS}))"


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    yield from classifier_cases(rng)
    w, X = draws.decimals(rng, 1, low=-0.7, high=0.7), draws.whole_numbers(rng, MANY, 1)
    many = {"w": w, "b": draws.bias(rng), "X": X, "y": draws.labels(rng, MANY)}
    yield Case("thousands of examples", many, edge=True)


exercise.slip(
    "total_loss",
    {"-np.sum": "np.sum"},
    "Your result is positive. Can the logarithm of a probability be positive?",
)
exercise.slip(
    "mean_for_sum",
    {"np.sum": "np.mean"},
    "Your result is n times too small. Is the logarithm of a product a sum or a mean?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "This is the answer for a boundary through the origin. What else is in the score?",
)
exercise.slip(
    "bias_outside_the_bracket",
    {MARGINS: "y * (X @ w) + b"},
    "Does the label multiply the whole score in your code, or only a part of it?",
)
exercise.slip(
    "labels_ignored",
    {MARGINS: "X @ w + b"},
    "You take the probability of +1 for every example. What about those whose label is -1?",
)
exercise.slip(
    "labels_taken_for_zero_and_one",
    {BODY: "-np.sum(y * logistic_loss(X @ w + b) + (1 - y) * logistic_loss(-X @ w - b))"},
    "The formula y log p + (1 - y) log(1 - p) is for labels 0 and 1. What are the labels here?",
)
exercise.slip(
    "logarithm_forgotten",
    {BODY: f"np.prod(sigmoid({MARGINS}))"},
    "This is the likelihood itself. What does the docstring ask for?",
)
exercise.slip(
    "broadcast_to_a_square",
    {"y * (": "y[:, None] * ("},
    "Every label was paired with every score. What shape do `(n, 1)` and `(n,)` broadcast to?",
)
exercise.slip(
    "probability_underflows",
    {BODY: f"np.sum(np.log(sigmoid({MARGINS})))"},
    "A very small probability was rounded to 0 before you took its logarithm. "
    "Which of your earlier functions avoids this?",
    edge=True,
)
exercise.slip(
    "product_underflows",
    {BODY: f"np.log(np.prod(sigmoid({MARGINS})))"},
    "A product of many probabilities is too small for a float. Can you take logarithms before you "
    "combine them?",
    edge=True,
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    total = 0.0
    for x, label in zip(X, y, strict=True):
        m = label * (np.dot(x, w) + b)
        total += min(m, 0) - np.log1p(np.exp(-abs(m)))
    return total


@exercise.right_answer
def with_labels_zero_and_one(w: Vector, b: float, X: Matrix, y: Labels) -> np.float64:
    scores = X.dot(w) + b
    return ((y + 1) / 2 * scores - np.logaddexp(0, scores)).sum()
