"""Reading solve_qp's arguments, and naming the one that is at fault."""

from typing import Any

import numpy as np

from marginlab.arrays import Array
from marginlab.qp.program import Entries, Program

ROUNDING_PER_ROW = 1e-14  # how far rounding may push an eigenvalue of a Gram matrix below 0


def by_name(P: Any, q: Any, G: Any, h: Any, A: Any = None, c: Any = None) -> dict[str, Array]:
    """The arguments of a call as dense arrays, whatever their shapes."""
    given = {"P": P, "q": q, "G": G, "h": h, "A": A, "c": c}
    return {
        name: np.array(value.toarray() if hasattr(value, "toarray") else value, dtype=float)
        for name, value in given.items()
        if value is not None
    }


def read_program(P: Any, q: Any, G: Any, h: Any, A: Any, c: Any) -> Program:
    if (A is None) != (c is None):
        raise ValueError(f"{'A' if A is None else 'c'} is missing: Az = c needs both A and c")
    P = _numbers("P", P)
    if P.ndim != 2 or P.shape[0] != P.shape[1] or P.shape[0] == 0:
        raise ValueError(
            f"P has shape {P.shape}, but should be square, with a row for each unknown"
        )
    p = P.shape[0]
    q = _vector("q", q, p, "P")
    G = _constraints("G", G, p)
    h = _vector("h", h, G.shape[0], "G")
    inequalities = len(h)
    if A is not None:
        A = _constraints("A", A, p)
        G, h = G.above(A), np.append(h, _vector("c", c, A.shape[0], "A"))
    P = _entries(P / 2 + P.T / 2)
    if not _is_positive_semi_definite(P):
        raise ValueError(
            "P is not positive semi-definite: zᵀPz is negative for some z, so the objective is "
            "not convex. Are its signs right? solve_qp always minimises."
        )
    return Program(P, q, G, h, np.arange(len(h)) >= inequalities)


def _numbers(name: str, given: Any) -> Any:
    """A dense or sparse array of finite floats."""
    from scipy import sparse

    try:
        array = sparse.coo_array(given) if sparse.issparse(given) else np.asarray(given)
        if given is None or array.dtype.kind not in "biufO":
            raise TypeError
        array = array.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} is not a rectangular array of real numbers") from None
    if not np.isfinite(array.data if sparse.issparse(array) else array).all():
        raise ValueError(f"{name} is not finite: it holds NaN or infinity")
    return array


def _vector(name: str, given: Any, length: int, matrix: str) -> Any:
    array = _numbers(name, given)
    if array.ndim == 1 and len(array) != length:  # either side may be the wrong one
        raise ValueError(
            f"{matrix} has {length} rows, but {name} has {len(array)} entries: "
            "they need the same number"
        )
    if array.shape != (length,):
        raise ValueError(
            f"{name} has shape {array.shape}, but should have shape {(length,)}: "
            f"one number for each row of {matrix}"
        )
    return array if isinstance(array, np.ndarray) else array.toarray()


def _constraints(name: str, given: Any, p: int) -> Entries:
    array = _numbers(name, given)
    if array.shape == (0,):
        array = np.zeros((0, p))
    if array.ndim != 2 or array.shape[1] != p:
        raise ValueError(
            f"{name} has shape {array.shape}, but should be 2-D, with a row for each constraint "
            f"and a column for each unknown, of which P has {p}"
        )
    return _entries(array)


def _entries(array: Any) -> Entries:
    if isinstance(array, np.ndarray):
        return Entries.of(array)
    array = array.tocsr().tocoo()  # which sums repeated entries
    entries = Entries(array.row.astype(np.intp), array.col.astype(np.intp), array.data, array.shape)
    return entries.where(array.data != 0)


def _is_positive_semi_definite(P: Entries) -> bool:
    curved = P.diagonal > 0
    if not curved[P.rows].all():
        return False
    size = int(curved.sum())
    if len(P.values) == size:
        return True
    # With a unit diagonal, a large entry cannot hide a small negative eigenvalue.
    unit = P.diagonal**-0.5
    P, shift = P.scaled(unit, unit).block(curved, curved), ROUNDING_PER_ROW * size
    try:
        if P.is_best_dense:
            return bool(np.isfinite(np.linalg.cholesky(P.dense() + shift * np.eye(size))).all())
        from scipy.sparse.linalg import splu

        shifted = P.sparse() + shift * Entries.identity(size).sparse()
        factors = splu(shifted, diag_pivot_thresh=0, options={"SymmetricMode": True})
    except (np.linalg.LinAlgError, RuntimeError):
        return False
    return np.array_equal(factors.perm_r, factors.perm_c) and bool(factors.U.diagonal().min() > 0)
