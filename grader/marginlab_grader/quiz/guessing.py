"""Choosing the choices so that no rule of thumb finds the right one more often than chance.

Each mistake is one step from the right result, so left alone that would be the one most like the
others.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from marginlab_grader.record.facts import QuizChoice

NUMBER = re.compile(r"(?<!\w)(-?\d+(?:\.\d+)?)(?:/([1-9]\d*))?")


class Balance:
    """This counts, for each way to put four choices in order, where the right one has stood."""

    def __init__(self) -> None:
        self._excess: float | np.ndarray = 0.0

    def choose(self, candidates: Iterable[list[QuizChoice]]) -> int:
        """Returns which candidate evens the counts most. In each, the first choice is right."""
        counts = [self._excess + _places([each.text for each in one]) for one in candidates]
        best = int(np.argmin([np.sum(each**2) for each in counts]))
        self._excess = counts[best]
        return best


def _places(texts: list[str]) -> np.ndarray:
    """Gives each order's chance, above the even one, that the first text stands at each place."""
    rows = []
    for right, *wrong in zip(*(_measures(text, texts) for text in texts), strict=True):
        below, equal = sum(each < right for each in wrong), 1 + wrong.count(right)
        rows.append([(below <= place < below + equal) / equal for place in range(len(texts))])
    return np.array(rows) - 1 / len(texts)


def _measures(text: str, texts: list[str]) -> list[float]:
    numbers = _numbers(text)
    alone = [len(text), numbers[0], sum(numbers), sum(map(abs, numbers))]
    likeness = zip(*(_likeness(text, other) for other in texts if other != text), strict=True)
    return [*alone, *(round(sum(each), 9) for each in likeness)]


@lru_cache(maxsize=2**16)
def _likeness(text: str, other: str) -> tuple[float, float, float]:
    """Gives the numbers that are the same, how near they are, and the share of the same signs."""
    pairs = list(zip(_numbers(text), _numbers(other), strict=False))
    shared = (Counter(text) & Counter(other)).total() / (len(text) + len(other))
    return sum(a == b for a, b in pairs), -sum(abs(a - b) for a, b in pairs), shared


@lru_cache(maxsize=2**14)
def _numbers(text: str) -> list[float]:
    return [float(top) / int(bottom or 1) for top, bottom in NUMBER.findall(text)] or [0.0]
