"""A wrong boundary in the plane, beside the expected one."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from marginlab.arrays import Matrix
from marginlab.checking.judge import Verdict, size, stage_of
from marginlab.checking.key import Key
from marginlab.checking.leads.lead import Lead
from marginlab.checking.outcome import Outcome

LEAST_ROOM, MOST_ROOM = 1.5, 30.0
Row = tuple[float, ...]


def picture_of(key: Key, outcomes: Sequence[Outcome], verdict: Verdict, lead: Lead) -> bytes:
    """The PNG that goes with a failed check's report, or nothing."""
    if lead.parting and not verdict.diagnosis:  # it may show a short run, and not that case
        return b""
    # Some numbers cannot be drawn, and the report does without.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), suppress(Exception):
        return _boundaries(key, outcomes, verdict)
    return b""


def _boundaries(key: Key, outcomes: Sequence[Outcome], verdict: Verdict) -> bytes:
    """For a failing case with two features, the reported one if it can be."""
    if key.returns[:2] != ("w", "b") or verdict.stage != "wrong value":
        return b""
    drawable = [
        index
        for index, case in enumerate(key.cases)
        if case.expected.values
        and case.expected.values[0].shape == (2,)
        and stage_of(key, case, outcomes[index]) == "wrong value"
    ]
    if not drawable:
        return b""
    index = min(drawable, key=lambda index: (index != verdict.shown, size(key.cases[index])))
    case = key.cases[index]
    X = np.atleast_2d(case.arguments["X" if "X" in case.arguments else "x"])
    points = tuple(map(tuple, np.column_stack([X, np.atleast_1d(case.arguments["y"])])))
    yours, expected = (
        (*map(float, each.values[0]), float(each.values[1]))
        for each in (outcomes[index], case.expected)
    )
    return _drawn(points, yours, expected, "" if index == verdict.shown else ", on another case")


@lru_cache(maxsize=64)  # in a class, many answers go wrong in the same way
def _drawn(points: tuple[Row, ...], yours: Row, expected: Row, suffix: str) -> bytes:
    """A point is two features and a label. A line is two weights and a bias."""
    from marginlab.data import Dataset
    from marginlab.plots.canvas import Picture, draw_boundary, draw_examples

    table, lines = np.array(points, float), {"yours": yours, "expected": expected}
    examples = Dataset(table[:, :2], table[:, 2].astype(int))
    picture = Picture("boundaries", columns=2, size=(6.4, 3.4))
    picture.set_layout_engine(None)  # which halves the time to draw it
    picture.subplots_adjust(left=0.11, right=0.98, bottom=0.26, top=0.91, wspace=0.32)
    room = _room_for_lines(examples.X, [yours, expected])
    for axes, (title, (*w, b)) in zip(picture.axes, lines.items(), strict=True):
        draw_examples(axes, examples, legend=title == "expected", room=room)
        draw_boundary(axes, w, b)
        axes.set_title(title + suffix, y=1)
        axes.locator_params(nbins=4)  # each tick takes as long as the data
    return picture.png()


def _room_for_lines(X: Matrix, lines: list[Row]) -> float:
    """Space around the examples that brings each line into view, unless it is very far off."""
    gaps = [np.abs(X @ w + b).min() / np.linalg.norm(w) for *w, b in lines if any(w)]
    return LEAST_ROOM + max((gap for gap in gaps if gap < MOST_ROOM), default=0.0)
