from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises import draws, ladders
from marginlab_grader.exercises.sgd.shared import any_slope, between, crowd, refuse_the_corner
from marginlab_reference.sgd import learning_rate, svm_subgradient, train_svm_gd

exercise = Exercise(
    train_svm_gd,
    points=2,
    returns=("w", "b"),
    section="Batch descent",
    ladder=ladders.by_steps(C=0.3, r0=0.2),
)

STEP = "w, b = w - r * np.asarray(grad_w), b - r * grad_b"


def steady(examples: tuple[Matrix, Labels], C: float, steps: int, r0: float) -> dict[str, Any]:
    """The arguments of a run that never meets the corner."""
    X, y = examples
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(steps):
        refuse_the_corner(y * (X @ w + b))
        (grad_w, grad_b), r = svm_subgradient(w, b, X, y, C), learning_rate(r0, t)
        w, b = w - r * grad_w, b - r * grad_b
    return {"X": X, "y": y, "C": C, "steps": steps, "r0": r0}


def corner_at_the_last_step(rng: Generator) -> Case:
    """No step follows the tie, so every choice of slope can be accepted."""
    C, r0 = 0.5, 0.25
    for _ in range(500):
        X, y = draws.whole_numbers(rng, 3, 2), draws.labels(rng, 3)
        w, b = train_svm_gd(X, y, C, 1, r0)
        tied = y * (X @ w + b) == 1
        if tied.sum() == 1:
            (grad_w, grad_b), r = svm_subgradient(w, b, X[~tied], y[~tied], C), learning_rate(r0, 1)
            leeway = any_slope((w - r * grad_w, b - r * grad_b), X[tied], y[tied], r * C)
            arguments = {"X": X, "y": y, "C": C, "steps": 2, "r0": r0}
            kind = "a margin of exactly 1 at the last step"
            return Case(kind, arguments, edge=True, exact=True, leeway=leeway)
    raise Redraw("no example landed on the corner")


def many_tiny_steps(rng: Generator, C: float) -> Case:
    """Each step is too small for np.allclose to see, and the last 300 still add up to enough."""
    X, y = draws.overlapping(rng, 6, 2)
    steepest = np.abs(np.append(*svm_subgradient(np.zeros(2), 0.0, X, y, C))).max()
    r0 = float(f"{8e-9 / steepest:.1e}")
    return Case("many tiny steps", {"X": X, "y": y, "C": C, "steps": 1300, "r0": r0})


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    few = draws.whole_numbers(rng, 3, 2), draws.labels(rng, 3)
    yield Case("a few points, for two steps", steady(few, 2.0, 2, 0.25))
    C, r0 = between(rng, 0.2, 0.8), between(rng, 0.05, 0.3)
    for kind, arguments in [
        ("a single step", (draws.overlapping(rng, 5, 2), C, 1, r0)),
        ("no hyperplane separates the data", (draws.overlapping(rng, 15, 3), C, 12, r0)),
        ("more features than examples", (draws.separable(rng, 4, 6), 4 + C, 7, r0 / 10)),
        ("steps go on with every margin above 1", (draws.separable(rng, 6, 2, 1), 2 + C, 25, r0)),
        ("a first step larger than 1", (draws.overlapping(rng, 7, 2), C, 5, 2 + r0)),
    ]:
        yield Case(kind, steady(*arguments))
    yield many_tiny_steps(rng, C)
    many = steady(crowd(rng, 1100), 2 + C, 2, r0 / 10**4)
    yield Case("over a thousand examples", many, edge=True)
    yield Case("a tiny C", steady(draws.separable(rng, 4, 2), C / 10**5, 9, 0.5 + r0), edge=True)
    X = draws.whole_numbers(rng, 2, 2)
    cancelling = np.vstack([X, X.sum(axis=0)]), rng.choice([-1, 1]) * np.array([1, 1, -1])
    yield Case("at first only b has a slope", steady(cancelling, 0.5, 4, r0), edge=True)
    yield Case("a single feature", steady(draws.overlapping(rng, 5, 1), C, 4, r0), edge=True)
    whole = draws.whole_numbers(rng, 5, 2).astype(int), draws.labels(rng, 5)
    yield Case("an integer array", steady(whole, 2, 4, r0), edge=True)
    yield corner_at_the_last_step(rng)


