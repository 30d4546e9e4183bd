from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws, ladders
from marginlab_grader.exercises.perceptron.shared import lopsided_pair, training_edges
from marginlab_reference.perceptron import perceptron_update, train_averaged_perceptron

exercise = Exercise(
    train_averaged_perceptron,
    points=3,
    returns=("w", "b"),
    section="Averaging",
    ladder=ladders.by_epochs("epochs"),
)

ADD_TO_SUMS = "w_sum, b_sum = w_sum + w, b_sum + b"
UPDATE = "w, b = perceptron_update(w, b, x_i, y_i)"


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, (X, y), epochs in [
        ("a few points, for two epochs", draws.separable(rng, 3, 2), 2),
        ("a single epoch", draws.overlapping(rng, 7, 2), 1),
        ("no hyperplane separates the data", draws.overlapping(rng, 10, 3), 4),
        ("more features than examples", draws.separable(rng, 4, 6), 3),
        ("epochs go on after the last update", draws.separable(rng, 5, 2, gap=1), 12),
    ]:
        yield Case(kind, {"X": X, "y": y, "epochs": epochs})
    X, y = draws.overlapping(rng, 5, 1)
    yield Case("a single feature", {"X": X, "y": y, "epochs": 2}, edge=True)
    yield from training_edges(rng, "epochs")
    X, y = lopsided_pair(rng)
    yield Case("hundreds of epochs", {"X": X, "y": y, "epochs": 300}, edge=True)


exercise.slip(
    "last_weights",
    {"w_sum / visits, b_sum / visits": "w, b"},
    "These are the weights after the last visit. Where do you use the earlier weights?",
)
exercise.slip(
    "sum_for_mean",
    {"epochs * len(X)": "1"},
    "Your line is the right one, but its weights are too large. How does a sum become a mean?",
)
exercise.slip(
    "divides_by_n",
    {"epochs * len(X)": "len(X)"},
    "You are right for one epoch only. How many weight vectors went into your sum?",
)
exercise.slip(
    "divides_by_epochs",
    {"epochs * len(X)": "epochs"},
    "Your weights are n times too large. How many times in an epoch do you add to the sum?",
)
exercise.slip(
    "counts_the_start",
    {"epochs * len(X)": "epochs * len(X) + 1"},
    "You divide by one more than the number of visits. Should the starting weights be in the mean?",
)
exercise.slip(
    "adds_before_updating",
    {f"{UPDATE}\n            {ADD_TO_SUMS}": f"{ADD_TO_SUMS}\n            {UPDATE}"},
    "Your mean uses weights that are one visit too old. "
    "Do you record the weights before a visit or after it?",
)
exercise.slip(
    "bias_not_averaged",
    {"b_sum / visits": "b"},
    "`w` is the mean, but `b` is the last value. Which of them should be averaged?",
)
exercise.slip(
    "once_an_epoch",
    {f"    {ADD_TO_SUMS}": ADD_TO_SUMS, "epochs * len(X)": "epochs"},
    "This is the mean of the weights at the end of each epoch. How often should they be recorded?",
)
exercise.slip(
    "never_starts",
    {UPDATE: f"if y_i * (w @ x_i + b) < 0:\n                {UPDATE}"},
    "Your weights never left zero. What is the margin of the first example, and is it a mistake?",
)
exercise.slip(
    "stops_early",
    {
        "    for _ in range(epochs):": "    for epoch in range(epochs):\n        before = w",
        "    visits = epochs *": "        if w is before:\n            break\n"
        "    visits = (epoch + 1) *",
    },
    "You stop when an epoch has no update. "
    "The weights do not change after that, but does their mean change?",
)


@exercise.mistake(
    "Each weight vector is in your mean only once. "
    "How often should it be counted if it lasts for many visits?"
)
def averages_updates_only(X: Matrix, y: Labels, epochs: int) -> tuple[Vector, float]:
    w, b, kept = np.zeros(X.shape[1]), 0.0, []
    for i in list(range(len(X))) * epochs:
        if y[i] * (w @ X[i] + b) <= 0:
            w, b = w + y[i] * X[i], b + y[i]
            kept.append(np.append(w, b))
    mean = np.mean(kept, axis=0)
    return mean[:-1], mean[-1]


@exercise.right_answer
def from_a_history(X: Matrix, y: Labels, epochs: int) -> tuple[Vector, float]:
    history = [(np.zeros(len(X[0])), 0.0)]
    for i in np.tile(np.arange(len(y)), epochs):
        history.append(perceptron_update(*history[-1], X[i], y[i]))
    ws, bs = zip(*history[1:], strict=True)
    return np.mean(ws, axis=0), sum(bs) / len(bs)


@exercise.right_answer
def by_weighting_each_update(X: Matrix, y: Labels, epochs: int) -> tuple[list[float], float]:
    visits = epochs * len(X)
    weights, mean = np.zeros((2, X.shape[1] + 1))
    for t in range(visits):
        step = y[t % len(X)] * np.append(X[t % len(X)], 1)
        if step @ weights <= 0:
            weights += step
            mean += step * (visits - t) / visits
    return mean[:-1].tolist(), mean[-1]
