from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.logistic_regression.shared import (
    MANY,
    TOLERANCE,
    classifier_cases,
    with_sigma,
)
from marginlab_reference.logistic_regression import log_likelihood, log_prior, map_objective

exercise = Exercise(
    map_objective, points=1, returns=("J",), section="From posterior to loss", tolerance=TOLERANCE
)

PENALTY, LOSSES = "0.5 * w @ w", "logistic_loss(y * (X @ w + b))"
BODY = f"{PENALTY} + sigma**2 * np.sum({LOSSES})"


def sum_cases(rng: Generator) -> Iterator[Case]:
    # J is small here, so it shows a loss that switches too early to 0 or to -m.
    X, y = rng.uniform(152, 158, (2, 1)).round(1), np.array([1, -1])
    tails = {"w": np.array([0.1]), "b": 0.0, "X": X, "y": y}
    yield Case("scores where the loss is nearly straight", tails, edge=True)
    X, y = draws.whole_numbers(rng, MANY, 1, most=2), draws.labels(rng, MANY)
    many = {"w": draws.decimals(rng, 1, low=0.1, high=0.3), "b": 0.1, "X": X, "y": y}
    yield Case("thousands of examples", many, edge=True)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    return with_sigma(rng, chain(classifier_cases(rng), sum_cases(rng)))


exercise.slip(
    "sigma_not_squared",
    {"sigma**2": "sigma"},
    "You multiply the losses by `sigma`. Which power of `sigma` equals C?",
)
exercise.slip(
    "not_rescaled",
    {BODY: f"({BODY}) / sigma**2"},
    "This is J divided by sigma². In the docstring, which term contains sigma?",
)
exercise.slip(
    "negative_log_posterior",
    {BODY: "-log_likelihood(w, b, X, y) - log_prior(w, sigma)"},
    "This is −log(likelihood × prior). Which two steps turned that into J?",
)
exercise.slip(
    "likelihood_added",
    {"+ sigma": "- sigma"},
    "In your code a worse fit lowers J. What is the sign of a log-likelihood, and of a loss?",
)
exercise.slip(
    "mean_for_sum",
    {"np.sum": "np.mean"},
    "Your loss term is n times too small. Does J average the losses, or add them?",
)
exercise.slip(
    "half_forgotten",
    {PENALTY: "w @ w"},
    "Your loss term is right, but the regulariser is twice the correct value. "
    "What multiplies ‖w‖²?",
)
exercise.slip(
    "norm_not_squared",
    {PENALTY: "0.5 * np.linalg.norm(w)"},
    "Your loss term is right. Does J contain the length of `w`, or its square?",
)
exercise.slip(
    "bias_penalised",
    {PENALTY: "0.5 * (w @ w + b * b)"},
    "Your result is too high by ½b². Does `b` have a Gaussian prior?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "`b` is not in the regulariser, but is it part of the margins?",
)
exercise.slip(
    "overflows",
    {LOSSES: "np.log(1 + np.exp(-y * (X @ w + b)))"},
    "`exp` overflows on a very negative margin. Which of your earlier functions avoids this?",
    edge=True,
)


@exercise.right_answer
def from_the_posterior(w: Vector, b: float, X: Matrix, y: Labels, sigma: float) -> float:
    log_posterior = log_likelihood(w, b, X, y) + log_prior(w, sigma)
    return -(sigma**2) * (log_posterior - log_prior(np.zeros(len(w)), sigma))


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels, sigma: float) -> float:
    total = sum(w_j * w_j for w_j in w) / 2
    for i in range(len(y)):
        total += sigma * sigma * np.logaddexp(0, -y[i] * (np.dot(X[i], w) + b))
    return total
