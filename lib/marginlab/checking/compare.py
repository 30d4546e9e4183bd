"""When two sets of outputs count as the same answer."""

import math

import numpy as np

from marginlab.arrays import Array, Matrix
from marginlab.checking.key import Key, Leeway

Values = tuple[Array, ...]
FEW = 40  # up to this many numbers, Python compares them in less time than NumPy takes to start


def shape_problem(key: Key, values: Values, expected: Values) -> str:
    """What is wrong with the shapes of `values`, or "" if nothing is."""
    if len(values) != len(expected):
        return f"It returned {len(values)} values, but should return {len(expected)}."
    wanted = [value.shape for value in expected]
    if key.rule == "indices":
        if values[0].size and values[0].dtype.kind != "i":
            held = "True and False, like a mask" if values[0].dtype.kind == "b" else "floats"
            return f"{key.returns[0]} holds {held}, but should hold integer row numbers."
        wanted = [(values[0].size,)]
    if key.rule == "program" and values[2].ndim == 2:
        rows = len(values[2])  # an equivalent program may have more or fewer constraints
        if rows and values[3].ndim == 1 and len(values[3]) != rows:
            return (
                f"G has {rows} rows, but h has {len(values[3])} entries: they need the same number."
            )
        wanted[2:] = [(rows, expected[2].shape[1]), (rows,)] if rows else wanted[2:]
        if values[2].shape[1] != expected[2].shape[1]:
            wanted[2] = expected[2].shape
    for name, value, shape in zip(key.returns, values, wanted, strict=True):
        if value.shape != shape:
            return f"{name} is {_describe(value.shape)}, but should be {_describe(shape)}."
    return ""


def _describe(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "a single number"


def same_values(key: Key, values: Values, expected: Values, leeway: Leeway | None = None) -> bool:
    """Whether well-shaped `values` are the answer that `expected` is, under the key's rule."""
    if key.rule == "indices":
        return np.array_equal(np.sort(values[0]), np.sort(expected[0]))
    if key.rule == "program":
        return _same_program(values, expected, key.tolerance)
    if leeway is None:
        return all_close(values, expected, key.tolerance)
    flat = np.concatenate([value.ravel() for value in values]).astype(float)
    shares = np.linalg.lstsq(leeway.directions.T, flat - leeway.origin)[0]
    nearest = leeway.origin + np.clip(shares, 0, 1) @ leeway.directions
    return all_close((flat,), (nearest,), key.tolerance)


def all_close(values: Values, expected: Values, tolerance: float) -> bool:
    """Equal in shape, and in each element to `tolerance`, absolute or relative."""
    if [value.shape for value in values] != [value.shape for value in expected]:
        return False
    for value, target in zip(values, expected, strict=True):
        if value.size > FEW:
            if not _arrays_close(value, target, tolerance):
                return False
            continue
        for ours, theirs in zip(value.ravel().tolist(), target.ravel().tolist(), strict=True):
            if not math.isfinite(theirs):
                if ours != theirs and not (math.isnan(ours) and math.isnan(theirs)):
                    return False
            elif not abs(ours - float(theirs)) <= tolerance * max(1, abs(theirs)):
                return False
    return True


@np.errstate(all="ignore")
def _arrays_close(value: Array, target: Array, tolerance: float) -> bool:
    near = np.abs(value - target.astype(float)) <= tolerance * np.maximum(1, np.abs(target))
    alike = (value == target) | (np.isnan(value) & np.isnan(target))
    return bool(np.where(np.isfinite(target), near, alike).all())


def _same_program(values: Values, expected: Values, tolerance: float) -> bool:
    """The objectives differ by a positive factor, and each set of constraints implies the other."""
    objectives, constraints = [], []
    for P, q, G, h in (values, expected):
        P = P.astype(float)
        objectives.append(_unit_rows(np.append(P + P.T, q)[None]))
        constraints.append(_unit_rows(np.column_stack([G, h]).astype(float)))
    ours, theirs = constraints
    return (
        all_close((objectives[0],), (objectives[1],), tolerance)
        and _implies(ours, theirs, tolerance)
        and _implies(theirs, ours, tolerance)
    )


def _unit_rows(rows: Matrix) -> Matrix:
    largest = np.abs(rows).max(axis=1, keepdims=True)
    return rows / np.where(largest > 0, largest, 1)


def _implies(premises: Matrix, conclusions: Matrix, tolerance: float) -> bool:
    """Farkas: an implied row (g, h) is a non-negative mix of the premises and of 0 <= 1."""
    generators = np.vstack([premises, np.eye(premises.shape[1])[-1]]).T
    for row in conclusions:
        if np.abs(generators.T - row).max(axis=1).min() <= tolerance:
            continue
        from scipy.optimize import nnls  # slow to import, and a right answer seldom needs it

        try:
            if nnls(generators, row)[1] > tolerance:
                return False
        except RuntimeError:  # it did not converge, so no such mix was found
            return False
    return True
