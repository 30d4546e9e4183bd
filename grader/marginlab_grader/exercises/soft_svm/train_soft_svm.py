from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from marginlab import Labels, Matrix, Vector, solve_qp
from marginlab.checking.key import Leeway
from marginlab_grader.authoring import Case, Exercise, Redraw
from marginlab_grader.exercises import draws
from marginlab_grader.exercises.soft_svm.shared import optimal_biases
from marginlab_reference.soft_svm import svm_objective, train_soft_svm

exercise = Exercise(
    train_soft_svm, points=4, returns=("w", "b"), section="Training the soft SVM", tolerance=1e-4
)

Problem = tuple[Matrix, Labels, float]
MOST_TRIES = 100
ON_THE_EDGE, CLEAR = 1e-6, 0.02


def _is_clear_cut(w: Vector, b: float, X: Matrix, y: Labels, C: float) -> bool:
    """Whether each margin is 1 or well away from it, and each free α is well inside (0, C).

    Then any solver is accurate, and any sensible threshold on α finds the same examples.
    """
    m = y * (X @ w + b)
    free = np.abs(m - 1) < ON_THE_EDGE
    if np.any(np.abs(m[~free] - 1) < CLEAR) or free.sum() > X.shape[1] + 1:
        return False
    rows = y[:, None] * np.column_stack([X, np.ones(len(y))])
    remainder = np.append(w, 0) / C - rows[~free & (m < 1)].sum(axis=0)
    shares, _, rank, _ = np.linalg.lstsq(rows[free].T, remainder)
    return bool(rank == free.sum() and np.all((shares > 0.002) & (shares < 0.98)))


def _has_one_bias(X: Matrix, y: Labels, C: float) -> bool:
    low, high = optimal_biases(train_soft_svm(X, y, C)[0], X, y)
    return high - low < ON_THE_EDGE


def _case(
    kind: str, draw: Callable[[], Problem], *, interval: bool = False, edge: bool = False
) -> Case:
    """The first clear-cut draw whose optimal b is one number or, if asked, a wide interval."""
    for _ in range(MOST_TRIES):
        X, y, C = draw()
        w, _ = train_soft_svm(X, y, C)
        low, high = optimal_biases(w, X, y)
        # An interval around 0 would pass an answer that falls back on b = 0.
        suits = high - low > 0.1 and low * high > 0.01 if interval else high - low < ON_THE_EDGE
        if not (suits and _is_clear_cut(w, (low + high) / 2, X, y, C)):
            continue
        # A known mistake in C can be recognised only if it too has a single answer.
        if edge or all(_has_one_bias(X, y, wrong) for wrong in (C / len(y), 2 * C, 1.0)):
            leeway = _any_bias(w, low, high) if interval else None
            return Case(kind, {"X": X, "y": y, "C": C}, edge=edge, leeway=leeway)
    raise Redraw(f"nothing clear-cut for '{kind}'")


def _any_bias(w: Vector, low: float, high: float) -> Leeway:
    return Leeway(np.append(w, low), np.append(np.zeros_like(w), high - low)[None])


@exercise.cases
def cases(rng: Generator) -> Iterator[Case]:
    def on_a_line() -> Problem:
        X = rng.integers(1, 4) + np.array([[0.0], [1], [2], [3], [4]]) * rng.choice([1, 2])
        return X, rng.choice([-1, 1]) * np.array([-1, 1, -1, 1, 1]), rng.choice([2.0, 3.0, 5.0])

    def overlapping() -> Problem:
        return *draws.overlapping(rng, 7, 2), rng.choice([0.4, 0.6, 2.5])

    def separable(n: int, d: int, *Cs: float) -> Callable[[], Problem]:
        return lambda: (*draws.separable(rng, n, d), rng.choice(Cs))

    def integers() -> Problem:
        X, y = draws.overlapping(rng, 8, 2)
        return (2 * X).round().astype(int), y, rng.choice([0.3, 0.7, 1.5])

    def contradiction() -> Problem:
        X, y = draws.separable(rng, 6, 2)
        return np.vstack([X, X[0]]), np.append(y, -y[0]), rng.choice([0.6, 2.0, 3.0])

    def far_out() -> Problem:
        X, y = draws.overlapping(rng, 8, 2)
        return (X + 10 * draws.whole_numbers(rng, 2, most=2)).round(2), y, rng.choice([2.0, 4.0])

    def balanced() -> Problem:
        y = rng.permutation(np.repeat([-1, 1], 3))
        X = draws.off_centre(rng, 6, 2) + y[:, None] + 2 * draws.whole_numbers(rng, 2, most=2)
        return X.round(1), y, rng.choice([0.02, 0.03, 0.05])

    def hemmed_in() -> Problem:
        """The third point has α = 0, yet rules out the b midway between the other two."""
        X = rng.integers(5, 10) + np.array([[-1.0], [1], [rng.integers(3, 5)]])
        return X, rng.choice([-1, 1]) * np.array([-1, 1, 1]), rng.choice([0.05, 0.08, 0.1])

    def small_features() -> Problem:
        """Small enough that the answer still depends on a large C."""
        X, y = draws.overlapping(rng, 14, 3)
        return (X / 10).round(3), y, rng.choice([30.0, 50.0, 80.0])

    yield _case("a few points on a line", on_a_line)
    yield _case("overlapping classes in the plane", overlapping)
    yield _case("overlapping classes and a large C", small_features)
    yield _case("separable classes and a small C", separable(11, 2, 0.06, 0.1, 0.15))
    yield _case("more features than examples", separable(4, 6, 0.1, 0.2, 0.3))
    yield _case("a whole interval of b is optimal", balanced, interval=True, edge=True)
    yield _case(
        "an interval of b, cut short by a distant point", hemmed_in, interval=True, edge=True
    )
    yield _case("one point with both labels", contradiction, edge=True)
    yield _case("examples far from the origin", far_out, edge=True)
    yield _case("an integer array", integers, edge=True)
    corners = draws.whole_numbers(rng, 2) + rng.integers(1, 4) * np.indices((2, 2)).reshape(2, 4).T
    xor = {"X": corners, "y": np.array([-1, 1, 1, -1]), "C": rng.choice([0.5, 2.0])}
    yield Case("XOR, where the best w is zero", xor, True, leeway=_any_bias(np.zeros(2), -1, 1))


