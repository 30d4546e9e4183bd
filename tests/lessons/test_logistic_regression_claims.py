"""What the prose of lesson 6 says of its runs."""

import re

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from marginlab import data
from marginlab.checking.key import public_lessons
from marginlab_reference.logistic_regression import (
    log_prior,
    logistic_loss,
    map_gradient,
    map_objective,
)
from marginlab_reference.soft_svm import hinge_loss
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("06_logistic_regression")


def test_what_is_worked_by_hand():
    lesson.says("you should get about ${}$", log_prior(np.zeros(1), 1.0))
    lesson.says("Above about {}, `np.exp`", np.log(np.finfo(float).max) // 1)
    scores = np.arange(-300, 301) / 100
    groups = "{}% of them are positive. A second group shares another $x$, and {}%"
    for q in np.divide(lesson.states(groups), 100):
        best = scores[np.argmin(q * hinge_loss(scores) + (1 - q) * hinge_loss(-scores))]
        lesson.says("A score of {} in both groups", best)
    w, b = np.zeros(2), 0.0
    for phrase in ("step should reach $w = ({}, {})$, $b = {}$", "about $w = ({}, {})$, $b = {}$"):
        grad_w, grad_b = map_gradient(w, b, np.tile([2, -1], (5, 1)), -np.ones(5), 2.0)
        w, b = w - 0.1 * grad_w, b - 0.1 * grad_b
        lesson.says(phrase, *w, b)


def test_the_loss_bounds_the_mistakes_only_in_base_two_and_curves_by_at_most_a_quarter():
    m = np.arange(-500, 501) / 100
    assert np.any(logistic_loss(m) < (m <= 0))
    assert np.all(logistic_loss(m) / np.log(2) >= (m <= 0) - 1e-12)
    assert np.diff(logistic_loss(m), 2).max() / 0.01**2 == pytest.approx(0.25, abs=1e-5)


def test_the_peak_moves_right_with_sigma_and_stays_in_the_picture():
    run = lesson.run("show_beliefs", "few = ")
    X, y = run.pair.X, run.pair.y
    peaks = {
        sigma: minimize_scalar(lambda w, s=sigma: map_objective(np.array([w]), 0, X, y, s)).x
        for sigma in run.plots.slider.call_args.kwargs["sigma"]
    }
    assert list(peaks.values()) == sorted(peaks.values())
    assert max(peaks.values()) < run.ws.max()
    lesson.says(r"at $w = {}$ when $\sigma = 2$", peaks[2])
    lesson.says("$J$ is lowest at $w = {}$", peaks[2])
    assert np.all(run.few.y * (run.few.X @ [1, -1]) > 0)


def test_the_numbers_that_it_prints():
    line = "σ = %s: confidence {}%%, accuracy {}%%, loss {}"
    confidence, accuracy, loss = lesson.printed(line % 1.0)
    lesson.says("its confidence is {}%, but its accuracy is only {}%", confidence, accuracy)
    lesson.says("has a mean loss of {} on", loss)
    lesson.says("The best of our three has {}.", lesson.printed(line % 0.3)[2])
    assert lesson.printed("after 30 epochs: {}") == lesson.printed("The minimum of J: {}")


def test_no_lesson_trains_on_the_test_reviews():
    code = "\n".join(cell.source for name in public_lessons() for cell in Lesson(name).cells)
    sizes = re.findall(r"data\.reviews\((?:n_train=)?(\d*)", code)
    assert max(int(size or data.TRAINING_REVIEWS) for size in sizes) <= data.TEST_REVIEWS.start
    assert code.count("untouched_reviews") <= 1


def test_a_narrow_prior_on_the_penguins():
    def claims(run):
        narrow = run.fit(run.birds, 0.3, 30)[0]
        return {
            "the weights become smaller": np.hypot(*narrow) < np.hypot(*run.w) / 2,
        }

    lesson.holds_on_most_seeds(claims, "plots.probabilities")


def test_calibration():
    def claims(run):
        accuracy = np.array(run.printed("accuracy {}%"))
        excess = run.printed("confidence {}%") - accuracy
        return {
            r"The model with $\sigma = 1$ is overconfident": excess[2] > 3,
            r"$\sigma = 0.1$ is underconfident": excess[0] < -3,
            "is the best calibrated": np.argmin(np.abs(excess)) == 1,
            "its validation loss is lowest": np.argmin(run.printed("loss {}")) == 1,
            "about the same accuracy": np.ptp(accuracy) <= 3,
        }

    lesson.holds_on_most_seeds(claims, "plots.calibration")
