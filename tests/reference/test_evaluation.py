"""Lesson 8's reference against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from marginlab import data
from marginlab_reference import evaluation

people = data.screening(400)
scores = (people.X @ [1.5, 1.0]).round()  # many are equal


@pytest.mark.parametrize("threshold", [-99, 2, 99])
def test_the_counts_and_the_fractions(threshold):
    given = people.y, np.where(scores >= threshold, 1, -1)
    assert (evaluation.confusion_matrix(*given) == metrics.confusion_matrix(*given)).all()
    theirs = metrics.precision_score(*given, zero_division=0), metrics.recall_score(*given)
    assert evaluation.precision_recall(*given) == pytest.approx(theirs)


def test_the_area():
    theirs = metrics.roc_auc_score(people.y, scores)
    assert evaluation.roc_auc(people.y, scores) == pytest.approx(theirs)


@pytest.mark.parametrize("cost_fn", [0.01, 20, 1e4])
def test_no_point_of_the_roc_curve_is_cheaper(cost_fn):
    fpr, recall, thresholds = metrics.roc_curve(people.y, scores, drop_intermediate=False)
    costs = 380 * fpr + cost_fn * 20 * (1 - recall)
    ours = evaluation.cheapest_threshold(people.y, scores, 1, cost_fn)
    assert costs[list(thresholds).index(ours)] == pytest.approx(costs.min())
