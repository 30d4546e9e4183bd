"""Plain data crosses a process whole, and is compared as a beginner's test would compare it."""

import json
from collections import Counter, namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marginlab.checking.plain import Malformed, as_plain, decode, encode, same_data

EXACT = (
    st.none() | st.booleans() | st.integers(-2, 2) | st.integers() | st.text("ab\ud83d", max_size=2)
)
KEYS = EXACT | st.tuples(EXACT, EXACT) | st.frozensets(EXACT, max_size=2)
DATA = st.recursive(
    EXACT | st.sets(KEYS, max_size=2),
    lambda inner: (
        st.lists(inner, max_size=2) | st.tuples(inner) | st.dictionaries(KEYS, inner, max_size=2)
    ),
    max_leaves=4,
)


@given(DATA, DATA)
def test_it_survives_json_and_is_compared_as_python_does(one, other):
    back = decode(json.loads(json.dumps(encode(as_plain(one)))))
    assert (back, type(back)) == (one, type(one))
    assert same_data(back, one, 1e-6)
    assert same_data(one, other, 1e-6) == (one == other)


@pytest.mark.parametrize(
    ("value", "expected", "same"),
    [
        (10**20 + 1, 10**20, False),
        (3.0000001, 3, False),
        (3.0, 3, True),
        ({"mean": [0.1 + 0.2]}, {"mean": [0.3]}, True),
        (10**400, 0.5, False),
        (float("nan"), float("nan"), True),
        ((1, 2), [1, 2], False),
        (np.array([1, 2]), [1, 2], True),
        ([[1, 2]], np.array([1, 2]), False),
        ([1, [2]], np.array([1, 2]), False),
        ([np.str_("a")], np.array(["a"]), True),
        (Counter("aab"), {"a": 2, "b": 1}, True),
        (namedtuple("Pair", "a b")(1, 2), (1, 2), True),
        ({"kind": "f"}, {"kind": "f"}, True),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_counts_as_the_same(value, expected, same):
    assert (
        same_data(decode(json.loads(json.dumps(encode(as_plain(value))))), expected, 1e-6) == same
    )


def test_what_is_not_plain_is_named():
    endless = []
    endless.append(endless)
    for value, said in [
        (range(3), "a range"),
        ([print], "not plain"),
        (endless, "holds itself"),
        ([0] * 10**6, "too many"),
    ]:
        with pytest.raises(Malformed, match=said):
            as_plain(value)
