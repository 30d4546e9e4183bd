"""What the prose of lesson 8 says of its runs, and the steps of its last exercise."""

from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from marginlab import data
from marginlab_grader.exercises.evaluation import classify_reviews as capstone
from marginlab_grader.exercises.evaluation.shared import with_counts
from marginlab_reference.evaluation import (
    cheapest_threshold,
    confusion_matrix,
    precision_recall,
    roc_auc,
)
from tests.support.lessons import SEEDS, Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("08_evaluation")


def counted(tn, fp, fn, tp):
    return with_counts(np.random.default_rng(0), tn, fp, fn, tp).values()


def test_what_is_worked_by_hand():
    auc = roc_auc(np.array([1, 1, -1, -1]), np.array([3, 1, 1, 0]))
    lesson.says("the AUC is ${}/4 = {}$", 4 * auc, auc)
    lesson.says("log(1/20) = {}$", np.log(1 / 20))
    lesson.says("10% means {} healthy", 0.1 * np.sum(data.screening(2000).y < 0))
    tp, fp = 0.9 * 100, 0.01 * 99_900
    lesson.says("TP is {}, FP is {}, and", tp, fp)
    lesson.says("1,089, or about {}%", 100 * tp / (tp + fp))
    lesson.says("× 2 = {} euros", 500 * (100 - tp) + 2 * fp)
    assert lesson.table("| accuracy, at least |") == [[100 * s for s in capstone.STEPS.values()]]
    lesson.says(
        "at least | {}% | {}% | {}% | {}% | {}% |", *(100 * step for step in capstone.STEPS)
    )
    lesson.says("trains it on {} reviews, and tests it on {}", capstone.TRAINING, capstone.NEW)
    y = lesson.run("GridSearchCV").new_tumours.y
    assert 0.75 < 100 / np.sum(y == 1) < 1  # "almost one percentage point"


def test_the_screening():
    def claims(run):
        def at(threshold):
            return precision_recall(run.val.y, run.predict_at(run.scores, threshold))

        usual, best = (run.cost_and_accuracy(run.test, each) for each in (0, run.chosen))
        calculated, lowest = (run.cost_and_accuracy(run.val, t)[0] for t in (-3, run.chosen))
        accuracy = np.mean(run.predictions["logistic regression"] == run.val.y)
        return {
            "close to this baseline": abs(accuracy - 0.95) < 0.015,
            "most of the ill people are on the healthy side": at(0)[1] < 0.5,
            "Recall rises, and precision falls": at(-3)[1] > at(0)[1] and at(-3)[0] < at(0)[0],
            "most of the extra people whom we call ill are healthy": at(-3)[0] < 0.5,
            "gives the larger area": run.aucs["both measurements"] > run.aucs["measurement 2"],
            "a much lower cost on the test set": best[0] < 0.7 * usual[0],
            "below the baseline": best[1] < 0.95,
            "not far above the lowest cost": calculated < 1.25 * lowest,
        }

    lesson.holds_on_most_seeds(claims, "def show_threshold", "def roc_points", "chosen = ")


def test_the_leak():
    def claims(run):
        return {
            "The first number is far above 50%": run.leaky > 0.7,
            "That is the accuracy on really new examples": abs(run.honest - 0.5) < 0.17,
        }

    lesson.holds_on_most_seeds(claims, "leaky = ")


def test_every_algorithm():
    def claims(run):
        right = {name: 100 * each.mean() for name, each in run.is_right.items()}
        close = [right[name] for name in ("soft SVM", "logistic regression", "margin perceptron")]
        margins = run.bags.y * run.candidates["hard SVM"][0].decision_function(run.bags.X)
        assert margins.min() > 0.999  # so it is a hard SVM
        return {
            "are close to each other": np.ptp(close) < 2,
            "are worse than the soft SVM": max(right["perceptron"], right["hard SVM"]) < close[0],
        }

    lesson.holds_on_most_seeds(claims, "is_right, sparse")


def test_the_steps_of_the_last_exercise():
    """Counting the words once gives the same features as counting them for each draw."""
    texts, y = data.raw_reviews(range(capstone.REVIEWS))
    counter = CountVectorizer(ngram_range=(1, 2), dtype=float)
    counts = counter.fit_transform(texts)
    is_word = np.array([" " not in name for name in counter.get_feature_names_out()])
    earned = {"plain": Counter(), "reference": Counter(), "logistic": Counter()}
    for seed in range(SEEDS):
        (case,) = capstone.cases(np.random.default_rng(seed))
        train, new = case.arguments.values()
        reviews_with = counts[train].getnnz(axis=0)
        for name, columns, model in [
            ("plain", is_word & (reviews_with > 0), LogisticRegression(max_iter=1000)),
            ("reference", reviews_with > 1, LinearSVC(C=0.5, random_state=0)),
            ("logistic", reviews_with > 1, LogisticRegression(C=10)),
        ]:
            if name != "plain":
                model = make_pipeline(TfidfTransformer(sublinear_tf=True), model)
            labels = model.fit(counts[train][:, columns], y[train]).predict(counts[new][:, columns])
            accuracy = np.mean(labels == case.secret)
            assert accuracy < capstone.TOO_GOOD - 0.03
            earned[name][max(capstone.STEPS[s] for s in capstone.STEPS if s <= accuracy)] += 1
    print(earned)
    assert min(earned["reference"][1], earned["logistic"][1]) >= 0.99 * SEEDS
    assert min(earned["plain"]) == 0.5
    assert earned["plain"][0.5] + earned["plain"][0.6] >= 0.99 * SEEDS


def test_the_paper_problems():
    y, y_pred = counted(200 - 40 - 20, 50 - 30, 40 - 30, 30)
    first = (
        confusion_matrix(y, y_pred).ravel(),
        precision_recall(y, y_pred),
        np.mean(y == y_pred),
        np.mean(y == -1),
    )

    y, scores = np.repeat([1, -1], 3), np.array([4, 2, 1, 3, 1, 0])
    beaten = [3 * roc_auc(y[2:], np.append(each, scores[3:])) for each in scores[:3]]
    at = {t: confusion_matrix(y, np.where(scores >= t, 1, -1)) for t in (0, 1, 2, 3, 4, np.inf)}
    second = beaten, roc_auc(y, scores), at[2][:, 1] / 3
    third = [2 * m[0, 1] + 3 * m[1, 0] for m in at.values()], cheapest_threshold(y, scores, 2, 3)

    fourth = []
    for ill in (500, 10):
        tp, fp = round(0.8 * ill), round(0.1 * (1000 - ill))
        fourth += [tp, fp, precision_recall(*counted(1000 - ill - fp, fp, ill - tp, tp))[0]]

    D = np.repeat([1, -1, 0], [22, 14, 364])
    fifth = D.mean(), np.mean(D**2), D.std(), D.mean() + np.array([-1.96, 1.96]) * D.std() / 20
    lesson.solves(first, second, third, fourth, fifth)
