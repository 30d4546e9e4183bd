"""Lesson 1: the perceptron."""

import numpy as np

from marginlab import Labels, Matrix, Vector


def predict(w: Vector, b: float, X: Matrix) -> Labels:
    """The label of each row of X, shape (n,): +1 where the score w·x + b is >= 0, otherwise -1."""
    return np.where(X @ w + b >= 0, 1, -1)


def count_mistakes(w: Vector, b: float, X: Matrix, y: Labels) -> int:
    """How many examples have a margin y(w·x + b) <= 0."""
    return int(np.sum(y * (X @ w + b) <= 0))


def add_bias_feature(X: Matrix) -> Matrix:
    """X with a column of ones added on the left: shape (n, d) becomes (n, d + 1)."""
    return np.column_stack([np.ones(len(X)), X])


def perceptron_update(w: Vector, b: float, x: Vector, y: int) -> tuple[Vector, float]:
    """The weights (w, b) after a visit to one example x, shape (d,), with label y.

    They are (w + y x, b + y) if the margin y(w·x + b) is <= 0, and otherwise stay (w, b).
    """
    if y * (w @ x + b) <= 0:
        return w + y * x, b + y
    return w, b


def train_perceptron(X: Matrix, y: Labels, max_epochs: int) -> tuple[Vector, float, int]:
    """Run the perceptron from w = 0, b = 0, and return (w, b, n_updates).

    An epoch visits the rows in the given order, and updates at each margin <= 0.
    Stop after an epoch with no update, or after max_epochs epochs.
    n_updates counts the updates of all the epochs.
    """
    w, b, n_updates = np.zeros(X.shape[1]), 0.0, 0
    for _ in range(max_epochs):
        updates_before = n_updates
        for x_i, y_i in zip(X, y, strict=True):
            if y_i * (w @ x_i + b) <= 0:
                w, b = perceptron_update(w, b, x_i, y_i)
                n_updates += 1
        if n_updates == updates_before:
            break
    return w, b, n_updates


def train_averaged_perceptron(X: Matrix, y: Labels, epochs: int) -> tuple[Vector, float]:
    """The mean (w, b) of the perceptron's weights after each of the epochs·n visits.

    The perceptron starts from w = 0, b = 0, visits the rows in the given order, and updates at
    each margin <= 0. Include every visit, with or without an update. Run all the epochs.
    """
    w, b = np.zeros(X.shape[1]), 0.0
    w_sum, b_sum = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        for x_i, y_i in zip(X, y, strict=True):
            w, b = perceptron_update(w, b, x_i, y_i)
            w_sum, b_sum = w_sum + w, b_sum + b
    visits = epochs * len(X)
    return w_sum / visits, b_sum / visits
