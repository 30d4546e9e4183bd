"""What the prose of lesson 3 says of its runs."""

import numpy as np
import pytest

from marginlab import Infeasible, data
from marginlab_reference.hard_svm import solve_hard_dual, support_vectors, train_hard_svm
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("03_hard_svm")
penguins = data.penguins()
X, y = penguins.X, penguins.y


def width(w):
    return 2 / np.linalg.norm(w)


def with_an_adelie(depth):
    return np.vstack([X, [*lesson.states("Keep the length at {} mm"), depth]]), np.append(y, -1)


def test_what_is_worked_by_hand():
    toy = lesson.run("toy = ").toy
    w, b = train_hard_svm(toy.X, toy.y)
    m, alpha = toy.y * (toy.X @ w + b), solve_hard_dual(toy.X, toy.y)
    lesson.says("gets a margin of {}, so", m[1])
    rows = np.column_stack([toy.X, alpha, m, m - 1])
    assert lesson.table("| multiplier $") == pytest.approx(rows, abs=1e-8)
    line = np.array([[0], [1], [3], [4]]), np.array([-1, -1, 1, 1])
    w, b = train_hard_svm(*line)
    lesson.says("the star at $w = {}$, $b = {}$", *w, b)


def test_the_numbers_that_it_prints():
    *_, margin = lesson.printed("Penguins w = [ {} {}], b = {}, 1/‖w‖ = {}")
    lesson.says("the nearest examples are {} mm from", margin)
    lesson.says("its geometric margin is only {}.", *lesson.printed("569 rows: 1/‖w‖ = {},"))
    lesson.says("Only the {} tumours that are nearest", *lesson.printed(", {} support vectors"))
    for shift in ("[0, 0]", "[-10, 0]"):
        free, penalised = lesson.printed(f"{shift}: width {{}} with b free, {{}} with")
        assert penalised < free
    assert lesson.printed("from w: [{} {} {}]") == lesson.printed("from two rows: [{} {} {}]")


def test_two_penguins_decide_everything():
    lesson.says("one of the {} penguins", len(y))
    rows = support_vectors(*train_hard_svm(X, y), X, y)
    assert list(np.flatnonzero(solve_hard_dual(X, y) > 1e-9)) == list(rows)
    assert sorted(y[rows]) == [-1, 1]


def test_moving_an_adelie():
    w, b = train_hard_svm(X, y)
    (clear,) = lesson.states("At depths of {} mm and more")
    (closed,) = lesson.states("At {} mm, no line")
    for depth in np.arange(clear, 20.25, 0.25):
        assert np.append(*train_hard_svm(*with_an_adelie(depth))) == pytest.approx([*w, b])
    for depth in np.arange(closed + 0.25, clear, 0.25):
        assert width(train_hard_svm(*with_an_adelie(depth))[0]) < width(w) - 1e-6
    with pytest.raises(Infeasible):
        train_hard_svm(*with_an_adelie(closed))


def test_a_deleted_penguin_can_matter_later():
    kept = [*support_vectors(*train_hard_svm(X, y), X, y), len(y)]
    more_X, more_y = with_an_adelie(*lesson.states("such as {} mm"))
    w, b = train_hard_svm(more_X[kept], more_y[kept])
    assert (y * (X @ w + b)).min() < 0.9


def test_the_tumours():
    def claims(run):
        return {"it still makes mistakes on new tumours": run.wrong > 0}

    lesson.holds_on_most_seeds(claims, "cancer = ")
