from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws, ladders
from marginlab_grader.exercises.perceptron.shared import lopsided_pair, training_edges
from marginlab_reference.perceptron import add_bias_feature, count_mistakes, train_perceptron

exercise = Exercise(
    train_perceptron,
    points=3,
    returns=("w", "b", "n_updates"),
    section="The algorithm",
    ladder=ladders.by_epochs("max_epochs"),
)


def updates_by_epoch(X: Matrix, y: Labels, epochs: int) -> list[int]:
    return list(np.diff([train_perceptron(X, y, limit)[2] for limit in range(epochs + 1)]))


def unfinished(rng: Generator, n: int, epochs: int) -> tuple[Matrix, Labels]:
    """Separable points on which one more epoch than this would still update."""
    while True:
        X, y = draws.separable(rng, n, 2, gap=0.1)
        if updates_by_epoch(X, y, epochs + 1)[-1]:
            return X, y


def with_a_lull(rng: Generator) -> tuple[Matrix, Labels]:
    """A pair on which the updates go on after an epoch that had only one."""
    while True:
        X, y = lopsided_pair(rng)
        if any(first == 1 and second for first, second in pairwise(updates_by_epoch(X, y, 6))):
            return X, y


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, (X, y), max_epochs in [
        ("a few separable points", draws.separable(rng, 3, 2), 20),
        ("more examples than features", draws.separable(rng, 12, 3), 50),
        ("more features than examples", draws.separable(rng, 4, 6), 50),
        ("a single feature, and many epochs", with_a_lull(rng), 100),
        ("a single epoch", unfinished(rng, 9, 1), 1),
        ("max_epochs ends the run early", unfinished(rng, 14, 2), 2),
    ]:
        yield Case(kind, {"X": X, "y": y, "max_epochs": max_epochs})
    # After one epoch both predictions are right, but the positive example scores exactly 0.
    x = draws.whole_numbers(rng, 2)
    tie = {"X": np.array([x, x + x[::-1] * [1, -1]]), "y": np.array([1, -1]), "max_epochs": 5}
    yield Case("an epoch that ends with a margin of exactly 0", tie, edge=True, exact=True)
    yield from training_edges(rng, "max_epochs")
    X = np.repeat(draws.decimals(rng, 1, 2), 2, axis=0)
    cancelling = {"X": X, "y": np.array([1, -1]), "max_epochs": 4}
    yield Case("updates that cancel within an epoch", cancelling, edge=True, exact=True)
    X, y = draws.overlapping(rng, 6, 2)
    yield Case("no line separates the data", {"X": X, "y": y, "max_epochs": 7}, edge=True)
    X = draws.whole_numbers(rng, 1, 1) + np.array([[0], [1], [2]])
    endless = {"X": X, "y": np.array([1, -1, 1]), "max_epochs": 300}
    yield Case("hundreds of epochs", endless, edge=True, exact=True)


exercise.slip(
    "never_starts",
    {"<= 0": "< 0"},
    "Your weights never left zero. What is y·f(x) for the first example, and should it count as "
    "a mistake?",
)
exercise.slip(
    "compares_the_prediction",
    {"y_i * (w @ x_i + b) <= 0": "predict(w, b, x_i[None])[0] != y_i"},
    "With all weights 0, a positive example is predicted right, but its margin is 0. Which of "
    "the two decides on an update?",
)
exercise.slip(
    "one_epoch_only",
    {"n_updates == updates_before": "True"},
    "These are the weights after one epoch. What must be true before the perceptron may stop?",
)
exercise.slip(
    "one_epoch_too_many",
    {"range(max_epochs)": "range(max_epochs + 1)"},
    "You are right when the last epoch has no update. "
    "With `max_epochs = 1`, how many epochs does your loop run?",
)
exercise.slip(
    "one_epoch_too_few",
    {"range(max_epochs)": "range(1, max_epochs)"},
    "Your run ends one epoch early. With `max_epochs = 1`, how many epochs does your loop run?",
)
exercise.slip(
    "limit_ignored",
    {"for _ in range(max_epochs)": "while True"},
    "Your loop continues while there are mistakes. "
    "Which argument should end it if the mistakes never stop?",
    endless=True,
)
exercise.slip(
    "count_resets",
    {"updates_before = n_updates": "updates_before = n_updates = 0"},
    "The weights are right, but you count only the updates of the last epoch. "
    "Where do you set the count to 0?",
)
exercise.slip(
    "counts_visits",
    {
        "        n_updates += 1": "        updates_before = -1\n            n_updates += 1",
        "n_updates == updates_before": "updates_before >= 0",
    },
    "The weights are right, but you count every visit. Which visits change the weights?",
)
exercise.slip(
    "bias_never_learned",
    {"w, b = perceptron_update(w, b, x_i, y_i)": "w = w + y_i * x_i"},
    "Your `b` is still 0, so the line always passes through the origin. "
    "What does an update do to `b`?",
)
exercise.slip(
    "one_update_an_epoch",
    {"n_updates += 1": "n_updates += 1\n                break"},
    "After an update you go back to the first row. Which row should come next?",
)
exercise.slip(
    "stops_when_weights_return",
    {
        "updates_before = n_updates": "before = np.append(w, b)",
        "n_updates == updates_before": "np.array_equal(before, np.append(w, b))",
    },
    "The weights are the same at the start and at the end of this epoch. "
    "Does that prove that there was no update?",
    edge=True,
)
exercise.slip(
    "stops_when_predictions_are_right",
    {"n_updates == updates_before": "np.all(predict(w, b, X) == y)"},
    "You stop once every prediction is right. Can an example be predicted correctly and still "
    "cause an update?",
    edge=True,
)

exercise.equivalent(
    "break -> continue", "An epoch with no update leaves the weights alone, and so does the next."
)


@exercise.right_answer
def with_the_dummy_feature(X: Matrix, y: Labels, max_epochs: int) -> tuple[Vector, float, int]:
    signed = add_bias_feature(X) * y[:, None]
    weights, n_updates, epoch = np.zeros(signed.shape[1]), 0, 0
    while epoch < max_epochs and count_mistakes(weights[1:], weights[0], X, y):
        for row in signed:
            if row @ weights <= 0:
                weights += row
                n_updates += 1
        epoch += 1
    return weights[1:], weights[0], n_updates


@exercise.right_answer
def with_lists(X: Matrix, y: Labels, max_epochs: int) -> tuple[list[float], int, int]:
    n, d = X.shape
    w = [0.0] * d
    updated: list[int] = []
    for visit in range(max_epochs * n):
        i = visit % n
        if y[i] * (sum(updated) + sum(w[j] * X[i, j] for j in reversed(range(d)))) <= 0:
            w = [w[j] + y[i] * X[i, j] for j in range(d)]
            updated.append(y[i])
    return w, sum(updated), len(updated)
