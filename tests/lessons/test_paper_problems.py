"""Every boxed number in the solutions of the paper problems, worked out by the reference."""

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar

from marginlab import Infeasible
from marginlab_reference import hard_svm, kernels, margins, perceptron, sgd, soft_svm
from marginlab_reference import logistic_regression as logistic
from tests.support.lessons import Lesson

margins_of = margins.functional_margins


def vector(*numbers):
    return np.array(numbers, dtype=float)


def labelled(*rows):
    """X and y, from rows that end with their label."""
    table = np.array(rows, dtype=float)
    return table[:, :-1], table[:, -1]


def lowest(function, low, high):
    return minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-10}).x


def test_the_perceptron():
    w, b = vector(2, -1), -1
    X, y = labelled((2, 1, 1), (1, 1, 1), (1, 3, -1), (3, 2, -1))
    wrong = np.sum(perceptron.predict(w, b, X) != y)
    first = X @ w + b, margins_of(w, b, X, y), perceptron.count_mistakes(w, b, X, y), wrong

    X, y = labelled((1, 2, 1), (2, 0, -1), (0, -1, -1))
    once = perceptron.perceptron_update(np.zeros(2), 0, X[0], y[0])
    w, b, updates = perceptron.train_perceptron(X, y, 100)
    second = *once, margins_of(*once, X, y)[1], w, b, margins_of(w, b, X, y), updates
    third = [np.append(*perceptron.train_averaged_perceptron(X, y, epochs)) for epochs in (1, 2)]

    w, b, x, seen = np.zeros(2), -20, vector(1, 2), []
    while w @ x + b <= 0:
        w, b = perceptron.perceptron_update(w, b, x, 1)
        seen.append(w @ x + b)
    fourth = seen[1] - seen[0], seen, len(seen)

    X, y = labelled((1, 1, 1), (0, 0, -1), (0, 1, -1), (1, 0, -1))
    biases = np.arange(-80, 81) / 8
    good = biases[[perceptron.count_mistakes(vector(2, 3), b, X, y) == 0 for b in biases]]
    fifth = good.min() - 1 / 8, good.max() + 1 / 8
    Lesson("01_perceptron").solves(first, second, third, fourth, fifth)


def test_margins():
    w, b, x = vector(4, 3), -10, vector(4, 3)
    distances = margins.distance_to_hyperplane(w, b, np.array([x, [0, 0]]))
    first = np.linalg.norm(w), w @ x + b, distances, x - (w @ x + b) * w / (w @ w)

    X, y = labelled((4, 3, 1), (1, 4, 1), (0, 2, -1))
    given = w, b, X, y
    second = margins_of(*given), margins.geometric_margin(*given), *margins.to_canonical(*given)
    b = lowest(lambda b: -margins.geometric_margin(w, b, X, y), -30, 30)
    third = X @ w, b, margins_of(w, b, X, y).min(), margins.geometric_margin(w, b, X, y)

    X, y = labelled((2, 2, 1), (-1, 0, -1))
    rows, reference = perceptron.add_bias_feature(X), vector(-1, 2, 2)
    w, b, updates = perceptron.train_perceptron(X, y, 100)
    fourth = (
        np.linalg.norm(rows, axis=1).max(),
        margins_of(reference, 0, rows, y),
        np.linalg.norm(reference),
        margins.geometric_margin(reference, 0, rows, y),
        margins.mistake_bound(reference[1:], reference[0], X, y),
        updates,
        w,
        b,
    )

    X, y = labelled(*[(1, 1), (-1, -1)] * 2)
    fits = [margins.train_margin_perceptron(X[:n], y[:n], 2, 1)[:2] for n in (1, 2, 3)]
    fits += [margins.train_margin_perceptron(X, y, theta, 100)[:2] for theta in (2, 0)]
    (rho,) = {margins.geometric_margin(*fit, X, y) for fit in fits[-2:]}
    fifth = *(np.append(*fit) for fit in fits), rho
    Lesson("02_margins").solves(first, second, third, fourth, fifth)


