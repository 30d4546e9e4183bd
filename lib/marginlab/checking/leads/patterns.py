"""How wrong values differ from the expected ones, if it is in the same way on every case."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from marginlab.arrays import Array
from marginlab.checking.compare import all_close
from marginlab.checking.key import Key, KeyCase
from marginlab.checking.leads.parts import right_parts
from marginlab.checking.outcome import Outcome

LEAST_CASES = 3
Tried = list[tuple[KeyCase, Outcome]]
Change = Callable[[Array, KeyCase], ArrayLike]  # of an expected value

PLAIN_CHANGES: dict[str, Change] = {
    "has the opposite sign": lambda value, _: -value,
    "is twice too large": lambda value, _: 2 * value,
    "is half as large as it should be": lambda value, _: value / 2,
    "is too large by 1": lambda value, _: value + 1,
    "is too small by 1": lambda value, _: value - 1,
    "is the square of the expected value": lambda value, _: value**2,
    "is the square root of the expected value": lambda value, _: np.sqrt(value),
    "is 1 over the expected value": lambda value, _: 1 / value,
    "is the expected value without its sign": lambda value, _: np.abs(value),
    "is only the sign of the expected value": lambda value, _: np.sign(value),
    "is the expected value without its decimals": lambda value, _: np.trunc(value),
    "is the sum of the expected entries": lambda value, _: np.sum(value),
    "is the mean of the expected entries": lambda value, _: np.mean(value),
}
BY_AN_AMOUNT: dict[str, np.ufunc] = {
    "is {} times the expected value": np.multiply,
    "is the expected value divided by {}": np.divide,
    "is the expected value plus {}": np.add,
    "is the expected value minus {}": np.subtract,
}
DECIMALS = range(7)


def ordinary_results(key: Key, outcomes: Sequence[Outcome]) -> Tried:
    """Empty unless every ordinary case returns, and there are enough of them to judge by."""
    pairs = zip(key.cases, outcomes, strict=True)
    tried = [(case, outcome) for case, outcome in pairs if not (case.edge or case.expected.error)]
    usable = all(len(outcome.values) == len(key.returns) > 0 for _, outcome in tried)
    return tried if usable and len(tried) > 1 else []


def wrong_order(key: Key, tried: Tried) -> str:
    for order in list(permutations(range(len(key.returns))))[1:]:
        if tried and all(
            all_close(
                outcome.values, tuple(case.expected.values[at] for at in order), key.tolerance
            )
            for case, outcome in tried
        ):
            names = ", ".join(key.returns[at] for at in order)
            return f"The values are right, but come as ({names}). Which order is asked for?"
    return ""


def fitted(key: Key, tried: Tried) -> str:
    """Such as "`J` is n times too large", for the first value that has a simple relation."""
    if key.rule != "values":
        return ""
    for at, name in enumerate(key.returns):
        wrong = [each for each in tried if name not in right_parts(key, *each)]
        is_zero = not any(outcome.values[at].any() for _, outcome in wrong)  # as if rounded
        if len(wrong) < min(LEAST_CASES, len(tried)) or is_zero:
            continue
        for said, change in _changes(wrong[0][0]):
            if all(_fits(key, change, at, *each) for each in tried):
                subject = f"`{name}`" if len(key.returns) > 1 else "the result"
                return f"On every ordinary case, {subject} {said}. Which step does that?"
    return ""


def _fits(key: Key, change: Change, at: int, case: KeyCase, outcome: Outcome) -> bool:
    changed = np.ravel(change(case.expected.values[at].astype(float), case))
    return all_close((outcome.values[at].ravel(),), (changed,), min(key.tolerance, 1e-6))


def _changes(example: KeyCase) -> Iterator[tuple[str, Change]]:
    yield from PLAIN_CHANGES.items()
    for places in DECIMALS:
        yield f"is rounded to {places} decimals", partial(_rounded, places)
    for name in _amounts(example):
        for said, operation in BY_AN_AMOUNT.items():
            yield said.format(name), partial(_by_amount, operation, name)


def _rounded(places: int, value: Array, case: KeyCase) -> Array:
    return value.round(places)


def _by_amount(operation: np.ufunc, name: str, value: Array, case: KeyCase) -> Array:
    return operation(value, _amounts(case).get(name, np.nan))


def _amounts(case: KeyCase) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, value in case.arguments.items():
        if isinstance(value, int | float):
            found |= {f"`{name}`": value, f"`{name}`²": value**2}
        elif isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "if":
            found[f"the length of `{name}`"] = len(value)
            found[f"‖{name}‖"] = float(np.linalg.norm(value))
    return found


def already_right(key: Key, tried: Tried) -> tuple[list[str], list[str]]:
    """The values that are right on every ordinary case and the rest, if there are both."""
    right = [name for name in key.returns if all(name in right_parts(key, *each) for each in tried)]
    wrong = [name for name in key.returns if name not in right]
    return (right, wrong) if right and wrong else ([], [])
