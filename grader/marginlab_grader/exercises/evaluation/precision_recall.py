from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.evaluation.shared import four_counts, with_counts
from marginlab_reference.evaluation import confusion_matrix, precision_recall

exercise = Exercise(
    precision_recall, points=2, returns=("precision", "recall"), section="Precision and recall"
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    tn, fp, fn, _ = 2 + rng.permutation(4)
    yield Case("one true positive", with_counts(rng, tn, fp, fn, 1))
    for kind, most in [("a few examples", 6), ("many examples", 30)]:
        yield Case(kind, with_counts(rng, *four_counts(rng, most)))
    yield Case("every prediction is −1", with_counts(rng, tn, 0, fn, 0), edge=True)
    yield Case("every true label is −1", with_counts(rng, tn, fp, 0, 0), edge=True)


exercise.slip(
    "swapped",
    {"(_, fp), (fn, tp)": "(_, fn), (fp, tp)"},
    "Precision and recall have changed places. Which one divides by the number of +1 predictions?",
)
exercise.slip(
    "of_the_negative_class",
    {"(_, fp), (fn, tp)": "(tp, fn), (fp, _)"},
    "These are the precision and recall of the class −1. Where in the matrix is TP?",
)
exercise.slip(
    "no_tp_in_the_denominator",
    {"(tp + fp)": "fp", "(tp + fn)": "fn"},
    "A fraction of a group cannot be above 1. Which examples belong in each denominator?",
)
exercise.slip(
    "zero_over_zero",
    {"tp == 0": "False"},
    "What should the result be when a denominator is 0?",
    edge=True,
)
exercise.slip(
    "in_percent",
    {"float(tp": "float(100 * tp"},
    "Does the exercise ask for percentages, or for fractions?",
    everywhere=True,
)


@exercise.right_answer
def with_masks(y: Labels, y_pred: Labels) -> tuple[float, float]:
    found = np.sum((y == 1) & (y_pred == 1))
    return found / max(np.sum(y_pred == 1), 1), found / max(np.sum(y == 1), 1)


@exercise.right_answer
def from_the_totals(y: Labels, y_pred: Labels) -> list[float]:
    counts = np.array(confusion_matrix(y, y_pred))
    totals = counts[:, 1].sum(), counts[1].sum()
    return [counts[1, 1] / total if total else 0 for total in totals]
