from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.margins import shared
from marginlab_reference.margins import geometric_margin, mistake_bound, to_canonical

exercise = Exercise(mistake_bound, points=2, returns=("bound",), section="The mistake bound")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    yield from shared.separating_cases(rng)
    given = shared.separated(rng, 5, 2)
    yield Case(
        "every example near the origin", given | {"w": given["w"] * 16, "X": given["X"] / 16}
    )


R_PLAIN = {"1 + np.sum": "np.sum"}
GAMMA_PLAIN = {"b**2 + ": ""}
exercise.slip(
    "no_dummy_feature",
    R_PLAIN | GAMMA_PLAIN,
    "This is the bound for a perceptron that never learns b. In which space does the proof work?",
)
exercise.slip(
    "radius_without_the_dummy",
    R_PLAIN,
    "Your R is a little short. Which vector does an update add to (b, w)?",
)
exercise.slip(
    "geometric_margin_for_gamma",
    GAMMA_PLAIN,
    "Your γ is the geometric margin. Which vector does the proof scale to length 1?",
)
exercise.slip(
    "functional_margin_for_gamma",
    {" / np.sqrt(b**2 + w @ w)": ""},
    "Your bound shrinks when w and b are scaled up. Can that make the perceptron any quicker?",
)
exercise.slip(
    "not_squared",
    {" ** 2)": ")"},
    "This is the square root of the answer. The proof ends at kγ ≤ R√k: what is k at most?",
)
exercise.slip(
    "radius_squared_twice",
    {"np.sqrt(1 +": "(1 +"},
    "R appears in your result to the fourth power. Is your R a length, or already a square?",
)
exercise.slip(
    "length_of_the_whole_matrix",
    {"np.sqrt(1 + np.sum(X**2, axis=1)).max()": "np.sqrt(len(X) + np.sum(X**2))"},
    "Your R grows with the number of examples. Does your norm give one length for each row?",
)
exercise.slip(
    "lengths_of_the_columns",
    {"np.sqrt(1 + np.sum(X**2, axis=1)).max()": "np.sqrt(max(len(X), *np.sum(X**2, axis=0)))"},
    "Your R is the length of a column. Along which axis does one example lie?",
)
exercise.slip(
    "one_added_to_the_length",
    {"np.sqrt(1 + np.sum": "1 + np.sqrt(np.sum"},
    "Your R is too long. Is ‖(1, x)‖ the same as 1 + ‖x‖?",
)
exercise.slip(
    "rounded_down",
    {"float(": "int("},
    "Updates do come in whole numbers. But does the docstring ask you to round the bound?",
)


@exercise.right_answer
def with_the_dummy_feature(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    rows = np.column_stack([np.ones(len(X)), X])
    gamma = geometric_margin(np.append(b, w), 0, rows, y)
    return np.linalg.norm(rows, axis=1).max() ** 2 / gamma**2


@exercise.right_answer
def from_the_canonical_form(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    w, b = to_canonical(w, b, X, y)
    return max(1 + np.dot(x, x) for x in X) * (b * b + np.dot(w, w))
