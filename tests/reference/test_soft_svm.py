import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from marginlab import data, solve_qp
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.soft_svm.shared import optimal_biases
from marginlab_reference.soft_svm import (
    hinge_loss,
    select_C,
    slacks,
    svm_objective,
    train_soft_svm,
    zero_one_loss,
)

generators = st.integers(0, 2**32).map(np.random.default_rng)
prices = st.sampled_from([0.02, 0.3, 2.0, 25.0])


def test_the_losses_at_their_corners():
    m = np.array([[-1, 0], [1, 2]])
    assert zero_one_loss(m).tolist() == [[1, 1], [0, 0]]
    assert hinge_loss(m).tolist() == [[2, 1], [0, 0]]


@pytest.mark.parametrize(("C", "least"), [(0.01, 0.869346), (0.1, 4.347341), (1, 26.525455)])
def test_the_optimum_on_breast_cancer_agrees_with_scikit_learn(C, least):
    cancer = data.breast_cancer().standardised()
    X, y = cancer.X, cancer.y
    ours = svm_objective(*train_soft_svm(X, y, C), X, y, C)
    svc = SVC(kernel="linear", C=C, tol=1e-8).fit(X, y)
    assert ours == pytest.approx(least, abs=1e-6)
    assert ours == pytest.approx(svm_objective(svc.coef_[0], svc.intercept_[0], X, y, C), abs=4e-5)


@pytest.mark.parametrize(
    ("X", "y", "hard"),
    [
        ([[3, 3], [4, 3], [1, 1]], [1, 1, -1], [0.5, 0.5, -2]),
        ([[1, 1], [2, 0], [2, 3]], [-1, -1, 1], [0.4, 0.8, -2.2]),
    ],
)
def test_a_large_C_gives_the_hard_svm(X, y, hard):
    w, b = train_soft_svm(np.array(X), np.array(y), 100)
    assert [*w, b] == pytest.approx(hard, abs=1e-4)


def test_select_C_takes_the_smallest_of_the_best():
    X, y = np.array([[0.0], [1], [4]]), np.array([-1, -1, 1])
    # At C = 0.01 the weight is tiny, and everything is labelled like the majority.
    assert select_C([50.0, 0.01, 5.0], X, y, X, y) == 5.0
    assert select_C([50.0, 0.01, 5.0], X, y, X[:2], y[:2]) == 0.01


@given(generators)
def test_the_slacks_are_feasible_least_and_bound_the_mistakes(rng):
    w, b, X, y = draws.classifier(rng, 12, 3)
    m, xi = y * (X @ w + b), slacks(w, b, X, y)
    assert np.minimum(xi, m + xi - 1) == pytest.approx(0, abs=1e-12)
    assert np.all(xi >= zero_one_loss(m))


@given(generators, prices)
def test_the_duality_gap_closes_and_kkt_holds(rng, C):
    X, y = draws.overlapping(rng, 12, 3)
    signed, box = y[:, None] * X, np.vstack([-np.eye(12), np.eye(12)])
    alpha = solve_qp(signed @ signed.T, -np.ones(12), box, np.repeat([0, C], 12), y[None], [0])
    w, b = train_soft_svm(X, y, C)
    m = y * (X @ w + b)
    dual = alpha.sum() - np.sum((alpha @ signed) ** 2) / 2
    assert svm_objective(w, b, X, y, C) == pytest.approx(dual, rel=1e-7)
    assert w == pytest.approx(alpha @ signed, abs=1e-4)
    assert alpha * np.maximum(0, m - 1) == pytest.approx(0, abs=1e-6)
    assert (C - alpha) * hinge_loss(m) == pytest.approx(0, abs=1e-6)


@given(generators, prices)
def test_the_optimal_biases_are_exactly_the_flat_floor_of_the_objective(rng, C):
    X, y = draws.overlapping(rng, 10, 2)
    w, b = train_soft_svm(X, y, C)
    least, (low, high) = svm_objective(w, b, X, y, C), optimal_biases(w, X, y)
    for end, outwards in [(low, -0.01), (high, 0.01)]:
        assert svm_objective(w, end, X, y, C) == pytest.approx(least, rel=1e-7)
        assert svm_objective(w, end + outwards, X, y, C) > least + 0.009 * C


@given(generators, prices)
def test_a_larger_C_buys_less_slack_with_a_longer_w(rng, C):
    X, y = draws.overlapping(rng, 12, 2)
    cheap, dear = train_soft_svm(X, y, C), train_soft_svm(X, y, 3 * C)
    assert slacks(*dear, X, y).sum() <= slacks(*cheap, X, y).sum() + 1e-4
    assert np.linalg.norm(dear[0]) >= np.linalg.norm(cheap[0]) - 1e-4


@given(generators, prices)
def test_moving_the_data_leaves_w_alone_because_b_is_free(rng, C):
    X, y = draws.overlapping(rng, 10, 2)
    assert train_soft_svm(X + [7, -5], y, C)[0] == pytest.approx(
        train_soft_svm(X, y, C)[0], abs=1e-3
    )
