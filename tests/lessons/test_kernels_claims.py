"""What the prose of lesson 7 says of its runs."""

import numpy as np
import pytest

from marginlab import Infeasible
from marginlab_reference.hard_svm import train_hard_svm
from marginlab_reference.kernels import (
    kernel_scores,
    polynomial_kernel,
    rbf_kernel,
    solve_soft_dual,
    train_kernel_perceptron,
)
from tests.support.lessons import Lesson

pytestmark = pytest.mark.slow

lesson = Lesson("07_kernels")


def test_what_is_worked_by_hand():
    xor = lesson.run("xor = ").xor
    K, K_new = (polynomial_kernel(X, xor.X, 2, 1) for X in (xor.X, np.array([[2, 2]])))
    lesson.says("has kernel values {}, {}, {} and {} with", *K_new[0])
    lesson.says("/8 = {}$", *kernel_scores(np.full(4, 1 / 8), 0, xor.y, K_new))
    lesson.says("it has fallen to {}.", rbf_kernel(np.zeros((1, 1)), np.full((1, 1), 0.5), 4)[0, 0])
    alpha, b, rows = np.zeros(4), 0, []
    for i in range(4):
        score = kernel_scores(alpha, b, xor.y, K)[i]
        alpha[: i + 1], b = train_kernel_perceptron(K[: i + 1, : i + 1], xor.y[: i + 1], 1)
        rows.append([*xor.X[i], xor.y[i], score, *alpha, b])
    assert lesson.table("| score before |") == rows
    (margin,) = set(xor.y * kernel_scores(alpha, b, xor.y, K))
    lesson.says("every margin is {}, so", margin)
    for n, gigabytes in lesson.table("| Gram matrix, in GB |"):
        assert gigabytes == pytest.approx(8 * n**2 / 1e9)


def test_every_setting_on_show_meets_the_contract_of_bias_from_dual():
    run = lesson.run("def show_svm")
    found = [
        (solve_soft_dual(rbf_kernel(run.island.X, run.island.X, gamma), run.island.y, C), C)
        for gamma in run.gammas
        for C in run.Cs
    ]
    found += [(alpha, C) for (_, C), (alpha, _) in lesson.run("on_val, on_test").fits.items()]
    assert all(np.any(np.abs(alpha / C - 0.5) < 0.49) for alpha, C in found)


def test_no_ellipse_separates_the_island():
    run = lesson.run("def phi", "plots.examples(island)")
    with pytest.raises(Infeasible):
        train_hard_svm(np.array([run.phi(x) for x in run.island.X]), run.island.y)


def test_the_island():
    def claims(run):
        def shown(gamma, C):
            run.show_svm(gamma, C)
            title = run.plots.fit.call_args.args[-1]
            return run.printed("{} support vectors. Wrong: {}% in training, {}%", title)

        linear, quadratic, _ = run.wrong.values()
        fair, sharp, blunt, better = shown(1, 1), shown(30, 1), shown(0.03, 1), shown(0.03, 30)
        return {
            "A line cannot fit these data": linear > 25,
            "which is the right shape": quadratic < linear,
            "so the perceptron does not stop": quadratic > 0,
            "nearly every example is a support vector": fair[0] < 70 and sharp[0] > 90,
            "the SVM underfits": blunt[1] > 2 * fair[1] and blunt[2] > fair[2],
            "it is better in training and worse on new points": sharp[1] <= fair[1]
            and sharp[2] > fair[2],
            "reduces the error again": better[2] < blunt[2],
        }

    lesson.holds_on_most_seeds(claims, "def show_svm", "def perceptron_with")


def test_the_digits_and_the_reviews():
    def claims(run):
        counts = len(run.gammas), len(run.Cs), len(run.settings["RBF"])
        lesson.says(r"{} values of $\gamma$ and {} values of $C$, and try all {} pairs", *counts)
        lesson.says("we also try {} values", len(run.settings["linear"]))
        by_gamma = [max(run.on_val[gamma, C] for C in run.Cs) for gamma in run.gammas]
        digits = 100 * (run.on_test["RBF"] - run.on_test["linear"])
        return {
            "neither the smallest nor the largest": 0 < np.argmax(by_gamma) < len(by_gamma) - 1,
            "clearly better than the linear kernel": digits > 4,
            "hundreds of dot products": run.cost >= 200,
        }

    lesson.holds_on_most_seeds(claims, "on_val, on_test", "on_reviews = ")


def test_a_very_large_gamma():
    def claims(run):
        X, y, unseen = run.island.X, run.island.y, run.unseen
        K, K_new = rbf_kernel(X, X, 1000), rbf_kernel(unseen.X, X, 1000)
        alpha, b = train_kernel_perceptron(K, y, 100)
        labels = np.where(kernel_scores(alpha, b, y, K_new) >= 0, 1, -1)
        nearest, guessing = y[K_new.argmax(axis=1)], max(np.mean(unseen.y == c) for c in (-1, 1))
        svm_alpha, svm_b = run.train_svm(K, y, 10.0)
        svm_scores = kernel_scores(svm_alpha, svm_b, y, K_new)
        return {
            "nearly all new points get the same label": abs(svm_b) < 1e-3
            or np.mean(svm_scores * svm_b > 0) > 0.9,
            "often ends with $b$ exactly 0": b == 0,
            "nearest training point usually decides": np.mean(labels == nearest) > 0.9,
            "the accuracy can be much better": np.mean(labels == unseen.y) > guessing + 0.05,
        }

    lesson.holds_on_most_seeds(claims, "def show_svm")


def test_the_score_crosses_minus_one_again_far_from_the_examples():
    run = lesson.run("def show_svm")
    X, y = run.island.X, run.island.y
    alpha, b = run.train_svm(rbf_kernel(X, X, 1.0), y, 1.0)
    outwards = np.outer([1.6, 2.15, 10], [-1, -1])
    inside, corner, far = kernel_scores(alpha, b, y, rbf_kernel(outwards, X, 1.0))
    lesson.states("the extra dashed curves in the corners")
    assert inside < -1 < corner < far == pytest.approx(b)


def test_the_reviews_in_its_own_run():
    lesson.states("In this run, the two accuracies are close")
    linear, rbf = (lesson.printed(f"{name} {{}}% right; dot")[0] for name in ("linear", "RBF"))
    assert abs(rbf - linear) < 2