def test_the_hard_svm():
    X, y = labelled((1, -1), (2, -1), (6, 1), (9, 1))
    w, b = hard_svm.train_hard_svm(X, y)
    first = X[hard_svm.support_vectors(w, b, X, y), 0], w, b, 2 / w

    X, y = labelled((1, 1, -1), (4, 5, 1))
    (w, b), alpha = hard_svm.train_hard_svm(X, y), hard_svm.solve_hard_dual(X, y)
    second = y @ X, np.sum((y @ X) ** 2) / 2, alpha[0], w, b, w @ w / 2

    X, y = labelled((0, 0, -1), (2, 0, 1), (0, 2, 1))
    (w, b), alpha = hard_svm.train_hard_svm(X, y), hard_svm.solve_hard_dual(X, y)
    assert alpha == pytest.approx([1, 0.5, 0.5])
    third = alpha @ y, w, b, margins_of(w, b, X, y)
    x = vector(3, 1)
    fourth = X @ x, alpha * y * (X @ x), hard_svm.dual_scores(alpha, b, X, y, x[None])

    new_X, new_y = labelled((3, 0, 1), (0.5, 1, 1), (1, 1, -1))

    def length_with(row):
        w, _ = hard_svm.train_hard_svm(np.vstack([X, new_X[row]]), np.append(y, new_y[row]))
        return np.linalg.norm(w)

    assert length_with(0) == pytest.approx(np.linalg.norm(w))
    assert length_with(1) > 1.1 * np.linalg.norm(w)
    with pytest.raises(Infeasible):
        length_with(2)
    Lesson("03_hard_svm").solves(first, second, third, fourth, margins_of(w, b, new_X, new_y))


def test_the_soft_svm():
    w = vector(1, -1)
    given = w, 0, *labelled((3, 1, 1), (1, 0.5, 1), (2, 1, -1), (1, 1, -1))
    slacks, mistakes = soft_svm.slacks(*given), perceptron.count_mistakes(*given)
    J = soft_svm.svm_objective(*given, 2)
    first = margins_of(*given), slacks, mistakes, w @ w / 2, slacks.sum(), J

    A, B = (vector(length**2 / 2, slack) for length, slack in [(1, 6), (3, 1)])
    second = A, B[0], brentq(lambda C: (A - B) @ [1, C], 0, 10)

    X, y = labelled((2, 1), (-2, -1))
    w, hard = soft_svm.train_soft_svm(X, y, 0.05)[0], hard_svm.train_hard_svm(X, y)[0]
    enough = hard_svm.solve_hard_dual(X, y).max()
    third = w, soft_svm.svm_objective(w, 0, X, y, 0.05), hard, enough

    shares, positive = vector(0.5, 0.3, 0.2), vector(0.1, 0.6, 0.9)
    best = shares * np.minimum(positive, 1 - positive)
    fourth = best, best.sum(), shares @ positive, shares @ positive - best.sum()

    mistakes = np.array([[9, 8, 10], [4, 6, 5], [3, 7, 5]])
    totals = mistakes.sum(axis=1)
    fifth = totals, [0.01, 0.1, 1][totals.argmin()], mistakes.size, 2 * 50
    Lesson("04_soft_svm").solves(first, second, third, fourth, fifth, [1 / (500 * 0.01)])


