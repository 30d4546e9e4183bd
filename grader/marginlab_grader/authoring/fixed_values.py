"""Whether an answer that ignores its input would pass an exercise."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from marginlab.checking.judge import stage_of
from marginlab.checking.key import Key, KeyCase
from marginlab.checking.outcome import Outcome
from marginlab.checking.plain import encode

MOST_LETTERS = 60
USUAL: tuple[Any, ...] = (None, 0.0, 1.0, [], "")


def refuse_a_fixed_value(public: Key, hidden: Key) -> None:
    """Raise if one value passes every case, although the reference's results differ."""
    cases = [*public.cases, *hidden.cases]
    results = {repr(encode((*case.expected.data, *case.expected.values))) for case in cases}
    if len(results) > 1 and (value := _passing(hidden, cases)):
        raise ValueError(
            f"{hidden.name}: an answer that always gives {value} passes every case, although the "
            f"reference's results differ. {_remedy(hidden)}"
        )


def fixed_value_warnings(public: Key, hidden: Key) -> Iterator[str]:
    """The lesser faults of that kind, which release 1.1 let through too."""
    cases = [case for case in (*public.cases, *hidden.cases) if not case.edge]
    if value := _passing(hidden, cases):
        yield f"an answer that always gives {value} passes every ordinary case. {_remedy(hidden)}"
    elif all(stage_of(hidden, case, _zeros(case.expected)) == "passed" for case in cases):
        yield f"zeros in the shape of each result pass every ordinary case. {_remedy(hidden)}"


def _remedy(key: Key) -> str:
    if key.judge:
        return "Make the judge stricter, or draw cases whose answers lie further apart"
    return "Draw cases whose answers differ more, or add a judge. For tiny results, give absolute=0"


def _passing(key: Key, cases: list[KeyCase]) -> str:
    """A value that passes all these cases, as text, or "" if none of those tried does."""
    for outcome in _candidates(key, cases):
        if all(stage_of(key, case, outcome) == "passed" for case in cases):
            text = " ".join(", ".join(map(repr, outcome.data or outcome.values)).split())
            return f"`{text[:MOST_LETTERS]}{'…' if text[MOST_LETTERS:] else ''}`"
    return ""


def _candidates(key: Key, cases: list[KeyCase]) -> Iterable[Outcome]:
    results = [case.expected for case in cases if case.expected.status == "returned"]
    usual = [Outcome("returned", data=(value,)) for value in USUAL if key.rule == "data"]
    return [*usual, *map(_zeros, results[:1]), *results]


def _zeros(outcome: Outcome) -> Outcome:
    return Outcome("returned", _zeroed(outcome.values), data=_zeroed(outcome.data))


def _zeroed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.zeros_like(value)
    if isinstance(value, list | tuple):
        return type(value)(map(_zeroed, value))
    if isinstance(value, dict):
        return {name: _zeroed(each) for name, each in value.items()}
    return type(value)()
