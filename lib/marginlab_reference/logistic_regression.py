"""Lesson 6: logistic regression."""

import numpy as np

from marginlab import Array, Labels, Matrix, Orders, Vector


def sigmoid(z: Array) -> Array:
    """1/(1 + exp(-z)) for each entry, in the shape of z, an array of any shape.

    The error must be below 1e-9 for z from -1000 to 1000. Warnings are allowed.
    """
    return np.exp(-np.logaddexp(0, -z))  # logaddexp(0, -z) is log(1 + exp(-z)), without overflow


def logistic_loss(m: Array) -> Array:
    """log(1 + exp(-m)) for each margin, in the shape of m, an array of any shape.

    The logarithm is natural. The absolute or relative error must be below 1e-9 for m from
    -1000 to 1000. Warnings are allowed.
    """
    return np.logaddexp(0, -m)


def log_likelihood(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    """Σ log P(y_i | x_i), where P(y_i | x_i) = sigmoid(m_i) and m_i = y_i(w·x_i + b).

    The absolute or relative error must be below 1e-9, for scores from -1000 to 1000 and for
    thousands of examples or weights. Warnings are allowed.
    """
    return float(-np.sum(logistic_loss(y * (X @ w + b))))


def log_prior(w: Vector, sigma: float) -> float:
    """The log density of w, if its entries are independent and Gaussian.

    Each entry has mean 0 and standard deviation sigma.
    One weight has density exp(-w_j²/(2 sigma²)) / (sigma √(2π)). Include the constant factor.
    The absolute or relative error must be below 1e-9, even for thousands of weights or a very
    small density. Warnings are allowed.
    """
    constant = -len(w) * np.log(sigma * np.sqrt(2 * np.pi))
    return float(constant - w @ w / (2 * sigma**2))


def map_objective(w: Vector, b: float, X: Matrix, y: Labels, sigma: float) -> float:
    """J(w, b) = ½‖w‖² + sigma² Σ log(1 + exp(-m_i)), where m_i = y_i(w·x_i + b).

    The absolute or relative error must be below 1e-9, for scores from -1000 to 1000 and for
    thousands of examples or weights. Warnings are allowed.
    """
    return float(0.5 * w @ w + sigma**2 * np.sum(logistic_loss(y * (X @ w + b))))


def map_gradient(w: Vector, b: float, X: Matrix, y: Labels, sigma: float) -> tuple[Vector, float]:
    """The gradient (grad_w, grad_b) of J(w, b) = ½‖w‖² + sigma² Σ log(1 + exp(-m_i)).

    m_i = y_i(w·x_i + b). grad_w has shape (d,), and grad_b is a number. Their absolute or relative
    error must be below 1e-9, for scores from -1000 to 1000 and for thousands of weights.
    Warnings are allowed.
    """
    m = y * (X @ w + b)
    factors = sigma**2 * y * sigmoid(-m)
    return w - factors @ X, float(-np.sum(factors))


def train_logistic_sgd(
    X: Matrix, y: Labels, sigma: float, orders: Orders, r0: float
) -> tuple[Vector, float]:
    """The last (w, b) of SGD, from w = 0, b = 0, on J = ½‖w‖² + sigma² Σ log(1 + exp(-m_i)).

    orders has shape (epochs, n): row e lists the examples in the order that epoch e visits them.
    Each visit takes one step down the gradient of ½‖w‖² + n sigma² log(1 + exp(-m)), where
    m = y(w·x + b) is that example's margin. The step's size is r0/(1 + r0 t), where t counts the
    steps from 0 and is not reset between epochs.

    The absolute or relative error of w and b must be below 1e-9, for scores from -1000 to 1000
    and for thousands of weights. Warnings are allowed.
    """
    n, d = X.shape
    w, b = np.zeros(d), 0.0
    for t, i in enumerate(orders.ravel()):
        r = r0 / (1 + r0 * t)
        m = y[i] * (w @ X[i] + b)
        factor = n * sigma**2 * y[i] * sigmoid(-m)
        w, b = (1 - r) * w + r * factor * X[i], b + r * factor
    return w, float(b)
