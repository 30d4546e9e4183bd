import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import SGDClassifier

from marginlab import data
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.margins.shared import separated
from marginlab_reference.margins import (
    distance_to_hyperplane,
    functional_margins,
    geometric_margin,
    mistake_bound,
    to_canonical,
    train_margin_perceptron,
)
from marginlab_reference.perceptron import train_perceptron

X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
generators = st.integers(0, 2**32).map(np.random.default_rng)
scales = st.floats(1e-6, 1e6)


def test_li_hangs_example():
    w, b, n_updates = train_margin_perceptron(X, y, 0, 100)
    assert (list(w), b, n_updates) == ([1, 1], -3, 7)
    w, b = to_canonical(np.array([1.0, 1]), -4, X, y)
    assert (list(w), b) == ([0.5, 0.5], -2)
    assert geometric_margin(w, b, X, y) == pytest.approx(np.sqrt(2))
    assert mistake_bound(w, b, X, y) == pytest.approx(117)


def test_the_example_after_manning_raghavan_and_schuetze():
    X, y = np.array([[1.0, 1], [2, 0], [2, 3]]), np.array([-1, -1, 1])
    w, b = to_canonical(np.array([1.0, 2]), -5.5, X, y)
    assert [*w, b] == pytest.approx([2 / 5, 4 / 5, -11 / 5])
    assert geometric_margin(w, b, X, y) == pytest.approx(np.sqrt(5) / 2)


@pytest.mark.parametrize("other", ["Gentoo", "Chinstrap"])
def test_a_threshold_of_one_agrees_with_scikit_learn(other):
    birds = data.penguins(other).standardised()
    theirs = SGDClassifier(loss="hinge", penalty=None, learning_rate="constant", eta0=1)
    theirs.set_params(shuffle=False, tol=None, max_iter=20).fit(birds.X, birds.y)
    w, b, _ = train_margin_perceptron(birds.X, birds.y, 1, 20)
    assert [*w, b] == [*theirs.coef_[0], *theirs.intercept_]


@given(generators)
def test_a_threshold_of_zero_is_the_plain_perceptron(rng):
    X, y = draws.overlapping(rng, 10, 3)
    np.testing.assert_equal(train_margin_perceptron(X, y, 0, 5), train_perceptron(X, y, 5))


@given(generators)
def test_the_distance_is_the_length_of_the_shortest_step_to_the_hyperplane(rng):
    w, b, X, _ = draws.classifier(rng, 6, 4)
    steps, *_ = np.linalg.lstsq(w[None], -(X @ w + b)[None], rcond=None)
    assert distance_to_hyperplane(w, b, X) == pytest.approx(np.linalg.norm(steps, axis=0))


@given(generators, scales)
def test_rescaling_changes_only_the_functional_margins(rng, c):
    w, b, X, y = separated(rng, 8, 3).values()
    margins = functional_margins(w, b, X, y)
    assert functional_margins(c * w, c * b, X, y) == pytest.approx(c * margins)
    for unchanged in (geometric_margin, mistake_bound):
        assert unchanged(c * w, c * b, X, y) == pytest.approx(unchanged(w, b, X, y))


@given(generators)
def test_turning_and_shifting_everything_keeps_the_geometric_margin(rng):
    w, b, X, y = draws.classifier(rng, 8, 3)
    turn, shift = np.linalg.qr(rng.normal(size=(3, 3))).Q, rng.normal(size=3)
    moved = geometric_margin(w @ turn, b - w @ shift, (X + shift) @ turn, y)
    assert moved == pytest.approx(geometric_margin(w, b, X, y))


@given(generators, scales)
def test_in_canonical_form_the_margin_is_one_over_the_length(rng, c):
    w, b, X, y = separated(rng, 8, 3).values()
    canonical = to_canonical(c * w, c * b, X, y)
    assert functional_margins(*canonical, X, y).min() == pytest.approx(1)
    assert 1 / np.linalg.norm(canonical[0]) == pytest.approx(geometric_margin(w, b, X, y))


@given(generators, st.sampled_from([0, 0.5, 5, 50]))
def test_the_mistake_bound_and_the_promised_margin_hold(rng, threshold):
    w, b, X, y = separated(rng, 10, 3).values()
    R_squared = 1 + np.sum(X**2, axis=1).max()
    gamma = np.sqrt(R_squared / mistake_bound(w, b, X, y))
    w, b, n_updates = train_margin_perceptron(X, y, threshold, 10**5)
    assert n_updates <= (R_squared + 2 * threshold) / gamma**2
    assert functional_margins(w, b, X, y).min() > threshold
    assert geometric_margin(w, b, X, y) > gamma * threshold / (R_squared + 2 * threshold)
