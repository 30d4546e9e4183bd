"""Proofs that a program has no solution. The solver's are rough, so each is sharpened first."""

from collections.abc import Iterator

import numpy as np

from marginlab.arrays import Vector
from marginlab.qp.program import EPSILON, Entries, Program, largest, saddle_solver

NEGLIGIBLE = (1e-7, 1e-4, 1e-11)  # beside the largest entry; each is tried in turn
CLEARLY = 1e-12  # of its terms: a sum this far below 0 is negative in spite of rounding
DAMPING = 1e-9
STEPS = 6


def proves_infeasible(program: Program, mix: Vector) -> bool:
    """Farkas: a non-negative mix of the constraints reads 0 <= a negative number."""
    G, h = program.G, program.h
    if not h @ mix < 0:
        return False
    return any(
        (exact[~program.equal] >= 0).all()
        and h @ exact < -CLEARLY * (np.abs(h) @ np.abs(exact))
        and (np.abs(G.T @ exact) <= _rounding(G.T, exact)).all()
        for cut in NEGLIGIBLE
        for exact in _towards_null_space(G.T, mix / largest(mix), cut)
    )


def proves_no_minimum(program: Program, ray: Vector) -> bool:
    """Along the ray the objective falls in a straight line, and no constraint comes nearer."""
    P, q, G = program.P, program.q, program.G
    if not q @ ray < 0:
        return False
    ray = ray / largest(ray)
    for cut in NEGLIGIBLE:
        parallel = program.equal | (G @ ray > -cut * G.row_maxima())
        for exact in _towards_null_space(P.above(G.where(parallel[G.rows])), ray, cut):
            approach = np.where(program.equal, np.abs(G @ exact), G @ exact)
            if (
                q @ exact < -CLEARLY * (np.abs(q) @ np.abs(exact))
                and (np.abs(P @ exact) <= _rounding(P, exact)).all()
                and (approach <= _rounding(G, exact)).all()
            ):
                return True
    return False


def _rounding(matrix: Entries, vector: Vector) -> Vector:
    """How far from 0 rounding alone may leave each entry of `matrix @ vector`."""
    terms = np.bincount(matrix.rows, vector[matrix.columns] != 0, matrix.shape[0])
    return 2 * EPSILON * np.sqrt(terms) * (matrix.sizes @ np.abs(vector))


def _towards_null_space(matrix: Entries, vector: Vector, cut: float) -> Iterator[Vector]:
    """Ever better solutions of `matrix @ v = 0`, near `vector` but 0 where it is below `cut`."""
    vector = np.where(np.abs(vector) > cut, vector, 0)
    yield vector
    kept, terms = vector != 0, matrix.sizes @ np.abs(vector)
    used = terms > 0
    # Each entry changes in proportion to its size, so that the small ones keep their signs.
    relative = matrix.scaled(1 / terms, vector).block(used, kept)
    size = relative.shape[1]
    weight = Entries.identity(size).scaled(np.full(size, DAMPING), np.ones(size))
    solve = saddle_solver(weight, relative, DAMPING)
    for _ in range(STEPS):
        step = solve(np.append(np.zeros(size), (matrix @ vector)[used] / terms[used]))
        vector = vector.copy()
        vector[kept] *= 1 - step[:size]
        yield vector
