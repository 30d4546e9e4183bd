"""Lesson 3: the hard-margin support vector machine."""

import numpy as np

from marginlab import Indices, Labels, Matrix, Vector, solve_qp


def hard_svm_qp(X: Matrix, y: Labels) -> tuple[Matrix, Vector, Matrix, Vector]:
    """The hard SVM as (P, q, G, h): minimise ½ zᵀPz + qᵀz subject to Gz <= h.

    The unknowns are z = (w_1, …, w_d, b), with b last. The program must say: minimise ½‖w‖²
    subject to y(w·x + b) >= 1 for every example. The shapes are (d + 1, d + 1), (d + 1,),
    (n, d + 1) and (n,). The constraints may be in any order, and each may be multiplied by
    any positive number.
    """
    n, d = X.shape
    P = np.diag(np.append(np.ones(d), 0))
    q = np.zeros(d + 1)
    G = -y[:, None] * np.column_stack([X, np.ones(n)])
    h = -np.ones(n)
    return P, q, G, h


def train_hard_svm(X: Matrix, y: Labels) -> tuple[Vector, float]:
    """The (w, b) that minimises ½‖w‖² subject to y(w·x + b) >= 1 for every example.

    Both labels occur. Do not round the result. If no hyperplane separates the data, solve_qp
    raises Infeasible. Do not catch it.
    """
    z = solve_qp(*hard_svm_qp(X, y))
    return z[:-1], float(z[-1])


def support_vectors(w: Vector, b: float, X: Matrix, y: Labels, tol: float = 1e-5) -> Indices:
    """The row numbers of the examples whose margin y(w·x + b) is <= 1 + tol, in any order.

    (w, b) may be any hyperplane, so some margins may be below 1. The result may be empty.
    Return a 1-D array or a list of integers, not a mask.
    """
    return np.flatnonzero(y * (X @ w + b) <= 1 + tol)


def solve_hard_dual(X: Matrix, y: Labels) -> Vector:
    """An alpha, shape (n,), that solves the dual of the hard SVM. Do not round it.

    It maximises Σ α_i − ½‖Σ α_i y_i x_i‖² subject to every α_i >= 0 and Σ α_i y_i = 0.
    Both labels occur, and a hyperplane separates the data.
    """
    n = len(y)
    signed = y[:, None] * X
    return solve_qp(signed @ signed.T, -np.ones(n), -np.eye(n), np.zeros(n), A=[y], c=[0])


def primal_from_dual(alpha: Vector, X: Matrix, y: Labels) -> tuple[Vector, float]:
    """The hard SVM's (w, b), from an alpha that solves its dual.

    w = Σ α_i y_i x_i, and every example with α_i > 0 has y(w·x + b) = 1. But alpha comes from a
    solver. An entry that should be 0 can have a tiny error, positive or negative. This error is at
    most 1e-10 times the largest entry. The largest entry can be very large or very small.
    """
    w = (alpha * y) @ X
    surest = np.argmax(alpha)
    return w, float(y[surest] - w @ X[surest])


def dual_scores(alpha: Vector, b: float, X: Matrix, y: Labels, X_new: Matrix) -> Vector:
    """The score Σ_j α_j y_j ⟨x_j, x⟩ + b of each row x of X_new, shape (len(X_new),).

    The sum is over all n training examples (X, y). alpha has shape (n,), and might not be optimal.
    """
    return (alpha * y) @ (X @ X_new.T) + b
