from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector, solve_qp
from marginlab.checking.key import Leeway
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises.hard_svm.shared import SIZES, clear_cut, pair, rectangle
from marginlab_reference.hard_svm import solve_hard_dual, train_hard_svm

exercise = Exercise(solve_hard_dual, points=3, returns=("alpha",), section="The dual")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    X, y = pair(rng)
    yield Case("two points", {"X": X, "y": y})
    for kind, n, d in [("a cloud in the plane", 7, 2), *SIZES]:
        X, y = clear_cut(rng, n, d)
        yield Case(kind, {"X": X, "y": y})
    X, y = pair(rng)
    # A ridge ε on P moves α by the share εα. With α of 2500 or 4000, no power of 10 is borderline.
    if np.sum((X[0] - X[1]) ** 2) < 5:
        raise Redraw("the two points are too close")
    yield Case("a very narrow band", {"X": X / 100, "y": y}, edge=True)
    X, y = clear_cut(rng, 5, 2)
    yield Case("a very wide band", {"X": (300 * X).round(), "y": y}, edge=True)
    X, y = pair(rng)
    yield Case("an integer array", {"X": X.astype(int), "y": y}, edge=True)
    X, y = rectangle(rng)
    total = 2 / (X[2, 0] - X[0, 0]) ** 2  # of each class, shared between the two rungs in any way
    shares = Leeway(total * np.array([0, 1, 0, 1]), total * np.array([[1, -1, 1, -1]]))
    yield Case("many optimal alphas", {"X": X, "y": y}, edge=True, exact=True, leeway=shares)


exercise.slip(
    "linear_term_not_negated",
    {"-np.ones(n)": "np.ones(n)"},
    "Every α is 0. `solve_qp` minimises, subject to Gz <= h. "
    "Does your q prefer a larger α, and does your G allow a larger α?",
)
exercise.slip(
    "quadratic_term_negated",
    {"(signed @": "(-signed @"},
    "Multiply the dual objective by −1. What sign does its quadratic term have then?",
)
exercise.slip(
    "balance_forgotten",
    {", A=[y], c=[0]": ""},
    "This is the dual for a hyperplane through the origin. Which constraint came from b?",
)
exercise.slip(
    "balance_as_an_inequality",
    {"-np.eye(n), np.zeros(n), A=[y], c=[0]": "np.vstack([-np.eye(n), y]), np.zeros(n + 1)"},
    "Compute Σ α_i y_i for your answer. Is it enough for this sum to be at most 0?",
)
exercise.slip(
    "labels_not_in_the_matrix",
    {"y[:, None] * X": "X"},
    "Your P contains only the inner products. Expand ‖Σ α_i y_i x_i‖²: what else is in each term?",
)
exercise.slip(
    "half_applied_twice",
    {"signed @ signed.T": "signed @ signed.T / 2"},
    "Every α is twice the correct value. Does the formula of `solve_qp` already contain a ½?",
)
exercise.slip(
    "features_by_features",
    {"signed @ signed.T": "signed.T @ signed"},
    "Your P has a row for each feature. How many unknowns does the dual have?",
)
exercise.slip(
    "signs_left_free",
    {"-np.eye(n), np.zeros(n)": "[], []"},
    "Your multipliers can be negative. Which G and h would prevent that?",
)
exercise.slip(
    "capped",
    {"-np.eye(n), np.zeros(n)": "np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0, 1000], n)"},
    "Your multipliers have an upper limit. Does the hard SVM's dual have an upper limit?",
    edge=True,
)
exercise.slip(
    "ridge_added",
    {"signed @ signed.T": "signed @ signed.T + 1e-8 * np.eye(n)"},
    "Your multipliers are slightly too small. "
    "Have you added something to P that is not in the dual?",
    edge=True,
)
exercise.slip(
    "small_alphas_zeroed",
    {"return ": "alpha = ", "c=[0])": "c=[0])\n    return np.where(alpha > 1e-5, alpha, 0)"},
    "You set small multipliers to 0. "
    "How large are the correct multipliers when the band is very wide?",
    edge=True,
)


@exercise.right_answer
def entry_by_entry(X: Matrix, y: Labels) -> list[float]:
    n = len(X)
    P = [[2 * y[i] * y[j] * np.dot(X[i], X[j]) for j in range(n)] for i in range(n)]
    G = np.vstack([-np.eye(n), y, -y])
    return [max(0.0, a) for a in solve_qp(P, [-2] * n, G, [0] * (n + 2))]


@exercise.right_answer
def from_the_nearest_points_of_the_hulls(X: Matrix, y: Labels) -> Vector:
    n = len(y)
    P = np.outer(y, y) * (X @ X.T)
    mix = solve_qp(P, np.zeros(n), -np.eye(n), np.zeros(n), [y > 0, y < 0], [1, 1])
    return 2 * mix / (mix @ P @ mix)


@exercise.right_answer
def from_the_primal(X: Matrix, y: Labels) -> Vector:
    w, b = train_hard_svm(X, y)
    on_edge = y * (X @ w + b) < 1 + 1e-7
    columns = np.vstack([X.T * y, y])[:, on_edge]
    alpha = np.zeros(len(y))
    alpha[on_edge] = np.linalg.lstsq(columns, np.append(w, 0))[0]
    return alpha
