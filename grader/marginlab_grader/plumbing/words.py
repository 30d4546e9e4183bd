"""Numbers and lists as people read them."""

from collections.abc import Sequence


def plain_number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:.2f}".rstrip("0").rstrip(".")


def some_of(names: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
