"""Lesson 2: margins."""

import numpy as np

from marginlab import Labels, Matrix, Vector


def distance_to_hyperplane(w: Vector, b: float, X: Matrix) -> Vector:
    """The Euclidean distance from each row of X to the hyperplane w·x + b = 0, shape (n,).

    A distance is never negative. w is not zero, but may have any length.
    """
    return np.abs(X @ w + b) / np.linalg.norm(w)


def functional_margins(w: Vector, b: float, X: Matrix, y: Labels) -> Vector:
    """The functional margin m = y(w·x + b) of each example, shape (n,)."""
    return y * (X @ w + b)


def geometric_margin(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    """The smallest m / ‖w‖ of any example, where m = y(w·x + b).

    It is negative if an example is on the wrong side. w is not zero, but may have any length.
    """
    return float(functional_margins(w, b, X, y).min() / np.linalg.norm(w))


def to_canonical(w: Vector, b: float, X: Matrix, y: Labels) -> tuple[Vector, float]:
    """The same hyperplane (w, b), rescaled so that the smallest margin y(w·x + b) is 1.

    The given hyperplane separates the data: every margin is positive, but may be very small.
    """
    smallest = functional_margins(w, b, X, y).min()
    return w / smallest, b / smallest


def mistake_bound(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    """The mistake bound (R / rho_tilde)² for the reference hyperplane (w, b). Do not round it.

    R is the largest ‖(1, x)‖ of any example. rho_tilde is the smallest y(w·x + b) / ‖(b, w)‖.
    The given hyperplane separates the data: every margin is positive, but may be very small.
    """
    R = np.sqrt(1 + np.sum(X**2, axis=1)).max()
    rho_tilde = functional_margins(w, b, X, y).min() / np.sqrt(b**2 + w @ w)
    return float((R / rho_tilde) ** 2)


def train_margin_perceptron(
    X: Matrix, y: Labels, gamma: float, max_epochs: int
) -> tuple[Vector, float, int]:
    """Run the margin perceptron from w = 0, b = 0, and return (w, b, n_updates).

    An epoch visits the rows in the given order. Whenever the functional margin y(w·x + b) is
    <= gamma, (w, b) becomes (w + y x, b + y). gamma is the threshold θ, and is 0 or more.
    Stop after an epoch with no update, or after max_epochs epochs.
    n_updates counts the updates of all the epochs.
    """
    w, b, n_updates = np.zeros(X.shape[1]), 0.0, 0
    for _ in range(max_epochs):
        updates_before = n_updates
        for x_i, y_i in zip(X, y, strict=True):
            if y_i * (w @ x_i + b) <= gamma:
                w, b = w + y_i * x_i, b + y_i
                n_updates += 1
        if n_updates == updates_before:
            break
    return w, b, n_updates
