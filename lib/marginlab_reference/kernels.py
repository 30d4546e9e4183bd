"""Lesson 7: kernels."""

import numpy as np

from marginlab import Labels, Matrix, Vector, solve_qp


def polynomial_kernel(A: Matrix, B: Matrix, degree: int, c: float) -> Matrix:
    """(u·v + c)^degree for each row u of A and each row v of B, shape (len(A), len(B)).

    degree is a whole number, 1 or more, and c >= 0.
    """
    return (A @ B.T + c) ** degree


def rbf_kernel(A: Matrix, B: Matrix, gamma: float) -> Matrix:
    """exp(−gamma ‖u − v‖²) for each row u of A and each row v of B, shape (len(A), len(B)).

    gamma > 0. A row may occur in both A and B.
    """
    squared_distances = np.sum(A**2, axis=1)[:, None] - 2 * A @ B.T + np.sum(B**2, axis=1)
    return np.exp(-gamma * squared_distances)


def kernel_scores(alpha: Vector, b: float, y: Labels, K_new: Matrix) -> Vector:
    """The score Σ_j α_j y_j k(x_j, x) + b of each new point x, shape (n_new,).

    K_new has shape (n_new, n). K_new[i, j] is the kernel of new point i and training example j.
    alpha and y have shape (n,). alpha is never negative, and might not be optimal.
    """
    return K_new @ (alpha * y) + b


def train_kernel_perceptron(K: Matrix, y: Labels, max_epochs: int) -> tuple[Vector, float]:
    """Run the perceptron in dual form from α = 0, b = 0, and return (alpha, b).

    K is the (n, n) Gram matrix. Example i has the margin y_i (Σ_j α_j y_j K[i, j] + b).
    An epoch visits the examples in the given order. At a margin <= 0, it adds 1 to α_i and
    y_i to b. Stop after an epoch with no update, or after max_epochs epochs.
    """
    alpha, b = np.zeros(len(y)), 0.0
    for _ in range(max_epochs):
        updated = False
        for i in range(len(y)):
            if y[i] * (K[i] @ (alpha * y) + b) <= 0:
                alpha[i] += 1
                b += y[i]
                updated = True
        if not updated:
            break
    return alpha, b


def solve_soft_dual(K: Matrix, y: Labels, C: float) -> Vector:
    """An alpha, shape (n,), that solves the dual of the soft SVM. Do not round it.

    It maximises Σ α_i − ½ Σ_i Σ_j α_i α_j y_i y_j K[i, j] subject to 0 <= α_i <= C for every i
    and Σ α_i y_i = 0. K is an (n, n) Gram matrix, both labels occur, and C > 0.
    The absolute or relative error of alpha must be below 1e-4. solve_qp is accurate enough.
    """
    n = len(y)
    G = np.vstack([-np.eye(n), np.eye(n)])
    h = np.concatenate([np.zeros(n), np.full(n, C)])
    return solve_qp(np.outer(y, y) * K, -np.ones(n), G, h, A=[y], c=[0])


def bias_from_dual(alpha: Vector, K: Matrix, y: Labels, C: float) -> float:
    """The soft SVM's b, from an alpha that solves its dual for the Gram matrix K.

    Every example with 0 < α_i < C has y_i (Σ_j α_j y_j K[i, j] + b) = 1, and at least one α_i
    lies between 0.01 C and 0.99 C. But alpha comes from a solver. An entry that should be 0 or C
    may be too high or too low by up to 1e-10 times C. The value of C can be very large or very
    small.
    """
    surest = np.argmax(np.minimum(alpha, C - alpha))  # the farthest from both bounds
    return float(y[surest] - K[surest] @ (alpha * y))
