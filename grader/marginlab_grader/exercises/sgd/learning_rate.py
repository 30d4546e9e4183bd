from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.sgd.shared import between
from marginlab_reference.sgd import learning_rate

# Step sizes are far below 1, where the tolerance is absolute.
exercise = Exercise(
    learning_rate, points=1, returns=("r",), section="Steps that shrink", tolerance=1e-10
)

FORMULA = "r0 / (1 + r0 * t)"


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, r0, t in [
        ("an early step", between(rng, 0.2, 0.8, 1), rng.integers(2, 9)),
        ("the very first step", between(rng, 0.11, 0.89), 0),
        ("the second step", between(rng, 0.11, 0.89), 1),
        ("a first step larger than 1", between(rng, 1.5, 9, 1), 0),
        ("a later step when r0 is larger than 1", between(rng, 1.5, 9, 1), rng.integers(2, 9)),
        ("a small first step", between(rng, 1e-4, 9e-4, 6), rng.integers(100, 900)),
        ("a tiny first step, long ago", between(rng, 1e-5, 9e-5, 7), rng.integers(11_000, 90_000)),
    ]:
        yield Case(kind, {"r0": r0, "t": t})
    late = {"r0": between(rng, 0.11, 0.89), "t": rng.integers(2 * 10**6, 9 * 10**6)}
    yield Case("millions of steps", late, edge=True)
    later = late | {"t": rng.integers(2 * 10**8, 9 * 10**8)}
    yield Case("hundreds of millions of steps", later, edge=True)
    yield Case("an integer r0", {"r0": rng.integers(2, 9), "t": rng.integers(2, 9)}, edge=True)


exercise.slip(
    "r0_missing_below",
    {FORMULA: "r0 / (1 + t)"},
    "Your step size always halves at t = 1. Where else does r0 appear in the formula?",
)
exercise.slip(
    "r0_missing_above",
    {FORMULA: "1 / (1 + r0 * t)"},
    "Put t = 0 into your formula. What should the first step size be?",
)
exercise.slip(
    "no_brackets",
    {FORMULA: "r0 / 1 + r0 * t"},
    "Your steps grow. Which does Python do first, a division or an addition?",
)
exercise.slip(
    "brackets_close_late",
    {FORMULA: "r0 / ((1 + r0) * t)"},
    "Your denominator is 0 at the first step. Which part of it should t multiply?",
)
exercise.slip(
    "one_step_ahead",
    {"* t": "* (t + 1)"},
    "This is the size of the next step. From which number does t count?",
)
exercise.slip(
    "one_step_behind",
    {"* t": "* (t - 1)"},
    "This is the size of the step before. Which value of t should give r0 itself?",
)


@exercise.right_answer
def by_its_reciprocal(r0: float, t: int) -> float:
    return 1 / (t + 1 / r0)


@exercise.right_answer
def with_numpy(r0: float, t: int) -> float:
    return r0 if t == 0 else r0 * np.power(1.0 + t * r0, -1)
