import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import SGDClassifier
from sklearn.svm import LinearSVC

from marginlab import data
from marginlab.optimum import Optimum
from marginlab.race import first_step, shuffles
from marginlab_grader.exercises import draws
from marginlab_reference.sgd import (
    learning_rate,
    svm_sgd_step,
    svm_subgradient,
    train_svm_dcd,
    train_svm_gd,
    train_svm_sgd,
)
from marginlab_reference.soft_svm import svm_objective

X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
generators = st.integers(0, 2**32).map(np.random.default_rng)


def in_turn(epochs, n):
    return np.tile(np.arange(n), (epochs, 1))


def test_the_steps_that_the_lesson_works_by_hand():
    assert [learning_rate(0.5, t) for t in range(3)] == pytest.approx([1 / 2, 1 / 3, 1 / 4])
    assert list(np.append(*svm_subgradient(np.array([1.0, 0]), -3.5, X, y, 2))) == [-13, -12, -4]
    assert np.append(*train_svm_gd(X, y, 1 / 3, 1, 0.5)) == pytest.approx([1, 5 / 6, 1 / 6])
    w, b, seen = np.zeros(2), 0.0, []
    for t in range(3):
        margin = y[t] * (w @ X[t] + b)
        w, b = svm_sgd_step(w, b, X[t], y[t], learning_rate(0.5, t), 1 / 3, 3)
        seen += [margin, *w, b]
    assert seen == pytest.approx([0, 1.5, 1.5, 0.5, 11, 1, 1, 0.5, -2.5, 0.5, 0.5, 0.25])


@pytest.mark.parametrize(("epochs", "w", "b"), [(1, 1 / 2, 1 / 4), (2, 1 / 7, 3 / 28)])
def test_sgd_on_li_hangs_example(epochs, w, b):
    found = train_svm_sgd(X, y, 1 / 3, in_turn(epochs, 3), 0.5)
    assert np.append(*found) == pytest.approx([w, w, b])


def test_the_dual_epoch_that_the_lesson_works_by_hand():
    after = [np.append(*train_svm_dcd(X[:k], y[:k], 1 / 3, in_turn(1, k))) for k in (1, 2, 3)]
    assert np.array(after) * 57 == pytest.approx(np.array([[9, 9, 3], [9, 9, 3], [-10, -10, -16]]))
    margins = (y * (X @ after[0][:2] + after[0][2]))[1:]
    assert margins == pytest.approx([22 / 19, -7 / 19])
    assert (1 - margins) / (1 + np.sum(X[1:] ** 2, axis=1)) == pytest.approx([-3 / 494, 26 / 57])


@pytest.mark.parametrize("C", [0.01, 0.1, 1])
def test_sgd_takes_scikit_learns_steps(C):
    cancer = data.breast_cancer().standardised()
    alpha = 1 / (569 * C)
    theirs = SGDClassifier(alpha=alpha, max_iter=4, shuffle=False, tol=None).fit(cancer.X, cancer.y)
    ours = train_svm_sgd(cancer.X, cancer.y, C, in_turn(4, 569), alpha**0.75)
    assert np.append(*ours) == pytest.approx(np.append(theirs.coef_, theirs.intercept_), abs=1e-12)


def test_dual_coordinate_descent_reaches_liblinears_optimum():
    birds = data.penguins("Chinstrap").standardised()
    theirs = LinearSVC(loss="hinge", C=0.1, dual=True, tol=1e-9, max_iter=10**6, random_state=0)
    theirs.fit(birds.X, birds.y)
    ours = train_svm_dcd(birds.X, birds.y, 0.1, shuffles(100, 219))
    assert np.append(*ours) == pytest.approx(np.append(theirs.coef_, theirs.intercept_), abs=1e-7)
    assert Optimum(birds, 0.1, penalise_b=True).gap(*ours) < 1e-7


@pytest.mark.parametrize(("C", "epochs"), [(0.01, 8), (0.1, 32)])
def test_sgd_comes_within_one_per_cent_of_the_optimum(C, epochs):
    cancer = data.breast_cancer().standardised()
    found = train_svm_sgd(cancer.X, cancer.y, C, shuffles(epochs, 569), first_step(cancer, C))
    assert Optimum(cancer, C).gap(*found) < 0.01


@given(generators)
def test_the_sub_gradient_matches_finite_differences(rng):
    X, y = draws.overlapping(rng, 9, 3)
    z, C, h = rng.normal(size=4), rng.uniform(0.1, 5), 1e-7

    def J(z):
        return svm_objective(z[:3], z[3], X, y, C)

    slopes = [(J(z + e) - J(z - e)) / (2 * h) for e in h * np.eye(4)]
    assert np.append(*svm_subgradient(z[:3], z[3], X, y, C)) == pytest.approx(slopes, abs=1e-5)


@given(generators)
def test_the_sub_gradients_plane_stays_below_J_even_from_a_corner(rng):
    w, X, y = draws.whole_numbers(rng, 3), draws.whole_numbers(rng, 6, 3), draws.labels(rng, 6)
    b, C = y[0] - w @ X[0], rng.uniform(0.1, 5)
    here, g = svm_objective(w, b, X, y, C), np.append(*svm_subgradient(w, b, X, y, C))
    for step in rng.normal(size=(20, 4)) * np.logspace(-3, 1, 20)[:, None]:
        assert svm_objective(w + step[:3], b + step[3], X, y, C) >= here + g @ step - 1e-9


@given(generators)
def test_the_mean_sgd_step_is_the_batch_step(rng):
    X, y = draws.overlapping(rng, 8, 3)
    w, b, r, C = rng.normal(size=3), rng.normal(), rng.uniform(0, 1), rng.uniform(0.1, 5)
    steps = [np.append(*svm_sgd_step(w, b, X[i], y[i], r, C, 8)) for i in range(8)]
    batch = np.append(w, b) - r * np.append(*svm_subgradient(w, b, X, y, C))
    assert np.mean(steps, axis=0) == pytest.approx(batch)


@given(generators)
def test_dual_coordinate_descent_closes_the_duality_gap(rng):
    examples = data.Dataset(*draws.overlapping(rng, 8, 2))
    found = train_svm_dcd(examples.X, examples.y, 0.1, draws.orders(rng, 300, 8))
    assert Optimum(examples, 0.1, penalise_b=True).gap(*found) < 1e-3
