from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.margins import shared
from marginlab_reference.margins import distance_to_hyperplane

exercise = Exercise(
    distance_to_hyperplane, points=2, returns=("distances",), section="Distance to a hyperplane"
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    def case(kind: str, given: shared.Arguments, edge: bool = False) -> Case:
        return Case(kind, {name: given[name] for name in ("w", "b", "X")}, edge)

    yield case("two points", shared.by_hand(rng))
    for kind, n, d in shared.SIZES:
        yield case(kind, shared.separated(rng, n, d))
    given = shared.separated(rng, 5, 2)
    yield case("short weights", shared.rescaled(given, 1 / 32))
    yield case("tiny weights", shared.rescaled(given, 1e-12), edge=True)
    yield case("the origin alone", given | {"X": np.zeros((1, 2))}, edge=True)
    yield case("a weight of 0", given | {"w": given["w"] * [1, 0]}, edge=True)
    yield case("a point on the hyperplane", shared.on_the_boundary(rng), edge=True)
    yield case("integer arrays", shared.in_integers(shared.by_hand(rng)), edge=True)


exercise.slip(
    "signed",
    {"np.abs": ""},
    "Some of your distances are negative. Does the exercise ask for signed distances?",
)
exercise.slip(
    "not_divided",
    {" / np.linalg.norm(w)": ""},
    "If w and b are doubled, the hyperplane stays the same, but your distances double. "
    "What should you divide by?",
)
exercise.slip(
    "squared_length",
    {"np.linalg.norm(w)": "(w @ w)"},
    "If w and b are doubled, the hyperplane stays the same, but your distances are halved. "
    "Is w·w the length of w?",
)
exercise.slip(
    "bias_in_the_length",
    {"norm(w)": "norm(np.append(w, b))"},
    "Your distances are all too small by the same factor. "
    "Is b a part of the vector that is perpendicular to the hyperplane?",
)
exercise.slip(
    "bias_forgotten",
    {" + b": ""},
    "These are distances to a parallel hyperplane through the origin. "
    "Which argument moves the hyperplane?",
)
exercise.slip(
    "bias_subtracted",
    {"+ b": "- b"},
    "These are distances to w·x = b. Which equation does this course's hyperplane have?",
)
exercise.slip(
    "sum_of_sizes",
    {"np.linalg.norm(w)": "np.abs(w).sum()"},
    "You divide by the sum of the absolute values of the weights. How long is the vector (3, 4)?",
)
exercise.slip(
    "nearest_only",
    {"+ b)": "+ b).min()"},
    "This is the distance of the nearest row. How many distances are asked for?",
)
exercise.slip(
    "padded_length",
    {"np.linalg.norm(w)": "(np.linalg.norm(w) + 1e-9)"},
    "You add a small number to the denominator, which matters when w is very short. "
    "Can ‖w‖ be 0 here?",
    edge=True,
)


@exercise.right_answer
def with_a_loop(w: Vector, b: float, X: Matrix) -> list[float]:
    return [abs(sum(w * x) + b) / sum(weight**2 for weight in w) ** 0.5 for x in X]


@exercise.right_answer
def by_projecting(w: Vector, b: float, X: Matrix) -> Vector:
    feet = X - np.outer(X @ w + b, w) / (w @ w)
    return np.linalg.norm(X - feet, axis=1)