def test_sgd():
    one = labelled((1, 1))
    slopes = [sgd.svm_subgradient(vector(w), 0, *one, 3)[0] for w in (0, 2, 1 - 1e-9, 1 + 1e-9)]
    first = *slopes, lowest(lambda w: soft_svm.svm_objective(vector(w), 0, *one, 3), -5, 5)

    w, b = vector(1, 1), -1
    X, y = labelled((1, 2, 1), (0, 3, 1), (2, -1, -1))
    gradient = np.append(*sgd.svm_subgradient(w, b, X, y, 3))
    second = margins_of(w, b, X, y), gradient, np.append(w, b) - 0.1 * gradient

    w, third = vector(2, -1), [0.1 * 100 * 0.05]
    for x, label in [(vector(1, 1), -1), (vector(2, 1), 1)]:
        third += [label * w @ x, *sgd.svm_sgd_step(w, 0, x, label, r=0.1, C=0.05, n=100)]

    times = [brentq(lambda t, r=r: sgd.learning_rate(0.1, t) - r, 0, 1e4) for r in (0.05, 0.001)]
    fourth = times, sgd.learning_rate(10, times[1])

    X, y = labelled((1, 1, 1), (-2, 0, -1))
    (w1, b1), (w2, b2) = (sgd.train_svm_dcd(X, y, 0.25, np.arange(n)[None]) for n in (1, 2))
    squares = 1 + np.sum(X**2, axis=1)
    margin = margins_of(w1, b1, X, y)[1]
    fifth = squares[0], 1 / squares[0], b1, w1, margin, squares[1], b1 - b2, b2, w2
    Lesson("05_sgd").solves(first, second, third, fourth, fifth)


def test_logistic_regression():
    def mean_loss(score, positive):
        return logistic.logistic_loss(vector(score, -score)) @ [positive, 1 - positive]

    score = vector(1, -2) @ vector(2, 0.5) + 0.5
    first = score, logistic.sigmoid(score), mean_loss(score, 1), mean_loss(score, 0)

    score = brentq(lambda score: logistic.sigmoid(score) - 0.2, -9, 9)
    second = np.exp([score, score + np.log(2)]), logistic.sigmoid(score + np.log(2))

    b = lowest(lambda b: mean_loss(b, 30 / 40), -9, 9)
    third = logistic.sigmoid(b), b, mean_loss(b, 30 / 40)

    regularisers, log_likelihoods = vector(2**2 + 2**2, 0) / 2, vector(-5, -6.5)
    fourth = regularisers, *(regularisers - sigma**2 * log_likelihoods for sigma in (2, 1))

    q = 140 / 200
    best = lowest(lambda score: mean_loss(score, q), -9, 9)
    fifth = q, mean_loss(np.log(0.9 / 0.1), q), mean_loss(best, q)
    Lesson("06_logistic_regression").solves(first, second, third, fourth, fifth)


def test_kernels():
    X = np.array([[1.0, 2], [2, 0]])
    square, rbf = kernels.polynomial_kernel(X, X, 2, 1), kernels.rbf_kernel(X, X, 0.2)
    lengths = np.sqrt([square[0, 0], rbf[0, 0]])
    first = X[0] @ X[1], square[0, 1], np.sum((X[0] - X[1]) ** 2), rbf[0, 1], lengths

    u, v = (vector(2, 2 * x, x**2) for x in (1, 3))
    assert u @ v == kernels.polynomial_kernel(np.array([[1]]), np.array([[3]]), 2, 2).item()
    second = u, v, u @ v

    terms = np.outer([3, -2], [3, -2]) * [[4, 7], [7, 9]]
    largest = brentq(lambda k: np.linalg.eigvalsh([[4, k], [k, 9]]).min(), 0, 7)
    third = terms.ravel(), terms.sum(), largest

    X, y = labelled((0, -1), (2, 1))
    K, K_new = (kernels.polynomial_kernel(rows, X, 2, 1) for rows in (X, np.ones((1, 1))))
    once, last = (kernels.train_kernel_perceptron(K, y, epochs) for epochs in (1, 100))
    scores, new = (kernels.kernel_scores(*last, y, each) for each in (K, K_new))
    fourth = K.ravel(), *once, *last, y * scores, K_new[0], new

    K, fifth = np.array([[1, 0.5], [0.5, 1]]), []
    for C in (10, 1):
        alpha = kernels.solve_soft_dual(K, y, C)
        fifth += [alpha[0], y[0] * kernels.kernel_scores(alpha, 0, y, K)[0]]
    Lesson("07_kernels").solves(first, second, third, fourth, fifth)
