"""solve_qp is right, or says that it cannot be sure."""

import itertools
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from marginlab import Infeasible, Unbounded, data, qp, solve_qp
from marginlab_grader.exercises import draws
from marginlab_reference.hard_svm import hard_svm_qp

SMALL = {"P": [[2, 0], [0, 2]], "q": [-2, -4], "G": [[1, 1]], "h": [1]}
XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1])
SCALES = 10.0 ** np.arange(-5, 6)


def dual_qp(X, y):
    signed, n = y[:, None] * X, len(y)
    return signed @ signed.T, -np.ones(n), -np.eye(n), np.zeros(n), [y], [0]


def soft_qp(X, y, C):
    (n, d), eye = X.shape, sparse.eye_array(len(y))
    signed = sparse.diags_array(y.astype(float)) @ sparse.csr_array(X)
    G = sparse.block_array([[-signed, -y[:, None], -eye], [None, None, -eye]])
    P = sparse.diags_array(np.append(np.ones(d), np.zeros(n + 1)))
    return P, np.append(np.zeros(d + 1), np.full(n, C)), G, np.append(-np.ones(n), np.zeros(n))


def solve_in_fractions(table):
    for i in range(len(table)):
        pivots = i + np.flatnonzero(table[i:, i])
        if not pivots.size:
            return None
        table[[i, pivots[0]]] = table[[pivots[0], i]]
        row = table[i] / table[i, i]
        table = table - np.outer(table[:, i], row)
        table[i] = row
    return table[:, -1]


def exact_hard_svm(X, y):
    """Try every set of support vectors, with no rounding at all."""
    X, y = np.vectorize(Fraction)(X), np.array([Fraction(int(label)) for label in y])
    for k in range(2, X.shape[1] + 2):
        for rows in map(list, itertools.combinations(range(len(y)), k)):
            top = np.column_stack([X[rows] @ X[rows].T, y[rows] ** 2, y[rows]])
            found = solve_in_fractions(np.vstack([top, [Fraction(1)] * k + [Fraction(0)] * 2]))
            if found is not None and (found[:-1] * y[rows] >= 0).all():
                w, b = found[:-1] @ X[rows], found[-1]
                if (y * (X @ w + b) >= 1).all():
                    return w.astype(float), float(b)
    raise AssertionError("the data are not separable")


def assert_same_svm(X, ours, exact):
    assert np.linalg.norm(ours[0] - exact[0]) <= 1e-4 * np.linalg.norm(exact[0])
    assert ours[1] == pytest.approx(exact[1], rel=1e-4, abs=1e-4)
    assert X @ ours[0] + ours[1] == pytest.approx(X @ exact[0] + exact[1], rel=1e-4, abs=1e-4)


def by_primal(X, y, rows=1.0):
    P, q, G, h = hard_svm_qp(X, y)
    z = solve_qp(P, q, (G.T * rows).T, h * rows)
    return z[:-1], z[-1]


def by_dual(X, y):
    alpha = solve_qp(*dual_qp(X, y))
    w = (alpha * y) @ X
    return w, y[alpha.argmax()] - w @ X[alpha.argmax()]


@pytest.mark.parametrize("form", [list, np.array, sparse.csr_matrix, sparse.coo_array])
def test_lists_arrays_and_sparse_matrices(form):
    given = SMALL | {"P": form(SMALL["P"]), "G": form(SMALL["G"])}
    assert solve_qp(**given) == pytest.approx([0, 1], abs=1e-12)
    assert solve_qp(**given, A=form([[1, -1]]), c=[0]) == pytest.approx([0.5, 0.5], abs=1e-12)


def test_corners_of_the_problem_class():
    assert solve_qp(**SMALL | {"G": [], "h": []}) == pytest.approx([1, 2])
    assert solve_qp(np.zeros((2, 2)), [1, 1], -np.eye(2), [-1, -2]) == pytest.approx([1, 2])
    assert list(solve_qp(np.eye(2), [0, 0], [[1, -1], [0, 0]], [0, 0])) == [0, 0]
    assert solve_qp(**SMALL | {"G": [[1, 1], [1, 0]], "h": [1, 1e25]}) == pytest.approx([0, 1])


