from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.soft_svm.shared import classifier_cases
from marginlab_reference.soft_svm import svm_objective

exercise = Exercise(svm_objective, points=2, returns=("J",), section="The hinge loss")

PENALTY, SLACKS = "0.5 * w @ w", "slacks(w, b, X, y)"


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for index, case in enumerate(classifier_cases(rng)):
        C = rng.choice([0.1, 0.3, 0.5, 0.7] if index % 2 else [2.0, 2.5, 3.0, 10.0])
        yield replace(case, arguments=case.arguments | {"C": C})


exercise.slip(
    "mean_for_sum",
    {"np.sum": "np.mean"},
    "Your loss term is n times too small. Does J average the losses, or add them?",
)
exercise.slip(
    "half_forgotten",
    {PENALTY: "w @ w"},
    "Your loss term is right, but the regulariser is twice the correct value. "
    "What multiplies ‖w‖²?",
)
exercise.slip(
    "norm_not_squared",
    {PENALTY: "0.5 * np.linalg.norm(w)"},
    "Your loss term is right. Does J contain the length of `w`, or its square?",
)
exercise.slip(
    "bias_penalised",
    {PENALTY: "0.5 * (w @ w + b * b)"},
    "Your result is too high by ½b². Does `b` have any effect on the width of the band?",
)
exercise.slip(
    "C_on_the_penalty",
    {f"{PENALTY} + C *": f"C * {PENALTY} +"},
    "`C` multiplies the wrong term. `C` is the cost of one unit of what?",
)
exercise.slip(
    "C_forgotten",
    {"C * ": ""},
    "This would be right if `C` were 1. Where do you use `C`?",
)
exercise.slip(
    "penalty_forgotten",
    {f"{PENALTY} + ": ""},
    "This is the cost of the slack alone. Which term of J asks for a wide band?",
)
exercise.slip(
    "bias_forgotten",
    {SLACKS: "slacks(w, 0, X, y)"},
    "`b` is not in the regulariser, but is it part of the margins?",
)
exercise.slip(
    "counts_mistakes",
    {SLACKS: "zero_one_loss(y * (X @ w + b))"},
    "You add `C` for each mistake. Which loss does the SVM use?",
)
exercise.slip(
    "hinge_of_the_sum",
    {f"np.sum({SLACKS})": "max(0, np.sum(1 - y * (X @ w + b)))"},
    "In your code, one example's large margin cancels another example's loss. "
    "Which comes first, the max or the sum?",
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix, y: Labels, C: float) -> float:
    total = sum(w_j**2 for w_j in w) / 2
    for i in range(len(y)):
        total += C * max(0, 1 - y[i] * (np.dot(w, X[i]) + b))
    return total


@exercise.right_answer
def over_the_violators(w: Vector, b: float, X: Matrix, y: Labels, C: float) -> np.float64:
    m = (X @ w + b) * y
    return np.linalg.norm(w) ** 2 / 2 + C * (np.count_nonzero(m < 1) - m[m < 1].sum())
