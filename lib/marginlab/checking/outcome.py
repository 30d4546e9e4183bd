"""What one call of an answer did, as plain data that can cross a process boundary."""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

import numpy as np

from marginlab.arrays import Array

Status = Literal["returned", "malformed", "unanswered", "raised", "stopped"]
Argument = Array | float | list[float]
DTYPES: dict[str, type] = {"b": np.bool_, "i": np.int64, "f": np.float64}


def encode(value: Argument) -> Any:
    """JSON for a number, a list or an array, keeping the array's shape and kind."""
    if not isinstance(value, np.ndarray):
        return value
    return {"kind": value.dtype.kind, "shape": list(value.shape), "data": value.ravel().tolist()}


def decode(stored: Any) -> Any:
    """The inverse of `encode`."""
    if not isinstance(stored, dict):
        return stored
    return np.array(stored["data"], dtype=DTYPES[stored["kind"]]).reshape(stored["shape"])


def whole_characters(value: object) -> str:
    """Without halves of surrogate pairs, which JSON can spell and no file or database can hold."""
    return str(value).encode(errors="replace").decode()


@dataclass(frozen=True)
class Outcome:
    status: Status
    values: tuple[Array, ...] = ()
    changed: tuple[str, ...] = ()  # the arguments that it altered
    error: str = ""  # the name of the exception
    message: str = ""  # the exception's text, or why it is malformed or was stopped
    line: str = ""  # the student's own line that raised
    printed: str = ""

    def to_json(self) -> dict[str, Any]:
        stored = {field.name: getattr(self, field.name) for field in fields(self)}
        stored["values"] = [encode(value) for value in self.values]
        return {name: value for name, value in stored.items() if value}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Outcome":
        """Read an outcome. It may come from a student's process, so every type is forced."""
        if stored["status"] not in get_args(Status):
            raise ValueError("unknown status")
        return cls(
            stored["status"],
            tuple(decode(dict(value)) for value in stored.get("values", ())),
            tuple(map(str, stored.get("changed", ()))),
            *(
                whole_characters(stored.get(name, ""))
                for name in ("error", "message", "line", "printed")
            ),
        )
