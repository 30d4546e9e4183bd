"""What the prose of lesson 6 says of its data and figures."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.svm import SVC, LinearSVC

from marginlab import data
from marginlab_reference.logistic_regression import (
    log_likelihood,
    log_prior,
    logistic_loss,
    map_gradient,
    map_objective,
    sigmoid,
    train_logistic_sgd,
)

pytestmark = pytest.mark.slow


def fit(examples, sigma, epochs):
    """As in the lesson."""
    n, shuffler = len(examples.y), np.random.RandomState(0)
    orders = np.array([shuffler.permutation(n) for _ in range(epochs)])
    r0 = 1 / (1 + n * sigma**2 * np.mean(np.sum(examples.X**2, axis=1) + 1) / 4)
    return train_logistic_sgd(examples.X, examples.y, sigma, orders, r0)


def accuracy(w, b, examples):
    return np.mean((examples.X @ w + b >= 0) == (examples.y > 0))


@pytest.fixture(scope="module")
def reviews():
    both, held_out = data.reviews(n_train=3000)
    return *both.split(2000), held_out


@pytest.fixture(scope="module")
def models(reviews):
    return {sigma: fit(reviews[0], sigma, 15) for sigma in (0.1, 0.3, 1.0)}


def test_the_numbers_in_the_hints():
    assert round(log_prior(np.zeros(1), 1.0), 3) == -0.919
    assert np.log(np.finfo(float).max) // 1 == 709
    assert 0.5**2000 == sigmoid(np.array(-1000)) == 0


def test_the_loss_bounds_the_mistakes_only_in_base_two_and_curves_by_at_most_a_quarter():
    m = np.arange(-500, 501) / 100
    assert np.any(logistic_loss(m) < (m <= 0))
    assert np.all(logistic_loss(m) / np.log(2) >= (m <= 0) - 1e-12)
    assert np.diff(logistic_loss(m), 2).max() / 0.01**2 == pytest.approx(0.25, abs=1e-5)


def test_the_peak_moves_right_with_sigma_and_stays_in_the_picture():
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    peaks = [
        minimize_scalar(lambda w, s=sigma: map_objective(np.array([w]), 0, X, y, s)).x
        for sigma in (0.25, 0.5, 1, 2, 4, 8, 16)
    ]
    assert peaks == sorted(peaks)
    assert (peaks[0] < 0.1, round(peaks[3], 2), peaks[-1] < 8) == (True, 1.48, True)


def test_a_line_through_the_origin_separates_the_eight_birds():
    few = data.penguins().standardised().rows(slice(8))
    assert set(few.y) == {-1, 1}
    assert accuracy(np.array([1, -1]), 0, few) == 1


def test_the_two_steps_that_the_written_question_offers_as_a_test():
    w, b, seen = np.zeros(2), 0.0, []
    for _ in range(2):
        grad_w, grad_b = map_gradient(w, b, np.tile([2, -1], (5, 1)), -np.ones(5), 2.0)
        w, b = w - 0.1 * grad_w, b - 0.1 * grad_b
        seen.append(np.round([*w, b], 3).tolist())
    assert seen == [[-2, 1, -1], [-1.810, 0.905, -1.005]]


def test_most_birds_are_outside_the_strip_which_a_narrow_prior_widens():
    birds = data.penguins("Chinstrap").standardised()
    w, b = fit(birds, 1.5, 30)
    assert np.mean(np.abs(sigmoid(birds.X @ w + b) - 0.5) > 0.4) > 0.8
    assert np.linalg.norm(fit(birds, 0.3, 30)[0]) < np.linalg.norm(w) / 2


def test_one_model_is_timid_one_calibrated_and_one_overconfident(reviews, models):
    val = reviews[1]
    sure = [round(np.mean(sigmoid(np.abs(val.X @ w + b))), 2) for w, b in models.values()]
    right = [round(accuracy(w, b, val), 2) for w, b in models.values()]
    assert (sure, right) == ([0.68, 0.81, 0.89], [0.81, 0.82, 0.81])
    assert max(models, key=lambda sigma: log_likelihood(*models[sigma], val.X, val.y)) == 0.3


def test_the_learners_that_trade_fit_for_small_weights_do_better_when_held_out(reviews, models):
    train, _, held_out = reviews
    assert train.X.shape == held_out.X.shape == (2000, 2000)
    passes = {"shuffle": False, "tol": None, "max_iter": 15}
    plain = {"penalty": None, "learning_rate": "constant", "eta0": 1, **passes}

    def twin(model):
        model.fit(train.X, train.y)
        return model.coef_[0], model.intercept_[0]

    def svc(C):
        # The lesson's linear kernel, worked out at once, which is several times faster.
        model = SVC(kernel="precomputed", C=C).fit(train.X @ train.X.T, train.y)
        return model.dual_coef_[0] @ train.X[model.support_], model.intercept_[0]

    insist = [
        twin(Perceptron(**passes)),
        twin(SGDClassifier(loss="perceptron", average=True, **plain)),
        twin(SGDClassifier(loss="hinge", **plain)),
        svc(1e6),
    ]
    trade = [
        svc(0.01),
        twin(SGDClassifier(loss="hinge", alpha=1 / (2000 * 0.01), **passes)),
        twin(LinearSVC(loss="hinge", C=0.01, max_iter=10**5, random_state=0)),
        models[0.3],
    ]
    w, b = insist[-1]
    assert np.min(train.y * (train.X @ w + b)) > 0.99
    assert min(accuracy(*each, train) for each in insist) > 0.98
    assert max(accuracy(*each, train) for each in trade) < 0.98
    assert all(0.795 - 1e-9 <= accuracy(*each, held_out) < 0.815 for each in insist)
    unseen = [accuracy(*each, held_out) for each in trade]
    assert np.round(unseen, 2).tolist() == [0.83] * 4
    assert np.ptp(unseen) < np.sqrt(0.83 * 0.17 / 2000)
