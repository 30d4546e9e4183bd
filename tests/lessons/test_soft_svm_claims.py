"""What the prose of lesson 4 says of its data and figures."""

import numpy as np
import pytest

from marginlab import Infeasible, data
from marginlab_grader.exercises.soft_svm.shared import optimal_biases
from marginlab_reference.hard_svm import train_hard_svm
from marginlab_reference.soft_svm import (
    hinge_loss,
    select_C,
    slacks,
    svm_objective,
    train_soft_svm,
    zero_one_loss,
)


def mistakes(w, examples, training):
    """The number of mistakes, which must be the same for every optimal b, with room to spare."""
    low, high = optimal_biases(w, training.X, training.y)
    counts = {
        int(np.sum(slacks(w, b, examples.X, examples.y) >= 1)) for b in (low - 1e-4, high + 1e-4)
    }
    assert len(counts) == 1
    return counts.pop()


def test_the_hard_svms_that_the_first_figure_is_given():
    birds = data.penguins()
    before = np.append(*train_hard_svm(birds.X, birds.y))
    X, y = np.vstack([birds.X, [42, 15.5]]), np.append(birds.y, -1)
    after = np.append(*train_hard_svm(X, y))
    assert before == pytest.approx(np.array([30, -70, -92]) / 29, rel=1e-5)
    assert after == pytest.approx(np.array([170, -190, -4228]) / 33, rel=1e-5)
    assert len(y) == 275
    assert np.hypot(*before[:2]) / np.hypot(*after[:2]) == pytest.approx(1 / 3, abs=0.01)
    with pytest.raises(Infeasible):
        train_hard_svm(np.vstack([birds.X, [42.5, 15]]), y)


def test_the_table_of_six_points():
    X = np.array([[4, 3], [3, 3], [1, 1], [2, 1], [1, 3], [4, 1]])
    w, b, y = np.array([0.5, 0.5]), -2, np.array([1, 1, -1, -1, 1, -1])
    assert list(X @ w + b) == [1.5, 1, -1, -0.5, 0, 0.5]
    assert list(slacks(w, b, X, y)) == [0, 0, 0, 0.5, 1, 1.5]


@pytest.mark.parametrize("C", [0.1, 0.25, 0.4, 0.7, 3.0])
def test_the_two_points_that_are_solved_by_hand(C):
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    w, _ = train_soft_svm(X, y, C)
    assert w == pytest.approx([min(2 * C, 1)], abs=1e-6)
    assert optimal_biases(w, X, y) == pytest.approx((w[0] - 1, 1 - w[0]), abs=1e-6)


def test_what_the_slider_shows():
    birds = data.penguins("Chinstrap")
    with pytest.raises(Infeasible):
        train_hard_svm(birds.X, birds.y)
    w, b = train_soft_svm(birds.X, birds.y, 0.01)
    assert round(2 / np.linalg.norm(w), 1) == 4.7
    assert 24 <= np.sum(np.abs(birds.X @ w + b) < 0.999) <= 48
    counts = [mistakes(train_soft_svm(birds.X, birds.y, C)[0], birds, birds) for C in (3.0, 10.0)]
    assert counts == [4, 5]


def test_the_model_answer_has_less_slack_and_more_mistakes():
    margins = np.array([[-3, 1, 1], [-0.1, -0.1, 1]])
    assert hinge_loss(margins).sum(axis=1) == pytest.approx([4, 2.2])
    assert list(zero_one_loss(margins).sum(axis=1)) == [1, 2]


@pytest.mark.parametrize(("short", "n_wrong"), [([0] * 5, 5), ([0.5] * 10, 0)])
def test_the_model_answer_reaches_the_most_and_the_fewest_mistakes(short, n_wrong):
    w, y = np.array([1, 2, 1]), np.resize([1, -1], 100)
    margins = np.append(short, np.ones(100 - len(short)))
    assert svm_objective(w, 0, np.outer(y * margins, [1, 0, 0]), y, 4) == 23
    assert zero_one_loss(margins).sum() == n_wrong


def test_the_soft_svm_gives_up_on_the_outlier():
    birds = data.penguins()
    more = data.Dataset(np.vstack([birds.X, [42, 15.5]]), np.append(birds.y, -1))
    (before, _), (w, b) = (train_soft_svm(each.X, each.y, 1.0) for each in (birds, more))
    assert abs(np.degrees(np.arctan2(*w) - np.arctan2(*before))) < 2
    assert slacks(w, b, more.X, more.y)[-1] > 1
    assert mistakes(w, birds, more) == 1
    assert 2 / np.linalg.norm(w) > 2 * 0.76
    for each, weights in [(birds, before), (more, w)]:
        assert np.ptp(optimal_biases(weights, each.X, each.y)) < 1e-6


def test_choosing_C_on_breast_cancer():
    assert data.breast_cancer().X.shape == (569, 30)
    raw_train, rest = data.breast_cancer().split(100)
    train = raw_train.standardised()
    val, test = rest.scaled_like(raw_train).split(200)
    Cs = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0]
    weights = {C: train_soft_svm(train.X, train.y, C)[0] for C in Cs}
    on_val = {C: mistakes(w, val, train) for C, w in weights.items()}
    assert [C for C, w in weights.items() if mistakes(w, train, train) == 0] == Cs[4:]
    assert [C for C in Cs if on_val[C] == min(on_val.values())] == [0.03, 0.3]
    hard = train_hard_svm(train.X, train.y)[0]
    assert [C for C, w in weights.items() if np.allclose(w, hard, atol=1e-6)] == Cs[6:]
    assert select_C(Cs, train.X, train.y, val.X, val.y) == 0.03
    smallest, chosen, largest = (mistakes(weights[C], test, train) for C in (0.001, 0.03, 100.0))
    assert (len(test.y), largest - chosen) == (269, 3)
    assert smallest > largest
