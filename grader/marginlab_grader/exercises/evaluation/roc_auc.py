from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.evaluation.shared import scored, tied
from marginlab_reference.evaluation import roc_auc

exercise = Exercise(roc_auc, points=2, returns=("auc",), section="The ROC curve")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, positives, negatives in [
        ("a few examples", 2, 3),
        ("few positives", 4, 21),
        ("few negatives", 13, 5),
    ]:
        y, scores = scored(rng, positives, negatives)
        yield Case(kind, {"y": y, "scores": scores})
    y, scores = scored(rng, 3, 4)
    yield Case("the negatives score higher", {"y": y, "scores": -scores - 2 * y})
    y, scores = tied(rng, 9)
    yield Case("some scores are equal", {"y": y, "scores": scores}, edge=True)
    yield Case("all scores are equal", {"y": y[:6], "scores": np.zeros(6, int)}, edge=True)


exercise.slip(
    "pairs_reversed",
    {"positives > negatives": "positives < negatives"},
    "You return 1 minus the AUC. In a correct pair, which example has the higher score?",
)
exercise.slip(
    "pairs_counted", {"np.mean": "np.sum"}, "This is a number of pairs. What should divide it?"
)
exercise.slip(
    "divided_by_all_pairs",
    {"np.mean(": "1 / len(y) ** 2 * np.sum("},
    "You divide by n². How many pairs have one positive and one negative example?",
)
exercise.slip(
    "scores_made_labels",
    {"positives, negatives = ": "scores = 1 * (scores >= 0)\n    positives, negatives = "},
    "You compare predictions, so the order of the scores is lost. Does the AUC use a threshold?",
)
exercise.slip(
    "ties_lose", {"0.5 *": "0 *"}, "How much does a pair with equal scores count?", edge=True
)
exercise.slip(
    "ties_win",
    {"0.5 *": "1 *"},
    "A pair with equal scores counts fully in your answer. How much should it count?",
    edge=True,
)


@exercise.right_answer
def pair_by_pair(y: Labels, scores: Vector) -> float:
    signs = [np.sign(p - q) for p in scores[y > 0] for q in scores[y < 0]]
    return (sum(signs) / len(signs) + 1) / 2


@exercise.right_answer
def as_an_area(y: Labels, scores: Vector) -> float:
    thresholds = [np.inf, *np.unique(scores)[::-1]]
    fpr, tpr = ([np.mean(scores[y == label] >= t) for t in thresholds] for label in (-1, 1))
    return float(np.trapezoid(tpr, fpr))
