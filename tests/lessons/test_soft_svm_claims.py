"""What the prose of lesson 4 says of its runs."""

import numpy as np
import pytest
from scipy.stats import norm

from marginlab import data
from marginlab.descent import clouds
from marginlab_grader.exercises.soft_svm.shared import optimal_biases
from marginlab_reference.hard_svm import train_hard_svm
from marginlab_reference.soft_svm import hinge_loss, slacks, train_soft_svm, zero_one_loss
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("04_soft_svm")


def mistakes(w, examples, training):
    """The number of mistakes, which must be the same for every optimal b, with room to spare."""
    low, high = optimal_biases(w, training.X, training.y)
    (count,) = {
        int(np.sum(slacks(w, b, examples.X, examples.y) >= 1)) for b in (low - 1e-4, high + 1e-4)
    }
    return count


def test_the_outlier():
    run = lesson.run("soft_before, soft_after = ", "penguins, outlier = ")
    more = data.Dataset(run.X, run.y)
    for given, birds in [(run.before, run.penguins), (run.after, more)]:
        assert np.append(*given) == pytest.approx(np.append(*train_hard_svm(birds.X, birds.y)))
    lesson.says("One example in {} has turned the boundary, and reduced the band", len(run.y))
    assert np.hypot(*run.before[0]) / np.hypot(*run.after[0]) == pytest.approx(1 / 3, abs=0.01)
    (before, _), (w, b) = run.soft_before, run.soft_after
    assert abs(np.degrees(np.arctan2(*w) - np.arctan2(*before))) < 2
    assert slacks(w, b, run.X, run.y)[-1] > 1
    assert mistakes(w, run.penguins, more) == 1


def test_the_table_of_six_points():
    toy = lesson.run("toy = ").toy
    w, b = np.array([0.5, 0.5]), -2
    f = toy.X @ w + b
    rows = np.column_stack([toy.X, toy.y, f, toy.y * f, slacks(w, b, toy.X, toy.y)])
    assert lesson.table("| score | margin | slack |") == rows.tolist()


@pytest.mark.parametrize("C", [0.1, 0.25, 0.4, 0.7, 3.0])
def test_the_two_points_that_are_solved_by_hand(C):
    X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    w, _ = train_soft_svm(X, y, C)
    assert w == pytest.approx([min(2 * C, 1)], abs=1e-6)
    assert optimal_biases(w, X, y) == pytest.approx((w[0] - 1, 1 - w[0]), abs=1e-6)


def test_what_the_slider_shows():
    run = lesson.run("show_band")
    C, width = lesson.states("At $C = {}$ the band is {} mm")
    assert width == round(2 / np.linalg.norm(run.fits[C][0]), 1)
    fewer, small, more, large = lesson.states("go from {} at $C = {}$ to {} at $C = {}$")
    assert [mistakes(run.fits[C][0], run.birds, run.birds) for C in (small, large)] == [fewer, more]


def test_the_model_answer_has_less_slack_and_more_mistakes():
    *first, total = lesson.states("margins $({}, {}, {})$ give a total slack of {} with one")
    *second, less = lesson.states("while $({}, {}, {})$ give {} with two")
    margins = np.array([first, second])
    assert hinge_loss(margins).sum(axis=1) == pytest.approx([total, less])
    assert list(zero_one_loss(margins).sum(axis=1)) == [1, 2]


def test_the_irreducible_error_of_the_simulated_data():
    # Along the line through the centres, the classes are N(−1, 1) and N(1, 1).
    positive, cuts = norm.sf(0.25), np.linspace(-1, 1, 2001)
    errors = positive * norm.cdf(cuts - 1) + (1 - positive) * norm.sf(cuts + 1)
    lesson.says("irreducible error, which is {}%", 100 * errors.min())
    assert f"irreducible={errors.min():.3f}" in "".join(cell.source for cell in lesson.cells)
    lesson.says("and {}% positive examples", 100 * positive)
    many = clouds(200_000)
    scores = many.X.sum(axis=1) / np.sqrt(many.X.shape[1]) - cuts[errors.argmin()]
    assert np.mean(many.y * scores <= 0) == pytest.approx(errors.min(), abs=0.003)


def test_the_learning_curves():
    irreducible = lesson.states("irreducible error, which is {}%")[0] / 100

    def claims(run):
        strong, medium, weak = (np.mean(each, axis=0) for each in run.curves.values())
        differences = weak[:, 1] - weak[:, 0]
        _, with_C_fixed = run.error_rates(0.3 / run.sizes[0] * 2560, 2560, seed=0)
        return {
            "both curves end far above": strong[-1].min() > 2 * irreducible,
            "is far above the training error": differences[0] > 0.2,
            "more data reduce it": differences[-1] < 0.03,
            "for almost every example": abs(strong[-1, 1] - np.mean(run.simulated.y > 0)) < 0.02,
            "has less variance than the weak panel": medium[0, 1] < weak[0, 1],
            "its bias would disappear": with_C_fixed < irreducible + 0.03,
            "both curves end near": np.ptp([*medium[-1], *weak[-1], irreducible]) < 0.03,
        }

    lesson.holds_on_most_seeds(claims, "learning_curves")


def test_choosing_C():
    def claims(run):
        smallest, chosen = (run.error_rate(C, run.train) for C in (run.Cs[0], run.chosen))
        return {
            "With the smallest $C$, the SVM underfits": smallest > chosen + 0.03,
            "the SVM makes no training mistakes": run.error_rate(run.Cs[-1], run.train) == 0,
            "it still makes validation mistakes": run.error_rate(run.Cs[-1], run.val) > 0,
        }

    lesson.holds_on_most_seeds(claims, "chosen = select_C")


def test_other_losses_and_regularisers():
    def claims(run):
        words, accuracies = np.transpose(list(run.results.values()))
        return {
            "The three accuracies are similar": np.ptp(accuracies) < 0.04,
            "uses far fewer words": words[2] < words[:2].min() / 2,
        }

    lesson.holds_on_most_seeds(claims, "results = ")


def test_the_surprises_in_its_own_figures():
    run = lesson.run("learning_curves", "chosen = select_C")
    lesson.states("the held-out error can even rise")
    held_out = np.array(run.curves["strong: nC = 0.3"])[:, :, 1]
    assert held_out[:, 1].mean() < held_out[:, -1].mean() - 0.02
    n = run.sizes[1]
    for seed in np.flatnonzero(held_out[:, 1] < 0.3):
        assert abs(run.simulated.shuffled(seed).split(n)[0].y.mean()) <= 0.1
    lesson.states("its training error is even above its validation error")
    assert run.error_rate(run.Cs[0], run.train) > run.error_rate(run.Cs[0], run.val)


def test_a_far_outlier_turns_the_soft_svm():
    lesson.states("very far away can still turn the boundary a lot")
    birds = data.penguins()
    before, _ = train_soft_svm(birds.X, birds.y, 1)
    after, _ = train_soft_svm(np.vstack([birds.X, [420, 15.5]]), np.append(birds.y, -1), 1)
    assert abs(np.degrees(np.arctan2(*after) - np.arctan2(*before))) > 20
