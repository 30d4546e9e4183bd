"""Reading an LMS's grade sheet, as downloaded or as Excel saves it again, and writing CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from marginlab_grader.plumbing.errors import UserError

Row = list[str]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NUMBER = re.compile(r"\d+([.,]\d+)?")
THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def as_text(cell: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def plain_number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:.2f}".rstrip("0").rstrip(".")


def csv_bytes(rows: Iterable[Sequence[str]], delimiter: str = ",") -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


@dataclass
class Sheet:
    name: str
    delimiter: str
    header: Row
    rows: list[Row]
    decimal_mark: str = "."
    marks_written: int = 0

    def column(self, title: str) -> int | None:
        titles = [cell.strip().casefold() for cell in self.header]
        return titles.index(title.casefold()) if title.casefold() in titles else None

    def maximum(self, cell: str) -> float:
        """Read a column's maximum, and note its decimal mark so as to write marks the same way."""
        text = cell.strip()
        if not NUMBER.fullmatch(text) or not float(text.replace(",", ".")):
            raise UserError(f"{self.name}: the maximum {cell!r} is not a positive number.")
        if THOUSANDS_OR_DECIMALS.fullmatch(text):
            raise UserError(f"{self.name}: the maximum {cell!r} can be read two ways; retype it.")
        if "," in text or (self.delimiter == ";" and "." not in text):
            self.decimal_mark = ","
        return float(text.replace(",", "."))

    def number(self, value: float) -> str:
        return plain_number(value).replace(".", self.decimal_mark)

    def to_bytes(self) -> bytes:
        return csv_bytes([self.header, *self.rows], self.delimiter)


def read_sheet(path: Path, kind: str, find_header: Callable[[list[Row]], int | None]) -> Sheet:
    """The table from its header row on, with the delimiter under which a header is found."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    for delimiter in ",;\t":
        try:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            rows = [row for row in reader if any(cell.strip() for cell in row)]
        except csv.Error:
            continue
        if (start := find_header(rows)) is not None:
            header, *rows = rows[start:]
            for row in rows:
                if any(cell.strip() for cell in row[len(header) :]):
                    raise UserError(
                        f"{path}: the row of {row[0]!r} has more cells than the header."
                    )
                row += [""] * (len(header) - len(row))
            return Sheet(str(path), delimiter, header, rows)
    raise UserError(f"{path} is not {kind}.")
