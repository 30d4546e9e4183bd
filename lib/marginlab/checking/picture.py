"""A wrong boundary in the plane, beside the expected one."""

from collections.abc import Sequence

import numpy as np

from marginlab.checking.judge import Verdict, size, stage_of
from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome


def boundaries(key: Key, outcomes: Sequence[Outcome], verdict: Verdict) -> bytes:
    """A PNG for a failing case with two features, the reported one if it can be; or nothing."""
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

    from marginlab.data import Dataset
    from marginlab.plots.canvas import Picture, draw_boundary, draw_examples

    X = np.atleast_2d(case.arguments.get("X", case.arguments.get("x", [])))
    examples = Dataset(X, np.atleast_1d(case.arguments["y"]))
    picture = Picture("boundaries", columns=2, size=(6.4, 3.2))
    suffix = "" if index == verdict.shown else ", on another case"
    shown = {"yours": outcomes[index], "expected": case.expected}
    for axes, (title, outcome) in zip(picture.axes, shown.items(), strict=True):
        draw_examples(axes, examples, legend=title == "expected", room=1.5)
        draw_boundary(axes, outcome.values[0], float(outcome.values[1]))
        axes.set_title(title + suffix)
    return picture.png()
