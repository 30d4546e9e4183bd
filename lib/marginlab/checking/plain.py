"""Plain data: None, booleans, numbers, strings, lists, tuples, dicts, sets and arrays, nested."""

import base64
import math
import numbers
from typing import Any

import numpy as np

from marginlab.arrays import Array

DTYPES: dict[str, type] = {"b": np.bool_, "i": np.int64, "f": np.float64, "U": np.str_}
PACKED = {"b": "u1", "i": "<i8", "f": "<f8"}  # how the bytes of a large array are stored
MOST_ELEMENTS = 100_000  # in a result, unless the reference's results are large too
MOST_IN_A_CASE = 5_000_000  # in one argument, secret or result of the reference
MANY = 1000  # from this many numbers on, NumPy compares them faster than Python
CONTAINERS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
SIMPLE = {bool, int, float, str}


class Malformed(Exception):
    """What came back is not what the contract asks for."""


class NotPlain(Malformed):
    """A value is, or holds, an object of another type."""

    def __init__(self, part: object) -> None:
        super().__init__(f"The result is, or holds, {a_kind_of(part)}, which is not plain data.")
        self.part = part


def as_plain(value: object, most: int = MOST_ELEMENTS) -> Any:
    """A copy in the built-in types: a Counter becomes a dict, and NumPy's numbers Python's."""
    try:
        return _Copier(most).copy(value)
    except RecursionError:
        raise Malformed("The result holds itself, or is nested far too deeply.") from None


class _Copier:
    """Copies one value, and counts its parts on the way."""

    def __init__(self, most: int) -> None:
        self._most, self._counted = most, -1  # the value itself is not one of its parts

    def _count(self, parts: int) -> None:
        self._counted += parts
        if self._counted > self._most:
            said = f"The result has more than {self._most:,} parts, which is far too many."
            raise Malformed(said)

    def copy(self, value: Any) -> Any:
        self._count(1 + value.size if isinstance(value, np.ndarray) else 1)
        if isinstance(value, np.ndarray) and (kind := value.dtype.kind.replace("u", "i")) in DTYPES:
            return np.array(value, dtype=DTYPES[kind])
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if value is None or isinstance(value, bool):
            return value
        if type(value) is list and set(map(type, value)) <= SIMPLE:  # much faster than one by one
            self._count(len(value))
            return list(value)
        for family, plain in [(numbers.Integral, int), (numbers.Real, float), (str, str.__str__)]:
            if isinstance(value, family):
                return plain(value)
        if isinstance(value, dict):
            return {self.copy(name): self.copy(item) for name, item in value.items()}
        for container in (list, *CONTAINERS.values()):
            if isinstance(value, container):
                return container(self.copy(item) for item in value)  # type: ignore[attr-defined]
        raise NotPlain(value)


def parts_in(value: Any) -> int:
    """How many values plain data holds, counting each container and each entry of an array."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return 1 + sum(map(parts_in, value))
    return 1 + value.size if isinstance(value, np.ndarray) else 1


def encode(value: Any) -> Any:
    """JSON that keeps every type, and each array's shape."""
    if isinstance(value, np.ndarray):
        kind, shape = value.dtype.kind, list(value.shape)
        if value.size > MOST_ELEMENTS and kind in PACKED:
            packed = base64.b64encode(value.astype(PACKED[kind]).tobytes()).decode()
            return {"kind": kind, "shape": shape, "bytes": packed}
        return {"kind": kind, "shape": shape, "data": value.ravel().tolist()}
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
        kind, entries = stored["kind"], stored.get("data")
        if entries is None:
            entries = np.frombuffer(base64.b64decode(stored["bytes"]), PACKED[kind])
        return np.array(entries, dtype=DTYPES[kind]).reshape(stored["shape"])
    ((tag, content),) = stored.items()
    if tag == "hex":
        return int(content, 16)
    return (dict if tag == "dict" else CONTAINERS[tag])(decode(content))


def same_data(value: Any, expected: Any, tolerance: float, absolute: float | None = None) -> bool:
    """Python's `==`, but for two things: floats have a tolerance, and an array is like a list.

    `tolerance` is relative. It is also the absolute tolerance, unless `absolute` is given.
    """
    absolute = tolerance if absolute is None else absolute

    def same(ours: Any, theirs: Any) -> bool:
        return same_data(ours, theirs, tolerance, absolute)

    if isinstance(expected, np.ndarray):
        try:
            given = np.asarray(value)
        except (ValueError, OverflowError):  # its parts differ in shape
            return False
        if given.shape != expected.shape:
            return False
        if given.size < MANY or not {given.dtype.kind, expected.dtype.kind} <= set(PACKED):
            return same(given.tolist(), expected.tolist())
        if expected.dtype.kind == "f":
            return arrays_close(given, expected, tolerance, absolute)
        return np.array_equal(given, expected)
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(expected, float) and isinstance(value, int | float):
        if abs(value) > 1e308 or not math.isfinite(expected):
            return value == expected or (value != value and math.isnan(expected))
        return abs(value - expected) <= max(absolute, tolerance * abs(expected))
    if isinstance(expected, list | tuple):
        alike = type(value) is type(expected) and len(value) == len(expected)
        return alike and all(map(same, value, expected))
    if isinstance(expected, dict):
        alike = isinstance(value, dict) and value.keys() == expected.keys()
        return alike and all(same(value[name], expected[name]) for name in value)
    return not isinstance(value, list | tuple | dict) and bool(value == expected)


@np.errstate(all="ignore")
def arrays_close(value: Array, target: Array, tolerance: float, absolute: float) -> bool:
    """Whether each entry is near its target, or is the same infinity or `nan`."""
    near = np.abs(value - target.astype(float)) <= np.maximum(absolute, tolerance * np.abs(target))
    alike = (value == target) | (np.isnan(value) & np.isnan(target))
    return bool(np.where(np.isfinite(target), near, alike).all())


def a_kind_of(value: object) -> str:
    name = "array" if isinstance(value, np.ndarray) else type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIO' else 'a'} {name}"
