"""The yardstick and the race that lesson 5 is given."""

import itertools
import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from marginlab import data, race
from marginlab.optimum import Optimum
from marginlab.plots.sgd import costs
from marginlab_grader.exercises import exercises_of
from marginlab_reference.sgd import train_svm_dcd, train_svm_gd, train_svm_sgd
from marginlab_reference.soft_svm import svm_objective, train_soft_svm


def other_answer(exercise, name):
    exercise = exercises_of("05_sgd")[exercise]
    return exercise.compile(exercise.right_answers[name])


@pytest.mark.parametrize(("C", "value"), [(0.01, 0.869346), (0.1, 4.347341), (1, 26.525455)])
def test_the_known_optima(C, value):
    assert Optimum(data.breast_cancer().standardised(), C).value == pytest.approx(value, abs=1e-6)


def test_the_optimum_on_raw_features_is_the_primals():
    raw = data.breast_cancer()
    primal = svm_objective(*train_soft_svm(raw.X, raw.y, 0.1), raw.X, raw.y, 0.1)
    assert Optimum(raw, 0.1).value == pytest.approx(primal, rel=1e-5)


@pytest.mark.parametrize("penalise_b", [False, True])
def test_the_excess_is_the_objective_less_its_minimum(penalise_b):
    birds, rng = data.penguins("Chinstrap").standardised(), np.random.default_rng(0)
    optimum = Optimum(birds, 0.3, penalise_b)
    for *w, b in rng.normal(size=(20, 3)) * np.logspace(-1, 2, 20)[:, None]:
        J = svm_objective(np.array(w), b, birds.X, birds.y, 0.3) + penalise_b * b**2 / 2
        assert optimum.excess(w, b) == pytest.approx(J - optimum.value)
        assert optimum.gap(w, b) == pytest.approx(J / optimum.value - 1)


def test_the_optimum_names_bad_input():
    birds = data.penguins("Chinstrap").standardised()
    with pytest.raises(ValueError, match="C must be"):
        Optimum(birds, 0)
    with pytest.raises(ValueError, match="both labels"):
        Optimum(birds.rows(birds.y > 0), 1)
    with pytest.raises(ValueError, match="2 weights"):
        Optimum(birds, 1).gap([1, 2, 3], 0)


def test_part_of_an_epoch_is_the_start_of_the_whole_run():
    examples, visited = race.clouds(600), []
    C, r0 = 0.02, 0.01

    def spy(X, y, C, orders, r0):
        visited.append((X[orders.ravel()], len(y) * C))
        return train_svm_sgd(X, y, C, orders, r0)

    trials = race._sgd_trials(spy, examples, C, [r0], seed=1)
    for expected in (500, 600):
        visits, train = next(trials)
        train()
        assert visits == expected
    (part, part_nC), (whole, whole_nC) = visited
    assert np.array_equal(part, whole[:500])
    assert part_nC == pytest.approx(whole_nC)


@pytest.mark.parametrize("needs", list(itertools.product([1, 2, 3], repeat=3)))
def test_the_cost_is_the_median_of_three_orders(monkeypatch, needs):
    monkeypatch.setattr(race, "SHORTEST_TIMING", 0)
    goal = SimpleNamespace(gap=lambda visits, needed: float(visits < needed))
    searches = [[(v, partial(tuple, (v, needed))) for v in (1, 2, 3)] for needed in needs]
    assert race._median_cost(searches, goal, math.inf).visits == np.median(needs)


@pytest.mark.slow
def test_answers_that_return_lists_make_the_same_visits(monkeypatch):
    monkeypatch.setattr(race, "PATIENCE", math.inf)
    ours = race.run({100: 0.05}, train_svm_gd, train_svm_sgd, train_svm_dcd)
    theirs = race.run(
        {100: 0.05},
        other_answer("train_svm_gd", "shrink_and_add"),
        other_answer("train_svm_sgd", "with_lists_and_the_steep_side"),
        other_answer("train_svm_dcd", "with_lists"),
    )
    assert [row[100].visits for row in theirs.values()] == [r[100].visits for r in ours.values()]


def test_batch_descent_and_sgd_try_the_same_first_steps_and_the_best_counts(monkeypatch):
    monkeypatch.setattr(race, "PATIENCE", math.inf)

    def visits(*first_steps):
        results = race.run({100: 0.05}, train_svm_gd, train_svm_sgd, train_svm_dcd, first_steps)
        return np.array([results[method][100].visits for method in (race.BATCH, race.SGD)])

    assert np.all(visits(1e-9, 0.03, 1e-8) == visits(0.03))


def test_wrong_learners_and_one_with_a_square_matrix_give_up(monkeypatch):
    monkeypatch.setattr(race, "PATIENCE", math.inf)
    results = race.run(
        {100: 0.05, 1200: 0.01},
        lambda X, *rest: (np.zeros(X.shape[1]), 0.0),
        lambda X, *rest: (np.full(X.shape[1], np.nan), np.inf),
        other_answer("train_svm_dcd", "from_inner_products"),
    )
    assert [list(row) for row in results.values()] == [[100, 1200], [], [], [100]]
    assert race.table(results).count("gave up") == 5
    assert [text.get_text().endswith("(gave up)") for text in costs(results).legends[0].texts] == [
        *[True] * 3,
        *[False] * 2,
    ]


def test_a_slow_learner_runs_out_of_patience(monkeypatch):
    clock, real = [0.0], race.time.process_time
    monkeypatch.setattr(race.time, "process_time", lambda: real() + clock[0])

    def slow(*arguments):
        clock[0] += race.PATIENCE / 3
        return train_svm_gd(*arguments)

    results = race.run({100: 0.05}, slow, train_svm_sgd, train_svm_dcd)
    assert [method for method, row in results.items() if not row] == [race.BATCH]
