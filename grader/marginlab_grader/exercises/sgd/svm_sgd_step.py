from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.sgd import shared
from marginlab_grader.exercises.sgd.shared import any_slope, between
from marginlab_reference.sgd import svm_sgd_step, svm_subgradient

exercise = Exercise(svm_sgd_step, points=2, returns=("w", "b"), section="One example at a time")

TEST = "if y * (w @ x + b) < 1:"


def visit(rng: Generator, d: int, y: int, margin: float) -> dict[str, Any]:
    """An example with this margin. Without the bias, it would be on the other side of 1."""
    w, x = draws.decimals(rng, d), draws.decimals(rng, d)
    if (y * (w @ x) > 0) == (margin > 1):
        w = -w
    sizes = {"r": between(rng, 0.1, 0.4), "C": between(rng, 1.2, 3, 1), "n": rng.integers(5, 40)}
    return {"w": w, "b": round(y * margin - w @ x, 4), "x": x, "y": y} | sizes


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    w, x = draws.whole_numbers(rng, 2, 2)
    round_sizes = {"r": 0.25, "C": 2.0, "n": 6}
    by_hand = {"w": w, "b": 3 - w @ x, "x": x, "y": -1} | round_sizes
    yield Case("a mistake, in round numbers", by_hand)
    for y, name in [(1, "positive"), (-1, "negative")]:
        for where, d, margin in [
            ("on the wrong side", 3, between(rng, -4, -1.5)),
            ("just on the correct side", 2, between(rng, 0.05, 0.3)),
            ("just inside the band", 4, 0.9997),
            ("just outside the band", 2, 1.0003),
            ("far outside the band", 3, between(rng, 2.5, 6)),
        ]:
            yield Case(f"a {name} example {where}", visit(rng, d, y, margin))
        w, x = draws.whole_numbers(rng, 2, 2)
        tie = {"w": w, "b": y - w @ x, "x": x, "y": y} | round_sizes
        push = round_sizes["r"] * round_sizes["n"] * round_sizes["C"]
        leeway = any_slope(((1 - round_sizes["r"]) * w, y - w @ x), x[None], np.array([y]), push)
        kind = f"a {name} example with a margin of exactly 1"
        yield Case(kind, tie, edge=True, exact=True, leeway=leeway)
    x, y = draws.decimals(rng, 2, low=1, high=3), int(rng.choice([-1, 1]))
    close = visit(rng, 2, y, 0) | {"w": y * x, "b": round(y * (1.05 - x @ x), 3), "x": x}
    yield Case("a margin that the step carries below 1", close)
    many = {"r": between(rng, 1e-4, 9e-4, 5), "C": between(rng, 0.02, 0.09), "n": 10_000}
    yield Case("a small step in a large training set", visit(rng, 3, y, -1) | many)
    start = visit(rng, 2, y, 0) | {"w": np.zeros(2), "b": 0.0}
    yield Case("the first visit, with all weights 0", start, edge=True)
    long = visit(rng, 2, y, -2) | {"r": between(rng, 1.2, 3, 1)}
    yield Case("a step larger than 1", long, edge=True)
    yield Case("a single feature", visit(rng, 1, y, 0.5), edge=True)
    yield Case("a margin far below 0", visit(rng, 2, y, between(rng, -3000, -1100, 0)), edge=True)
    blank = visit(rng, 2, y, 0) | {"b": y * between(rng, -0.9, 0.9), "x": np.zeros(2)}
    yield Case("an example whose features are all 0", blank, edge=True)
    tiny = visit(rng, 2, y, 0.5) | {"r": between(rng, 1.1e-6, 2e-6, 8), "C": 2.5, "n": 7}
    yield Case("a tiny step", tiny, edge=True)
    # Every feature is needed to lift the margin above 1, so a score that skips one shows.
    w, x = draws.decimals(rng, 2, 12, low=0.5, high=2)
    wide = {"w": y * w, "b": round(y * (1.1 - w @ x), 3), "x": x}
    yield Case("many features", visit(rng, 12, y, 0) | wide, edge=True)
    w, x = draws.whole_numbers(rng, 2, 3).astype(int)
    whole = visit(rng, 3, 1, 0) | {"w": w, "b": -2 - w @ x, "x": x}
    yield Case("integer arrays", whole, edge=True)


