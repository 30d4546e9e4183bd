from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector, solve_qp
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.kernels.shared import gram, three_kinds
from marginlab_reference.kernels import solve_soft_dual

exercise = Exercise(
    solve_soft_dual, points=3, returns=("alpha",), section="The soft SVM's dual", tolerance=1e-4
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    K, y = gram(rng, 2), draws.labels(rng, 2)
    yield Case("two examples, with α at C", {"K": K, "y": y, "C": rng.integers(2, 9) / 10})
    yield Case("two examples, with α below C", {"K": K, "y": y, "C": 50.0})
    for kind, n in [("all three kinds of example", 6), ("more examples", 10)]:
        K, y, C = three_kinds(rng, n)
        yield Case(kind, {"K": K, "y": y, "C": C})
    yield Case("the same with the labels swapped", {"K": K, "y": -y, "C": C})
    K, y, C = three_kinds(rng, 6)
    whole = {"K": (100 * K).round().astype(int), "y": y, "C": C / 100}
    yield Case("an integer array", whole, edge=True)


exercise.slip(
    "linear_term_not_negated",
    {"-np.ones(n)": "np.ones(n)"},
    "Every α is 0. `solve_qp` minimises. "
    "Does your q prefer a larger α, and do your G and h allow a larger α?",
)
exercise.slip(
    "quadratic_term_negated",
    {"np.outer(y, y) * K": "-np.outer(y, y) * K"},
    "Multiply the dual objective by −1. What sign does its quadratic term have then?",
)
exercise.slip(
    "no_ceiling",
    {"G, h, A": "G[:n], h[:n], A"},
    "Some α is above C, as in the hard SVM's dual. Which constraints did the slacks add?",
)
exercise.slip(
    "no_lower_limit",
    {"G, h, A": "G[n:], h[n:], A"},
    "Some α is negative. How many inequalities does each multiplier need?",
)
exercise.slip(
    "ceiling_divided_by_n",
    {"np.full(n, C)": "np.full(n, C / n)"},
    "Your upper limit is C/n. Does this course's J add the losses, or average them?",
)
exercise.slip(
    "balance_forgotten",
    {", A=[y], c=[0]": ""},
    "Compute Σ α_i y_i for your answer. Which constraint came from b?",
)
exercise.slip(
    "labels_not_in_the_matrix",
    {"np.outer(y, y) * K": "K"},
    "Your P is K itself. What else multiplies α_i α_j in the double sum?",
)
exercise.slip(
    "labels_multiplied_in_a_row",
    {"np.outer(y, y) * K": "(y @ y) * K"},
    "Your P is n times K. Is `y @ y` a matrix of every y_i y_j, or one number?",
)
exercise.slip(
    "half_applied_twice",
    {"* K,": "* K / 2,"},
    "Your multipliers are too large. Does the formula of `solve_qp` already contain a ½?",
)
exercise.slip(
    "ceiling_cut_to_a_whole_number",
    {"np.full(n, C)": "np.full_like(K[0], C)"},
    "With an integer K, your upper limit becomes 0. "
    "What is the `dtype` of the array that holds your C?",
    edge=True,
)


@exercise.right_answer
def entry_by_entry(K: Matrix, y: Labels, C: float) -> list[float]:
    n = len(y)
    P = [[y[i] * y[j] * K[i][j] for j in range(n)] for i in range(n)]
    G = np.vstack([np.eye(n), -np.eye(n), y, -y])
    return [min(max(a, 0.0), C) for a in solve_qp(P, [-1] * n, G, [C] * n + [0] * (n + 2))]


@exercise.right_answer
def over_signed_multipliers(K: Matrix, y: Labels, C: float) -> Vector:
    n = len(y)
    G, h = np.vstack([np.diag(y), -np.diag(y)]), np.repeat([C, 0], n)
    return y * solve_qp(K, -y, G, h, np.ones((1, n)), np.zeros(1))


@exercise.right_answer
def with_a_tiny_ridge(K: Matrix, y: Labels, C: float) -> Vector:
    n = len(y)
    P = np.diag(y) @ K @ np.diag(y) + 1e-8 * np.eye(n)
    G, h = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0, C], n)
    return solve_qp(P, -np.ones(n), G, h, y[None], [0])
