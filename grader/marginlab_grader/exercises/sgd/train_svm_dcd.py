from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Orders, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws, ladders
from marginlab_grader.exercises.sgd import shared
from marginlab_grader.exercises.sgd.shared import between, crowd, varied_orders
from marginlab_reference.sgd import train_svm_dcd

exercise = Exercise(
    train_svm_dcd,
    points=4,
    returns=("w", "b"),
    section="Dual coordinate descent",
    ladder=ladders.by_epochs("orders", C=0.3),
)

CLIPPED, LENGTH = "min(max(best, 0), C)", "(1 + X[i] @ X[i])"


def run(rng: Generator, examples: tuple[Matrix, Labels], C: float, epochs: int) -> dict[str, Any]:
    """Each visit is continuous in its input, so there is no corner to stay clear of."""
    X, y = examples
    return {"X": X, "y": y, "C": C, "orders": varied_orders(rng, epochs, len(y))}


def led_by(rng: Generator, rows: list[list[float]], C: float) -> dict[str, Any]:
    """Two examples of one class and one of the other, mirrored at random and visited in turn."""
    X = np.array(rows) * rng.choice([-1, 1], len(rows[0])) + 0.0
    y = rng.choice([-1, 1]) * np.array([1, 1, -1])
    return {"X": X, "y": y, "C": C, "orders": np.tile(np.arange(3), (3, 1))}


def seemingly_settled(rng: Generator, C: float) -> dict[str, Any]:
    """The α move too little for np.allclose to see, and yet the second epoch changes w."""
    while True:
        X, y = draws.whole_numbers(rng, 8, 2, most=2) * 30_000, draws.labels(rng, 8)
        arguments = run(rng, (X, y), C, 2)
        first, _ = train_svm_dcd(X, y, C, arguments["orders"][:1])
        if np.abs(train_svm_dcd(**arguments)[0] - first).max() > 5 * exercise.tolerance:
            return arguments


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    few = draws.whole_numbers(rng, 3, 2, most=2), draws.labels(rng, 3)
    yield Case("a few points, for one epoch", run(rng, few, 0.25, 1))
    C = between(rng, 0.2, 0.6)
    X, y = draws.overlapping(rng, 6, 2)
    for kind, arguments in [
        ("two epochs in different orders", (draws.overlapping(rng, 4, 2), C, 2)),
        ("no hyperplane separates the data", (draws.overlapping(rng, 20, 3), C, 4)),
        ("a small C, which many α reach", (draws.overlapping(rng, 9, 2), round(C / 10, 3), 3)),
        ("a large C, which no α reaches", (draws.separable(rng, 8, 3), 50 + C, 5)),
        ("short examples, whose α pass 1", (((X / 10).round(3), y), 2 + C, 4)),
        ("long examples, whose α are tiny", (((X * 80).round(), y), C, 3)),
        ("more features than examples", (draws.separable(rng, 4, 6), C, 3)),
        ("many epochs", (draws.overlapping(rng, 6, 2), 30 + C, 30)),
    ]:
        yield Case(kind, run(rng, *arguments))
    # The second example lifts the first one's margin above 1, so the first α has to fall.
    far = -float(rng.integers(5, 9))
    capped = led_by(rng, [[1], [between(rng, 0.1, 0.3)], [far]], between(rng, 0.38, 0.45))
    yield Case("an α that reaches C and comes back", capped)
    met = led_by(rng, [[1, 1, 1], [1, 0, 0], [far] * 3], 1 + C)
    yield Case("epochs go on with no margin below 1", met, edge=True)
    slow = run(rng, ((X[:4] / 100).round(4), draws.labels(rng, 4)), 500 + C, 120)
    yield Case("over a hundred epochs, with α in the hundreds", slow, edge=True)
    yield Case("features in the tens of thousands", seemingly_settled(rng, C), edge=True)
    yield Case("hundreds of examples", run(rng, crowd(rng, 300), C, 1), edge=True)
    yield Case("a single feature", run(rng, draws.overlapping(rng, 5, 1), C, 2), edge=True)
    X, y = draws.whole_numbers(rng, 10, 2, most=3), draws.labels(rng, 10)
    yield Case("an integer array", run(rng, (X.astype(int), y), 1, 5), edge=True)
    blank = np.vstack([X[:-1], np.zeros(2)]), y
    yield Case("an example whose features are all 0", run(rng, blank, 1 + C, 2), edge=True)


