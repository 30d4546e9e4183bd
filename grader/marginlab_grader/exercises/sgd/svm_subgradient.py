from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.sgd import shared
from marginlab_grader.exercises.sgd.shared import any_slope, between, crowd, refuse_the_corner
from marginlab_reference.sgd import svm_subgradient

exercise = Exercise(
    svm_subgradient, points=3, returns=("grad_w", "grad_b"), section="A sub-gradient of J"
)

GRAD_W, GRAD_B = "w + C * ((slopes * y) @ X)", "float(C * np.sum(slopes * y))"


def with_margins(
    rng: Generator, margins: list[float], y: Labels, d: int
) -> tuple[Vector, float, Matrix, Labels]:
    """Whole weights, and examples whose first feature is chosen to give them these margins."""
    w, b = draws.whole_numbers(rng, d, most=3), draws.whole_numbers(rng, 1, most=3)[0]
    w[0] = np.sign(w[0])
    X = draws.whole_numbers(rng, len(y), d, most=3)
    X[:, 0] = (w[0] * (y * margins - b - X[:, 1:] @ w[1:])).round(4) + 0.0
    return w, b, X, y


def plain(rng: Generator, w: Vector, b: float, X: Matrix, y: Labels) -> dict[str, Any]:
    refuse_the_corner(y * (X @ w + b))
    return {"w": w, "b": b, "X": X, "y": y, "C": between(rng, 1.2, 4, 1)}


def at_the_corner(rng: Generator, kind: str, tied: list[int]) -> Case:
    """Examples with the labels `tied` at a margin of 1, and one on each side of it."""
    y = np.append(tied, rng.permutation([-1, 1]))
    w, b, X, y = with_margins(rng, [1.0] * len(tied) + [-2.0, 3.0], y, 3)
    C, k = float(rng.choice([0.5, 2, 3])), len(tied)
    leeway = any_slope(svm_subgradient(w, b, X[k:], y[k:], C), X[:k], y[:k], -C)
    if np.linalg.matrix_rank(leeway.directions) < k:
        raise Redraw("the examples at the corner are not independent")
    arguments = {"w": w, "b": b, "X": X, "y": y, "C": C}
    return Case(kind, arguments, edge=True, exact=True, leeway=leeway)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    y = rng.choice([-1, 1]) * np.array([1, 1, -1])
    few = plain(rng, *with_margins(rng, [-1, 0.5, 2], y, 2)) | {"C": 2.0}
    yield Case("one example wrong, one inside the band and one outside it", few)
    near = with_margins(
        rng, [0.998, 1.002, 0.9, 1.1, 0.9997, 1.0003], np.repeat([1, -1], [4, 2]), 2
    )
    yield Case("margins just either side of 1", plain(rng, *near))
    yield Case("more examples than features", plain(rng, *draws.classifier(rng, 25, 3)))
    yield Case("more features than examples", plain(rng, *draws.classifier(rng, 4, 6)))
    small = plain(rng, *draws.classifier(rng, 9, 4)) | {"C": between(rng, 0.05, 0.6)}
    yield Case("C below 1", small)
    X, y = draws.separable(rng, 5, 2)
    yield Case("all weights 0", plain(rng, np.zeros(2), 0.0, X, y))

    beyond = with_margins(rng, [2, 5, 1.5, 3], draws.labels(rng, 4), 3)
    yield Case("every margin above 1", plain(rng, *beyond), edge=True)
    yield Case("a single feature", plain(rng, *draws.classifier(rng, 5, 1)), edge=True)
    balanced = with_margins(rng, [-1, 0.5, 2], np.array([1, -1, 1]), 2)
    yield Case("the terms for b cancel", plain(rng, *balanced), edge=True)
    y = rng.choice([-1, 1]) * np.array([1, 1, -1])
    w, b, X, y = with_margins(rng, [-2000, -40, 3000], y, 2)
    yield Case("margins in the thousands", plain(rng, w, b, X, y), edge=True)
    blank = w, y[0] * between(rng, -0.9, 0.9), np.vstack([np.zeros(2), X[1:] / 1000]), y
    yield Case("an example whose features are all 0", plain(rng, *blank), edge=True)
    tiny = few | {"C": between(rng, 1.1e-5, 4e-5, 7)}
    yield Case("a tiny C", tiny, edge=True)
    many = -draws.decimals(rng, 2, low=0.1, high=1), draws.bias(rng) + 0.05, *crowd(rng, 1100)
    yield Case("over a thousand examples", plain(rng, *many), edge=True)
    w, b, X, y = with_margins(rng, [0, -3, 2, -1, 4], draws.labels(rng, 5), 2)
    whole = plain(rng, w.astype(int), int(b), X.astype(int), y)
    if np.allclose(svm_subgradient(**whole)[0] % 1, 0):
        raise Redraw("an integer array could hold this sub-gradient")
    yield Case("integer arrays", whole, edge=True)
    yield at_the_corner(rng, "a positive example with a margin of exactly 1", [1])
    yield at_the_corner(rng, "a negative example with a margin of exactly 1", [-1])
    yield at_the_corner(rng, "several margins of exactly 1", [1, -1, 1])


