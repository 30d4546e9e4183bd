"""Calling an answer on one input, and recording what it did."""

import copy
import io
import numbers
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from marginlab.arrays import Array
from marginlab.checking.outcome import Argument, Outcome, whole_characters
from marginlab.checking.plain import (
    DTYPES,
    MOST_ELEMENTS,
    MOST_IN_A_CASE,
    Malformed,
    as_plain,
    encode,
)
from marginlab.checking.reach import globals_of
from marginlab.checking.shipped import Shipped
from marginlab.checking.time_limit import OUT_OF_TIME, OutOfTime

Answer = Callable[..., Any]
MOST_PRINTED = 600
MOST_MESSAGE = 600


class CappedText(io.StringIO):
    """A stream that keeps only the start of what is written to it."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.room = most

    def write(self, text: str, /) -> int:
        if self.room >= 0:
            super().write(text[: self.room] + (" … (cut)" if len(text) > self.room else ""))
            self.room -= len(text)
        return len(text)


@dataclass(frozen=True)
class Driven:
    """An answer that is called through its exercise's driver."""

    answer: Answer
    driver: Shipped

    def __call__(self, *arguments: Argument) -> Any:
        return self.driver.load()(self.answer, *arguments)


def driven(answer: Any, driver: Shipped | None) -> Any:
    """What to call with a case's arguments."""
    return Driven(answer, driver) if driver and callable(answer) else answer


def call(
    answer: Answer,
    arguments: Mapping[str, Argument],
    returns: tuple[str, ...],
    on_error: Callable[[BaseException], object] = lambda error: None,
    most_parts: int = MOST_ELEMENTS,
) -> Outcome:
    """Call `answer` on a copy of the arguments, with its prints and warnings held back.

    `returns` names the arrays that it gives. With none named, it gives any plain data.
    """
    given = {name: _copy(value) for name, value in arguments.items()}
    printed = CappedText(MOST_PRINTED)
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        try:
            returned = answer(*given.values())
            if returns:
                outcome = Outcome("returned", _as_values(returned, returns, most_parts))
            else:
                outcome = Outcome("returned", data=(as_plain(returned, most_parts),))
        except Malformed as problem:
            outcome = Outcome("malformed", message=str(problem))
        except (KeyboardInterrupt, OutOfTime):
            raise
        except BaseException as error:
            on_error(error)
            outcome = Outcome(
                "raised",
                error=type(error).__name__,
                message=message_of(error),
                line=_own_line(error, answer),
            )
        if outcome.error == "NotImplementedError":  # and not a kind of it, as `input()` may raise
            outcome = Outcome("unanswered")
        changed = tuple(name for name in given if _changed(given[name], arguments[name]))
    if changed or printed.tell():
        return replace(outcome, changed=changed, printed=whole_characters(printed.getvalue()))
    return outcome


def call_each(
    answer: object,
    inputs: Iterable[Mapping[str, Argument]],
    returns: tuple[str, ...],
    limit: AbstractContextManager[object],
    most_parts: int = MOST_ELEMENTS,
) -> list[Outcome]:
    """The outcome on each input. Once `limit` has run out, the rest count as stopped."""
    inputs = list(inputs)
    if not callable(answer):
        return [undefined()] * len(inputs)
    outcomes: list[Outcome] = []
    try:
        with limit:
            for arguments in inputs:
                outcomes.append(call(answer, arguments, returns, most_parts=most_parts))
    except OutOfTime:
        outcomes += [Outcome("stopped", message=OUT_OF_TIME)] * (len(inputs) - len(outcomes))
    return outcomes


def message_of(error: BaseException) -> str:
    try:
        return whole_characters(error)[:MOST_MESSAGE]
    except Exception:
        return ""


def _copy(value: Argument) -> Argument:
    if isinstance(value, np.ndarray):
        return value.copy("K")
    return value if isinstance(value, int | float | str) else copy.deepcopy(value)


def _changed(given: Any, original: Argument) -> bool:
    if given is original:  # a number or a string, which is not copied
        return False
    try:
        if isinstance(original, np.ndarray) and original.dtype.kind != "U":
            untouched = (given.shape, given.tobytes()) == (original.shape, original.tobytes())
            return not (untouched or np.array_equal(given, original, equal_nan=True))
        now, before = (encode(as_plain(each, MOST_IN_A_CASE)) for each in (given, original))
        return repr(now) != repr(before)
    except Exception:  # the answer put something into it that is not plain data
        return True


def undefined() -> Outcome:
    return Outcome("unanswered", message="No function of this name is defined. Did its cell run?")


def _as_values(returned: object, names: tuple[str, ...], most: int) -> tuple[Array, ...]:
    if returned is None:
        raise Malformed("It returned nothing. Does every path end in a `return`?")
    if len(names) == 1:
        return (_as_array(returned, "The result", most),)
    # An array of the right length is more likely a lone w than a packed (w, b).
    parts = returned if isinstance(returned, tuple | list) else (returned,)
    if len(parts) != len(names):
        count = "1 value" if len(parts) == 1 else f"{len(parts)} values"
        raise Malformed(f"It returned {count}, but should return {len(names)}: {', '.join(names)}.")
    return tuple(_as_array(part, name, most) for part, name in zip(parts, names, strict=True))


def _as_array(value: Any, name: str, most: int) -> Array:
    not_numbers = f"{name} is not a number or an array of numbers: it is a {type(value).__name__}"
    if hasattr(value, "toarray"):
        value = value.toarray()
    try:
        array = np.asarray(list(value) if isinstance(value, set | frozenset) else value)
    except ValueError:
        raise Malformed(f"{not_numbers} whose parts differ in shape.") from None
    if array.size > most:
        raise Malformed(f"{name} has shape {array.shape}, which is far too large.")
    if array.dtype == object and all(isinstance(item, numbers.Real) for item in array.flat):
        array = array.astype(float)
    kind = array.dtype.kind.replace("u", "i")
    if kind not in ("b", "i", "f"):
        raise Malformed(f"{not_numbers}.")
    return array.astype(DTYPES[kind])


def _own_line(error: BaseException, answer: Answer) -> str:
    """The innermost line of the student's notebook in the traceback."""
    notebook = globals_of(answer.answer if isinstance(answer, Driven) else answer)
    own = [pair for pair in traceback.walk_tb(error.__traceback__) if pair[0].f_globals is notebook]
    if not own:
        return ""
    frame = traceback.StackSummary.extract(iter(own[-1:]))[0]
    return f"line {frame.lineno}, in {frame.name}: {frame.line}"[:MOST_MESSAGE]
