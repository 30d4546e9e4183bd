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
    "This is the bound for a perceptron with no bias. "
    "Do your two numbers include the dummy feature?",
)
exercise.slip(
    "radius_without_the_dummy",
    R_PLAIN,
    "Your R is a little too small. Which vector does an update add to (b, w)?",
)
exercise.slip(
    "geometric_margin_for_gamma",
    GAMMA_PLAIN,
    "Your rho_tilde is the ordinary geometric margin. "
    "Which vector does the proof rescale to length 1?",
)
exercise.slip(
    "functional_margin_for_gamma",
    {" / np.sqrt(b**2 + w @ w)": ""},
    "Your bound becomes smaller when w and b are doubled. "
    "Does doubling them change the reference hyperplane?",
)
exercise.slip(
    "not_squared",
    {" ** 2)": ")"},
    "This is the square root of the answer. The proof ends with k·rho_tilde ≤ R√k. "
    "How large can k be?",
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
    "Your R is too large. Is ‖(1, x)‖ the same as 1 + ‖x‖?",
)
exercise.slip(
    "rounded_down",
    {"float(": "int("},
    "Your result is a whole number. Does the docstring ask you to round the bound?",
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
