"""The same program in other units. A solver's tolerances suit only numbers near 1."""

from collections.abc import Iterator

import numpy as np

from marginlab.arrays import Vector
from marginlab.qp.program import Program, largest

RUNG = 1e4  # between the sizes of the objective that are tried
MOST_RUNGS = 8


def scalings(program: Program) -> Iterator[tuple[Program, Vector]]:
    """Equivalent programs, the likeliest first, each with the units that its z is measured in."""
    units = _natural_units(program)
    for size in _objective_sizes(program, units):
        # An unknown that would cost more than the whole objective must be smaller than it seemed.
        yield from _rescaled(program, np.fmin(units, np.sqrt(size / program.P.diagonal)), size)
    yield from _rescaled(program, np.ones(len(units)), 1.0)


def _natural_units(program: Program) -> Vector:
    """How large each unknown can be before it outweighs the right side of some constraint."""
    P, q, G, h = program.P, program.q, program.G, program.h
    reach = G.scaled(np.where(h != 0, 1 / h, 0), np.ones(len(q))).T.row_maxima()
    free_minimum = largest(q) / largest(P.diagonal) if q.any() and P.diagonal.any() else 1.0
    return np.where(reach > 0, 1 / reach, free_minimum)


def _objective_sizes(program: Program, units: Vector) -> list[float]:
    """Guesses at the size of the objective, which depends on which unknowns turn out to matter."""
    curvatures = program.P.diagonal * units**2
    curvatures = curvatures[(curvatures > 0) & np.isfinite(curvatures)]
    sizes = [largest(program.q * units)] if program.q.any() else []
    if curvatures.size:
        ladder = curvatures.min() * RUNG ** np.arange(MOST_RUNGS)
        sizes += [*ladder[ladder <= curvatures.max() * RUNG**2], ladder[0] / RUNG]
    return sizes or [1.0]


def _rescaled(program: Program, units: Vector, size: float) -> Iterator[tuple[Program, Vector]]:
    """The program in these units, unless that would overflow or lose an entry."""
    units, weight = _power_of_two(units), 1 / _power_of_two(np.array(size))
    widest = program.G.scaled(np.ones(len(program.h)), units).row_maxima()
    rows = 1 / _power_of_two(np.maximum(widest, np.abs(program.h)))
    P, G = program.P.scaled(units * weight, units), program.G.scaled(rows, units)
    q, h = program.q * units * weight, program.h * rows
    entries = np.concatenate([P.values, G.values, q[program.q != 0], h[program.h != 0]])
    if np.isfinite(entries).all() and entries.all():
        yield Program(P, q, G, h, program.equal), units


def _power_of_two(values: Vector) -> Vector:
    """Scaling by these rounds nothing, so what is proved when scaled holds as given."""
    return np.ldexp(0.5, np.frexp(values)[1])