exercise.slip(
    "n_left_out",
    {"r * n * C": "r * C"},
    "The example's term is n times too small. "
    "How many of J's losses does this one example represent?",
    everywhere=True,
)
exercise.slip(
    "C_left_out",
    {"r * n * C": "r * n"},
    "Your step is the same for any C. What multiplies the hinge?",
    everywhere=True,
)
exercise.slip(
    "regulariser_divided_by_n",
    {"r * n * C": "r * C", "(1 - r)": "(1 - r / n)"},
    "Your direction is right, but the whole step is n times too short. "
    "Which function's sub-gradient does the docstring use?",
    everywhere=True,
)
exercise.slip(
    "mistakes_only",
    {"< 1:": "<= 0:"},
    "That is the perceptron's test. Up to which margin does the hinge have a slope?",
)
exercise.slip(
    "no_shrinking_beyond_the_margin",
    {"return (1 - r) * w, b": "return w, b"},
    "For a margin above 1, the hinge loss has a slope of 0. Is the gradient of ½‖w‖² also 0?",
)
exercise.slip(
    "bias_shrinks",
    {", b": ", (1 - r) * b"},
    "`w` is right, but your `b` shrinks with it. Is b in the regulariser?",
    everywhere=True,
)
exercise.slip(
    "bias_step_unscaled",
    {"b + r * n * C * y": "b + r * y"},
    "`w` is right. The bias is the weight of a feature that is always 1: does it get the same "
    "factor?",
)
exercise.slip(
    "bias_not_in_the_margin",
    {"w @ x + b": "w @ x"},
    "Your two kinds of step are right, but happen at the wrong times. "
    "Does your test use the whole score?",
)
exercise.slip(
    "shrinks_before_the_test",
    {"(w @ x + b)": "((1 - r) * w @ x + b)"},
    "You measure the margin after shrinking `w`. At which weights is the sub-gradient taken?",
)
exercise.slip(
    "stands_still_at_the_corner",
    {TEST: f"if y * (w @ x + b) == 1:\n        return w, b\n    {TEST}"},
    "At a margin of exactly 1 you may use a slope of 0 for the hinge loss. "
    "Does `w` then stay the same?",
    edge=True,
)

exercise.equivalent(f"{TEST} -> {TEST.replace('<', '<=')}", shared.EITHER_SLOPE)
RETURN = "return ((1 - r) * w + r * n * C {} y * x, b + r * n * C {} y)"
for operators in ("/*", "*/"):
    exercise.equivalent(
        f"{RETURN.format(*'**')} -> {RETURN.format(*operators)}", shared.LABEL_IS_ITS_INVERSE
    )


@exercise.right_answer
def as_a_batch_of_one(
    w: Vector, b: float, x: Vector, y: int, r: float, C: float, n: int
) -> tuple[Vector, float]:
    grad_w, grad_b = svm_subgradient(w, b, x[None], np.array([y]), n * C)
    return w - r * grad_w, b - r * grad_b


@exercise.right_answer
def with_lists_and_the_steep_side(
    w: Vector, b: float, x: Vector, y: int, r: float, C: float, n: int
) -> list[object]:
    pull = 0 if y * sum((w[j] * x[j] for j in range(len(w))), start=b) > 1 else n * C * y
    return [[w[j] - r * (w[j] - pull * x[j]) for j in range(len(w))], b + r * pull]


@exercise.right_answer
def half_way_at_the_corner(
    w: Vector, b: float, x: Vector, y: int, r: float, C: float, n: int
) -> tuple[Vector, float]:
    pull = n * C * y * (1 + np.sign(1 - y * (np.dot(x, w) + b))) / 2
    return w + r * (pull * x - w), b + r * pull
