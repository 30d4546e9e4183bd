from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises.evaluation.shared import scored, tied
from marginlab_reference.evaluation import cheapest_threshold

exercise = Exercise(cheapest_threshold, points=3, section="Choosing a threshold")


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    def case(kind: str, y: Labels, scores: Vector, fp: float, fn: float, edge: bool) -> Case:
        return Case(kind, {"y": y, "scores": scores, "cost_fp": fp, "cost_fn": fn}, edge=edge)

    for kind, positives, negatives, fp, fn in [
        ("a few examples", 3, 4, 2, 3),
        ("a false negative costs more", 8, 22, 1.0, 4.5),
        ("a false positive costs more", 20, 12, 3.5, 1.0),
        ("many examples", 30, 50, 1.5, 2.5),
    ]:
        y, scores = scored(rng, positives, negatives)
        while not _is_inside(y, scores, fp, fn):
            y, scores = scored(rng, positives, negatives)
        yield case(kind, y, scores, fp, fn, False)
    y, scores = tied(rng, 12)
    while not _is_inside(y, scores, 2, 3):
        y, scores = tied(rng, 12)
    yield case("some scores are equal", y, scores, 2, 3, True)
    y, scores = np.array([1, -1, 1, -1]), np.sort(scored(rng, 2, 2)[1])
    yield case("it is best to predict −1 for all", y, scores, 9, 1, True)
    yield case("it is best to predict +1 for all", y, scores, 1, 9, True)


def _is_inside(y: Labels, scores: Vector, cost_fp: float, cost_fn: float) -> bool:
    """Whether a threshold between two scores is cheaper than one label for every example."""
    costs = [
        cost_fp * np.sum(scores[y < 0] >= t) + cost_fn * np.sum(scores[y > 0] < t)
        for t in [*np.unique(scores), np.inf]
    ]
    return bool(min(costs) < min(costs[0], costs[-1]))


@exercise.judge
def costs_the_least(got: Any, expected: float, case: Case) -> None:
    given = case.arguments

    def cost(threshold: float) -> float:
        wrong = (given["scores"] >= threshold) != (given["y"] == 1)
        return np.where(given["y"] == 1, given["cost_fn"], given["cost_fp"])[wrong].sum()

    assert got is not None, "It returned nothing. Does every path end in a `return`?"
    got = got.tolist() if isinstance(got, np.ndarray) else got
    assert type(got) in (int, float) and got == got, "Return one number: the threshold."
    assert cost(got) <= cost(expected) + 1e-9, (
        f"Your threshold has a total cost of {cost(got):g}, but {cost(expected):g} is possible."
    )


exercise.slip(
    "costs_swapped",
    {"cost_fp * fp + cost_fn * fn": "cost_fn * fp + cost_fp * fn"},
    "The two costs have changed places. Which kind of error is a +1 for a negative example?",
)
exercise.slip(
    "costs_ignored",
    {"cost_fp * fp + cost_fn * fn": "fp + fn"},
    "Your threshold makes the fewest errors. Do all errors cost the same?",
)
exercise.slip(
    "strictly_above",
    {"scores >= threshold": "scores > threshold"},
    "What is the prediction for an example whose score equals the threshold?",
)
exercise.slip(
    "cost_returned",
    {"[*np.unique(scores), np.inf], key=total_cost": "map(total_cost, [*scores, np.inf])"},
    "This is the lowest cost. Does the exercise ask for the cost, or for the threshold?",
)
exercise.slip(
    "never_above_all_scores",
    {"[*np.unique(scores), np.inf]": "np.unique(scores)"},
    "Which of the thresholds that you try predicts −1 for every example?",
    edge=True,
)


@exercise.right_answer
def between_the_scores(y: Labels, scores: Vector, cost_fp: float, cost_fn: float) -> float:
    values = np.unique(scores)
    best, lowest = 0.0, np.inf
    for t in [values[-1] + 1, *(values[1:] + values[:-1]) / 2, -np.inf]:
        cost = cost_fp * sum(scores[y < 0] > t) + cost_fn * sum(scores[y > 0] < t)
        if cost < lowest:
            best, lowest = t, cost
    return best


@exercise.right_answer
def all_at_once(y: Labels, scores: Vector, cost_fp: float, cost_fn: float) -> float:
    thresholds = np.append(scores, scores.max() + 1)
    positive = scores >= thresholds[:, None]
    return thresholds[np.argmin(positive @ np.where(y > 0, -cost_fn, cost_fp))]
