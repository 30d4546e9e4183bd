"""Plain data: None, booleans, numbers, strings, lists, tuples, dicts, sets and arrays, nested."""

import math
import numbers
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

DTYPES: dict[str, type] = {"b": np.bool_, "i": np.int64, "f": np.float64, "U": np.str_}
MOST_ELEMENTS = 100_000
CONTAINERS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}


class Malformed(Exception):
    """What came back is not what the contract asks for."""


def as_plain(value: object) -> Any:
    """A copy in the built-in types: a Counter becomes a dict, and NumPy's numbers Python's."""
    try:
        return _copy(value, count())
    except RecursionError:
        raise Malformed("The result holds itself, or is nested far too deeply.") from None


def _copy(value: Any, seen: Iterator[int]) -> Any:
    if next(seen) > MOST_ELEMENTS or isinstance(value, np.ndarray) and value.size > MOST_ELEMENTS:
        raise Malformed(f"The result has more than {MOST_ELEMENTS:,} parts, which is far too many.")
    if isinstance(value, np.ndarray) and (kind := value.dtype.kind.replace("u", "i")) in DTYPES:
        return np.array(value, dtype=DTYPES[kind])
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    for family, plain in [(numbers.Integral, int), (numbers.Real, float), (str, str.__str__)]:
        if isinstance(value, family):
            return plain(value)
    if isinstance(value, dict):
        return {_copy(name, seen): _copy(item, seen) for name, item in value.items()}
    for container in (list, *CONTAINERS.values()):
        if isinstance(value, container):
            return container(_copy(item, seen) for item in value)  # type: ignore[attr-defined]
    raise Malformed(f"The result is, or holds, {a_kind_of(value)}, which is not plain data.")


def encode(value: Any) -> Any:
    """JSON that keeps every type, and each array's shape."""
    if isinstance(value, np.ndarray):
        shape, data = list(value.shape), value.ravel().tolist()
        return {"kind": value.dtype.kind, "shape": shape, "data": data}
    if isinstance(value, dict):
        return {"dict": [[encode(name), encode(item)] for name, item in value.items()]}
    if isinstance(value, list):
        return list(map(encode, value))
    if isinstance(value, tuple):
        return {"tuple": list(map(encode, value))}
    if isinstance(value, set | frozenset):
        return {type(value).__name__: sorted(map(encode, value), key=repr)}
    if isinstance(value, int) and value.bit_length() > 64:  # Python limits decimal digits
        return {"hex": hex(value)}
    return value


def decode(stored: Any) -> Any:
    """The inverse of `encode`."""
    if isinstance(stored, list):
        return list(map(decode, stored))
    if not isinstance(stored, dict):
        return stored
    if "kind" in stored:
        return np.array(stored["data"], dtype=DTYPES[stored["kind"]]).reshape(stored["shape"])
    ((tag, content),) = stored.items()
    if tag == "hex":
        return int(content, 16)
    return (dict if tag == "dict" else CONTAINERS[tag])(decode(content))


def same_data(value: Any, expected: Any, tolerance: float) -> bool:
    """Python's `==`, but for two things: floats have a tolerance, and an array is like a list."""
    if isinstance(expected, np.ndarray):
        try:
            given = np.asarray(value)
        except (ValueError, OverflowError):  # its parts differ in shape
            return False
        same_shape = given.shape == expected.shape
        return same_shape and same_data(given.tolist(), expected.tolist(), tolerance)
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(expected, float) and isinstance(value, int | float):
        if abs(value) > 1e308 or not math.isfinite(expected):
            return value == expected or (value != value and math.isnan(expected))
        return abs(value - expected) <= tolerance * max(1, abs(expected))
    if isinstance(expected, list | tuple):
        alike = type(value) is type(expected) and len(value) == len(expected)
        pairs = zip(value, expected, strict=True) if alike else ()
        return alike and all(same_data(ours, theirs, tolerance) for ours, theirs in pairs)
    if isinstance(expected, dict):
        alike = isinstance(value, dict) and value.keys() == expected.keys()
        return alike and all(same_data(value[name], expected[name], tolerance) for name in value)
    return not isinstance(value, list | tuple | dict) and bool(value == expected)


def a_kind_of(value: object) -> str:
    name = "array" if isinstance(value, np.ndarray) else type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIO' else 'a'} {name}"
