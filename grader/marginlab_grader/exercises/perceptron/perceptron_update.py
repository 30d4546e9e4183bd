from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.perceptron.shared import TINY, long_decimals
from marginlab_reference.perceptron import perceptron_update

exercise = Exercise(perceptron_update, points=2, returns=("w", "b"), section="One update")


def visit(rng: Generator, d: int, y: int, margin: float) -> dict[str, object]:
    """An example with this margin. Without the bias, the margin would have the other sign."""
    w, x = draws.decimals(rng, d), draws.decimals(rng, d)
    if y * (w @ x) * margin > 0:
        w = -w
    return {"w": w, "b": round(y * margin - w @ x, 2), "x": x, "y": y}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for y, name in [(1, "positive"), (-1, "negative")]:
        small, large = rng.uniform(0.1, 0.4), rng.uniform(2, 5)
        yield Case(f"a mistake on a {name} example", visit(rng, 2, y, -large))
        yield Case(f"a narrow mistake on a {name} example", visit(rng, 1 + 2 * (y > 0), y, -small))
        yield Case(f"a {name} example that is right", visit(rng, 2, y, large))
        yield Case(f"a {name} example that is only just right", visit(rng, 4, y, small))
        w, x = draws.whole_numbers(rng, 2, 2)
        tie = {"w": w, "b": -w @ x, "x": x, "y": y}
        yield Case(f"a {name} example exactly on the boundary", tie, edge=True, exact=True)
    w, x = draws.decimals(rng, 2, 6)
    # Whichever way a wrong score errs, it sends one of these two across the boundary.
    for score, side in [(0.005, "positive"), (-0.005, "negative")]:
        near = {"w": w, "b": round(score - w @ x, 3), "x": x, "y": 1}
        yield Case(f"many features, and a score that is barely {side}", near)
    x = draws.decimals(rng, 2)
    yield Case("a mistake that one update does not fix", {"w": 3 * x, "b": 2.5, "x": x, "y": -1})
    bias_alone = {"w": np.zeros(2), "b": -1.0, "x": x, "y": -1}
    yield Case("w is 0, and the bias alone is right", bias_alone, edge=True)
    yield Case("every feature is 0", {"w": x, "b": -1.0, "x": np.zeros(2), "y": 1}, edge=True)
    w, b = long_decimals(rng, 2), long_decimals(rng, 1)[0]
    precise = {"w": w, "b": b, "x": x, "y": -1 if w @ x + b > 0 else 1}
    yield Case("numbers with many decimals", precise, edge=True)
    start = {"w": np.zeros(2), "b": 0.0, "x": x, "y": 1}
    yield Case("the first visit, with all weights 0", start, edge=True)
    yield Case("integer weights", {"w": np.sign(x).astype(int), "b": 1, "x": x, "y": -1}, edge=True)
    tiny = {"w": x * TINY, "b": 0.0, "x": x, "y": 1}
    yield Case("tiny weights that are right", tiny, edge=True)


exercise.slip(
    "no_update_on_a_tie",
    {"<= 0": "< 0"},
    "The margin here is exactly 0, as it is at the first visit. "
    "If that causes no update, how can training start?",
    edge=True,
)
exercise.slip(
    "compares_the_prediction",
    {"y * (w @ x + b) <= 0": "(1 if w @ x + b >= 0 else -1) != y"},
    "A score of 0 predicts +1, so this prediction is right. But is the update decided by the "
    "prediction or by the margin?",
    edge=True,
)
exercise.slip(
    "bias_not_updated",
    {"b + y": "b"},
    "`w` moves as it should. The bias is the weight of a feature that is always 1: what is its "
    "update?",
)
exercise.slip(
    "bias_not_in_the_margin",
    {"w @ x + b": "w @ x"},
    "Your updates are right, but happen at the wrong times. "
    "Does your test for a mistake use `b` correctly?",
)
exercise.slip(
    "label_left_out",
    {"w + y * x": "w + x"},
    "After a mistake on a negative example, should its score go up or down?",
)
exercise.slip(
    "every_example_is_positive",
    {"w + y * x, b + y": "w + x, b + 1"},
    "Your update is right for positive examples, and always raises the score. What does a negative "
    "example need?",
)
exercise.slip(
    "step_reversed",
    {"w + y * x, b + y": "w - y * x, b - y"},
    "Compute the margin of this example after your update. Has it increased?",
)
exercise.slip(
    "always_updates",
    {"y * (w @ x + b) <= 0": "True"},
    "This example was already on the correct side. When does the perceptron change its weights?",
)
exercise.slip(
    "test_reversed",
    {"<= 0": "> 0"},
    "You update on the correct examples, and not on the mistakes. "
    "What sign does a mistake's margin have?",
)
exercise.slip(
    "updates_in_place",
    {"return w + y * x, b + y": "w += y * x\n        return w, b + y"},
    "`+=` changes the array that was passed to your function. "
    "How can you make a new array instead?",
)


@exercise.right_answer
def with_lists(w: Vector, b: float, x: Vector, y: int) -> list[object]:
    step = 0 if y * sum((w[j] * x[j] for j in range(len(w))), start=b) > 0 else y
    return [[w[j] + step * x[j] for j in range(len(w))], b + step]


@exercise.right_answer
def on_a_copy(w: Vector, b: float, x: Vector, y: int) -> tuple[Vector, float]:
    joined = np.append(b, w).astype(float)
    if np.sign(joined @ np.append(1, x)) != y:
        joined += y * np.append(1, x)
    return joined[1:], joined[0]
