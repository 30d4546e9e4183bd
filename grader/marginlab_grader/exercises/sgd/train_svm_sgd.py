from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Orders, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws, ladders
from marginlab_grader.exercises.sgd.shared import (
    any_slope,
    between,
    refuse_the_corner,
    varied_orders,
)
from marginlab_reference.sgd import learning_rate, svm_sgd_step, train_svm_sgd

exercise = Exercise(
    train_svm_sgd,
    points=2,
    returns=("w", "b"),
    section="Stochastic gradient descent",
    ladder=ladders.by_epochs("orders", C=0.3, r0=0.2),
)

RATE, VISITS = "learning_rate(r0, t)", "orders.ravel()"


def steady(
    rng: Generator, examples: tuple[Matrix, Labels], C: float, epochs: int, r0: float
) -> dict[str, Any]:
    """The arguments of a run that never meets the corner."""
    X, y = examples
    orders = varied_orders(rng, epochs, len(y))
    w, b, margins = np.zeros(X.shape[1]), 0.0, []
    for t, i in enumerate(orders.flat):
        margins.append(y[i] * (w @ X[i] + b))
        w, b = svm_sgd_step(w, b, X[i], y[i], learning_rate(r0, t), C, len(y))
    refuse_the_corner(np.array(margins))
    return {"X": X, "y": y, "C": C, "orders": orders, "r0": r0}


def corner_at_the_last_visit(rng: Generator) -> Case:
    """No visit follows the tie, so every choice of slope can be accepted."""
    C, r0, y = 0.25, 0.5, rng.permutation([-1, 1])
    k, t = draws.whole_numbers(rng, 2, most=3)
    X = np.array([[1, k], [-5 - k * t, t]])  # x·x' + 1 = -4, and the first visit adds a quarter
    w, b = svm_sgd_step(np.zeros(2), 0.0, X[0], y[0], r0, C, 2)
    r = learning_rate(r0, 1)
    leeway = any_slope(((1 - r) * w, b), X[1:], y[1:], r * 2 * C)
    arguments = {"X": X, "y": y, "C": C, "orders": np.array([[0, 1]]), "r0": r0}
    kind = "a margin of exactly 1 at the last visit"
    return Case(kind, arguments, edge=True, exact=True, leeway=leeway)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    few = draws.whole_numbers(rng, 3, 2), draws.labels(rng, 3)
    yield Case("a few points, for one epoch", steady(rng, few, 2.0, 1, 0.5))
    C, r0 = between(rng, 0.3, 0.8), between(rng, 0.05, 0.3)
    for kind, arguments in [
        ("two epochs in different orders", (draws.overlapping(rng, 4, 2), C, 2, r0)),
        ("no hyperplane separates the data", (draws.overlapping(rng, 20, 3), C / 4, 4, r0)),
        ("more features than examples", (draws.separable(rng, 4, 6), 3 + C, 3, r0 / 10)),
        ("epochs go on with every margin above 1", (draws.separable(rng, 5, 2, 1), 2 + C, 12, r0)),
        ("a first step larger than 1", (draws.overlapping(rng, 6, 2), C, 2, 2 + r0)),
        ("many tiny steps", (draws.overlapping(rng, 5, 2), C, 30, r0 / 10**5)),
    ]:
        yield Case(kind, steady(rng, *arguments))
    yield Case("a single feature", steady(rng, draws.overlapping(rng, 5, 1), C, 2, r0), edge=True)
    whole = draws.whole_numbers(rng, 5, 2).astype(int), draws.labels(rng, 5)
    yield Case("an integer array", steady(rng, whole, 2, 2, r0), edge=True)
    yield corner_at_the_last_visit(rng)


exercise.slip(
    "t_resets",
    {RATE: "learning_rate(r0, t % len(X))"},
    "Your first epoch is right, but the second starts with a full step again. When may t go back "
    "to 0?",
)
exercise.slip(
    "t_counts_epochs",
    {RATE: "learning_rate(r0, t // len(X))"},
    "Your step size stays the same through an epoch. Does t count epochs or visits?",
)
exercise.slip(
    "t_counts_from_one",
    {RATE: "learning_rate(r0, t + 1)"},
    "Every step is a little short. Which t does the first visit have?",
)
exercise.slip(
    "t_from_the_row_number",
    {RATE: "learning_rate(r0, t - t % len(X) + i)"},
    "Your step size depends on which row is visited. Is a row's number the same as its place in "
    "the order?",
)
exercise.slip(
    "constant_step",
    {RATE: "r0"},
    "All your steps have the size r0. How should the step size change with t?",
)
exercise.slip(
    "orders_ignored",
    {VISITS: "np.sort(orders).ravel()"},
    "You visit the rows from first to last. What do the entries of `orders` say?",
)
exercise.slip(
    "first_order_again",
    {VISITS: "np.tile(orders[0], len(orders))"},
    "Every epoch uses the first row of `orders`. What are the other rows for?",
)
exercise.slip(
    "n_left_out",
    {"C, len(X))": "C, 1)"},
    "This minimises ½‖w‖² plus C times the mean loss. How many examples does each visit represent?",
)
exercise.slip(
    "epochs_for_n",
    {"len(X))": "len(orders))"},
    "Your n is the number of epochs. What is the shape of `orders`?",
)
exercise.slip(
    "features_for_n",
    {"len(X))": "X.shape[1])"},
    "Your n is the number of features. What is the shape of `X`?",
)


@exercise.mistake(
    "You measure each margin after shrinking `w`. At which weights is the sub-gradient taken?"
)
def shrinks_before_the_test(
    X: Matrix, y: Labels, C: float, orders: Orders, r0: float
) -> tuple[Vector, float]:
    w, b = np.zeros(X.shape[1]), 0.0
    for t, i in enumerate(orders.ravel()):
        r = learning_rate(r0, t)
        w = (1 - r) * w
        if y[i] * (w @ X[i] + b) < 1:
            w, b = w + r * len(X) * C * y[i] * X[i], b + r * len(X) * C * y[i]
    return w, b


@exercise.right_answer
def with_lists_and_the_steep_side(
    X: Matrix, y: Labels, C: float, orders: Orders, r0: float
) -> list[object]:
    n, d = X.shape
    w, b = [0.0] * d, 0.0
    for epoch in range(len(orders)):
        for place in range(n):
            i, r = orders[epoch][place], r0 / (1 + r0 * (epoch * n + place))
            pull = n * C * y[i] * (y[i] * (sum(w[j] * X[i][j] for j in range(d)) + b) <= 1)
            w, b = [w[j] - r * (w[j] - pull * X[i][j]) for j in range(d)], b + r * pull
    return [w, b]


@exercise.right_answer
def without_shrinking(
    X: Matrix, y: Labels, C: float, orders: Orders, r0: float
) -> tuple[Vector, float]:
    # 1 - r_t is r_t / r_(t-1), so w is always the last step size times the sum of the pulls.
    total, b, r = np.zeros(X.shape[1]), 0.0, 0.0
    for t, i in enumerate(np.concatenate(orders)):
        margin, r = y[i] * (r * total @ X[i] + b), 1 / (1 / r0 + t)
        pull = len(y) * C * y[i] * (0.5 if np.isclose(margin, 1) else margin < 1)
        total, b = total + pull * X[i], b + r * pull
    return r * total, b