def test_only_the_symmetric_part_of_p_matters():
    for P in ([[2, 2], [0, 2]], [[2, 0], [2, 2]], sparse.csr_array([[2, 5], [-3, 2]])):
        assert solve_qp(P, [-3, -3], [], []) == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"P": [1, 1]}, "P has shape"),
        ({"P": np.ones((2, 3))}, "P has shape"),
        ({"q": [[1], [1]]}, r"q has shape \(2, 1\), but should have shape \(2,\)"),
        ({"G": [1, 1]}, "G has shape"),
        ({"G": sparse.eye_array(3)}, "G has shape"),
        ({"h": 1}, "h has shape"),
        ({"A": [1, 1], "c": [0]}, "A has shape"),
        ({"A": [[1, 1]], "c": 0}, "c has shape"),
        ({"A": [[1, 1]]}, "c is missing"),
        ({"c": [0]}, "A is missing"),
        ({"G": [[1, 1], [1]]}, "G is not a rectangular"),
        ({"q": ["1", "2"]}, "q is not a rectangular"),
        ({"q": [1j, 0]}, "q is not a rectangular"),
        ({"h": None}, "h is not a rectangular"),
        ({"h": [np.inf]}, "h is not finite"),
        ({"P": sparse.diags_array([1, np.nan])}, "P is not finite"),
        ({"P": [[-1, 0], [0, 1]]}, "P is not positive"),
        ({"P": [[0, 1], [1, 1]]}, "P is not positive"),
        ({"P": [[1e10, 1.001], [1.001, 1e-10]]}, "P is not positive"),
    ],
)
def test_a_faulty_argument_is_named(change, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        solve_qp(**SMALL | change)


def test_convexity_of_a_large_sparse_p():
    def chain(diagonal):
        return sparse.diags_array([-1.0, diagonal, -1.0], offsets=[-1, 0, 1], shape=(5000, 5000))

    assert solve_qp(chain(2.1), -chain(2.1) @ np.ones(5000), [], []) == pytest.approx(1)
    with pytest.raises(ValueError, match="not positive"):
        solve_qp(chain(1.9), np.ones(5000), [], [])


@pytest.mark.parametrize("scale", SCALES)
def test_features_scaled_together_are_solved(scale):
    rng = np.random.default_rng(0)
    for X, y in (draws.separable(rng, 6, d) for d in (1, 2, 3)):
        exact = exact_hard_svm(X * scale, y)
        assert_same_svm(X * scale, by_primal(X * scale, y), exact)
        assert_same_svm(X * scale, by_primal(X * scale, y, rng.choice(SCALES, 6)), exact)
        assert_same_svm(X * scale, by_dual(X * scale, y), exact)


@pytest.mark.slow
@pytest.mark.parametrize("route", [by_primal, by_dual])
def test_features_scaled_one_by_one_are_right_or_refused(route):
    rng, solved = np.random.default_rng(1), 0
    for trial in range(80):
        X, y = draws.separable(rng, 5, 2, gap=0.9)
        X = (X.round() if trial % 2 else X) * rng.choice(SCALES, 2)  # whole numbers bring ties
        try:
            found = route(X, y)
        except (ArithmeticError, Unbounded) as refusal:
            assert "rescale" in str(refusal)
        else:
            assert_same_svm(X, found, exact_hard_svm(X, y))
            solved += 1
    assert solved >= 65


def test_a_weight_that_only_rounding_decides_is_refused():
    X = np.array([[0, 3e5], [2e-5, 3e5], [4e-5, 1e5], [-3e-5, 2e5]])
    with pytest.raises(ArithmeticError, match="rescale"):
        by_primal(X, np.array([-1, 1, 1, -1]))


@pytest.mark.parametrize("scale", SCALES)
def test_data_that_no_line_separates(scale):
    for X, y in (XOR, (np.array([[1.0, 2], [1, 2]]), np.array([1, -1]))):
        with pytest.raises(Infeasible):
            by_primal(X * scale, y)
        with pytest.raises(Infeasible):
            by_primal(X * [scale, 1 / scale], y)
        with pytest.raises(Unbounded):
            by_dual(X * scale, y)


@pytest.mark.parametrize("gap", 10.0 ** np.arange(-13, -1))
def test_a_narrow_gap_is_never_called_infeasible(gap):
    X, y = np.array([[0.0, 0], [2, 2], [1, 1 + gap]]), np.array([-1, -1, 1])
    try:
        assert_same_svm(X, by_primal(X, y), exact_hard_svm(X, y))
    except ArithmeticError as refusal:
        assert "rescale" in str(refusal) and gap < 1e-3


def test_a_way_down_with_no_feasible_point_is_infeasible():
    with pytest.raises(Infeasible):
        solve_qp(np.zeros((2, 2)), [-1, 0], [[0, 1], [0, -1]], [-1, -1])


@pytest.mark.parametrize("status", ["Solved", "PrimalInfeasible", "DualInfeasible"])
def test_a_false_report_from_the_solver_is_not_passed_on(monkeypatch, status):
    monkeypatch.setattr(qp, "_propose", lambda _: (status, np.ones(2), np.ones(1), np.ones(1)))
    if status == "Solved":
        assert solve_qp(**SMALL) == pytest.approx([0, 1])
    else:
        with pytest.raises(ArithmeticError):
            solve_qp(**SMALL)


@pytest.mark.slow
def test_real_data():
    birds, masses = data.penguins(), data.breast_cancer().standardised()
    for each, margin in ((birds, 0.381), (masses, 0.0014)):
        w, b = by_primal(each.X, each.y)
        assert 1 / np.linalg.norm(w) == pytest.approx(margin, rel=2e-3)
        assert_same_svm(each.X, by_dual(each.X, each.y), (w, b))
    overlap = data.penguins("Chinstrap")
    with pytest.raises(Infeasible):
        by_primal(overlap.X, overlap.y)


def test_soft_margins_for_any_c():
    known = {-2: 0.869346, -1: 4.347341, 0: 26.525455}
    for each in (data.breast_cancer().standardised(), data.penguins("Chinstrap")):
        for power in range(-4, 5):
            P, q, G, h = soft_qp(each.X, each.y, 10.0**power)
            z = solve_qp(P, q, G, h)
            assert (G @ z - h).max() < 1e-9
            if len(each.y) == 569 and power in known:
                assert z @ P @ z / 2 + q @ z == pytest.approx(known[power], abs=1e-6)


def test_tens_of_thousands_of_sparse_rows():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(200, 5))
    y = np.where(X[:, 0] + rng.normal(size=200) > 0, 1, -1)
    repeated = solve_qp(*soft_qp(np.tile(X, (100, 1)), np.tile(y, 100), 0.01))
    assert repeated[:5] == pytest.approx(solve_qp(*soft_qp(X, y, 1.0))[:5], abs=1e-8)


def test_heavy_imports_wait_until_they_are_needed():
    script = f"""
import sys, marginlab
assert not {{"scipy", "clarabel"}} & set(sys.modules)
marginlab.solve_qp(**{SMALL})
assert "scipy.optimize" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("ridge", [1e-14, 1e-12, 1e-10, 1e-8])
def test_a_ridge_that_other_solvers_need_does_no_harm(ridge):
    """The soft SVM on XOR with C = 1: w is 0, every b from -1 to 1 is optimal, and J is 4."""
    X, y = np.array([[1.0, 2], [1, 3], [2, 2], [2, 3]]), np.array([-1, 1, 1, -1])
    P, q = np.diag([1.0, 1] + [ridge] * 5), np.array([0, 0, 0, 1, 1, 1, 1])
    margins = np.column_stack([-y[:, None] * X, -y, -np.eye(4)])
    z = solve_qp(P, q, np.vstack([margins, -np.eye(7)[3:]]), [-1] * 4 + [0] * 4)
    assert [*z[:2], q @ z] == pytest.approx([0, 0, 4], abs=1e-7)