exercise.slip(
    "no_upper_limit",
    {CLIPPED: "max(best, 0)"},
    "Your result is the same for any C, as in the hard SVM. How large may an α be?",
)
exercise.slip(
    "no_lower_limit",
    {CLIPPED: "min(best, C)"},
    "An example with a large margin moves your boundary towards itself. How small may an α be?",
)
exercise.slip(
    "dummy_feature_not_in_the_length",
    {LENGTH: "(X[i] @ X[i])"},
    "Your steps are too long. Which vector's squared length divides them?",
)
exercise.slip(
    "length_not_squared",
    {LENGTH: f"np.sqrt{LENGTH}"},
    "A step that is not clipped should leave the margin at exactly 1. Do you divide by a length or "
    "by its square?",
)
exercise.slip(
    "adds_the_whole_alpha",
    {"+ change * y[i]": "+ alpha[i] * y[i]"},
    "Your first epoch is right. "
    "When you visit an example again, how much of its α is already in the weights?",
    everywhere=True,
)
exercise.slip(
    "weights_move_before_clipping",
    {"alpha[i] += change": "alpha[i], change = alpha[i] + change, best - alpha[i]"},
    "Your weights are no longer Σ α_j y_j (1, x_j). When α is clipped, by how much did it really "
    "change?",
)
exercise.slip(
    "alpha_forgotten",
    {"alpha[i] += change": "pass"},
    "Your first epoch is right, but at each later visit α is 0 again. "
    "Where do you store the new α?",
)
exercise.slip(
    "skips_beyond_the_margin",
    {"        best =": "        if margin >= 1:\n            continue\n        best ="},
    "You skip examples with a margin above 1. "
    "What should happen if such an example has a positive α?",
)
exercise.slip(
    "integer_alpha",
    {
        "np.zeros(len(X))": "np.zeros_like(y)",
        "alpha[i] += change": "alpha[i] = alpha[i] + change",
    },
    "Your α lose their decimals when you store them. What is the `dtype` of that array?",
)
exercise.slip(
    "orders_ignored",
    {"orders.ravel()": "np.sort(orders).ravel()"},
    "You visit the rows from first to last. What do the entries of `orders` say?",
)

MOVE = "w, b = (w + change {} y[i] * X[i], b + change {} y[i])"
for operators in ("/*", "*/"):
    exercise.equivalent(
        f"{MOVE.format(*'**')} -> {MOVE.format(*operators)}", shared.LABEL_IS_ITS_INVERSE
    )


@exercise.right_answer
def from_inner_products(X: Matrix, y: Labels, C: float, orders: Orders) -> tuple[Vector, float]:
    Q, alpha = np.outer(y, y) * (X @ X.T + 1), np.zeros(len(y))
    for order in orders:
        for i in order:
            alpha[i] = np.clip(alpha[i] + (1 - Q[i] @ alpha) / Q[i, i], 0, C)
    return (alpha * y) @ X, float(alpha @ y)


@exercise.right_answer
def with_lists(X: Matrix, y: Labels, C: float, orders: Orders) -> list[object]:
    rows = [[label * value for value in [1, *x]] for x, label in zip(X.tolist(), y, strict=True)]
    z, alpha = [0.0] * len(rows[0]), dict.fromkeys(range(len(y)), 0.0)
    for i in sum(orders.tolist(), []):
        slope = sum(a * c for a, c in zip(z, rows[i], strict=True)) - 1
        if (alpha[i] == 0 and slope >= 0) or (alpha[i] == C and slope <= 0):
            continue
        old = alpha[i]
        alpha[i] = sorted([0, old - slope / sum(c * c for c in rows[i]), C])[1]
        z = [a + (alpha[i] - old) * c for a, c in zip(z, rows[i], strict=True)]
    return [z[1:], z[0]]
