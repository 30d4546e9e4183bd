from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.kernels.shared import three_kinds
from marginlab_reference.kernels import bias_from_dual, kernel_scores, solve_soft_dual

exercise = Exercise(bias_from_dual, points=3, returns=("b",), section="Three kinds of example")


def solved(rng: Generator, n: int) -> dict[str, Any]:
    """The optimal alpha, with a solver's dust at both bounds. Its smallest entries come first."""
    K, y, C = three_kinds(rng, n)
    alpha = solve_soft_dual(K, y, C)
    for bound, inwards in [(0, 1), (C, -1)]:
        rows = np.flatnonzero(np.abs(alpha - bound) < 0.01 * C)
        sides = np.resize([inwards, -inwards], len(rows))
        alpha[rows] = bound + sides * rng.uniform(2e-11, 6e-11, len(rows)) * C
    # Rounded, so that the order of the rows never depends on the machine.
    alpha = np.array([float(f"{value:.13g}") for value in alpha])
    order = np.argsort(alpha.round(6), kind="stable")
    return {"alpha": alpha[order], "K": K[np.ix_(order, order)], "y": y[order], "C": C}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    few = solved(rng, 5)
    yield Case("five examples", few)
    yield Case("the same with the labels swapped", few | {"y": -few["y"]})
    many = solved(rng, 10)
    yield Case("more examples", many)
    backwards = {name: np.flip(many[name]).copy() for name in ("alpha", "K", "y")}
    yield Case("the same in the opposite order", many | backwards)
    for kind, K, scale in [
        ("a tiny C", many["K"] * 1e9, 1e-9),
        ("a huge C", many["K"] / 1e9, 1e9),
        ("an integer array", (100 * many["K"]).round().astype(int), 0.01),
    ]:
        scaled = {"alpha": many["alpha"] * scale, "K": K, "C": many["C"] * scale}
        yield Case(kind, many | scaled, edge=True)


SUREST = "np.argmax(np.minimum(alpha, C - alpha))"
FROM_ONE = "y[surest] - K[surest] @ (alpha * y)"
FROM_EACH = "(y - K @ (alpha * y))"
exercise.slip(
    "from_the_largest_alpha",
    {SUREST: "np.argmax(alpha)"},
    "You take the largest α, as in the hard SVM. Must an example with α = C have a margin of 1?",
)
exercise.slip(
    "from_every_support_vector",
    {FROM_ONE: f"np.mean({FROM_EACH}[alpha > 1e-6 * C])"},
    "You average over every α above 0. Which of those examples are inside the band?",
)
exercise.slip(
    "from_every_alpha_below_C",
    {FROM_ONE: f"np.mean({FROM_EACH}[alpha < (1 - 1e-6) * C])"},
    "You average over every α below C. Which of those examples are outside the band?",
)
exercise.slip(
    "bounds_trusted",
    {FROM_ONE: f"np.mean({FROM_EACH}[(alpha > 0) & (alpha < C)])"},
    "Print the α that pass your test. Are some of them 0 or C, except for a rounding error?",
)
exercise.slip(
    "from_the_first_row",
    {SUREST: "0"},
    "Your b comes from the first row. How do you know that its margin is 1?",
)
exercise.slip(
    "label_left_out",
    {"y[surest] -": "1 -"},
    "Your b is sometimes wrong by 2. What is the score of a negative example on the band's edge?",
)
exercise.slip(
    "labels_left_out_of_the_sum",
    {"(alpha * y)": "alpha"},
    "Your sum treats every example as positive. What sign should a negative example's term have?",
)
exercise.slip(
    "negated",
    {FROM_ONE: "K[surest] @ (alpha * y) - y[surest]"},
    "Your b has the wrong sign. Solve sum + b = y for b again: what moves to the other side?",
)
exercise.slip(
    "fixed_threshold",
    {FROM_ONE: f"np.mean({FROM_EACH}[(alpha > 1e-6) & (alpha < C - 1e-6)])"},
    "A fixed limit for α works only for some C. What could you compare each α with instead?",
    edge=True,
)
exercise.equivalent(
    f"return float({FROM_ONE}) -> return float({FROM_ONE.replace('a * y', 'a / y')})",
    "A label is its own reciprocal.",
)


@exercise.right_answer
def averaged_over_the_edge(alpha: Vector, K: Matrix, y: Labels, C: float) -> float:
    free = (alpha > 1e-8 * C) & (alpha < (1 - 1e-8) * C)
    return np.mean(y[free] - kernel_scores(alpha, 0, y, K[free]))


@exercise.right_answer
def from_the_first_that_will_do(alpha: Vector, K: Matrix, y: Labels, C: float) -> float:
    i = next(i for i in range(len(y)) if 0.01 * C <= alpha[i] <= 0.99 * C)
    return y[i] - sum(alpha[j] * y[j] * K[j, i] for j in range(len(y)))


@exercise.right_answer
def nearest_to_the_middle(alpha: Vector, K: Matrix, y: Labels, C: float) -> float:
    return (y - (alpha * y) @ K)[np.argmin(np.abs(alpha - C / 2))]
