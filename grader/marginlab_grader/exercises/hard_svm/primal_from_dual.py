from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises.hard_svm.shared import clear_cut, pair
from marginlab_reference.hard_svm import primal_from_dual, solve_hard_dual, train_hard_svm

exercise = Exercise(
    primal_from_dual, points=3, returns=("w", "b"), section="From multipliers to a hyperplane"
)


def solved(rng: Generator, X: Matrix, y: Labels) -> dict[str, Any]:
    """The optimal alpha with a solver's dust on its zeros. Positive dust comes first and last."""
    alpha = solve_hard_dual(X, y)
    zeros = alpha < 1e-6 * alpha.max()
    alpha[zeros] = rng.uniform(2e-11, 6e-11, zeros.sum()) * alpha.max()
    alpha[np.flatnonzero(zeros)[:-2:2]] *= -1
    order = np.roll(np.argsort(zeros, kind="stable"), int(zeros.any()))
    # Rounded, so that which of two equal multipliers is the larger never depends on the machine.
    alpha = np.array([float(f"{value:.12g}") for value in alpha])
    return {"alpha": alpha[order], "X": X[order], "y": y[order]}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    X, y = pair(rng)
    yield Case("two points", solved(rng, X, y))
    yield Case("an integer array", solved(rng, X.astype(int), y), edge=True)
    uneven = solved(rng, *clear_cut(rng, 6, 2, least=3))
    yield Case("three support vectors", uneven)
    yield Case("the same with the labels swapped", uneven | {"y": -uneven["y"]})
    for kind, n, d in [
        ("more examples than features", 12, 3),
        ("more features than examples", 4, 6),
        ("a single feature", 5, 1),
    ]:
        yield Case(kind, solved(rng, *clear_cut(rng, n, d)))
    X, y = clear_cut(rng, 6, 2)
    if np.abs(train_hard_svm(X, y)[0]).min() < 0.01:
        raise Redraw("once scaled up, a weight near 0 would depend on whether the dust is kept")
    for kind, scale in [("every alpha is tiny", 1e7), ("the alphas are huge", 1e-6)]:
        given = solved(rng, X, y)
        given |= {"alpha": given["alpha"] / scale**2, "X": given["X"] * scale}
        yield Case(kind, given, edge=True)


FROM_ONE = "y[surest] - w @ X[surest]"
exercise.slip(
    "labels_left_out_of_w",
    {"(alpha * y) @ X": "alpha @ X"},
    "Your w adds the examples of both classes. Should a negative example be added or subtracted?",
)
exercise.slip(
    "zeros_trusted",
    {FROM_ONE: "np.mean((y - X @ w)[alpha > 0])"},
    "Your w is right. Print `alpha > 0`: are all of those examples really on the band's edge?",
)
exercise.slip(
    "bias_from_every_example",
    {FROM_ONE: "np.mean(y - X @ w)"},
    "Your w is right, but b is averaged over every example. For which is the margin exactly 1?",
)
exercise.slip(
    "bias_from_the_first_row",
    {"np.argmax(alpha)": "0"},
    "Your w is right, but b comes from an example whose α is only a rounding error. "
    "How do you know that its margin is 1?",
)
exercise.slip(
    "label_left_out_of_b",
    {"y[surest] -": "1 -"},
    "Your b is right for some data, and wrong by 2 for other data. "
    "What is the score of a negative example on the band's edge?",
)
exercise.slip(
    "bias_negated",
    {FROM_ONE: "w @ X[surest] - y[surest]"},
    "Your b has the wrong sign. Solve w·x + b = y for b again: what moves to the other side?",
)
exercise.slip(
    "bias_from_the_middle",
    {FROM_ONE: "-np.mean((X @ w)[alpha > 1e-6 * alpha.max()])"},
    "Your line passes through the mean of the support vectors. What if one class has more of them?",
)
exercise.slip(
    "bias_from_the_balance",
    {FROM_ONE: "alpha @ y"},
    "Your b is always 0. Σ α_i y_i = 0 is a constraint: which other condition involves b?",
)
exercise.slip(
    "fixed_threshold",
    {FROM_ONE: "np.mean((y - X @ w)[alpha > 1e-6])"},
    "A fixed limit for α works only for some scales of the features. "
    "What could you compare each α with instead?",
    edge=True,
)
exercise.equivalent("w = alpha * y @ X -> w = alpha / y @ X", "A label is its own reciprocal.")


@exercise.right_answer
def averaged_over_the_support(alpha: Vector, X: Matrix, y: Labels) -> tuple[list[float], float]:
    kept = [i for i in range(len(y)) if alpha[i] > 1e-8 * max(alpha)]
    w = [sum(alpha[i] * y[i] * X[i, j] for i in kept) for j in range(X.shape[1])]
    return w, sum(y[i] - np.dot(w, X[i]) for i in kept) / len(kept)


@exercise.right_answer
def midway_between_the_classes(alpha: Vector, X: Matrix, y: Labels) -> tuple[Vector, float]:
    w = X.T @ (np.maximum(alpha, 0) * y)
    return w, -((X[y == 1] @ w).min() + (X[y == -1] @ w).max()) / 2


@exercise.right_answer
def weighted_by_alpha(alpha: Vector, X: Matrix, y: Labels) -> tuple[Vector, float]:
    w = np.einsum("i,i,ij->j", alpha, y, X)
    return w, alpha @ (y - X @ w) / alpha.sum()
