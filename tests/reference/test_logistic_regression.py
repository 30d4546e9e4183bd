import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression, SGDClassifier

from marginlab import data
from marginlab_grader.exercises import draws
from marginlab_reference.logistic_regression import (
    log_likelihood,
    log_prior,
    logistic_loss,
    map_gradient,
    map_objective,
    sigmoid,
    train_logistic_sgd,
)

generators = st.integers(0, 2**32).map(np.random.default_rng)
sigmas = st.sampled_from([0.3, 1.5, 3.0])


@pytest.fixture(scope="module")
def cancer():
    examples = data.breast_cancer().standardised()
    return examples.X, examples.y


def minimiser(X, y, sigma):
    """Where the reference's own gradient vanishes."""
    found = optimize.root(
        lambda z: np.append(*map_gradient(z[:-1], z[-1], X, y, sigma)),
        np.zeros(X.shape[1] + 1),
        method="lm",
        tol=1e-15,
    )
    return found.x[:-1], found.x[-1]


@pytest.mark.filterwarnings("error")
def test_the_sigmoid_and_the_loss_agree_with_scipy_without_a_warning():
    z = np.linspace(-1000, 1000, 4001)
    assert sigmoid(z) == pytest.approx(special.expit(z), rel=1e-12, abs=1e-300)
    assert logistic_loss(z) == pytest.approx(-special.log_expit(z), rel=1e-12, abs=1e-300)


def test_the_prior_of_thousands_of_weights_agrees_with_scipy():
    w = np.random.default_rng(0).normal(size=5000) * 30
    assert log_prior(w, 0.7) == pytest.approx(stats.norm(0, 0.7).logpdf(w).sum(), rel=1e-12)


def test_the_map_of_two_points():
    w, b = minimiser(np.array([[1.0], [-1.0]]), np.array([1, -1]), 2.0)
    assert [*w, b] == pytest.approx([1.48155, 0], abs=5e-6)


def test_the_optimum_on_breast_cancer(cancer):
    assert map_objective(*minimiser(*cancer, 1.0), *cancer, 1.0) == pytest.approx(
        37.758946, abs=1e-6
    )


@pytest.mark.parametrize("sigma", [0.3, 1.0, 2.0])
def test_the_map_agrees_with_scikit_learn(cancer, sigma):
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    prior = {"alpha": 1 / sigma**2} if "alpha" in theirs.get_params() else {"C": sigma**2}
    theirs.set_params(**prior).fit(*cancer)
    ours = np.append(*minimiser(*cancer, sigma))
    assert ours == pytest.approx(np.append(theirs.coef_, theirs.intercept_), abs=1e-9)


@pytest.mark.parametrize("sigma", [0.1, 0.5, 1.0])
def test_sgd_takes_the_same_steps_as_scikit_learn(cancer, sigma):
    X, y = cancer
    alpha, orders = 1 / (len(y) * sigma**2), np.tile(np.arange(len(y)), (3, 1))
    theirs = SGDClassifier(loss="log_loss", alpha=alpha, max_iter=3, shuffle=False, tol=None)
    theirs.fit(X, y)
    ours = np.append(*train_logistic_sgd(X, y, sigma, orders, alpha**0.75))
    assert ours == pytest.approx(np.append(theirs.coef_, theirs.intercept_), abs=1e-11)


@given(generators, sigmas)
def test_the_gradient_matches_finite_differences(rng, sigma):
    w, b, X, y = draws.classifier(rng, 9, 3)

    def J(z):
        return map_objective(z[:-1], z[-1], X, y, sigma)

    z = np.append(w, b)
    measured = [(J(z + h) - J(z - h)) / 2e-5 for h in 1e-5 * np.eye(4)]
    assert np.append(*map_gradient(w, b, X, y, sigma)) == pytest.approx(measured, abs=1e-5)


@given(generators, sigmas)
def test_the_objective_is_the_negative_log_posterior_up_to_scale_and_a_constant(rng, sigma):
    w, b, X, y = draws.classifier(rng, 9, 3)
    log_posterior = log_likelihood(w, b, X, y) + log_prior(w, sigma)
    constant = -1.5 * np.log(2 * np.pi * sigma**2)
    assert map_objective(w, b, X, y, sigma) / sigma**2 + log_posterior == pytest.approx(constant)


@given(generators)
def test_the_likelihoods_of_all_labellings_add_up_to_one(rng):
    w, b, X, _ = draws.classifier(rng, 3, 2)
    labellings = 2 * np.indices((2, 2, 2)).reshape(3, 8).T - 1
    assert sum(np.exp(log_likelihood(w, b, X, y)) for y in labellings) == pytest.approx(1)


@given(generators)
def test_doubling_a_separator_raises_the_likelihood(rng):
    w, b, X = rng.normal(size=3), rng.normal(), rng.normal(size=(9, 3))
    y = np.sign(X @ w + b)
    assert log_likelihood(w, b, X, y) < log_likelihood(2 * w, 2 * b, X, y) < 0
