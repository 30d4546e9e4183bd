"""What the prose of lesson 1 says of its runs."""

import numpy as np
import pytest

from marginlab import data
from marginlab_reference.perceptron import perceptron_update, train_averaged_perceptron
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("01_perceptron")


def test_neither_bill_measurement_alone_splits_the_species():
    birds = data.penguins()
    adelie, gentoo = birds.X[birds.y < 0], birds.X[birds.y > 0]
    assert adelie[:, 0].max() > gentoo[:, 0].min()
    assert gentoo[:, 1].max() > adelie[:, 1].min()


def test_what_is_worked_by_hand():
    toy = lesson.run("toy = ").toy
    lesson.says("have margins {}, {} and {}.", *toy.y * (toy.X @ [1, 1] - 3))
    w, b, rows = np.zeros(2), 0, []
    for x, y in zip(toy.X, toy.y, strict=True):
        margin, (w, b) = y * (w @ x + b), perceptron_update(w, b, x, y)
        rows.append([*x, y, margin, *w, b])
    assert lesson.table("| margin before |") == rows
    w, b = train_averaged_perceptron(toy.X, toy.y, 1)
    lesson.says(r"(\frac{}3, \frac{}3)$ and $\bar b = \frac{}3$", *3 * w, 3 * b)


def test_the_numbers_that_it_prints():
    _, unseen = lesson.printed("averaged weights {}% right in training, {}%")
    lesson.says("Your averaged perceptron gets {}%", unseen)
    lesson.says("gets {} of the other {} wrong", *lesson.printed("{} of {} wrong. Target"))


def test_the_slider_has_an_update_that_makes_things_worse():
    assert np.diff(lesson.run("def show_update").mistakes).max() > 0


def test_the_weights_cycle_on_xor():
    run = lesson.run("after visiting")
    shown = [line.partition(":")[2] for line in run.output.splitlines()]
    assert (len(set(shown)), shown[:4]) == (4, shown[4:])
    assert [*run.w, run.b] == [0, 0, 0]


def test_the_penguins():
    def claims(run):
        return {
            "After the last update there are no mistakes": run.mistakes[-1] == 0,
            "it finds a line with no mistakes": run.count_mistakes(
                run.w, run.b, run.penguins.X, run.penguins.y
            )
            == 0,
        }

    lesson.holds_on_most_seeds(claims, "def show_update", "Three points:")


def test_averaging():
    def claims(run):
        last, mean = (np.abs(np.diff(counts[5:])).sum() for counts in (run.last, run.mean))
        return {
            "the averaged weights are more stable": mean < last,
            "they get nearly every penguin right": run.mean[-1] < 0.05 * len(run.y),
        }

    lesson.holds_on_most_seeds(claims, "plots.curves")


def test_the_reviews():
    def claims(run):
        (last_seen, last), (mean_seen, mean) = (
            [100 * np.mean(run.predict(*fit, p.X) == p.y) for p in (run.train, run.held_out)]
            for fit in run.learned.values()
        )
        lesson.says(
            "We train on {} IMDB reviews and measure on {}", len(run.train.y), len(run.held_out.y)
        )
        words = [run.train.features[j] for j in np.argsort(run.w)]
        return {
            "usually better than the last weights": mean > last,
            "more accurate on their training reviews": last_seen > last and mean_seen > mean,
            '"worst" is negative': "worst" in words[:12] and "excellent" in words[-12:],
        }

    lesson.holds_on_most_seeds(claims, "data.reviews")


def test_the_chart_of_words_has_a_word_that_was_cut():
    run = lesson.run("data.reviews")
    lesson.states('became "shouldn"')
    assert "shouldn" in [run.train.features[j] for j in np.argsort(run.w)[-12:]]
