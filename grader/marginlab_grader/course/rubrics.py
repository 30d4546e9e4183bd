"""A rubric's items, and what a marker's ticks earn by them."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

REWORDED = 0.7  # how alike two wordings of one item are, at least


class Item(NamedTuple):
    points: float
    text: str


Items = tuple[Item, ...]
Ticks = tuple[bool, ...]  # one for each item


def score_of(items: Items, got: Ticks, worth: float) -> float:
    earned = sum(item.points for item, ticked in zip(items, got, strict=True) if ticked)
    return round(min(max(earned, 0.0), worth), 9)


def most_of(items: Items) -> float:
    """What the items add up to, without those that take points away."""
    return round(sum(item.points for item in items if item.points > 0), 9)


def wording_of(items: Items) -> list[str]:
    return [item.text for item in items]


def same_ticks(before: Items, got: Sequence[bool], after: Items) -> Ticks | None:
    """Ticks that were given by the items `before`, for those `after`. None if they are others."""
    if wording_of(before) == wording_of(after):
        return tuple(got)
    left, ticks = dict(zip(wording_of(before), got, strict=True)), []
    for item in after:
        free = [text for text in left if text == item.text or text not in wording_of(after)]
        if not (same := get_close_matches(item.text, free, 1, REWORDED)):
            return None
        ticks.append(left.pop(same[0]))
    return None if any(left.values()) or not ticks else tuple(ticks)
