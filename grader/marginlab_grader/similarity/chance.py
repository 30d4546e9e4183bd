"""Adding up each pair's likeness, and how much of it this class would show if nobody had copied."""

import numpy as np

from marginlab_grader.similarity.rarity import Scores, honest_share

STEP = 0.1  # nats
FALSE_PAIRS = 0.15  # expected in a large class, if students' answers were dealt out at random
CAUTION = 1.5  # styles stretch the tail more than the middle, where they are measured


class Tally:
    """Pairs' totals, and their distribution were each question's answers shuffled."""

    def __init__(self, size: int, ignoring: float) -> None:
        """`ignoring` nats of each question's likeness are not counted."""
        self._size, self._ignoring = size, ignoring
        self._totals, self._chances = np.zeros((size, size), np.float32), np.ones(1)

    def add_question(self, likeness: Scores) -> None:
        counts = np.zeros(int(likeness.max() / STEP) + 2)
        for totals, row in zip(self._totals, likeness, strict=True):
            counted = (row - self._ignoring).clip(min=0)
            totals += counted
            counts += np.bincount((counted / STEP + 0.5).astype(np.intp), minlength=len(counts))
        counts[0] -= self._size  # nobody is paired with themself
        self._chances = np.convolve(self._chances, counts / counts.sum())

    def beyond_chance(self) -> Scores:
        """Each pair's total, less a bar that chance seldom reaches. This uses up the tally.

        Shuffling forgets that a style runs through all of a student's answers. So the bar rises
        where many students have a close neighbour, and for one who has more than a ring holds.
        """
        size, others = self._size, self._size - 1
        bar = self._reached_by(min(FALSE_PAIRS, size / 200) / (size * others / 2))
        crowd = min(max(4, size // 30), others)
        places = [-1, -crowd]  # the closest, and the closest outside a ring
        nearest = np.array([np.partition(row, places)[places] for row in self._totals])
        honest = honest_share(size)
        usual = float(np.quantile(nearest[:, 0], honest))
        in_class = usual - self._reached_by(-np.log(honest) / others)
        in_class *= float(np.interp(size, [5, 12], [0, 1]))  # a handful shows no styles
        around_each = nearest[:, 1] - self._reached_by(crowd / others)
        bars = (bar + CAUTION * around_each.clip(min=max(in_class, 0))).astype(np.float32)
        for totals, own_bar in zip(self._totals, bars, strict=True):
            totals -= (own_bar + bars) / 2
        return self._totals

    def _reached_by(self, share: float) -> float:
        """The total that no more than this share of pairs exceed."""
        at_least = self._chances[::-1].cumsum()[::-1]
        return STEP * float(np.sum(at_least > share))
