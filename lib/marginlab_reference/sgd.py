"""Lesson 5: stochastic gradient descent."""

import numpy as np

from marginlab import Labels, Matrix, Orders, Vector


def learning_rate(r0: float, t: int) -> float:
    """The step size r_t = r0 / (1 + r0 t), where r0 > 0 and t = 0, 1, 2, … counts the steps."""
    return r0 / (1 + r0 * t)


def svm_subgradient(w: Vector, b: float, X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    """A sub-gradient (grad_w, grad_b) of J at (w, b): an array of shape (d,), and a number.

    J(w, b) = ½‖w‖² + C Σ max(0, 1 − m_i), where m_i = y_i (w·x_i + b).
    Where an m_i is exactly 1, use any slope of the hinge from −1 to 0, the same for w and b.
    """
    slopes = np.where(y * (X @ w + b) < 1, -1, 0)
    return w + C * ((slopes * y) @ X), float(C * np.sum(slopes * y))


def train_svm_gd(X: Matrix, y: Labels, C: float, steps: int, r0: float) -> tuple[Vector, float]:
    """The last (w, b) after `steps` steps of batch sub-gradient descent from w = 0, b = 0.

    J(w, b) = ½‖w‖² + C Σ max(0, 1 − m_i), where m_i = y_i (w·x_i + b).
    Step t = 0, 1, 2, … subtracts r_t = r0 / (1 + r0 t) times a sub-gradient of J from (w, b).
    You may use any sub-gradient. Do not stop early.
    """
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(steps):
        grad_w, grad_b = svm_subgradient(w, b, X, y, C)
        r = learning_rate(r0, t)
        w, b = w - r * np.asarray(grad_w), b - r * grad_b
    return w, b


def svm_sgd_step(
    w: Vector, b: float, x: Vector, y: int, r: float, C: float, n: int
) -> tuple[Vector, float]:
    """The weights (w, b) after a step of size r on one example x, shape (d,), with label y.

    The step subtracts r times a sub-gradient, at the given (w, b), of
    ½‖w‖² + n C max(0, 1 − m), where m = y (w·x + b) and n is the size of the training set.
    If m is exactly 1, use any slope of the hinge from −1 to 0, the same for w and b.
    """
    if y * (w @ x + b) < 1:
        return (1 - r) * w + r * n * C * y * x, b + r * n * C * y
    return (1 - r) * w, b


def train_svm_sgd(
    X: Matrix, y: Labels, C: float, orders: Orders, r0: float
) -> tuple[Vector, float]:
    """The last (w, b) of stochastic gradient descent from w = 0, b = 0.

    J(w, b) = ½‖w‖² + C Σ max(0, 1 − m_i), where m_i = y_i (w·x_i + b).
    orders has shape (epochs, n): row e lists the row numbers of X in the order that epoch e
    visits them. A visit to example i subtracts r_t = r0 / (1 + r0 t) times a sub-gradient of
    ½‖w‖² + n C max(0, 1 − m_i), as `svm_sgd_step` does. You may use any sub-gradient.
    t counts the visits from 0 and is not reset between epochs. Do not stop early.
    """
    w, b = np.zeros(X.shape[1]), 0.0
    for t, i in enumerate(orders.ravel()):
        w, b = svm_sgd_step(np.asarray(w), b, X[i], y[i], learning_rate(r0, t), C, len(X))
    return w, b


def train_svm_dcd(X: Matrix, y: Labels, C: float, orders: Orders) -> tuple[Vector, float]:
    """The last (w, b) of dual coordinate descent on the features (1, x), from α = 0.

    Here b is penalised: the objective is ½‖w‖² + ½b² + C Σ max(0, 1 − m_i), where
    m_i = y_i (w·x_i + b). At all times (b, w) = Σ α_j y_j (1, x_j).
    orders has shape (epochs, n): row e lists the row numbers of X in the order that epoch e
    visits them. A visit to example i sets α_i to α_i + (1 − m_i) / ‖(1, x_i)‖², clipped
    to [0, C]. Do not stop early.
    """
    w, b, alpha = np.zeros(X.shape[1]), 0.0, np.zeros(len(X))
    for i in orders.ravel():
        margin = y[i] * (w @ X[i] + b)
        best = alpha[i] + (1 - margin) / (1 + X[i] @ X[i])
        change = min(max(best, 0), C) - alpha[i]
        alpha[i] += change
        w, b = w + change * y[i] * X[i], b + change * y[i]
    return w, b
