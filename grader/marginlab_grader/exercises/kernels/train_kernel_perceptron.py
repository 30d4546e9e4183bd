from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises import draws, ladders
from marginlab_reference.kernels import kernel_scores, train_kernel_perceptron

exercise = Exercise(
    train_kernel_perceptron,
    points=3,
    returns=("alpha", "b"),
    section="The kernel perceptron",
    ladder=ladders.by_epochs("max_epochs", gram=True),
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    # The first margin is always a tie, so every kernel value is a whole number or a quarter.
    for kind, n, degree, epochs in [
        ("three examples, one epoch", 3, 1, 1),
        ("a quadratic kernel", 6, 2, 30),
        ("a linear kernel, stopped early", 8, 1, 3),
        ("many examples", 14, 2, 5),
    ]:
        X, y = draws.whole_numbers(rng, n, 2, most=3) / 2, draws.labels(rng, n)
        K = (X @ X.T) ** degree * 4 ** (degree - 1)
        yield Case(kind, {"K": K, "y": y, "max_epochs": epochs}, exact=True)
    X, y = draws.whole_numbers(rng, 6, 1), draws.labels(rng, 6)
    K = X @ X.T
    late, later = (train_kernel_perceptron(K, y, epochs)[0] for epochs in (11, 12))
    if np.array_equal(late, later):
        raise Redraw("a line separates the examples")
    yield Case("no separator", {"K": K, "y": y, "max_epochs": 12}, exact=True)
    X, y = draws.whole_numbers(rng, 5, 2).astype(int), draws.labels(rng, 5)
    yield Case("an integer array", {"K": X @ X.T, "y": y, "max_epochs": 4}, edge=True, exact=True)


exercise.slip(
    "strict_test",
    {"<= 0": "< 0"},
    "Your α never left zero. What is the first example's margin, and is that a mistake?",
)
exercise.slip(
    "signed_counts",
    {"(alpha * y)": "alpha", "+= 1": "+= y[i]"},
    "Some of your α are negative. Should α only count the updates, or include the label too?",
)
exercise.slip(
    "labels_left_out_of_the_score",
    {"(alpha * y)": "alpha"},
    "Your score treats every example as positive. What sign should a negative example's term have?",
)
exercise.slip(
    "bias_never_updated", {"b += y[i]": "pass"}, "Your b stays 0. What does an update do to it?"
)
exercise.slip(
    "bias_left_out_of_the_score",
    {" + b) <=": ") <="},
    "You update b, but does your test for a mistake use it?",
)
exercise.slip(
    "bias_counts_the_updates",
    {"b += y[i]": "b += 1"},
    "Your b only ever rises. Which way should a mistake on a negative example move it?",
)
exercise.slip(
    "alpha_set_to_one",
    {"alpha[i] += 1": "alpha[i] = 1"},
    "None of your α is above 1. What if the same example is a mistake twice?",
)
exercise.slip(
    "one_epoch_only",
    {"range(max_epochs)": "range(1)"},
    "You stop after the first epoch. When should training stop?",
)
exercise.slip(
    "one_epoch_too_many",
    {"range(max_epochs)": "range(max_epochs + 1)"},
    "Count your epochs on data that are not separable. Are there max_epochs of them?",
)
exercise.slip(
    "scores_once_an_epoch",
    {
        "updated = False": "updated, f = False, K @ (alpha * y) + b",
        "(K[i] @ (alpha * y) + b)": "f[i]",
    },
    "You compute the scores only once in each epoch. "
    "What does an update do to the scores of later examples?",
)
TEST = "if y[i] * (K[i] @ (alpha * y) + b) <= 0:"
exercise.equivalent(f"{TEST} -> {TEST.replace('a * y', 'a / y')}", "A label is its own reciprocal.")
exercise.equivalent("updated = False -> updated = True", "It only removes the early stop.")
exercise.equivalent("break -> continue", "After an epoch with no update, no later epoch has one.")


@exercise.right_answer
def with_running_scores(K: Matrix, y: Labels, max_epochs: int) -> tuple[list[int], int]:
    counts, scores = [0] * len(y), np.zeros(len(y))
    for _ in range(max_epochs):
        for i, label in enumerate(y):
            if label * scores[i] <= 0:
                counts[i] += 1
                scores += label * (K[:, i] + 1)
    return counts, int(np.dot(counts, y))


@exercise.right_answer
def with_the_earlier_answer(K: Matrix, y: Labels, max_epochs: int) -> tuple[Vector, float]:
    alpha, b, epoch, changed = np.zeros(len(y), dtype=int), 0, 0, True
    while changed and epoch < max_epochs:
        epoch, changed = epoch + 1, False
        for i in range(len(y)):
            if y[i] * kernel_scores(alpha, b, y, K[i : i + 1])[0] <= 0:
                alpha[i], b, changed = alpha[i] + 1, b + y[i], True
    return alpha, b
