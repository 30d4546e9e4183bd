"""Choosing the choices so that no rule of thumb finds the right one more often than chance.

Each mistake is one step from the right result, which would so be the one most like the others.
"""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import Any

import numpy as np

from marginlab import Array
from marginlab_grader.record.facts import QuizChoice

NUMBER = re.compile(r"(?<!\w)(-?)(log\(|exp\()?(-?\d+(?:\.\d+)?)(?:/([1-9]\d*))?")
MOST_EXCESS = 0.05  # the share of questions by which a rule of thumb may beat chance
FUNCTIONS = {"log(": np.log, "exp(": np.exp}


class Balance:
    """This counts, for each way to put four choices in order, where the right one has stood."""

    def __init__(self) -> None:
        self._excess: Array | float = 0.0
        self._count = 0

    @property
    def is_lopsided(self) -> bool:
        return bool(np.max(self._excess) > 4 + MOST_EXCESS * self._count)

    def choose(self, candidates: Iterable[list[QuizChoice]]) -> int:
        """Returns which candidate evens the counts most. In each, the first choice is right."""
        counts = self._excess + np.array([_places([c.text for c in each]) for each in candidates])
        best = int(np.argmin(np.sum(counts**2, axis=(1, 2))))
        self._excess, self._count = counts[best], self._count + 1
        return best


def _places(texts: list[str]) -> list[list[float]]:
    measures = []
    for text in texts:
        likeness = zip(*(_likeness(text, other) for other in texts if other != text), strict=True)
        measures.append([*_measures(text), *map(sum, likeness)])
    return [
        _chances(sum(each < right for each in wrong), 1 + wrong.count(right))
        for right, *wrong in zip(*measures, strict=True)
    ]


@cache
def _chances(below: int, equal: int) -> list[float]:
    """Gives the chance of standing at each of the four places, less the even one."""
    return [(below <= place < below + equal) / equal - 1 / 4 for place in range(4)]


@lru_cache(maxsize=2**14)
def _measures(text: str) -> tuple[Any, ...]:
    numbers = [
        float(f"{sign}1") * FUNCTIONS.get(name, float)(float(top) / int(bottom or 1))
        for sign, name, top, bottom in NUMBER.findall(text)
    ]
    return numbers, sum(numbers), sum(each**2 for each in numbers), len(text)


@lru_cache(maxsize=2**16)
def _likeness(text: str, other: str) -> tuple[float, ...]:
    """Gives how many numbers are the same, how near they are, and how alike the texts look."""
    pairs = list(zip(_measures(text)[0], _measures(other)[0], strict=False))
    same, apart = sum(a == b for a, b in pairs), sum(abs(a - b) for a, b in pairs)
    characters = (Counter(text) & Counter(other)).total() / len(text + other)
    return same, apart, characters, SequenceMatcher(None, text, other).ratio()
