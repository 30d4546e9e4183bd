from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.margins import shared
from marginlab_reference.margins import distance_to_hyperplane, geometric_margin

exercise = Exercise(geometric_margin, points=2, returns=("margin",), section="Two kinds of margin")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    yield from shared.separating_cases(rng)
    given = shared.mixed(rng, 4, 2)
    yield Case("an example on the wrong side", given)
    given = shared.separated(rng, 7, 3)
    yield Case("every example on the wrong side", given | {"y": -given["y"]})
    yield Case("one example", given | {"X": given["X"][:1], "y": given["y"][:1]}, edge=True)
    yield Case("a point on the hyperplane", shared.on_the_boundary(rng), edge=True)


MARGINS = "functional_margins(w, b, X, y)"
exercise.slip(
    "functional",
    {" / np.linalg.norm(w)": ""},
    "Your answer doubles when w and b are doubled. Should a distance change then?",
)
exercise.slip(
    "unsigned",
    {MARGINS: f"np.abs({MARGINS})"},
    "You are right whenever the hyperplane separates the data. What if an example is on the wrong "
    "side?",
)
exercise.slip(
    "sign_of_the_nearest",
    {f"{MARGINS}.min()": f"min({MARGINS}, key=abs)"},
    "You pick the example nearest to the hyperplane. Is its margin the smallest, when another is "
    "far on the wrong side?",
)
exercise.slip(
    "clipped_at_zero",
    {".min()": ".min().clip(0)"},
    "You give 0 when an example is on the wrong side. What does the docstring ask for then?",
)
exercise.slip(
    "mean",
    {".min()": ".mean()"},
    "This is the mean over the examples. Which single example decides the geometric margin?",
)
exercise.slip(
    "largest",
    {".min()": ".max()"},
    "This is the example with the largest margin. Which example decides the geometric margin?",
)
exercise.slip(
    "squared_length",
    {"np.linalg.norm(w)": "(w @ w)"},
    "Your answer halves when w and b double. Is w·w the length of w?",
)
exercise.slip(
    "bias_in_the_length",
    {"norm(w)": "norm(np.append(w, b))"},
    "Your answer would change if the data and the line moved together. "
    "Is b a part of the vector that is perpendicular to the line?",
)
exercise.slip(
    "whole_band",
    {"float(": "float(2 * "},
    "This is twice the answer. Is the margin measured across the band, or from its middle?",
)
exercise.slip(
    "one_over_the_length",
    {f"{MARGINS}.min()": "1"},
    "The geometric margin is 1/‖w‖ only in canonical form. Must the smallest m be 1 here?",
)


@exercise.right_answer
def from_the_distances(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    distances = np.asarray(distance_to_hyperplane(w, b, X))
    wrong = y * (X @ w + b) < 0
    return -distances[wrong].max() if wrong.any() else distances.min()


@exercise.right_answer
def with_a_unit_normal(w: Vector, b: float, X: Matrix, y: Labels) -> float:
    length = np.sqrt(np.sum(w * w))
    return min(y[i] * (np.dot(w / length, X[i]) + b / length) for i in range(len(y)))
