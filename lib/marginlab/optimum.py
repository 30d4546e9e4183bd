"""The lowest value of the soft SVM's objective, and how far above it some weights are."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from marginlab.data import Dataset
from marginlab.qp import solve_qp


class Optimum:
    """The minimum J* of the objective, as `value`. The weights that reach it are not given.

    With `penalise_b`, the objective is J + ½b², which dual coordinate descent minimises.
    """

    def __init__(self, examples: Dataset, C: float, penalise_b: bool = False) -> None:
        if not 0 < C < np.inf:
            raise ValueError(f"C must be a positive number, not {C}")
        if set(np.unique(examples.y)) != {-1, 1}:
            raise ValueError("the examples must hold both labels, -1 and +1, and no others")
        n, d = examples.X.shape
        self._C, self._penalised = C, d + penalise_b
        self._rows = examples.y[:, None] * np.insert(examples.X.astype(float), d, 1, axis=1)
        # The dual over (α / C, v), where v = αᵀ rows. Naming v keeps out the n × n matrix of inner
        # products. A free b leaves v without a last entry, so that sum must be 0.
        k = self._penalised
        box = sparse.eye(n, n + k)
        z = solve_qp(
            sparse.diags(np.repeat([0.0, 1.0], [n, k])),
            np.repeat([-C, 0.0], [n, k]),
            sparse.vstack([-box, box]),
            np.repeat([0.0, 1.0], n),
            sparse.hstack([sparse.csc_matrix(C * self._rows.T), -sparse.eye(d + 1, k)]),
            np.zeros(d + 1),
        )
        self._alpha, self._v = C * np.clip(z[:n], 0, 1), z[n:]
        self.value = float(self._alpha.sum() - self._v @ self._v / 2)

    def gap(self, w: ArrayLike, b: float) -> float:
        """The excess as a share of `value`: 0.01 is 1% above the optimum."""
        return self.excess(w, b) / self.value

    def excess(self, w: ArrayLike, b: float) -> float:
        """How far the objective at (w, b) is above `value`."""
        weights = np.append(w, b)
        if weights.shape != self._rows.shape[1:]:
            raise ValueError(f"w must hold {self._rows.shape[1] - 1} weights, and b one number")
        # The duality gap, as a sum of terms that are never negative, so that nothing cancels.
        with np.errstate(all="ignore"):
            beyond = self._rows @ weights - 1
            unpaid = beyond * np.where(beyond > 0, self._alpha, self._alpha - self._C)
            offset = weights[: self._penalised] - self._v
            return float(offset @ offset / 2 + unpaid.sum())
