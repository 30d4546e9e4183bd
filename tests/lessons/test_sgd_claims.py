"""What the prose of lesson 5 says of its runs. Work is counted, never timed."""

import math

import numpy as np
import pytest

from marginlab import data, race
from marginlab.optimum import Optimum
from marginlab_reference.sgd import svm_sgd_step, svm_subgradient, train_svm_sgd
from marginlab_reference.soft_svm import slacks, svm_objective, train_soft_svm
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("05_sgd")


def test_what_is_worked_by_hand():
    run = lesson.run("def descend", "def slope")
    pair = np.array([[1], [-1]]), np.array([1, -1])
    heights = [svm_objective(np.array([w]), 0, *pair, 1) for w in run.descend([0.4] * 2)[1:]]
    lesson.says("takes it from {} to {}.", *heights)
    assert np.ptp(run.descend([0.4] * 40)[-2:]) > 0.4 > 10 * np.ptp(run.descend(run.shrinking)[-2:])
    *w, b, C = lesson.states("with $w = ({}, {})$, $b = {}$ and $C = {}$")
    grad_w, grad_b = svm_subgradient(np.array(w), b, run.toy.X, run.toy.y, C)
    lesson.says("= ({}, {})$ and $g_b = {}$", *grad_w, grad_b)
    for t, row in enumerate(lesson.table("| $t$ | $r_t$ |")):
        X, y, order = run.toy.X[: t + 1], run.toy.y[: t + 1], np.arange(t + 1)[None]
        w, b = train_svm_sgd(X, y, 1 / (t + 1), order, 0.5)
        assert row[1:5] + row[6:] == pytest.approx([run.learning_rate(0.5, t), *X[t], y[t], *w, b])


def test_the_numbers_of_its_own_run():
    assert all(gaps[-1] < 0.03 for gaps in lesson.run("J* = ").lines.values())
    gaps = lesson.run("first_steps, lengths = ").gaps[0.01]
    lesson.says("is {}% after one epoch, and {}% after eight", 100 * gaps[1], 100 * gaps[8])
    lesson.says("the gap is {}% on average", *lesson.printed("Mean gap {}%"))


def test_leaving_out_n_gives_smaller_weights_and_more_loss():
    birds = data.penguins("Chinstrap").standardised()
    X, y, n = birds.X, birds.y, len(birds.y)
    w, b = train_svm_sgd(X, y, 1 / n, race.shuffles(30, n), 0.1)
    expected = train_soft_svm(X, y, 1)
    assert Optimum(birds, 1 / n).gap(w, b) < 0.01
    assert np.linalg.norm(w) < np.linalg.norm(expected[0])
    assert slacks(w, b, X, y).sum() > slacks(*expected, X, y).sum()


def test_sgd_beside_batch_descent():
    def on_the_tumours(run):
        return {"SGD has the smaller gap": np.all(np.less(run.sgd, run.batch))}

    def on_the_penguins(run):
        gaps = [run.gap(path[-1], run.best_b) for path in run.paths.values()]
        steps = [len(path) - 1 for path in run.paths.values()]
        return {
            "Both end near the minimum": max(gaps) < 0.05,
            "three times, and SGD only once": steps == [3, run.n],
        }

    lesson.holds_on_most_seeds(on_the_tumours, "batch, sgd = ")
    lesson.holds_on_most_seeds(on_the_penguins, "plots.routes")


def test_step_sizes():
    def claims(run):
        w, b = run.runs[10, 64]
        return {
            "$r_0 = 0.01$ works well": run.gaps[0.01][8] < 0.01,
            "The two smaller values are much slower": run.gaps[1e-5][8] > run.gaps[1e-4][8] > 0.1,
            "even after 64 epochs": abs(b) > np.abs(w) @ (np.abs(run.birds.X).max(0) + 0.4),
        }

    lesson.holds_on_most_seeds(claims, "first_steps, lengths = ")


def test_dual_coordinate_descent():
    def claims(run):
        own, on_J = (goal.gap(*run.found[-1]) for goal in run.goals.values())
        (stuck,) = lesson.states("stays at about {}%")
        return {"falls quickly": own < 0.001, "stays at about": abs(100 * on_J - stuck) < 0.3}

    lesson.holds_on_most_seeds(claims, "goals = ")


def test_the_cost_of_more_data(monkeypatch):
    monkeypatch.setattr(race, "PATIENCE", math.inf)
    monkeypatch.setattr(race, "SHORTEST_TIMING", 0)

    def claims(run):
        batch, sgd = ([c.visits for c in run.results[m].values()] for m in (race.BATCH, race.SGD))
        n = run.sizes[-1]
        learners = run.train_svm_gd, run.train_svm_sgd, run.train_svm_dcd
        with_more_C = race.run({n: 100 / n}, *learners, run.r0s)[race.SGD][n]
        return {
            "batch descent needs very few steps": np.divide(batch, run.sizes).max() <= 6,
            "or a few times more": sgd[-1] <= 8 * sgd[0],
            "before it has seen every example": sgd[-1] < n,
            "so SGD needs more visits": with_more_C.visits > sgd[-1],
        }

    lesson.holds_on_most_seeds(claims, "10 / n for n in sizes")


def test_the_first_step_changes_only_an_average_margin_by_about_one():
    cancer = data.breast_cancer().standardised()
    r0, n = race.first_step(cancer, 0.1), len(cancer.y)
    changes = []
    for x, y in zip(cancer.X, cancer.y, strict=True):
        w, b = svm_sgd_step(np.zeros(len(x)), 0.0, x, y, r0, 0.1, n)
        changes.append(y * (w @ x + b))
    lesson.says("changes its margin by about {} or less", np.mean(changes))
    lesson.states("can have a much larger change")
    assert max(changes) > 10
