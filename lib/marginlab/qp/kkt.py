"""From a point near the optimum to one that provably meets the optimality (KKT) conditions.

An interior-point solver stops short of every constraint. So the binding ones are guessed and solved
as equations. Each condition is then judged against its own terms, so no choice of units fools it.
"""

import numpy as np

from marginlab.arrays import Array, Vector
from marginlab.qp.program import EPSILON, SWAMPED, Program, largest, saddle_solver

TOLERANCE = 1e-11  # of the terms of one condition
MOST_DOUBT = 1e-6  # how much of the answer rounding may decide
NOISE = 1e-14
DAMPING = 1e-9
MOST_GUESSES = 25
MOST_STEPS = 12


def verified_optimum(program: Program, z: Vector, pull: Vector, slack: Vector) -> Vector | None:
    """The optimum near `z`, whose multipliers are near `pull`; None if it cannot be verified."""
    G, h, equal = program.G, program.h, program.equal
    binding = equal | (pull > slack)
    for _ in range(MOST_GUESSES):
        point, forces = _solve_binding(program, binding, z, np.where(binding, pull, 0))
        if not (np.isfinite(point).all() and np.isfinite(forces).all()):
            return None
        # A condition whose terms should all be 0 holds only once they are exactly 0.
        for candidate in ((_denoised(point), _denoised(forces)), (point, forces)):
            signed = candidate[0], np.where(equal, candidate[1], np.maximum(candidate[1], 0))
            if _meets_kkt(program, *signed):
                if not _is_well_determined(program, *signed):
                    raise ArithmeticError(SWAMPED)  # in any other units it would be too
                return signed[0]
        # Walk towards the new point, and change the guess at the first obstacle on the way.
        excess, before = G @ point - h, np.minimum(G @ z - h, 0)
        crossed = ~binding & (excess > TOLERANCE * (G.sizes @ np.abs(point) + np.abs(h)))
        released = binding & ~equal & (forces < 0)
        if not (crossed | released).any():
            return None
        shares = np.full(len(h), np.inf)
        shares[crossed] = (before / (before - excess))[crossed]
        shares[released] = (pull / (pull - forces))[released]
        share = np.clip(shares.min(), 0, 1)
        z, pull = z + share * (point - z), pull + share * (forces - pull)
        binding = binding ^ (shares <= share * (1 + 1e-6))
    return None


def _denoised(vector: Vector) -> Vector:
    return np.where(np.abs(vector) > NOISE * max(1, largest(vector)), vector, 0)


def _solve_binding(
    program: Program, binding: Array, z: Vector, pull: Vector
) -> tuple[Vector, Vector]:
    """Damped Newton steps, so that whatever the equations leave open stays where it was."""
    P, q, G, h = program.P, program.q, program.G, program.h
    everything = np.ones(len(z), dtype=bool)
    solve = saddle_solver(P, G.block(binding, everything), DAMPING)
    z, pull, previous = z.copy(), pull.copy(), np.inf
    for _ in range(MOST_STEPS):
        step = solve(np.concatenate([P @ z + q + G.T @ pull, (G @ z - h)[binding]]))
        z -= step[: len(z)]
        pull[binding] -= step[len(z) :]
        if not 0 < largest(step) < 0.7 * previous:
            break
        previous = largest(step)
    return z, pull


def _errors(program: Program, z: Vector, pull: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """The unbalanced force on each unknown and the miss of each constraint, with their terms."""
    P, q, G, h = program.P, program.q, program.G, program.h
    excess = G @ z - h
    return (
        np.abs(P @ z + q + G.T @ pull),
        P.sizes @ np.abs(z) + np.abs(q) + G.sizes.T @ np.abs(pull),
        np.where(program.equal | (pull != 0), np.abs(excess), excess),
        G.sizes @ np.abs(z) + np.abs(h),
    )


def _meets_kkt(program: Program, z: Vector, pull: Vector) -> bool:
    force, force_terms, miss, miss_terms = _errors(program, z, pull)
    return bool((force <= TOLERANCE * force_terms).all() and (miss <= TOLERANCE * miss_terms).all())


def _is_well_determined(program: Program, z: Vector, pull: Vector) -> bool:
    """Whether the conditions still say something, after all that cancels in their sums."""
    P, q, G, h = program.P, program.q, program.G, program.h
    force, force_terms, miss, miss_terms = _errors(program, z, pull)
    origin_is_feasible = np.where(program.equal, h == 0, h >= 0).all()
    if not origin_is_feasible and (miss + EPSILON * miss_terms > MOST_DOUBT * largest(h)).any():
        return False
    doubt = force + EPSILON * force_terms
    if q.any() and (doubt > MOST_DOUBT * (largest(q) + G.sizes.T @ np.abs(pull))).any():
        return False

    # An unknown whose own cost is lost in rounding must be held in place by the constraints.
    leverage = G.scaled(np.where(h != 0, 1 / miss_terms, 0), np.ones(len(z))).T.row_maxima()
    weak = (P.diagonal > 0) & (doubt * leverage > MOST_DOUBT * P.diagonal)
    if not weak.any():
        return True
    firm = program.equal | (pull > MOST_DOUBT * largest(pull))
    stiff = P.where(~weak[P.rows] & ~weak[P.columns])
    solve = saddle_solver(stiff, G.block(firm, np.ones(len(z), dtype=bool)), DAMPING)
    shove = weak * np.random.default_rng(0).uniform(1, 2, len(z))
    moved = solve(np.append(shove, np.zeros(int(firm.sum()))))[: len(z)]
    return largest(moved[weak]) * DAMPING < 1e-3  # what nothing holds moves by 1 / DAMPING
