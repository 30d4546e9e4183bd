from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws, ladders
from marginlab_reference.margins import functional_margins, train_margin_perceptron

exercise = Exercise(
    train_margin_perceptron,
    points=3,
    returns=("w", "b", "n_updates"),
    section="A perceptron with a margin",
    ladder=ladders.by_epochs("max_epochs", gamma=2.5),
)


def tie_after_an_update(rng: Generator) -> tuple[Matrix, Labels, float]:
    """Whole numbers in which the second visit has a margin of exactly gamma, which is above 0."""
    X = np.abs(draws.whole_numbers(rng, 3, 2)) * [[1], [1], [-1]]
    return X, np.array([1, 1, -1]) * rng.choice([-1, 1]), X[0] @ X[1] + 1


def told_apart(rng: Generator, gamma: float, others: tuple[float, ...]) -> tuple[Matrix, Labels]:
    """Short examples on which `gamma` gives another count of updates than any of `others`."""
    while True:
        X, y = draws.separable(rng, 8, 2)
        counts = [train_margin_perceptron(X / 4, y, value, 30)[2] for value in (gamma, *others)]
        if counts[0] not in counts[1:]:
            return X / 4, y


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    def given(X: Matrix, y: Labels, gamma: float, max_epochs: int) -> dict[str, Any]:
        return {"X": X, "y": y, "gamma": gamma, "max_epochs": max_epochs}

    def above(least: int) -> float:
        """Margins have at most two decimals, so this is never one of them."""
        return least + int(rng.integers(least)) + 0.125

    X = draws.whole_numbers(rng, 1, 2, most=3) + np.array([[0, 0], [3, -2]])
    yield Case("two points", given(X, draws.labels(rng, 2), above(4), 20))
    for kind, (X, y), gamma, max_epochs in [
        ("no line separates the data", draws.overlapping(rng, 6, 2), above(2), 5),
        ("more examples than features", draws.separable(rng, 10, 3), above(8), 60),
        ("more features than examples", draws.separable(rng, 4, 6), above(30), 60),
        ("a single feature", draws.separable(rng, 4, 1), above(40), 200),
        ("hundreds of epochs", draws.overlapping(rng, 4, 2), above(3), 250),
        ("a gamma below 1", told_apart(rng, 0.375, (0, 1)), 0.375, 30),
        ("a single epoch", draws.separable(rng, 8, 2), above(6), 1),
        ("max_epochs ends the run early", draws.separable(rng, 7, 2), above(60), 3),
    ]:
        yield Case(kind, given(X, y, gamma, max_epochs))
    X, y, gamma = tie_after_an_update(rng)
    yield Case("a margin of exactly gamma", given(X, y, gamma, 3), edge=True, exact=True)
    yield Case("an integer array", given(X.astype(int), y, gamma + 0.5, 3), edge=True)
    yield Case("a gamma of 0", given(*told_apart(rng, 0, (1,)), 0.0, 30), edge=True)
    X = np.repeat(draws.decimals(rng, 1, 2), 2, axis=0)
    cancelling = given(X, np.array([1, -1]), above(2), 4)
    yield Case("updates that cancel within an epoch", cancelling, edge=True)


UPDATE = "w, b = w + y_i * x_i, b + y_i"
exercise.slip(
    "gamma_ignored",
    {"<= gamma": "<= 0"},
    "This is the ordinary perceptron. Should only a mistake cause an update?",
)
exercise.slip(
    "threshold_fixed_at_one",
    {"<= gamma": "<= 1"},
    "Your result is the same for every `gamma`. What do you compare the margin with?",
)
exercise.slip(
    "threshold_on_the_distance",
    {"<= gamma": "<= gamma * np.linalg.norm(w)"},
    "You compare a distance with `gamma`. Which kind of margin does the docstring name?",
)
exercise.slip(
    "old_update_reused",
    {UPDATE: f"if y_i * (w @ x_i + b) <= 0:\n                    {UPDATE}"},
    "You count an update at every small margin, but the weights move only at a mistake. Is "
    "lesson 1's test still inside your update?",
)
exercise.slip(
    "stops_once_separated",
    {"n_updates == updates_before": "functional_margins(w, b, X, y).min() > 0"},
    "You stop as soon as there are no mistakes. Is every margin above `gamma` by then?",
)
exercise.slip(
    "bias_never_learned",
    {UPDATE: "w = w + y_i * x_i"},
    "Your `b` is still 0, so the line always passes through the origin. "
    "What does an update do to `b`?",
)
exercise.slip(
    "one_epoch_too_many",
    {"range(max_epochs)": "range(max_epochs + 1)"},
    "You are right when the last epoch has no update. "
    "With `max_epochs = 1`, how many epochs does your loop run?",
)
exercise.slip(
    "limit_ignored",
    {"for _ in range(max_epochs)": "while True"},
    "Your loop runs until every margin is large enough. What should end it if that never happens?",
    endless=True,
)
exercise.slip(
    "count_resets",
    {"updates_before = n_updates": "updates_before = n_updates = 0"},
    "The weights are right, but you count only the updates of the last epoch. "
    "Where do you set the count to 0?",
)
exercise.slip(
    "strict",
    {"<= gamma": "< gamma"},
    "What does your code do at a margin of exactly `gamma`? With `gamma = 0`, would it ever start?",
    edge=True,
)
exercise.equivalent(
    "break -> continue", "An epoch with no update leaves the weights alone, and so does the next."
)


@exercise.right_answer
def with_the_dummy_feature(
    X: Matrix, y: Labels, gamma: float, max_epochs: int
) -> tuple[Vector, float, int]:
    weights, n_updates, epoch = np.zeros(X.shape[1] + 1), 0, 0
    while epoch < max_epochs and min(functional_margins(weights[1:], weights[0], X, y)) <= gamma:
        for row in np.column_stack([y, y[:, None] * X]):
            if row @ weights <= gamma:
                weights += row
                n_updates += 1
        epoch += 1
    return weights[1:], weights[0], n_updates


@exercise.right_answer
def by_counting_each_examples_updates(
    X: Matrix, y: Labels, gamma: float, max_epochs: int
) -> tuple[list[float], int, int]:
    counts, products = np.zeros(len(y), dtype=int), X @ X.T + 1
    for i in list(range(len(y))) * max_epochs:
        counts[i] += not y[i] * (counts * y) @ products[i] > gamma
    return list((counts * y) @ X), int(counts @ y), counts.sum()
