from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.hard_svm.shared import SIZES, pair
from marginlab_reference.hard_svm import hard_svm_qp

exercise = Exercise(
    hard_svm_qp,
    points=3,
    returns=("P", "q", "G", "h"),
    section="A quadratic program",
    rule="program",
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    X, y = pair(rng)
    yield Case("two points", {"X": X, "y": y})
    for kind, n, d in [*SIZES, ("one more example than features", 3, 2)]:
        X, y = draws.separable(rng, n, d)
        yield Case(kind, {"X": X, "y": y})
    X, y = draws.separable(rng, 5, 2)
    yield Case("an integer array", {"X": (3 * X).round().astype(int), "y": y}, edge=True)


exercise.slip(
    "bias_penalised",
    {"np.diag(np.append(np.ones(d), 0))": "np.eye(d + 1)"},
    "Expand your ½ zᵀPz. Does the width of the band depend on every unknown in it?",
)
exercise.slip(
    "bias_first",
    {"np.append(np.ones(d), 0)": "np.append(0, np.ones(d))", "[X, np.ones(n)]": "[np.ones(n), X]"},
    "This is the right program with the unknowns in another order. Where in z does b go?",
)
exercise.slip(
    "dummy_feature_first",
    {"[X, np.ones(n)]": "[np.ones(n), X]"},
    "P and G disagree about the order of the unknowns. Which column of G multiplies b?",
)
exercise.slip(
    "inequality_not_turned",
    {"G = -y": "G = y", "h = -np": "h = np"},
    "Your rows say that every margin is at most 1. How do you write `m >= 1` with a `<=`?",
)
exercise.slip(
    "right_side_not_negated",
    {"h = -np": "h = np"},
    "w = 0, b = 0 satisfies your constraints. "
    "When you multiply an inequality by −1, which sides change?",
)
exercise.slip(
    "left_side_not_negated",
    {"G = -y": "G = y"},
    "Your rows put every example on the wrong side. "
    "Write one row as an inequality: what does it say about m?",
)
exercise.slip(
    "margin_of_zero",
    {"-np.ones(n)": "np.zeros(n)"},
    "Your rows require only `m >= 0`, so w can be 0. How large must each margin be?",
)
exercise.slip(
    "label_misses_the_bias",
    {"y[:, None] * np.column_stack([X,": "np.column_stack([y[:, None] * X,"},
    "Expand y(w·x + b). What is the coefficient of b?",
)
exercise.slip(
    "bias_has_the_other_sign",
    {"[X, np.ones(n)]": "[X, -np.ones(n)]"},
    "Your rows contain the score w·x − b. Did you change the sign of every column of G?",
)
exercise.slip(
    "linear_term",
    {"q = np.zeros": "q = np.ones"},
    "Your objective has a term qᵀz that is not 0. Does ½‖w‖² have a linear part?",
)


@exercise.right_answer
def row_by_row(
    X: Matrix, y: Labels
) -> tuple[list[list[int]], list[int], list[list[float]], list[int]]:
    n, d = X.shape
    P = [[int(i == j < d) for j in range(d + 1)] for i in range(d + 1)]
    G = [[-y[i] * value for value in [*X[i], 1]] for i in range(n)]
    return P, [0] * (d + 1), G, [-1] * n


@exercise.right_answer
def by_class_and_rescaled(X: Matrix, y: Labels) -> tuple[Matrix, Vector, Matrix, Vector]:
    P = 2 * np.eye(X.shape[1] + 1)
    P[-1, -1] = 0
    rows = np.hstack([X, np.ones((len(X), 1))])
    G = np.vstack([rows[y == -1], -rows[y == 1]])
    lengths = np.linalg.norm(G, axis=1)
    return P, np.zeros(len(P)), G / lengths[:, None], -1 / lengths
