"""What the prose of lesson 2 says of its data and figures."""

from itertools import product

import numpy as np
import pytest
from sklearn.svm import SVC

from marginlab import data
from marginlab_reference.margins import (
    distance_to_hyperplane,
    functional_margins,
    geometric_margin,
    mistake_bound,
    to_canonical,
    train_margin_perceptron,
)

pytestmark = pytest.mark.slow

X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])


@pytest.fixture(scope="module")
def birds():
    return data.penguins().centred()


def test_the_line_that_is_worked_by_hand():
    w, b = np.array([3.0, 4]), -11
    assert distance_to_hyperplane(w, b, X)[0] == 2
    assert list(functional_margins(w, b, X, y)) == [10, 13, 4]
    w, b = to_canonical(w, b, X, y)
    assert [*w, b] == [0.75, 1, -2.75]
    assert list(functional_margins(w, b, X, y)) == [2.5, 3.25, 1]


def test_the_epoch_that_is_worked_by_hand():
    w, b, table = np.zeros(2), 0, []
    for row in range(3):
        margin = functional_margins(w, b, X, y)[row]
        w, b, _ = train_margin_perceptron(X[: row + 1], y[: row + 1], 25, 1)
        table.append([margin, *w, b])
    assert table == [[0, 3, 3, 1], [22, 7, 6, 2], [-15, 6, 5, 1]]


def test_the_sliders_come_near_the_widest_margin():
    angles, offsets = np.radians(range(0, 91, 5)), np.arange(5, 41) / 10
    widest = max(
        geometric_margin(np.array([np.cos(angle), np.sin(angle)]), -offset, X, y)
        for angle, offset in product(angles, offsets)
    )
    assert 0 < np.sqrt(2) - widest < 0.03


def test_the_ten_penguin_lines(birds):
    orders = [birds.shuffled(seed) for seed in range(10)]
    runs = [train_margin_perceptron(mixed.X, mixed.y, 0, 20) for mixed in orders]
    rooms = [geometric_margin(w, b, birds.X, birds.y) for w, b, _ in runs]
    assert len(birds.y) == 274
    assert min(rooms) > 0
    assert 0.36 < max(rooms) < 0.365
    assert round(max(rooms) / min(rooms)) == 6
    assert max(n_updates for *_, n_updates in runs) == 7
    assert 2150 < min(mistake_bound(w, b, birds.X, birds.y) for w, b, _ in runs) < 2200


def test_a_large_threshold_nears_the_widest_margin_at_a_price(birds):
    svm = SVC(kernel="linear", C=1e6, tol=1e-8).fit(birds.X, birds.y)
    assert round(geometric_margin(svm.coef_[0], svm.intercept_[0], birds.X, birds.y), 3) == 0.381
    runs = [train_margin_perceptron(birds.X, birds.y, gamma, 1000) for gamma in (0, 1, 100)]
    plain, small, large = (geometric_margin(w, b, birds.X, birds.y) for w, b, _ in runs)
    assert small < plain < 0.37 < large
    assert runs[0][2] == 3
    assert 200 < runs[2][2] < 1000


def test_the_bound_without_the_dummy_feature_is_broken():
    X, y, w, b = np.array([[0.25], [0.5]]), np.array([-1, 1]), np.array([1.0]), -0.375
    n_updates = train_margin_perceptron(X, y, 0, 1000)[2]
    assert (X.max() / geometric_margin(w, b, X, y)) ** 2 < n_updates <= mistake_bound(w, b, X, y)


def test_resampled_lines_with_a_margin_are_steadier_and_err_less(birds):
    def resample(gamma):
        for seed in range(200):
            seen, unseen = birds.shuffled(seed).split(20)
            centre = seen.X.mean(axis=0)
            w, b, _ = train_margin_perceptron(seen.X - centre, seen.y, gamma, 1000)
            assert geometric_margin(w, b, seen.X - centre, seen.y) > 0
            errors = functional_margins(w, b, unseen.X - centre, unseen.y) <= 0
            yield errors.mean(), np.arctan2(w[1], w[0])

    plain_errors, plain_angles = np.transpose(list(resample(0)))
    errors, angles = np.transpose(list(resample(30)))
    assert errors.mean() < plain_errors.mean() / 2
    assert angles.std() < 0.8 * plain_angles.std()
    assert (errors > plain_errors).any()


def test_on_the_reviews_accuracy_rises_while_the_geometric_margin_falls():
    train, held_out = data.reviews()
    runs = [train_margin_perceptron(train.X, train.y, gamma, 5)[:2] for gamma in (0, 100, 300)]
    right = [np.mean(functional_margins(*run, held_out.X, held_out.y) > 0) for run in runs]
    rooms = [geometric_margin(*run, train.X, train.y) for run in runs]
    assert right[0] < right[1] < right[2]
    assert 0.02 < right[2] - right[0] < 0.05
    assert 0 > rooms[0] > rooms[1] > rooms[2]