PENALISED = "np.ones(d), np.zeros(1 + n)"

exercise.slip(
    "bias_penalised",
    {PENALISED: "np.ones(d + 1), np.zeros(n)"},
    "This is the optimum when ½b² is added to J. Which entries on the diagonal of `P` should be 0?",
)
exercise.slip(
    "everything_penalised",
    {PENALISED: "np.ones(d), np.ones(1 + n)"},
    "Your objective contains ½‖z‖². Do `b` and the slacks appear squared in J?",
)
exercise.slip(
    "half_counted_twice",
    {"np.ones(d)": "np.full(d, 0.5)"},
    "This is the optimum for twice the given `C`. "
    "Does the formula of `solve_qp` already contain a ½?",
)
exercise.slip(
    "mean_for_sum",
    {"np.full(n, C)": "np.full(n, C / n)"},
    "This is the optimum for `C / n`. Does J average the slacks, or add them?",
)
exercise.slip(
    "C_forgotten",
    {"np.full(n, C)": "np.ones(n)"},
    "This is the optimum for C = 1, whatever `C` is given. What does a unit of slack cost?",
)
exercise.slip(
    "slack_may_be_negative",
    {"solve_qp(P, q, G, h)": "solve_qp(P, q, G[:n], h[:n])"},
    "In your program, a slack can be negative. How many constraints does each example have?",
)
exercise.slip(
    "slack_tightens",
    {"-y, -np.eye(n)": "-y, np.eye(n)"},
    "Your program behaves like the hard SVM. "
    "In your rows of `G`, does a larger slack make a constraint easier or harder to satisfy?",
)
exercise.slip(
    "bias_has_the_wrong_sign",
    {"X, -y,": "X, y,"},
    "`w` is right, but `b` has the wrong sign. When you expand a constraint, what multiplies `b`?",
)


@exercise.mistake(
    "`w` is right and `b` is not. Is every example with α > 0 on the edge of the band, now that α "
    "can reach C?"
)
def bias_from_every_support_vector(X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    n, signed = len(y), y[:, None] * X
    box, limits = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0, C], n)
    alpha = solve_qp(signed @ signed.T, -np.ones(n), box, limits, y[None], [0])
    w = alpha @ signed
    return w, float(np.mean((y - X @ w)[alpha > 1e-5 * C]))


@exercise.mistake(
    "Here every α is 0 or C, so there may be no example on the edge of the band. "
    "For this `w`, which values of `b` give the lowest J?",
    edge=True,
)
def needs_a_free_support_vector(X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    n, signed = len(y), y[:, None] * X
    box, limits = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0, C], n)
    alpha = solve_qp(signed @ signed.T, -np.ones(n), box, limits, y[None], [0])
    w = alpha @ signed
    return w, float(np.mean((y - X @ w)[(alpha > 1e-5 * C) & (alpha < (1 - 1e-5) * C)]))


@exercise.right_answer
def row_by_row_with_slacks_first(X: Matrix, y: Labels, C: float) -> tuple[list[float], float]:
    n, d = X.shape
    P, G = np.zeros((n + 1 + d, n + 1 + d)), np.zeros((2 * n, n + 1 + d))
    for j in range(n + 1, n + 1 + d):
        P[j, j] = 1 / C
    for i in range(n):
        G[2 * i, i] = G[2 * i + 1, i] = -1
        G[2 * i + 1, n:] = [-y[i], *(-y[i] * X[i])]
    z = solve_qp(P, [1] * n + [0] * (1 + d), G, [0, -1] * n)
    return z[n + 1 :].tolist(), z.item(n)


@exercise.right_answer
def dual_with_the_lowest_bias(X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    n, signed = len(y), y[:, None] * X
    box, limits = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0, C], n)
    w = solve_qp(signed @ signed.T, -np.ones(n), box, limits, y[None], [0]) @ signed
    # J is piecewise linear in b, so one of its corners is a minimum.
    corners = np.sort(y - X @ w)
    costs = np.array([svm_objective(w, b, X, y, C) for b in corners])
    return w, corners[costs <= costs.min() + 1e-9][0]


@exercise.right_answer
def dual_with_the_highest_bias(X: Matrix, y: Labels, C: float) -> tuple[Vector, float]:
    n = len(y)
    box, limits = np.vstack([np.eye(n), -np.eye(n)]), [C] * n + [0] * n
    alpha = solve_qp(np.outer(y, y) * (X @ X.T), [-1] * n, box, limits, [y], [0])
    w = X.T @ (alpha * y)
    gaps, at_zero, at_C = y - X @ w, alpha < 1e-5, alpha > C - 1e-5
    free = ~at_zero & ~at_C
    if free.any():
        return w, gaps[free].mean()
    return w, gaps[np.where(y > 0, at_C, at_zero)].min()
