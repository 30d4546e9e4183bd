from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Orders, Vector
from marginlab_grader.authoring import Case, Exercise
from marginlab_grader.exercises import draws, ladders
from marginlab_grader.exercises.logistic_regression.shared import TOLERANCE, bags_of_words
from marginlab_reference.logistic_regression import map_gradient, train_logistic_sgd

exercise = Exercise(
    train_logistic_sgd,
    points=3,
    returns=("w", "b"),
    section="Training by SGD",
    ladder=ladders.by_epochs("orders", sigma=0.7, r0=0.2),
    tolerance=TOLERANCE,
)


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    def run(X: Matrix, y: Labels, sigma: float, epochs: int, r0: float) -> dict[str, object]:
        orders = draws.orders(rng, epochs, len(y))
        return {"X": X, "y": y, "sigma": sigma, "orders": orders, "r0": r0}

    two = draws.whole_numbers(rng, 2, 1, most=2), draws.labels(rng, 2)
    yield Case("two points on a line, for one epoch", run(*two, 0.5, 1, 0.5))
    for kind, (X, y), sigmas, epochs, r0s in [
        ("a few points in the plane", draws.separable(rng, 3, 2), [1.5, 2.5], 2, [0.02, 0.04]),
        ("overlapping classes", draws.overlapping(rng, 9, 3), [0.3, 0.6], 4, [0.05, 0.1]),
        ("more features than examples", draws.separable(rng, 4, 6), [1.5, 3.0], 3, [0.005, 0.01]),
        ("many epochs", draws.overlapping(rng, 5, 2), [0.4, 0.7], 30, [0.1, 0.2]),
    ]:
        yield Case(kind, run(X, y, rng.choice(sigmas), epochs, rng.choice(r0s)))
    X, y = draws.whole_numbers(rng, 5, 2), draws.labels(rng, 5)
    yield Case("a first step of more than 1", run(X / 4, y, 0.7, 2, 1.5), edge=True)
    yield Case("an integer array", run(X.astype(int), y, 0.7, 2, 0.1), edge=True)

    # The three visits meet margins of 0, about -850 and about 850.
    X, y = rng.uniform([[23], [23], [30]], [[24.5], [24.5], [31.5]]).round(1), np.array([1, -1, -1])
    huge = {"X": X, "y": y, "sigma": 2.0, "orders": np.array([[0, 1, 2]]), "r0": 0.25}
    yield Case("scores in the hundreds", huge, edge=True)
    wide = run(bags_of_words(rng, 2), draws.labels(rng, 2), 0.7, 2, 0.1)
    yield Case("thousands of weights", wide, edge=True)


STEP = "w, b = (1 - r) * w + r * factor * X[i], b + r * factor"

exercise.slip(
    "n_forgotten",
    {"n * sigma": "sigma"},
    "Your steps minimise the mean of the losses. "
    "How many examples does the visited example represent?",
)
exercise.slip(
    "sigma_not_squared",
    {"sigma**2": "sigma"},
    "You multiply the loss by `sigma`. What multiplies it in the docstring?",
)
exercise.slip(
    "t_resets",
    {"r0 * t": "r0 * (t % n)"},
    "Your first epoch is right. What is the step size at the start of the second?",
)
exercise.slip(
    "t_counts_epochs",
    {"r0 * t": "r0 * (t // n)"},
    "Your step size changes only once an epoch. What does t count?",
)
exercise.slip(
    "t_starts_at_one",
    {"r0 * t": "r0 * (t + 1)"},
    "Each of your steps uses the next step's size. How large should the first step be?",
)
exercise.slip(
    "orders_ignored",
    {"orders.ravel()": "np.sort(orders).ravel()"},
    "You visit the rows from first to last in every epoch. What does `orders` say?",
)
exercise.slip(
    "weighted_by_the_right_label",
    {"sigmoid(-m)": "sigmoid(m)"},
    "In your code, the examples with the largest margins change the weights most. "
    "Where is the loss steepest?",
)
exercise.slip(
    "bias_shrinks",
    {"b + r * factor": "(1 - r) * b + r * factor"},
    "You shrink `b` along with `w`. Does `b` appear in ½‖w‖²?",
)
exercise.slip(
    "bias_sees_the_new_weights",
    {
        STEP: "w = (1 - r) * w + r * factor * X[i]\n"
        "        b = b + r * n * sigma**2 * y[i] * sigmoid(-y[i] * (w @ X[i] + b))"
    },
    "Your step for `b` uses a `w` that has already changed. "
    "At which weights should you compute both parts of the gradient?",
)
exercise.slip(
    "infinity_over_infinity",
    {"sigmoid(-m)": "(np.exp(-m) / (1 + np.exp(-m)))"},
    "Your fraction is inf/inf at a very negative margin. Can you write it with `sigmoid`?",
    edge=True,
)

exercise.equivalent(
    "factor = n * sigma ** 2 * y[i] * sigmoid(-m) -> factor = n * sigma ** 2 / y[i] * sigmoid(-m)",
    "A label is -1 or +1, so dividing by it is multiplying by it.",
)


@exercise.right_answer
def from_the_full_gradient(
    X: Matrix, y: Labels, sigma: float, orders: Orders, r0: float
) -> tuple[Vector, float]:
    w, b, t = np.zeros(X.shape[1]), 0.0, 0
    for order in orders:
        for i in order:
            grad_w, grad_b = map_gradient(w, b, X[[i]], y[[i]], sigma * np.sqrt(len(y)))
            r = 1 / (1 / r0 + t)
            w, b, t = w - r * np.array(grad_w), b - r * grad_b, t + 1
    return w, b


@exercise.right_answer
def with_a_dummy_feature(
    X: Matrix, y: Labels, sigma: float, orders: Orders, r0: float
) -> tuple[list[float], float]:
    rows, weights = np.column_stack([np.ones(len(y)), X]), np.zeros(X.shape[1] + 1)
    for epoch, order in enumerate(orders.tolist()):
        for place, i in enumerate(order):
            residual = 1 / (1 + np.exp(-rows[i] @ weights)) - (y[i] + 1) / 2
            gradient = len(y) * sigma**2 * residual * rows[i]
            gradient[1:] += weights[1:]
            weights -= r0 / (1 + r0 * (epoch * len(y) + place)) * gradient
    return weights[1:].tolist(), weights[0]
