"""Lesson 4: the soft-margin SVM."""

import numpy as np

from marginlab import Array, Labels, Matrix, Vector, solve_qp


def zero_one_loss(m: Array) -> Array:
    """1 where the margin is <= 0 and 0 elsewhere, in the shape of m, an array of any shape."""
    return np.where(m <= 0, 1, 0)


def hinge_loss(m: Array) -> Array:
    """max(0, 1 - m) for each margin, in the shape of m, an array of any shape."""
    return np.maximum(0, 1 - m)


def slacks(w: Vector, b: float, X: Matrix, y: Labels) -> Vector:
    """The smallest slacks ξ, shape (n,), with y_i(w·x_i + b) >= 1 - ξ_i and ξ_i >= 0 for all i."""
    return hinge_loss(y * (X @ w + b))


def svm_objective(w: Vector, b: float, X: Matrix, y: Labels, C: float) -> float:
    """J(w, b) = ½‖w‖² + C Σ max(0, 1 - m_i), where m_i = y_i(w·x_i + b)."""
    return float(0.5 * w @ w + C * np.sum(slacks(w, b, X, y)))


def train_soft_svm(X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    """A (w, b) that minimises J(w, b) = ½‖w‖² + C Σ max(0, 1 - y_i(w·x_i + b)).

    Both labels occur, and C > 0. Several values of b may be optimal: return any of them.
    The absolute or relative error of w and b must be below 1e-4. solve_qp is accurate enough.

    One way is the slack QP over z = (w, b, ξ), which has p = d + 1 + n entries. Then P has shape
    (p, p), q has shape (p,), G has shape (2n, p) and h has shape (2n,).
    """
    n, d = X.shape
    P = np.diag(np.concatenate([np.ones(d), np.zeros(1 + n)]))
    q = np.concatenate([np.zeros(d + 1), np.full(n, C)])
    margin_rows = np.column_stack([-y[:, None] * X, -y, -np.eye(n)])
    slack_rows = np.column_stack([np.zeros((n, d + 1)), -np.eye(n)])
    G = np.vstack([margin_rows, slack_rows])
    h = np.concatenate([-np.ones(n), np.zeros(n)])
    z = solve_qp(P, q, G, h)
    return z[:d], float(z[d])


def select_C(
    Cs: list[float], X_train: Matrix, y_train: Labels, X_val: Matrix, y_val: Labels
) -> float:
    """The value in Cs whose soft SVM predicts the most validation labels correctly.

    Each SVM is trained on the training examples alone, and predicts +1 where its score is >= 0,
    otherwise -1. If several values are equally good, return the smallest. Cs may be unsorted.
    """
    candidates, n_right = sorted(Cs), []
    for C in candidates:
        w, b = train_soft_svm(X_train, y_train, C)
        predictions = np.where(X_val @ w + b >= 0, 1, -1)
        n_right.append(np.sum(predictions == y_val))
    return candidates[np.argmax(n_right)]  # argmax takes the first of equals
