from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Infeasible, Labels, Matrix, Vector, solve_qp
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.hard_svm.shared import SIZES, pair, rectangle
from marginlab_reference.hard_svm import hard_svm_qp, train_hard_svm

exercise = Exercise(train_hard_svm, points=2, returns=("w", "b"), section="A quadratic program")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    X, y = pair(rng)
    yield Case("two points", {"X": X, "y": y})
    for kind, n, d in [("a cloud in the plane", 9, 2), *SIZES]:
        X, y = draws.separable(rng, n, d)
        yield Case(kind, {"X": X, "y": y})
    X, y = draws.separable(rng, 6, 2)
    yield Case("a very narrow band", {"X": X / 1000, "y": y}, edge=True)
    X, y = rectangle(rng)
    yield Case("an integer array", {"X": X.astype(int), "y": y}, edge=True)
    crossed = {"X": X, "y": y[[0, 2, 3, 1]]}
    yield Case("no line separates the data", crossed, edge=True, exact=True, raises=Infeasible)


exercise.slip(
    "bias_read_first",
    {"z[:-1], float(z[-1])": "z[1:], float(z[0])"},
    "These are the right numbers in the wrong places. Where in z did you put b?",
)
exercise.slip(
    "bias_left_in_w",
    {"z[:-1]": "z"},
    "Your w has one entry too many. Which entries of z are weights?",
)
exercise.slip(
    "two_features_assumed",
    {"z[:-1], float(z[-1])": "z[:2], float(z[2])"},
    "This works only for two features. How long is z when there are d features?",
)
exercise.slip(
    "bias_as_an_array",
    {"float(z[-1])": "z[-1:]"},
    "Your b is an array that holds one number. How does a slice differ from an index?",
)
exercise.slip(
    "bias_negated",
    {"float(z[-1])": "-float(z[-1])"},
    "Your w is right and your b has the other sign. Is the score w·x + b or w·x − b?",
)
exercise.slip(
    "unit_length",
    {"    return": "    z = z / np.linalg.norm(z[:-1])\n    return"},
    "This is the right hyperplane at another scale. What should the smallest margin be?",
)
exercise.slip(
    "bias_penalised",
    {"*hard_svm_qp(X, y)": "np.eye(X.shape[1] + 1), *hard_svm_qp(X, y)[1:]"},
    "This hyperplane separates the data, but it is too close to the origin. "
    "Is b in your objective?",
)
exercise.slip(
    "rounded",
    {"(X, y))": "(X, y)).round(3)"},
    "Only the first three decimals are right. Does the docstring allow you to round the result?",
)


@exercise.mistake(
    "No hyperplane separates these data, but you return a hyperplane. "
    "What does the docstring ask for in this case?",
    edge=True,
)
def infeasible_swallowed(X: Matrix, y: Labels) -> tuple[Vector, float]:
    try:
        z = solve_qp(*hard_svm_qp(X, y))
    except Exception:
        z = np.zeros(X.shape[1] + 1)
    return z[:-1], z[-1]


@exercise.right_answer
def by_unpacking(X: Matrix, y: Labels) -> tuple[list[float], float]:
    P, q, G, h = hard_svm_qp(X, y)
    *w, b = solve_qp(P=P, q=q, G=G, h=h)
    return w, b


@exercise.right_answer
def centred_with_the_bias_first(X: Matrix, y: Labels) -> tuple[Vector, float]:
    centre = X.mean(axis=0)
    G = [-label * np.append(1, x - centre) for x, label in zip(X, y, strict=True)]
    z = solve_qp(np.diag([0] + [2] * len(centre)), [0] * len(G[0]), G, [-1] * len(y))
    return z[1:], z[0] - z[1:] @ centre