exercise.slip(
    "goes_uphill",
    {"w - r *": "w + r *", "b - r *": "b + r *"},
    "Your weights make J larger. Should you add the sub-gradient, or subtract it?",
)
exercise.slip(
    "constant_step",
    {"learning_rate(r0, t)": "r0"},
    "Your first step is right and the later ones are too long. Should they all be the same size?",
)
exercise.slip(
    "counts_from_one",
    {"range(steps)": "range(1, steps + 1)"},
    "Even your first step is a little short. Which t does it have?",
)
exercise.slip(
    "one_step_too_many",
    {"range(steps)": "range(steps + 1)"},
    "These weights come one step later. How many times does your loop run?",
)
exercise.slip(
    "rate_fed_back",
    {"r = learning_rate(r0, t)": "r = r0 = learning_rate(r0, t)"},
    "From the third step on, your steps are too short. Is `r0` still the first step size by then?",
)
exercise.slip(
    "bias_not_updated",
    {"b - r * grad_b": "b"},
    "Your `b` stays 0. Where do you use `grad_b`?",
)
exercise.slip(
    "gradient_divided_by_n",
    {"r = learning_rate(r0, t)": "r = learning_rate(r0, t) / len(X)"},
    "Your steps are n times too short. Is J a mean or a sum?",
)
exercise.slip(
    "bias_sees_the_new_weights",
    {STEP: "w = w - r * np.asarray(grad_w)\n        b = b - r * svm_subgradient(w, b, X, y, C)[1]"},
    "You change `w`, and only then compute the slope for `b`. "
    "At which weights should you compute both?",
)
exercise.slip(
    "stops_when_no_hinge_is_left",
    {STEP: f"if np.all(y * (X @ w + b) >= 1):\n            break\n        {STEP}"},
    "You stop once every margin is at least 1. The losses are 0 there, but can J still fall?",
)


@exercise.mistake(
    "These are the best weights that the run reached. Which weights does the docstring ask for?"
)
def best_for_last(X: Matrix, y: Labels, C: float, steps: int, r0: float) -> tuple[Vector, float]:
    w, b, seen = np.zeros(X.shape[1]), 0.0, []
    for t in range(steps):
        grad_w, grad_b = svm_subgradient(w, b, X, y, C)
        w, b = w - learning_rate(r0, t) * grad_w, b - learning_rate(r0, t) * grad_b
        seen.append((w @ w / 2 + C * np.maximum(0, 1 - y * (X @ w + b)).sum(), w, b))
    return min(seen, key=lambda entry: entry[0])[1:]


@exercise.right_answer
def shrink_and_add(X: Matrix, y: Labels, C: float, steps: int, r0: float) -> list[object]:
    w, b = [0.0] * len(X[0]), 0.0
    for t in range(steps):
        r = 1 / (1 / r0 + t)
        pulling = [i for i in range(len(y)) if y[i] * (np.dot(w, X[i]) + b) <= 1]
        w = [(1 - r) * w[j] + r * C * sum(y[i] * X[i, j] for i in pulling) for j in range(len(w))]
        b += r * C * sum(y[i] for i in pulling)
    return [w, b]


@exercise.right_answer
def in_one_vector(X: Matrix, y: Labels, C: float, steps: int, r0: float) -> tuple[Vector, float]:
    rows, z = y[:, None] * np.c_[np.ones(len(X)), X], np.zeros(X.shape[1] + 1)
    for r in r0 / (1 + r0 * np.arange(steps)):
        shares = np.where(np.isclose(rows @ z, 1), 0.5, rows @ z < 1)
        z -= r * (np.r_[0, z[1:]] - C * shares @ rows)
    return z[1:], z[0]
