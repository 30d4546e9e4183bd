import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Perceptron, SGDClassifier

from marginlab import data
from marginlab_grader.exercises import draws
from marginlab_reference.perceptron import (
    count_mistakes,
    perceptron_update,
    predict,
    train_averaged_perceptron,
    train_perceptron,
)

X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
generators = st.integers(0, 2**32).map(np.random.default_rng)


def test_li_hangs_example():
    w, b, n_updates = train_perceptron(X, y, 100)
    assert (list(w), b, n_updates) == ([1, 1], -3, 7)
    assert list(y * (X @ w + b)) == [3, 4, 1]


def test_the_epoch_that_the_lesson_works_by_hand():
    w, b, seen = np.zeros(2), 0.0, []
    for x_i, y_i in zip(X, y, strict=True):
        margin = y_i * (w @ x_i + b)
        w, b = perceptron_update(w, b, x_i, y_i)
        seen.append([margin, *w, b])
    assert seen == [[0, 3, 3, 1], [22, 3, 3, 1], [-7, 2, 2, 0]]
    assert np.append(*train_averaged_perceptron(X, y, 1)) == pytest.approx([8 / 3, 8 / 3, 2 / 3])


def test_both_learners_agree_with_scikit_learn():
    birds = data.penguins("Chinstrap")
    plain = Perceptron(shuffle=False, tol=None, max_iter=7).fit(birds.X, birds.y)
    w, b, _ = train_perceptron(birds.X, birds.y, 7)
    assert [*w, b] == [*plain.coef_[0], *plain.intercept_]
    averaged = SGDClassifier(loss="perceptron", penalty=None, learning_rate="constant", eta0=1)
    averaged.set_params(average=True, shuffle=False, tol=None, max_iter=7).fit(birds.X, birds.y)
    theirs = np.append(averaged.coef_, averaged.intercept_)
    ours = np.append(*train_averaged_perceptron(birds.X, birds.y, 7))
    assert ours == pytest.approx(theirs, rel=1e-13)


@given(generators)
def test_it_stops_with_no_mistakes_on_separable_data(rng):
    X, y = draws.separable(rng, 12, 3)
    w, b, _ = train_perceptron(X, y, 10_000)
    assert count_mistakes(w, b, X, y) == 0
    assert list(predict(7 * w, 7 * b, X)) == list(y)


@given(generators)
def test_an_update_raises_the_margin_by_the_squared_length_plus_one(rng):
    w, b, x = rng.normal(size=3), rng.normal(), rng.normal(size=3)
    y = -np.sign(w @ x + b)
    new_w, new_b = perceptron_update(w, b, x, y)
    assert y * (new_w @ x + new_b) == pytest.approx(y * (w @ x + b) + x @ x + 1)
