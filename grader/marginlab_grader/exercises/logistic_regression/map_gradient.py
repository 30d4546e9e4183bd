from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.logistic_regression.shared import (
    TOLERANCE,
    classifier_cases,
    with_sigma,
)
from marginlab_reference.logistic_regression import map_gradient, sigmoid

exercise = Exercise(
    map_gradient,
    points=3,
    returns=("grad_w", "grad_b"),
    section="The gradient",
    tolerance=TOLERANCE,
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    return with_sigma(rng, classifier_cases(rng))


exercise.slip(
    "weighted_by_the_right_label",
    {"sigmoid(-m)": "sigmoid(m)"},
    "In your code, the examples with the largest margins have the most effect. "
    "Where is the logistic loss steepest?",
)
exercise.slip(
    "loss_slopes_upwards",
    {"sigma**2 * y": "-(sigma**2) * y"},
    "The loss term has the wrong sign. Does the loss rise or fall as the margin grows?",
)
exercise.slip(
    "label_forgotten",
    {"* y * sigmoid": "* sigmoid"},
    "Both classes move your gradient the same way. In the chain rule, what is the derivative of "
    "the margin?",
)
exercise.slip(
    "labels_taken_for_zero_and_one",
    {"y * sigmoid(-m)": "(y - sigmoid(X @ w + b))"},
    "Label minus probability is the formula for labels 0 and 1. What are the labels here?",
)
exercise.slip(
    "sigma_not_squared",
    {"sigma**2": "sigma"},
    "You multiply the losses by `sigma`. What multiplies them in J?",
)
exercise.slip(
    "mean_for_sum",
    {"sigmoid(-m)": "sigmoid(-m) / len(y)"},
    "The loss term is n times too small. Does J average the losses, or add them?",
)
exercise.slip(
    "penalty_forgotten",
    {"w - factors": "-factors"},
    "`grad_b` is right, but a term is missing from `grad_w`. What is the gradient of ½‖w‖²?",
)
exercise.slip(
    "bias_penalised",
    {"-np.sum": "b - np.sum"},
    "`grad_b` is wrong by exactly `b`. Does `b` appear in ½‖w‖²?",
)
exercise.slip(
    "sigma_missing_from_the_bias",
    {"np.sum(factors)": "np.sum(factors) / sigma**2"},
    "`grad_w` is right, but `grad_b` is wrong by a factor. What multiplies the whole sum in J?",
)
exercise.slip(
    "infinity_over_infinity",
    {"sigmoid(-m)": "(np.exp(-m) / (1 + np.exp(-m)))"},
    "Your fraction is inf/inf at a very negative margin. Can you write it with `sigmoid`?",
    edge=True,
)

exercise.equivalent(
    "factors = sigma ** 2 * y * sigmoid(-m) -> factors = sigma ** 2 / y * sigmoid(-m)",
    "A label is -1 or +1, so dividing by it is multiplying by it.",
)


@exercise.right_answer
def with_a_loop(
    w: Vector, b: float, X: Matrix, y: Labels, sigma: float
) -> tuple[list[float], float]:
    grad_w, grad_b = w.astype(float), 0.0
    for x, label in zip(X, y, strict=True):
        slope = -label / (1 + np.exp(label * (x @ w + b)))
        grad_w += sigma**2 * slope * x
        grad_b += sigma**2 * slope
    return grad_w.tolist(), grad_b


@exercise.right_answer
def with_labels_zero_and_one(
    w: Vector, b: float, X: Matrix, y: Labels, sigma: float
) -> tuple[Vector, float]:
    residuals = sigmoid(X @ w + b) - (y == 1)
    return w + sigma**2 * X.T @ residuals, sigma**2 * residuals.sum()
