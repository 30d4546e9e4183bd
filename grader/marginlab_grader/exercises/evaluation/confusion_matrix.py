from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.evaluation.shared import four_counts, with_counts
from marginlab_reference.evaluation import confusion_matrix

exercise = Exercise(confusion_matrix, points=1, returns=("counts",), section="Four kinds of result")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, most in [("a few examples", 4), ("more examples", 9), ("many examples", 30)]:
        yield Case(kind, with_counts(rng, *four_counts(rng, most)))
    first, second, *_ = four_counts(rng, 4)
    yield Case("every prediction is −1", with_counts(rng, first, 0, second, 0), edge=True)
    yield Case("only the label +1 occurs", with_counts(rng, 0, 0, 0, first), edge=True)


exercise.slip(
    "transposed",
    {"(y == a) & (y_pred == b)": "(y == b) & (y_pred == a)"},
    "FP and FN have changed places. Do the rows stand for the true labels, or for the predictions?",
)
exercise.slip(
    "positives_first",
    {"in (-1, 1)": "in (1, -1)"},
    "You have TP at the top left. Which label comes first in the table?",
    everywhere=True,
)
exercise.slip(
    "labels_zero_and_one",
    {"in (-1, 1)": "in (0, 1)"},
    "Only TP is counted. Which number is the label of a negative example?",
    everywhere=True,
)
exercise.slip(
    "or_for_and",
    {"&": "|"},
    "Your counts add up to more than n. How many conditions must an example meet to be counted?",
)
exercise.slip(
    "fractions",
    {"np.sum": "np.mean"},
    "Your entries add up to 1. Does the exercise ask for fractions, or for counts?",
)


@exercise.right_answer
def one_by_one(y: Labels, y_pred: Labels) -> list[list[int]]:
    counts = [[0, 0], [0, 0]]
    for label, prediction in zip(y, y_pred, strict=True):
        counts[int(label > 0)][int(prediction > 0)] += 1
    return counts


@exercise.right_answer
def by_position(y: Labels, y_pred: Labels) -> Matrix:
    return np.bincount(2 * (y > 0) + (y_pred > 0), minlength=4).reshape(2, 2).astype(float)
