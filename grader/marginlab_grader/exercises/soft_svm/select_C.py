from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from marginlab import Array, Labels, Matrix, Vector
from marginlab.checking.calls import Answer
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.soft_svm.shared import optimal_biases
from marginlab_reference.soft_svm import hinge_loss, select_C, train_soft_svm


def _train_once(X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    w, b = _solution(tuple(map(tuple, X)), tuple(y), C)
    return w.copy(), b


@lru_cache(maxsize=256)
def _solution(
    X: tuple[tuple[float, ...], ...], y: tuple[int, ...], C: float
) -> tuple[Vector, float]:
    return train_soft_svm(np.array(X), np.array(y), C)


class _SharingItsSolutions(Exercise):
    """Nearly every known mistake trains the same SVMs, and every grading run draws a key."""

    def compile(self, source: str) -> Answer:
        answer = super().compile(source)
        answer.__globals__["train_soft_svm"] = _train_once
        return answer


exercise = _SharingItsSolutions(select_C, points=3, returns=("C",), section="Choosing C")

GRID = [[0.01, 0.02, 0.03], [0.1, 0.15, 0.2], [0.5, 0.8, 1.5], [10.0, 20.0, 40.0]]
MOST_TRIES, POOL, CLEAR = 60, 300, 0.05

# Given the validation margins, with a row for each value of C, and the validation labels.
Wish = Callable[[Array, Labels], bool]


def _scores(Cs: list[float], X: Matrix, y: Labels, points: Matrix) -> Array:
    """Row k: the scores under Cs[k], with 0 where some optimal b brings one near zero."""
    rows = []
    for C in Cs:
        w, b = _train_once(X, y, C)
        low, high = optimal_biases(w, X, y)
        clear = (points @ w + low > CLEAR) | (points @ w + high < -CLEAR)
        rows.append(clear * (points @ w + b))
    return np.array(rows)


def _arguments(
    rng: Generator, ranks: list[int], shape: tuple[int, int, int], suits: Wish, lead: int = 0
) -> dict[str, Any]:
    """A problem that suits, with one value of C from each of the rows `ranks` of GRID.

    Only validation points that every optimal b labels alike are used, so all give one choice.
    With a `lead`, the largest value gets that many more training labels right than the smallest.
    """
    n_train, n_val, d = shape
    for _ in range(MOST_TRIES):
        Cs = [float(rng.choice(GRID[rank])) for rank in ranks]
        X, y = draws.overlapping(rng, n_train, d)
        if lead and np.diff(_n_right(_scores([min(Cs), max(Cs)], X, y, X) * y))[0] < lead:
            continue
        points = (X.mean(axis=0) + draws.decimals(rng, POOL, d)).round(1)
        scores = _scores(Cs, X, y, points)
        safe = np.flatnonzero(scores.all(axis=0))
        for _ in range(MOST_TRIES if len(safe) >= POOL // 10 else 0):
            rows, y_val = rng.choice(safe, n_val, replace=False), draws.labels(rng, n_val)
            if suits(scores[:, rows] * y_val, y_val):
                validation = {"X_val": points[rows], "y_val": y_val}
                return {"Cs": Cs, "X_train": X, "y_train": y} | validation
    raise Redraw("no validation set gives the wanted winners")


def _n_right(margins: Array) -> Array:
    return np.asarray((margins > 0).sum(axis=1))


def _winners(merits: Array) -> tuple[int, ...]:
    return tuple(np.flatnonzero(merits == merits.max()))


def _won_by(*places: int) -> Wish:
    return lambda margins, _: _winners(_n_right(margins)) == places


def _ranked(*places: int) -> Wish:
    """These places in Cs come first, second and so on, with no tie."""
    return lambda margins, _: bool(np.all(np.diff(_n_right(margins)[list(places)]) < 0))


def _won_by_one_label(margins: Array, _: Labels) -> bool:
    """The first value wins, by less than a `lead` of 2 on the training set would overturn."""
    return bool(np.diff(_n_right(margins))[0] == -1)


def _won_by_count_alone(margins: Array, y_val: Labels) -> bool:
    """The second value wins, but not by its hinge loss, nor on the positive examples."""
    hinge, positive = hinge_loss(margins).sum(axis=1), _n_right(margins[:, y_val > 0])
    return bool(_won_by(1)(margins, y_val) and hinge[0] < hinge[1] and positive[0] >= positive[1])


def _won_on_the_larger_class(margins: Array, y_val: Labels) -> bool:
    """One value wins, and would not if the two classes counted equally."""
    winners, right = _winners(_n_right(margins)), margins > 0
    balanced = right[:, y_val > 0].mean(axis=1) + right[:, y_val < 0].mean(axis=1)
    return len(winners) == 1 and balanced[winners[0]] < balanced.max() - 0.01


def _repeated(arguments: dict[str, Any], times: int | list[int]) -> dict[str, Any]:
    """The same problem with copies of each validation example."""
    return arguments | {key: np.repeat(arguments[key], times, axis=0) for key in ("X_val", "y_val")}


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    for kind, ranks, shape, wish in [
        ("two values, and a few points on a line", [0, 3], (5, 3, 1), _won_by(1)),
        ("the most labels right, but not the least loss", [0, 3], (9, 8, 2), _won_by_count_alone),
        ("a value in the middle wins", [0, 1, 2, 3], (10, 13, 2), _won_by(rng.choice([1, 2]))),
        # The middle value comes last, so accuracy does not simply rise and then fall with C.
        ("unsorted values, of which the smallest wins", [3, 1, 0], (9, 12, 3), _ranked(2, 0, 1)),
        ("unsorted values, of which the largest wins", [3, 0, 1], (11, 8, 2), _ranked(0, 1, 2)),
    ]:
        yield Case(kind, _arguments(rng, ranks, shape, wish))
    overfitted = _arguments(rng, [0, 3], (9, 3, 2), _won_by_one_label, lead=2)
    yield Case("the training set favours another value", overfitted)
    yield Case("more validation examples than training examples", _repeated(overfitted, 10))
    lopsided = _arguments(rng, [1, 3, 0], (9, 11, 2), _won_on_the_larger_class)
    yield Case("validation classes of different sizes", lopsided)
    tie = _arguments(rng, [2, 0, 1, 3], (9, 6, 2), _won_by(0, 2, 3))
    yield Case("several values tie for the best", tie, edge=True)
    hopeless = _arguments(rng, [3, 1, 2], (7, 2, 2), lambda margins, _: margins.max() < 0)
    yield Case("no value gets any label right", hopeless, edge=True)
    narrow = _arguments(rng, [0, 3], (5, 2, 1), lambda m, _: (m > 0).tolist() == [[1, 0], [1, 1]])
    yield Case("a win by one label in hundreds", _repeated(narrow, [249, 1]), edge=True)
    yield Case("a single value", tie | {"Cs": tie["Cs"][:1]}, edge=True)


COUNT, CHOICE = "np.sum(predictions == y_val)", "candidates[np.argmax(n_right)]"

exercise.slip(
    "judged_on_the_training_set",
    {"X_val @": "X_train @", "== y_val": "== y_train"},
    "This value is best on the training examples. On which examples should you compare the values?",
)
exercise.slip(
    "trained_on_the_validation_set",
    {"(X_train, y_train, C)": "(X_val, y_val, C)"},
    "This value would win if the SVMs were trained on the validation set. Which examples should "
    "they learn from?",
)
exercise.slip(
    "picks_the_worst",
    {"np.argmax": "np.argmin"},
    "This value gets the fewest labels right. Are you counting right answers or wrong ones?",
)
exercise.slip(
    "returns_the_position",
    {CHOICE: "np.argmax(n_right)"},
    "This is a position in a list. What does the docstring ask you to return?",
)
exercise.slip(
    "position_in_the_wrong_list",
    {CHOICE: "Cs[np.argmax(n_right)]"},
    "You are right only when `Cs` is in order. Which list does your best position refer to?",
)
exercise.slip(
    "least_hinge_loss",
    {COUNT: "-np.sum(slacks(w, b, X_val, y_val))"},
    "This value has the lowest hinge loss on the validation set. What were you asked to count?",
)
exercise.slip(
    "bias_forgotten",
    {"@ w + b": "@ w"},
    "This value would win if every boundary went through the origin. What else is in the score?",
)
exercise.slip(
    "predicts_zero_and_one",
    {"1, -1)": "1, 0)"},
    "This value would win if only the positive examples counted. Can a prediction of 0 or `False` "
    "equal a label of -1?",
)
exercise.slip(
    "judged_on_both_sets",
    {"X_val @": "np.vstack([X_train, X_val]) @", "== y_val": "== np.append(y_train, y_val)"},
    "This value wins when the training examples are counted too. Can they show how an SVM does on "
    "new ones?",
)
exercise.slip(
    "stops_at_the_first_fall",
    {CHOICE: "candidates[np.argmax(np.diff(n_right + [-1]) < 0)]"},
    "You stop as soon as the accuracy falls. Can it rise again for a larger C?",
)
exercise.slip(
    "compared_with_the_one_before",
    {CHOICE: "candidates[np.flatnonzero(np.diff([-1] + n_right) > 0)[-1]]"},
    "This value is better than the value before it, but it is not the best. "
    "Which count should you compare each new count with?",
)
exercise.slip(
    "first_on_a_tie",
    {"sorted(Cs)": "list(Cs)"},
    "When values are equally good, you return the first in `Cs`. Is that always the smallest?",
    edge=True,
)
exercise.slip(
    "largest_on_a_tie",
    {"sorted(Cs)": "sorted(Cs, reverse=True)"},
    "When values are equally good, you return the largest. "
    "Should an equally good value replace the best so far?",
    edge=True,
)
exercise.slip(
    "accuracy_rounded",
    {COUNT: "round(np.mean(predictions == y_val), 2)"},
    "You treat two values as equally good, but one gets one more label right. "
    "Do you round before you compare?",
    edge=True,
)

PREDICT = "predictions = np.where(X_val @ w + b {} 0, 1, -1)"
exercise.equivalent(
    f"{PREDICT.format('>=')} -> {PREDICT.format('>')}",
    "A solver's score is exactly 0 only by an accident of rounding, which no case can rely on.",
)
exercise.equivalent(
    f"n_right.append({COUNT}) -> n_right.append(np.mean(predictions == y_val))",
    "Dividing every count by the same number keeps their order.",
)


@exercise.right_answer
def keeping_the_best_so_far(
    Cs: list[float], X_train: Matrix, y_train: Labels, X_val: Matrix, y_val: Labels
) -> float:
    best_C, fewest = np.inf, np.inf
    for C in Cs:
        w, b = train_soft_svm(X_train, y_train, C)
        wrong = sum(label * (x @ w + b) <= 0 for x, label in zip(X_val, y_val, strict=True))
        if wrong < fewest or (wrong == fewest and best_C > C):
            best_C, fewest = C, wrong
    return best_C


@exercise.right_answer
def with_the_lowest_optimal_bias(
    Cs: list[float], X_train: Matrix, y_train: Labels, X_val: Matrix, y_val: Labels
) -> float:
    def error_rate(C: float) -> float:
        w, _ = train_soft_svm(X_train, y_train, C)
        b = np.sort(y_train - X_train @ w)[np.sum(y_train > 0) - 1]
        return np.mean(np.sign(X_val @ w + b) != y_val)

    return min((error_rate(C), C) for C in Cs)[1]


@exercise.right_answer
def with_the_highest_optimal_bias(
    Cs: list[float], X_train: Matrix, y_train: Labels, X_val: Matrix, y_val: Labels
) -> np.float64:
    W = np.array([train_soft_svm(X_train, y_train, C)[0] for C in Cs]).T
    biases = np.sort(y_train[:, None] - X_train @ W, axis=0)[np.sum(y_train > 0)]
    accuracy = np.mean((X_val @ W + biases >= 0) == (y_val[:, None] > 0), axis=0)
    return np.array(Cs)[accuracy == accuracy.max()].min()
