"""What the prose of lesson 2 says of its runs."""

from itertools import product

import numpy as np
import pytest

from marginlab import data
from marginlab_reference.hard_svm import train_hard_svm
from marginlab_reference.margins import (
    functional_margins,
    geometric_margin,
    mistake_bound,
    to_canonical,
    train_margin_perceptron,
)
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("02_margins")
X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])


def test_what_is_worked_by_hand():
    *w, b = lesson.states("Our example $w = ({}, {})$, $b = {}$")
    lesson.says("has functional margins {}, {} and {}.", *functional_margins(w, b, X, y))
    w, b = to_canonical(np.array(w), b, X, y)
    margins = functional_margins(w, b, X, y)
    lesson.says("form is $w = ({}, {})$, $b = {}$, with margins {}, {} and {}.", *w, b, *margins)
    lesson.says("/ 4 = {}$. In lesson 1", mistake_bound(np.ones(2), -4, X, y))
    lesson.says("the perceptron needed {} updates", train_margin_perceptron(X, y, 0, 100)[2])
    (theta,) = lesson.states(r"three points with $\theta = {}$")
    w, b, rows = np.zeros(2), 0, []
    for row in range(3):
        margin = functional_margins(w, b, X, y)[row]
        w, b, _ = train_margin_perceptron(X[: row + 1], y[: row + 1], theta, 1)
        rows.append([*X[row], y[row], margin, *w, b])
    assert lesson.table("| $m$ before |") == rows


def test_the_sliders_come_near_the_widest_margin():
    slider = lesson.run("show_line").plots.slider.call_args.kwargs
    widest = max(
        geometric_margin(np.array([np.cos(angle), np.sin(angle)]), -offset, X, y)
        for angle, offset in product(np.radians(slider["angle"]), slider["offset"])
    )
    assert 0 < np.sqrt(2) - widest < lesson.states("You should get within {} of")[0]


def test_the_numbers_of_its_own_run():
    run = lesson.run("Narrowest", "bounds = ")
    lesson.says("gets all {} penguins right", len(run.birds.y))
    lesson.says("about {} times as wide", max(run.rhos) / min(run.rhos))
    lesson.says("move by at least {} mm", max(run.rhos))
    assert min(run.bounds) > 1000
    birds = data.penguins()
    widest = 1 / np.linalg.norm(train_hard_svm(birds.X, birds.y)[0])
    lesson.says("close to {} mm, which is the widest margin", widest)
    radius = np.ptp(birds.X[:, 0]) / 2  # no smaller ball holds them
    assert (radius / widest) ** 2 > lesson.states("it is over {}, even with")[0]
    counts = [lesson.printed(f"above {least} mm: {{}}")[0] for least in (0, 1)]
    lesson.says("finds {} labellings, and only {} of them", *counts)
    false, real, made = lesson.printed("feature: {} the mistake bound: {} updates made: {}")
    assert false < made <= real


def test_the_ten_lines():
    def claims(run):
        *_, updates = train_margin_perceptron(run.mixed.X, run.mixed.y, 0, 1000)
        return {
            "Every one of these lines gets all": min(run.rhos) > 0,
            "usually causes 10 updates or fewer": updates <= 10,
        }

    lesson.holds_on_most_seeds(claims, "Narrowest")


def test_what_a_threshold_does():
    def claims(run):
        return {
            "Usually yes, up to a limit": np.all(np.diff(run.rhos.mean(axis=0)[::2]) > 0),
            "every order ends close to": run.rhos[:, -1].min() > 0.36,
            "about 500 updates": np.abs(run.updates[:, -1] - 500).max() < 50,
        }

    lesson.holds_on_most_seeds(claims, "thresholds = ")


def test_training_on_samples():
    def claims(run):
        plain, wide = run.errors.values()
        spread = [np.std([np.arctan2(w[1], w[0]) for w, _ in each]) for each in run.panels.values()]
        return {
            "more similar to each other": spread[1] < spread[0],
            "fewer than half as many mistakes": wide.mean() < plain.mean() / 2,
            "for some samples, the ordinary perceptron is better": np.any(plain < wide),
        }

    lesson.holds_on_most_seeds(claims, "panels, errors = ")


def test_a_bad_order_stays_far_below_the_bound():
    bad_order = "np.arange(len(birds.y))", 'np.argsort(np.abs(birds.X[:, 1]), kind="stable")'
    updates = lesson.run("each_once = ", edit=bad_order).n_updates
    lesson.states("still far below the mistake bound")
    assert 12 <= updates < min(lesson.run("bounds = ").bounds) / 50
