"""What the prose of lesson 3 says of its data and figures."""

import numpy as np
import pytest
from sklearn.svm import SVC

from marginlab import Infeasible, data, solve_qp
from marginlab_reference.hard_svm import (
    dual_scores,
    hard_svm_qp,
    solve_hard_dual,
    support_vectors,
    train_hard_svm,
)

penguins = data.penguins()
X, y = penguins.X, penguins.y


def width(w):
    return 2 / np.linalg.norm(w)


def with_an_adelie(depth):
    return np.vstack([X, [42, depth]]), np.append(y, -1)


def test_the_three_points_by_hand():
    X, y = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
    w, b = train_hard_svm(X, y)
    assert y * (X @ w + b) == pytest.approx([1, 1.5, 1])
    assert width(w) == pytest.approx(2 * np.sqrt(2))
    assert dual_scores(solve_hard_dual(X, y), b, X, y, np.array([[4, 1]])) == pytest.approx([0.5])


def test_two_lines_touch_the_tip_of_the_wedge():
    X, y = np.array([[0], [1], [3], [4]]), np.array([-1, -1, 1, 1])
    w, b = train_hard_svm(X, y)
    assert [*w, b] == pytest.approx([1, -2])
    assert len(support_vectors(w, b, X, y)) == 2


def test_a_penalised_bias_narrows_and_turns_the_band_towards_the_origin():
    slopes = []
    for shift in ([0, 0], [-10, 0]):
        X, y = np.array([[1, 1], [2, 0], [2, 3]]) + shift, np.array([-1, -1, 1])
        w, b = train_hard_svm(X, y)
        *v, c = solve_qp(np.eye(3), *hard_svm_qp(X, y)[1:])
        assert w == pytest.approx([0.4, 0.8])
        assert width(v) < width(w) - 0.05
        assert abs(c) * width(v) < abs(b) * width(w)
        slopes.append(v[0] / v[1])
    assert abs(slopes[0] - slopes[1]) > 0.3


def test_two_of_274_penguins_decide_everything():
    w, b = train_hard_svm(X, y)
    rows, alpha = support_vectors(w, b, X, y), solve_hard_dual(X, y)
    assert (len(y), len(rows)) == (274, 2)
    assert (round(width(w) / 2, 3), round(width(w), 2)) == (0.381, 0.76)
    assert list(np.flatnonzero(alpha > 1e-9)) == list(rows)


def test_removing_a_bird():
    w, b = train_hard_svm(X, y)
    nearest = np.argsort(np.abs(np.round(X @ w + b, 6)), kind="stable")[:8]
    fits = [train_hard_svm(np.delete(X, row, axis=0), np.delete(y, row)) for row in nearest]
    assert y[nearest[0]] == 1
    assert [round(width(v), 2) for v, _ in fits[:2]] == [1.92, 0.89]
    assert all([*v, c] == pytest.approx([*w, b]) for v, c in fits[2:])


def test_moving_an_adelie():
    w, b = train_hard_svm(X, y)
    for depth in np.arange(17.25, 20.25, 0.25):
        assert np.append(*train_hard_svm(*with_an_adelie(depth))) == pytest.approx([*w, b])
    for depth in np.arange(15, 17.25, 0.25):
        v, c = train_hard_svm(*with_an_adelie(depth))
        assert len(y) in support_vectors(v, c, *with_an_adelie(depth))
        assert width(v) < width(w)
    with pytest.raises(Infeasible):
        train_hard_svm(*with_an_adelie(14.75))


def test_a_discarded_bird_can_matter_later():
    kept = [*support_vectors(*train_hard_svm(X, y), X, y), len(y)]
    more_X, more_y = with_an_adelie(16)
    w, b = train_hard_svm(more_X[kept], more_y[kept])
    assert (y * (X @ w + b)).min() < 0.9


def test_the_three_new_birds():
    w, b = train_hard_svm(X, y)
    adelie, doubtful, gentoo = np.array([[38, 18.5], [44, 17.6], [48, 15]]) @ w + b
    assert adelie < -1 < doubtful < 0 < 1 < gentoo


def test_the_breast_masses_are_barely_separable():
    cancer = data.breast_cancer().standardised()
    assert cancer.X.shape == (569, 30)
    assert round(width(train_hard_svm(cancer.X, cancer.y)[0]) / 2, 4) == 0.0014


def test_ours_is_more_exact_than_scikit_learns():
    exact = np.array([30, -70, -92]) / 29
    theirs = SVC(kernel="linear", C=1000, tol=1e-8).fit(X, y)
    assert np.append(*train_hard_svm(X, y)) == pytest.approx(exact, rel=1e-9)
    assert 1e-7 < np.abs(np.append(theirs.coef_, theirs.intercept_) / exact - 1).max() < 0.01
    assert np.abs(theirs.dual_coef_).max() < 1000
