"""What the prose of lesson 5 says of its data and figures. Work is counted, never timed."""

import math

import numpy as np
import pytest

from marginlab import data, race
from marginlab.optimum import Optimum
from marginlab.plots.sgd import Runs
from marginlab.race import first_step, shuffles
from marginlab_reference.sgd import learning_rate, train_svm_dcd, train_svm_gd, train_svm_sgd
from marginlab_reference.soft_svm import slacks, svm_objective, train_soft_svm

pytestmark = pytest.mark.slow

SIZES = [250, 1000, 4000, 16000]


@pytest.fixture(scope="module")
def cancer():
    return data.breast_cancer().standardised()


@pytest.fixture(scope="module")
def birds():
    return data.penguins("Chinstrap").standardised()


def sgd(examples, epochs, r0=None):
    orders = shuffles(epochs, len(examples.y))
    return train_svm_sgd(examples.X, examples.y, 0.1, orders, r0 or first_step(examples, 0.1))


def epochs_in_the_race(monkeypatch, C_by_n):
    monkeypatch.setattr(race, "PATIENCE", math.inf)
    monkeypatch.setattr(race, "SHORTEST_TIMING", 0)
    results = race.run(C_by_n, train_svm_gd, train_svm_sgd, train_svm_dcd)
    methods = race.BATCH, race.SGD, race.DCD
    return [[cost.visits / n for n, cost in results[method].items()] for method in methods]


def test_constant_steps_jump_for_ever_and_shrinking_ones_close_in():
    def J(w):
        return svm_objective(np.array([w]), 0, np.array([[1], [-1]]), np.array([1, -1]), 1)

    def descend(sizes):
        path = [0.0]
        for r in sizes:
            path.append(path[-1] - r * (path[-1] - 2 * (path[-1] < 1)))
        return np.array(path)

    assert [J(0.2), J(1), J(1.6)] == pytest.approx([1.62, 0.5, 1.28])
    assert descend([0.4] * 40)[-2:] == pytest.approx([0.75, 1.25])
    path = descend([learning_rate(0.4, t) for t in range(40)])
    assert 0.98 < path[-2] < 1 < path[-1] < 1.02
    assert [round(J(w), 2) for w in descend([0.4] * 2)[1:]] == [0.72, 0.82]


def test_batch_descent_and_sgd_on_the_cancer_data(cancer):
    gap = Optimum(cancer, 0.1).gap

    def batch(steps, r0=0.01):
        return gap(*train_svm_gd(cancer.X, cancer.y, 0.1, steps, r0))

    assert cancer.X.shape == (569, 30)
    assert batch(128) < 0.01 < min(batch(64), batch(128, 0.001), batch(128, 0.1))
    assert max(batch(512, 0.001), batch(512, 0.1)) < 0.02
    first, second, last = (gap(*sgd(cancer, epochs)) for epochs in (1, 2, 64))
    assert second > first
    assert batch(1) / first > 10
    assert 1 < batch(64) / last < 3


def test_leaving_out_n_gives_smaller_weights_and_more_loss(birds):
    X, y, n = birds.X, birds.y, len(birds.y)
    w, b = train_svm_sgd(X, y, 1 / n, shuffles(30, n), 0.1)
    expected = train_soft_svm(X, y, 1)
    assert Optimum(birds, 1 / n).gap(w, b) < 0.01
    assert np.linalg.norm(w) < np.linalg.norm(expected[0])
    assert slacks(w, b, X, y).sum() > slacks(*expected, X, y).sum()


def test_the_first_steps_on_the_slider(birds):
    gap = Optimum(birds, 0.1).gap
    assert round(first_step(birds, 0.1), 3) == 0.015
    assert gap(*sgd(birds, 1, 0.01)) < 0.01
    assert min(gap(*sgd(birds, 32, r0)) for r0 in (1e-5, 1e-4)) > 0.01
    for r0 in (1e-5, 1e-4):
        shortfalls = slacks(*sgd(birds, 1, r0), birds.X, birds.y)
        assert np.mean(shortfalls < 1) > 0.9
        assert np.mean(shortfalls > 0) > 0.5
    assert gap(*sgd(birds, 8, 1)) < 0.01 < gap(*sgd(birds, 4, 1))
    for epochs in (1, 64):
        w, b = sgd(birds, epochs, 10)
        assert abs(b) > np.abs(w) @ (np.abs(birds.X).max(axis=0) + 0.4)


def test_raw_features_hold_sgd_back(cancer):
    raw = data.breast_cancer()
    assert raw.X[:, raw.features.index("mean area")].max() > 2000
    assert round(raw.X[:, raw.features.index("mean smoothness")].mean(), 1) == 0.1
    assert Optimum(raw, 0.1).gap(*sgd(raw, 32)) > 1
    assert Optimum(cancer, 0.1).gap(*sgd(cancer, 32)) < 0.01


def test_closing_the_gap_changes_the_held_out_mistakes_by_one():
    train, held_out = data.breast_cancer().split(400)
    train, held_out = train.standardised(), held_out.scaled_like(train)
    gap, early, late = Optimum(train, 0.1).gap, sgd(train, 1), sgd(train, 64)
    assert round(gap(*early), 2) == 0.18
    assert gap(*late) < 0.01
    assert [np.sum(held_out.y * (held_out.X @ w + b) <= 0) for w, b in (early, late)] == [1, 0]


def test_penalising_b_leaves_a_gap_on_J(birds):
    for epochs in (32, 128):
        found = train_svm_dcd(birds.X, birds.y, 0.1, shuffles(epochs, len(birds.y)))
        assert Optimum(birds, 0.1, penalise_b=True).gap(*found) < 1e-4
        assert Optimum(birds, 0.1).gap(*found) == pytest.approx(0.015, abs=0.001)


def test_sgd_is_not_within_one_per_cent_after_128_epochs_when_C_is_one(cancer):
    found = train_svm_sgd(cancer.X, cancer.y, 1.0, shuffles(128, 569), first_step(cancer, 1.0))
    assert Optimum(cancer, 1.0).gap(*found) > 0.02


def test_the_slider_leaves_no_trace_of_the_run_before(birds):
    gaps = {0.1: {1: 0.5, 2: 0.1}, 1.0: {1: 30.0, 2: 0.0}}
    first, second = ((np.zeros(2), 1.0), 1.0, 2), ((np.array([2, -1]), -1.0), 0.1, 1)
    used = Runs(birds, gaps)
    assert used.showing(*first).png() != used.showing(*second).png()
    assert used.png() == Runs(birds, gaps).showing(*second).png()


def test_sgd_levels_off_while_nC_is_fixed(monkeypatch):
    batch, stochastic, dual = epochs_in_the_race(monkeypatch, {n: 10 / n for n in SIZES})
    assert batch == [48] * 4
    assert list(np.multiply(stochastic, SIZES)) == [1000, 2000, 3000, 3000]
    assert stochastic[-1] < 1 / 5
    assert dual == [4, 2, 2, 2]


def test_sgd_does_not_level_off_while_C_is_fixed(monkeypatch):
    batch, stochastic, dual = epochs_in_the_race(monkeypatch, dict.fromkeys(SIZES, 0.01))
    assert (stochastic, dual) == ([2, 2, 2, 3], [3, 2, 2, 2])
    assert min(batch) > 5 * max(stochastic + dual)
