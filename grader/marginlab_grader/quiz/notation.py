"""Values as a person writes them by hand: exact and short, such as `3/4`, `1.5` or `2 log(3)`."""

import math
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from typing import Any

import numpy as np

from marginlab.checking.key import Key
from marginlab.checking.outcome import Outcome

EXACT, ROUNDING = 1e-12, 1e-8  # the second is what a solver may leave in a result
LARGEST = 1000
LONGEST_LINE = 80  # characters


class NotByHand(Exception):
    """The value has no short, exact form."""


def written_input(arguments: dict[str, Any]) -> str:
    """Nothing is rounded here, since a last digit may be the point of a case."""
    return _one_line([f"{name} = {_written(value, EXACT)}" for name, value in arguments.items()])


def written_result(key: Key, outcome: Outcome) -> str:
    if outcome.status != "returned":
        raise NotByHand
    values = outcome.values or outcome.data
    if key.rule == "indices":
        values = (np.sort(values[0], axis=None),)
    texts = [_written(value, ROUNDING) for value in values]
    if len(texts) > 1:
        texts = [f"{name} = {text}" for name, text in zip(key.returns, texts, strict=True)]
    return _one_line(texts)


def _one_line(parts: list[str]) -> str:
    if len(line := ", ".join(parts)) > LONGEST_LINE:
        raise NotByHand
    return line


def _written(value: Any, rounding: float) -> str:
    match value:
        case np.ndarray():
            return _written(value.tolist(), rounding)
        case bool() | str() | None:
            return repr(value)
        case int() | float():
            return _number(value, rounding)
        case dict():
            items = [f"{_written(k, rounding)}: {_written(v, rounding)}" for k, v in value.items()]
            return f"{{{', '.join(sorted(items))}}}"
    items = [_written(each, rounding) for each in value]
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(items))}}}" if items else "set()"
    if isinstance(value, tuple):
        return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
    return f"[{', '.join(items)}]"


@lru_cache(maxsize=4096)
def _number(value: float, rounding: float) -> str:
    """`rounding` is relative, so that a tiny number is never written as 0."""
    if abs(value) <= LARGEST:
        numbers, texts = _logarithms()
        nearest = int(np.argmin(np.abs(numbers - value)))
        power = round(2 * math.log(abs(value) or 1)) / 2
        for number, text in [
            (round(value, 2), f"{round(value, 2) + 0:g}"),
            (float(fraction := Fraction(value).limit_denominator(30)), str(fraction)),
            (numbers[nearest], texts[nearest]),
            (math.exp(power), f"exp({power:g})"),
        ]:
            if math.isclose(number, value, rel_tol=rounding):
                return text
    raise NotByHand


@cache
def _logarithms() -> tuple[Any, list[str]]:
    """A number that has two forms is given the first."""
    forms = []
    ratios = {Fraction(top, bottom) for top in range(2, 33) for bottom in range(1, min(top, 10))}
    for ratio in sorted(ratios):
        forms += [(math.log(ratio), f"log({ratio})"), (-math.log(ratio), f"-log({ratio})")]
    for half, times in product(np.arange(-40, 41) / 2, (0.25, 0.5, 1, 2, 3, 4, 6, 8, 9, 18)):
        logs, size = "log(2)" if times == 1 else f"{times:g} log(2)", times * math.log(2)
        forms.append((half + size, f"{half:g} + {logs}" if half else logs))
        forms.append((half - size, f"{half:g} - {logs}" if half else f"-{logs}"))
    return np.array([number for number, _ in forms]).round(14), [text for _, text in forms]
