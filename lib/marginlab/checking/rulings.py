"""Asking an exercise's own judge what one result earns."""

import copy
import numbers
import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from marginlab.checking.calls import MOST_PRINTED, CappedText, message_of
from marginlab.checking.key import Key, KeyCase
from marginlab.checking.plain import a_kind_of
from marginlab.checking.shipped import Shipped
from marginlab.checking.time_limit import OUT_OF_TIME, OutOfTime, time_limit

JUDGE_SECONDS = 10.0
CLOCK_SHARE = 6  # a busy machine must not hold a mark


@dataclass(frozen=True)
class Ruling:
    share: float | None  # None if the judge broke on a result that may be right
    said: str = ""  # what it printed and asserted, or how it broke


def ask_the_judge(key: Key, case: KeyCase, got: Any) -> Ruling:
    """`got` is plain data. The judge gets copies, so it cannot change the key."""
    assert key.judge
    printed, (expected,) = CappedText(MOST_PRINTED), case.expected.data
    try:
        with (
            time_limit(max(JUDGE_SECONDS, key.seconds), CLOCK_SHARE),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            given = copy.deepcopy((got, expected, replace(case)))
            share = _as_share(key.judge.load(print=partial(print, file=printed))(*given))
        return Ruling(share, printed.getvalue().strip())
    except AssertionError as failure:
        return Ruling(0.0, (printed.getvalue() + message_of(failure)).strip())
    except (Exception, SystemExit, OutOfTime) as error:
        if is_shaped_like(got, expected):
            return Ruling(None, _how_it_broke(key.judge, error))
        return Ruling(0.0, _other_shape(got, expected))


def _as_share(returned: Any) -> float:
    if returned is None:
        return 1.0
    if isinstance(returned, numbers.Real | np.bool_):
        share = round(float(returned), 9)  # a sum of shares may pass 1 by rounding
        if 0 <= share <= 1:
            return share
    raise ValueError(f"a judge returns None or a share from 0 to 1, not {returned!r}")


def _how_it_broke(judge: Shipped, error: BaseException) -> str:
    if isinstance(error, OutOfTime):
        return f"`{judge.name}` {OUT_OF_TIME}"
    return f"`{judge.name}` raised {type(error).__name__}: {message_of(error)}"


def is_shaped_like(got: Any, expected: Any) -> bool:
    """Whether they have the same lengths and keys throughout, with numbers in the same places."""
    if isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
        kinds = got.dtype.kind == "U", expected.dtype.kind == "U"
        return got.shape == expected.shape and kinds[0] == kinds[1]
    got, expected = (x.tolist() if isinstance(x, np.ndarray) else x for x in (got, expected))
    if isinstance(expected, list | tuple):
        alike = isinstance(got, list | tuple) and len(got) == len(expected)
        return alike and all(map(is_shaped_like, got, expected))
    if isinstance(expected, dict):
        alike = isinstance(got, dict) and got.keys() == expected.keys()
        return alike and all(is_shaped_like(got[name], expected[name]) for name in got)
    families = (int | float, str, set | frozenset, type(None))
    return any(isinstance(got, each) and isinstance(expected, each) for each in families)


def _other_shape(got: Any, expected: Any) -> str:
    if got is None:
        return "It returned nothing. Does every path end in a `return`?"
    ours, theirs = _described(got), _described(expected)
    if ours == theirs:
        return f"It returned {ours}, but its parts differ in type or size from the expected ones."
    return f"It returned {ours}, but the check expects something like {theirs}."


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    has_length = isinstance(value, list | tuple | dict)
    return a_kind_of(value) + (f" of length {len(value)}" if has_length else "")
