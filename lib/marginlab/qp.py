"""Quadratic programs, solved by Clarabel."""

import numpy as np
from numpy.typing import ArrayLike

from marginlab.arrays import Vector


class Infeasible(Exception):
    """No point satisfies the constraints."""


class Unbounded(Exception):
    """The objective has no minimum over the feasible points."""


def solve_qp(
    P: ArrayLike,
    q: ArrayLike,
    G: ArrayLike,
    h: ArrayLike,
    A: ArrayLike | None = None,
    c: ArrayLike | None = None,
) -> Vector:
    """The z that minimises ½ zᵀPz + qᵀz subject to Gz <= h and Az = c."""
    import clarabel
    from scipy import sparse

    blocks, bounds = [sparse.csc_matrix(G, dtype=float)], [np.asarray(h, dtype=float)]
    cones = [clarabel.NonnegativeConeT(len(bounds[0]))]
    if A is not None:
        blocks.append(sparse.csc_matrix(A, dtype=float))
        bounds.append(np.asarray(c, dtype=float))
        cones.append(clarabel.ZeroConeT(len(bounds[1])))
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
    solution = clarabel.DefaultSolver(
        sparse.triu(sparse.csc_matrix(P, dtype=float), format="csc"),
        np.asarray(q, dtype=float),
        sparse.vstack(blocks, format="csc"),
        np.concatenate(bounds),
        cones,
        settings,
    ).solve()
    status = str(solution.status)
    if status == "PrimalInfeasible":
        raise Infeasible("no z satisfies the constraints")
    if status == "DualInfeasible":
        raise Unbounded("the objective has no minimum")
    if status != "Solved":
        raise ArithmeticError(f"the solver stopped with {status}; rescale the features")
    return np.array(solution.x)
