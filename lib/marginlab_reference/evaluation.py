"""Lesson 8: evaluating a classifier."""

import numpy as np

from marginlab import Labels, Matrix, Vector


def confusion_matrix(y: Labels, y_pred: Labels) -> Matrix:
    """The counts [[TN, FP], [FN, TP]], shape (2, 2).

    y holds the true labels and y_pred the predictions. Both have shape (n,), and hold −1 and +1.
    One of the two labels may not occur.
    """
    return np.array([[np.sum((y == a) & (y_pred == b)) for b in (-1, 1)] for a in (-1, 1)])


def precision_recall(y: Labels, y_pred: Labels) -> tuple[float, float]:
    """(precision, recall) of the class +1, as fractions from 0 to 1.

    If the denominator of one of them is 0, return 0 for that one.
    """
    (_, fp), (fn, tp) = confusion_matrix(y, y_pred)
    if tp == 0:
        return 0.0, 0.0
    return float(tp / (tp + fp)), float(tp / (tp + fn))


def roc_auc(y: Labels, scores: Vector) -> float:
    """The fraction of the (positive, negative) pairs in which the positive has the higher score.

    A pair with equal scores counts as one half. Both labels occur in y.
    """
    positives, negatives = scores[y == 1][:, None], scores[y == -1]
    return float(np.mean((positives > negatives) + 0.5 * (positives == negatives)))


def cheapest_threshold(y: Labels, scores: Vector, cost_fp: float, cost_fn: float) -> float:
    """A threshold for which "predict +1 when score >= threshold" has the lowest total cost.

    The total cost is cost_fp · FP + cost_fn · FN. Both costs are positive. Scores may be equal.
    Any threshold with the lowest cost is right. It may be np.inf or -np.inf.
    """

    def total_cost(threshold: float) -> float:
        (_, fp), (fn, _) = confusion_matrix(y, np.where(scores >= threshold, 1, -1))
        return cost_fp * fp + cost_fn * fn

    return float(min([*np.unique(scores), np.inf], key=total_cost))


def classify_reviews(train_texts: list[str], train_y: Labels, new_texts: list[str]) -> Labels:
    """A label, −1 or +1, for each of new_texts, shape (len(new_texts),).

    Learn only from train_texts and their labels train_y. Any method is allowed, and so is
    scikit-learn. In the check there are 3,000 training texts and 3,200 new texts, and the time
    limit is 60 seconds.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    features = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    model = make_pipeline(features, LinearSVC(C=0.5, random_state=0))
    return model.fit(train_texts, train_y).predict(new_texts)
