"""How surprising it is that two students are as alike as they are, in one respect."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

Traits = Set[Hashable]
Scores = NDArray[np.float32]
Whole = NDArray[np.intp]

LEVELS = 25  # of likeness; two within one level are a tie
UNLIKE, ALIKE = 0.2, 0.6  # cosines: below one a likeness counts nothing, above the other in full
LARGEST_RING = 8
ENOUGH_TO_MEASURE = 30  # students
ROWS_AT_ONCE = 64  # they stay in the processor's cache
# The rest were tuned on simulated classes.
ABOVE_THE_USUAL = 1.5  # times as many shared traits as honest students have, which is still chance
STRICTNESS = (2, 5)  # the power that lowers trust, for the most and the least original class
FOR_TWICE_AS_MANY, MOST_EXCESS = 7.0, 20.0  # nats


def largest_ring(class_size: int) -> int:
    """What more students than this have in common is a habit of the class."""
    return min(max(class_size // 3, 3), LARGEST_RING)


def honest_share(class_size: int) -> float:
    """At least this share is taken to have worked alone. In a small class, one ring can be most."""
    return float(np.interp(class_size, [3, 5, 12, ENOUGH_TO_MEASURE], [0.05, 0.25, 0.45, 0.75]))


class Rarity:
    """Surprise is in nats: minus the logarithm of a chance."""

    def __init__(self, traits: Sequence[Traits], listed: Traits, few_traits: float) -> None:
        """`traits` has a set for each student.

        Those of `listed` answers are never rare, and `few_traits` can be shared by accident.
        """
        self._size, self._few_traits = len(traits), few_traits
        counts = Counter(trait for each in traits for trait in each)
        column = {trait: position for position, trait in enumerate(counts)}
        columns = np.array([column[trait] for each in traits for trait in each], dtype=np.int32)
        starts = np.cumsum([0, *map(len, traits)], dtype=np.int32)
        ones = np.ones(len(columns), np.float32)
        has = csr_array((ones, columns, starts), shape=(self._size, len(counts)))
        holders = np.array(list(counts.values()), dtype=float)

        weights = np.log((self._size + 1) / holders)
        weights[holders == 1] /= 2  # so that padding a copy hides little
        lengths = np.sqrt(has @ weights**2).clip(min=1e-9)
        unit = has.multiply(weights).multiply(1 / lengths[:, None]).tocsr()
        self._unit = unit[:, holders > 1].astype(np.float32)

        unlisted = np.array([trait not in listed for trait in counts], dtype=bool)
        self._unlisted, self._holders = has[:, unlisted], holders[unlisted]

    def compare(self, raising: Scores) -> csr_array:
        """Raise each pair's score to its likeness. Returns the excess of those far above the rest.

        Likeness is the surprise that so few others are as close to either. It is only a rank,
        and cannot tell a shared phrase from a shared paragraph; the excess can.
        """
        likeness, nearest, near = np.zeros((self._size, self._size), np.float32), [], []
        for start in range(0, self._size, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            cosines, levels, as_close = self._closeness(np.arange(self._size)[rows])
            half = np.take_along_axis(self._surprise(as_close) / 2, levels, axis=1)
            likeness[rows] += half
            likeness[:, rows] += half.T
            nearest.append(cosines.max(axis=1))
            crowded = np.sum(as_close >= largest_ring(self._size), axis=1, keepdims=True)
            near.append(csr_array(cosines * (levels >= crowded)))
        np.maximum(raising, likeness, out=raising)
        excess = self._much_closer(vstack(near).tocsr(), np.concatenate(nearest))
        excess = excess.maximum(self._many_more_rare_traits())
        trust = self._size / (self._size + 15)  # a small class shows little of what is usual
        excess.data = trust * excess.data.clip(0, MOST_EXCESS)
        return excess

    def of_pair(self, one: int, other: int) -> tuple[float, int]:
        """Their likeness, and how many other students are as close to one of them."""
        _, levels, as_close = self._closeness(np.array([one, other]))
        at = [0, 1], levels[0, other]
        return float(self._surprise(as_close)[at].mean()), max(int(as_close[at].max()) - 1, 0)

    def _closeness(self, rows: Whole) -> tuple[Scores, Whole, Whole]:
        """Every student's cosine with these, its level, and how many reach each level."""
        cosines = np.ascontiguousarray((self._unit @ self._unit[rows].T.toarray()).T)
        cosines[np.arange(len(rows)), rows] = 0
        levels = (cosines * LEVELS + 0.5).astype(np.intp)
        counts = np.array([np.bincount(row, minlength=LEVELS + 1) for row in levels])
        return cosines, levels, counts[:, ::-1].cumsum(axis=1)[:, ::-1]

    def _surprise(self, as_close: Whole) -> Scores:
        share = np.interp(np.arange(LEVELS + 1) / LEVELS, [UNLIKE, ALIKE], [0, 1])
        # The third of a ring must not excuse the other two.
        rivals = np.where(as_close == 2, 1.4, as_close.clip(min=1))
        return (share * np.log(self._size / rivals)).astype(np.float32)

    def _much_closer(self, near: csr_array, nearest: Scores) -> csr_array:
        """The excess of pairs who are far closer than students usually are to their nearest.

        The closeness of nearest students is taken to have an exponential tail.
        """
        traits = self._unlisted.sum(axis=1)
        substance = (traits / self._few_traits - 1).clip(0, 1)
        if np.count_nonzero(substance) < ENOUGH_TO_MEASURE:
            return csr_array(near.shape)
        middle, high = np.quantile(nearest[substance > 0], [0.4, 0.8])
        # Three times as many lie above the first of these as above the second.
        one_nat = max((high - middle) / np.log(3), 0.025)
        near.data = ((near.data - high) / one_nat).clip(min=0)
        near = near.multiply(substance[:, None]).tocsr()
        return near.minimum(near.T)

    def _many_more_rare_traits(self) -> csr_array:
        """The excess of pairs who share far more rare traits than is usual in this class."""
        holders = self._holders
        is_rare = (holders > 1) & (holders <= largest_ring(self._size))
        # A shared trait counts as one over the root of its other holders. Each side brings half.
        weights = 1 / np.sqrt(holders[is_rare] - 1)
        rare = self._unlisted[:, is_rare].multiply(np.sqrt(weights)).tocsr()
        shared = (rare @ rare.T).tocsr()
        shared.setdiag(0)
        usual = np.quantile(shared.max(axis=1).toarray(), honest_share(self._size))
        by_chance = self._few_traits + ABOVE_THE_USUAL * usual
        times_more = (shared.data / by_chance - 1).clip(min=0)
        excess = (FOR_TWICE_AS_MANY * times_more).clip(max=MOST_EXCESS)
        shared.data = self._trust_in_rare_traits() * excess
        return shared

    def _trust_in_rare_traits(self) -> float:
        """From 0 to 1. It is low in a class where two students often share a trait by chance."""
        holders = self._holders
        # That happens where traits with several holders are as common as those with one or two.
        originality = np.sum(holders <= 2) / max(np.sum(holders <= 2 * LARGEST_RING), 1)
        # It happens more where few students write anything that is theirs alone.
        share_with_nothing_own = np.mean(self._unlisted @ (holders == 1) == 0)
        strictness = np.interp(share_with_nothing_own, [0, 1], STRICTNESS)
        return float(originality**strictness)
