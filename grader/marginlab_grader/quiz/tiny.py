"""Cases of the built-in exercises that take about ten small operations by hand.

Each function draws n examples of d features, with every argument that its exercises take. It keeps
to what their docstrings promise.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

Arguments = dict[str, Any]
Size = tuple[int, int]  # n and d


def _small(rng: Generator, *shape: int, most: int = 3) -> Any:
    return rng.integers(-most, most + 1, shape).astype(float)


def _one_of(rng: Generator, *values: Any) -> Any:
    return values[rng.integers(len(values))]


def _any(rng: Generator, n: int, d: int) -> Arguments:
    X, y, X_new = _small(rng, n, d), rng.choice([-1, 1], n), _small(rng, 1, d)
    w = rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], d)
    has_a_tie = rng.random() < 0.3 and abs(X[0] @ w) <= 4  # a first margin of just 0 or 1
    return {
        "w": w,
        "b": float(_one_of(rng, 0, y[0]) - X[0] @ w if has_a_tie else _small(rng)),
        "X": X,
        "y": y,
        "X_new": X_new,
        "m": rng.integers(-4, 6, n) / 2,
        "alpha": rng.integers(0, 4, n).astype(float),
        "K": X @ X.T,
        "K_new": _small(rng, 1, n),
        "A": X,
        "B": X_new,
        "degree": _one_of(rng, 1, 2, 2, 3) if d == 1 else 2,
        "c": _one_of(rng, 0.0, 1.0, 2.0),
        "gamma": _one_of(rng, 0.5, 1.0, 2.0, 3.0),
        "C": _one_of(rng, 0.5, 1.0, 2.0, 3.0),
        "r0": _one_of(rng, 0.25, 0.5, 1.0, 2.0, 3.0),
        "t": int(rng.integers(0, 7)),
        "orders": np.array([rng.permutation(n)]),
        "sigma": _one_of(rng, 1.0, 2.0, 3.0),
        "max_epochs": 1 if n > 1 else _one_of(rng, 2, 3),
        "epochs": 1,
        "steps": 1,
    }


def _one_visit(rng: Generator, n: int, d: int) -> Arguments:
    given = _any(rng, n, d)
    return given | {"x": given["X"][0], "y": int(given["y"][0])}


def _one_slope(rng: Generator, n: int, d: int) -> Arguments:
    """No margin is 1, where the hinge has many slopes and so many answers are right."""
    given = _any(rng, n, d)
    margins = given["y"] * (given["X"] @ given["w"] + given["b"])
    return _one_slope(rng, n, d) if 1 in margins else given


def _one_step(rng: Generator, n: int, d: int) -> Arguments:
    given = _one_slope(rng, n, d)
    step = {"r": _one_of(rng, 0.5, 0.25), "n": _one_of(rng, 1, 2, 4), "C": _one_of(rng, 1.0, 2.0)}
    return given | step | {"x": given["X"][0], "y": int(given["y"][0])}


def _whole_length(rng: Generator, n: int, d: int) -> Arguments:
    """The length of w is a whole number."""
    w = rng.permutation([3.0, 4.0]) if d == 2 else np.array([_one_of(rng, 1.0, 2.0, 2.0, 4.0)])
    return _any(rng, n, d) | {"w": w * rng.choice([-1, 1], d)}


def _separated(rng: Generator, n: int, d: int) -> Arguments:
    given = _any(rng, n, d)
    scores = given["X"] @ given["w"] + given["b"]
    return given | {"y": np.sign(scores).astype(int)} if scores.all() else _separated(rng, n, d)


def _two_on_a_line(rng: Generator, n: int, d: int) -> Arguments:
    """There is an example of each class, and alpha solves their dual, which C does not bind."""
    gap = _one_of(rng, 1, 2, 4)
    X = rng.permutation([[0.0], [gap]]) + _small(rng)
    given = {"X": X, "y": rng.permutation([-1, 1]), "K": X @ X.T, "C": _one_of(rng, 3.0, 4.0)}
    return given | {"alpha": np.full(2, 2 / gap**2)}


def _logarithms(rng: Generator, n: int, d: int) -> Arguments:
    """Every score is the logarithm of a small number, so that exp undoes it."""
    log = np.log(_one_of(rng, 2, 3))
    scores = rng.choice([-1, 1], n) * np.log(rng.integers(1, 6, n))
    weights = {"w": np.full(d, log), "b": _one_of(rng, 0.0, 0.0, log, -log)}
    return _any(rng, n, d) | weights | {"X": _small(rng, n, d, most=2), "z": scores, "m": scores}


def _on_the_boundary(rng: Generator, n: int, d: int) -> Arguments:
    """The one example has a margin of 0, where the sigmoid is 1/2 and the loss is log(2)."""
    given = _any(rng, n, d)
    return given | {"b": float(0 - given["X"][0] @ given["w"])}


def _predictions(rng: Generator, n: int, d: int) -> Arguments:
    y = rng.permutation([-1, 1, *rng.choice([-1, 1], n - 2)])
    return {"y": y, "y_pred": rng.choice([-1, 1], n), "scores": _small(rng, n)}


class Tiny(NamedTuple):
    draw: Callable[[Generator, int, int], Arguments]
    sizes: list[Size]  # for a case that is worked in full
    smallest: Size | None = None  # for four inputs to one question, if even that is little work
    note: str = ""  # what the lesson says and the docstring does not


UPDATE = "An update makes (w, b) into (w + y x, b + y)."
RATES = "They are TP / (TP + FP) and TP / (TP + FN)."
TINY = {
    "predict": Tiny(_any, [(2, 2), (3, 1)], (1, 1)),
    "count_mistakes": Tiny(_any, [(3, 1)], (1, 1)),
    "add_bias_feature": Tiny(_any, [(2, 1), (2, 2)]),
    "perceptron_update": Tiny(_one_visit, [(1, 2)]),
    "train_perceptron": Tiny(_any, [(2, 1)], note=UPDATE),
    "train_averaged_perceptron": Tiny(_any, [(2, 1)], note=UPDATE),
    "distance_to_hyperplane": Tiny(_whole_length, [(1, 2), (2, 1)], (1, 1)),
    "functional_margins": Tiny(_any, [(2, 2), (3, 1)], (1, 1)),
    "geometric_margin": Tiny(_whole_length, [(2, 1)]),
    "to_canonical": Tiny(_separated, [(2, 1)]),
    "train_margin_perceptron": Tiny(_any, [(1, 1), (1, 2), (2, 1)]),
    "train_hard_svm": Tiny(_two_on_a_line, [(2, 1)]),
    "support_vectors": Tiny(_any, [(3, 1)], (1, 1)),
    "primal_from_dual": Tiny(_two_on_a_line, [(2, 1)]),
    "dual_scores": Tiny(_any, [(2, 1)]),
    "zero_one_loss": Tiny(_any, [(4, 1)], (1, 1)),
    "hinge_loss": Tiny(_any, [(3, 1)], (1, 1)),
    "slacks": Tiny(_any, [(2, 1)], (1, 1)),
    "svm_objective": Tiny(_any, [(1, 1)]),
    "learning_rate": Tiny(_any, [(1, 1)], (1, 1)),
    "svm_subgradient": Tiny(_one_slope, [(1, 1)]),
    "train_svm_gd": Tiny(_any, [(1, 1)]),
    "svm_sgd_step": Tiny(_one_step, [(1, 1)]),
    "sigmoid": Tiny(_logarithms, [(2, 1)]),
    "logistic_loss": Tiny(_logarithms, [(2, 1)]),
    "log_likelihood": Tiny(_logarithms, [(1, 1)], (1, 1)),
    "map_objective": Tiny(_on_the_boundary, [(1, 1)], (1, 1)),
    "map_gradient": Tiny(_on_the_boundary, [(1, 1)]),
    "polynomial_kernel": Tiny(_any, [(1, 2), (2, 2)], (1, 1)),
    "rbf_kernel": Tiny(_any, [(1, 2), (2, 1)], (1, 1)),
    "kernel_scores": Tiny(_any, [(2, 1), (3, 1)], (1, 1)),
    "train_kernel_perceptron": Tiny(_any, [(2, 1)]),
    "bias_from_dual": Tiny(_two_on_a_line, [(2, 1)]),
    "confusion_matrix": Tiny(_predictions, [(5, 1), (6, 1)], (2, 1)),
    "precision_recall": Tiny(_predictions, [(5, 1), (6, 1)], (2, 1), note=RATES),
    "roc_auc": Tiny(_predictions, [(4, 1), (5, 1)], (2, 1)),
}