exercise.slip(
    "mistakes_only",
    {"< 1": "<= 0"},
    "You count only the examples on the wrong side. Is the hinge flat between margins 0 and 1?",
)
exercise.slip(
    "every_example",
    {"-1, 0)": "-1, -1)"},
    "Every example adds to your sub-gradient. "
    "What is the slope of the hinge loss at a margin above 1?",
)
exercise.slip(
    "hinge_sign",
    {"-1, 0)": "1, 0)"},
    "The loss term has the wrong sign. As a margin below 1 grows, does the loss rise or fall?",
)
exercise.slip(
    "mean_for_sum",
    {"C *": "C / len(X) *"},
    "The loss term is n times too small. Does J contain the mean of the losses, or their sum?",
    everywhere=True,
)
exercise.slip(
    "regulariser_left_out",
    {"w + C *": "C *"},
    "This is the sub-gradient of the losses alone. What else in J depends on w?",
)
exercise.slip(
    "regulariser_for_each_example",
    {"w + C *": "len(X) * w + C *"},
    "You add w once for each example. How many times does ½‖w‖² appear in J?",
)
exercise.slip(
    "bias_penalised",
    {"float(C *": "float(b + C *"},
    "`grad_w` is right, but `grad_b` is wrong by b. Does the regulariser contain b?",
)
exercise.slip(
    "bias_not_in_the_margin",
    {"X @ w + b": "X @ w"},
    "You choose the wrong examples as having a margin below 1. "
    "Does your margin use the whole score?",
)
exercise.slip(
    "C_missing_for_the_bias",
    {"float(C * ": "float("},
    "`grad_w` is right, but a factor is missing from `grad_b`. What multiplies the losses in J?",
)
exercise.slip(
    "two_slopes_at_the_corner",
    {GRAD_B: "float(-C * np.sum(y[y * (X @ w + b) <= 1]))"},
    "At a margin of exactly 1 you may choose the slope. Do `grad_w` and `grad_b` make the same "
    "choice?",
    edge=True,
)

SLOPES = "slopes = np.where(y * (X @ w + b) {} 1, -1, 0)"
exercise.equivalent(f"{SLOPES.format('<')} -> {SLOPES.format('<=')}", shared.EITHER_SLOPE)
RETURN = "return (w + C * (slopes {} y @ X), float(C * np.sum(slopes {} y)))"
for operators in ("/*", "*/"):
    exercise.equivalent(
        f"{RETURN.format(*'**')} -> {RETURN.format(*operators)}", shared.LABEL_IS_ITS_INVERSE
    )


@exercise.right_answer
def with_lists_and_the_steep_side(
    w: Vector, b: float, X: Matrix, y: Labels, C: float
) -> list[object]:
    grad_w, grad_b = list(w), 0.0
    for x, label in zip(X, y, strict=True):
        if label * (b + sum(x[j] * w[j] for j in range(len(w)))) <= 1:
            grad_w = [grad_w[j] - C * label * x[j] for j in range(len(w))]
            grad_b -= C * label
    return [grad_w, grad_b]


@exercise.right_answer
def half_way_at_the_corner(
    w: Vector, b: float, X: Matrix, y: Labels, C: float
) -> tuple[Vector, float]:
    rows = y[:, None] * np.c_[X, np.ones(len(X))]
    margins = rows @ np.r_[w, b]
    grad = np.r_[w, 0] - C * np.where(np.isclose(margins, 1), 0.5, margins < 1) @ rows
    return grad[:-1], grad[-1]


@exercise.right_answer
def a_slope_for_each_example(
    w: Vector, b: float, X: Matrix, y: Labels, C: float
) -> tuple[Vector, float]:
    pull = C * y * np.heaviside(1 - y * (X @ w + b), np.linspace(0.1, 0.9, len(y)))
    return w - X.T @ pull, -pull.sum()
