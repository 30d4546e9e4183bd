"""How two quadratic programs differ, in words that give no entry away."""

from collections.abc import Mapping

import numpy as np

from marginlab.arrays import Array
from marginlab.checking.outcome import Argument

Blocks = dict[str, Array]  # by the names of solve_qp's arguments


def differing(posed: Blocks, wanted: Blocks, names: str) -> str:
    """Those of `names` that differ by more than the order of the constraints."""

    def rows(blocks: Blocks, name: str) -> object:
        listed = blocks[name].round(9).tolist() if name in blocks else None
        return sorted(listed) if name not in "Pq" and isinstance(listed, list) else listed

    return "".join(name for name in names if rows(posed, name) != rows(wanted, name))


def difference(name: str, posed: Blocks, wanted: Blocks, arguments: Mapping[str, Argument]) -> str:
    """`arguments` are the exercise's, which tell how many of the unknowns are weights."""
    if name not in posed:
        return "The problem has an equality constraint, but you pass no `A` and `c` to `solve_qp`."
    if name not in wanted:
        return "You pass `A` and `c` to `solve_qp`, but the problem has no equality constraint."
    ours, theirs = posed[name], wanted[name]
    if ours.shape != theirs.shape:
        return f"Your `{name}` has shape {ours.shape}, but the lesson's has {theirs.shape} here."
    if name == "P" and not np.allclose(ours, ours.T):
        return "Your `P` is not symmetric, but the lesson's is. Is every entry filled in?"
    part = "objective" if name in "Pq" else "constraints"
    said = f"Your `{name}` has the right shape, but does not match the problem's {part}"
    if name in "hc" or "X" not in arguments or "A" in wanted:
        return f"{said}."
    if name == "G":
        ours, theirs = np.sort(ours, axis=0), np.sort(theirs, axis=0)
    wrong = np.asarray(np.atleast_2d(~np.isclose(ours, theirs)).any(axis=0))
    d = arguments["X"].shape[1]
    unknowns = {"w": wrong[:d], "b": wrong[d : d + 1], "the slacks": wrong[d + 1 :]}
    off = [unknown for unknown, entries in unknowns.items() if entries.any()]
    if len(off) != 1:
        return f"{said}."
    return f"{said}: look at its {'columns' if name == 'G' else 'entries'} for {off[0]}."
