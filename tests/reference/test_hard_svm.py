import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from marginlab import Infeasible, Unbounded, data
from marginlab_grader.exercises import draws
from marginlab_reference.hard_svm import (
    dual_scores,
    hard_svm_qp,
    primal_from_dual,
    solve_hard_dual,
    support_vectors,
    train_hard_svm,
)

generators = st.integers(0, 2**32).map(np.random.default_rng)


def separable(rng):
    return draws.separable(rng, rng.integers(2, 20), rng.integers(1, 6))


def near(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize(
    ("X", "y", "z", "alpha", "rows"),
    [
        ([[3, 3], [4, 3], [1, 1]], [1, 1, -1], [0.5, 0.5, -2], [0.25, 0, 0.25], [0, 2]),
        ([[1, 1], [2, 0], [2, 3]], [-1, -1, 1], [0.4, 0.8, -2.2], [0.4, 0, 0.4], [0, 2]),
        ([[0, 0], [2, 0], [2, 1]], [-1, 1, 1], [1, 0, -1], [0.5, 0.5, 0], [0, 1, 2]),
    ],
    ids=["Li Hang", "Manning, Raghavan and Schütze", "on the edge with no multiplier"],
)
def test_known_answers(X, y, z, alpha, rows):
    X, y = np.array(X), np.array(y)
    w, b = train_hard_svm(X, y)
    assert [*w, b] == near(z)
    assert solve_hard_dual(X, y) == near(alpha)
    assert np.append(*primal_from_dual(np.array(alpha), X, y)) == near(z)
    assert list(support_vectors(w, b, X, y)) == rows


def test_it_agrees_with_scikit_learn():
    birds = data.penguins().centred()
    theirs = SVC(kernel="linear", C=1000, tol=1e-8).fit(birds.X, birds.y)
    w, b = train_hard_svm(birds.X, birds.y)
    alpha = solve_hard_dual(birds.X, birds.y)
    assert [*w, b] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], rel=1e-4)
    assert set(support_vectors(w, b, birds.X, birds.y)) == set(theirs.support_)
    assert (alpha * birds.y)[theirs.support_] == pytest.approx(theirs.dual_coef_[0], rel=1e-4)


@given(generators)
def test_the_program_states_the_objective_and_the_margins(rng):
    w, b, X, y = draws.classifier(rng, 7, 3)
    (P, q, G, h), z = hard_svm_qp(X, y), np.append(w, b)
    assert z @ P @ z / 2 + q @ z == near(w @ w / 2)
    assert h - G @ z == near(y * (X @ w + b) - 1)


@given(generators)
def test_kkt_holds_and_the_duality_gap_closes(rng):
    X, y = separable(rng)
    (w, b), alpha = train_hard_svm(X, y), solve_hard_dual(X, y)
    m = y * (X @ w + b)
    assert m.min() == near(1)
    assert alpha.min() > -1e-9
    assert alpha @ y == near(0)
    assert alpha * (m - 1) == near(0 * m)
    assert np.append(*primal_from_dual(alpha, X, y)) == near([*w, b])
    assert alpha.sum() - w @ w / 2 == near(w @ w / 2)


@given(generators)
def test_every_feasible_alpha_is_a_floor(rng):
    X, y = separable(rng)
    w, _ = train_hard_svm(X, y)
    shares = rng.exponential(size=len(y))
    alpha = rng.uniform(0, 2) * shares / np.where(y > 0, shares[y > 0].sum(), shares[y < 0].sum())
    assert alpha.sum() - np.sum(((alpha * y) @ X) ** 2) / 2 <= w @ w / 2 + 1e-9


@given(generators)
def test_only_the_support_vectors_matter(rng):
    X, y = separable(rng)
    w, b = train_hard_svm(X, y)
    rows = support_vectors(w, b, X, y)
    assert np.append(*train_hard_svm(X[rows], y[rows])) == near([*w, b])


@given(generators)
def test_the_band_follows_the_data_into_other_units_and_places(rng):
    X, y = separable(rng)
    scale, shift = 10 ** rng.uniform(-3, 3), draws.decimals(rng, X.shape[1])
    w, b = train_hard_svm(X, y)
    moved_w, moved_b = train_hard_svm(scale * (X + shift), y)
    assert [*(scale * moved_w), moved_b] == near([*w, b - w @ shift])
    assert solve_hard_dual(scale * X, y).sum() * scale**2 == near(w @ w)


@given(generators)
def test_inner_products_give_the_primal_scores(rng):
    X, y = separable(rng)
    (w, b), X_new = train_hard_svm(X, y), draws.off_centre(rng, 4, X.shape[1])
    assert dual_scores(solve_hard_dual(X, y), b, X, y, X_new) == near(X_new @ w + b)


@given(generators)
def test_overlapping_classes_are_infeasible(rng):
    with pytest.raises(Infeasible):
        train_hard_svm(*draws.overlapping(rng, 9, 2))


def test_on_xor_the_primal_is_infeasible_and_the_dual_unbounded():
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1])
    with pytest.raises(Infeasible):
        train_hard_svm(X, y)
    with pytest.raises(Unbounded):
        solve_hard_dual(X, y)
