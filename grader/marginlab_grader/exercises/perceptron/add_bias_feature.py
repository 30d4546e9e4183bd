from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Matrix
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.perceptron.shared import long_decimals
from marginlab_reference.perceptron import add_bias_feature

exercise = Exercise(
    add_bias_feature, points=1, returns=("the result",), section="The bias as one more weight"
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    yield Case("a few points in the plane", {"X": draws.off_centre(rng, 3, 2)})
    yield Case("more examples than features", {"X": draws.off_centre(rng, 7, 3)})
    yield Case("more features than examples", {"X": draws.off_centre(rng, 2, 5)})
    yield Case("a single feature", {"X": draws.off_centre(rng, 7, 1)})
    yield Case("a single example", {"X": draws.off_centre(rng, 1, 3)}, edge=True)
    constant = np.column_stack([np.ones(3), draws.decimals(rng, 3)])
    yield Case("a feature that is 1 already", {"X": constant}, edge=True)
    yield Case("features that are 0", {"X": np.diag(draws.decimals(rng, 3))}, edge=True)
    yield Case("numbers with many decimals", {"X": long_decimals(rng, 2, 2)}, edge=True)
    yield Case("an integer array", {"X": draws.whole_numbers(rng, 4, 2).astype(int)}, edge=True)


exercise.slip(
    "ones_last",
    {"[np.ones(len(X)), X]": "[X, np.ones(len(X))]"},
    "The ones are in the wrong column. "
    "If the weights are written (b, w), which column must contain the ones?",
)
exercise.slip(
    "column_of_zeros",
    {"np.ones": "np.zeros"},
    "The new feature times its weight must equal `b`. What value must the feature have?",
)
exercise.slip(
    "row_of_ones",
    {"np.column_stack([np.ones(len(X)), X])": "np.vstack([np.ones(X.shape[1]), X])"},
    "You added an example, not a feature. Along which axis do the features lie?",
)
exercise.slip(
    "flattened",
    {"np.column_stack([np.ones(len(X)), X])": "np.append(np.ones(len(X)), X)"},
    "The matrix became one long row. What does NumPy do when it is given no axis to join along?",
)


@exercise.right_answer
def with_lists(X: Matrix) -> list[list[float]]:
    return [[1, *row] for row in X]


@exercise.right_answer
def by_inserting(X: Matrix) -> Matrix:
    return np.insert(X, 0, 1, axis=1)
