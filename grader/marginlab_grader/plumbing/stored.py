"""Reading the JSON files that marginlab stores, each checked against its declared type."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from marginlab_grader.plumbing.errors import UserError

T = TypeVar("T")
DAMAGE = (OSError, ValueError, RecursionError, msgspec.MsgspecError)


class _Numbered(msgspec.Struct):
    format: int


def refuse_newer(name: object, found: int, newest: int) -> None:
    if found > newest:
        raise UserError(f"{name} is in a newer format ({found}); upgrade marginlab.")


def read_stored(path: Path, kind: type[T], newest: int, advice: str) -> T:
    """Read a file that states its `format`. The user is given `advice` if it is damaged."""
    try:
        stored = _parsed(path)
        refuse_newer(path, msgspec.convert(stored, _Numbered).format, newest)
        return msgspec.convert(stored, kind)
    except DAMAGE as error:
        raise UserError(f"{path} is missing or damaged ({error}). {advice}") from None


def read_if_sound(path: Path, kind: type[T]) -> T | None:
    """Read a file that the command can do without."""
    try:
        return msgspec.convert(_parsed(path), kind)
    except DAMAGE:
        return None


def _parsed(path: Path) -> object:
    # msgspec's own parser refuses a byte-order mark, and half of a surrogate pair.
    return json.loads(path.read_bytes())


def as_json(value: object, indent: int | None = None) -> bytes:
    """Half of a surrogate pair, which students' text can hold, becomes a question mark."""
    plain = msgspec.to_builtins(value)
    text = json.dumps(plain, ensure_ascii=False, allow_nan=False, indent=indent)
    return text.encode(errors="replace")
