"""Numbers and lists as people read them."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal


def rounded(value: float) -> float:
    """To two places, with a half going up, as in Formgrader and on paper. Every mark uses this."""
    exact = Decimal(f"{value:.9f}")  # without the noise of adding floats
    return float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP, Context(prec=400))) + 0


def plain_number(value: float | None) -> str:
    return "" if value is None else f"{rounded(value):.2f}".rstrip("0").rstrip(".")


def some_of(names: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(count: float, noun: str) -> str:
    return f"{plain_number(count)} {noun}{'' if count == 1 else 's'}"
