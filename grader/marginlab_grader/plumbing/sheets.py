"""Reading a table, as downloaded or as a spreadsheet saves it again, and writing CSV."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import webencodings

from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.plumbing.workbooks import read_workbook

Row = list[str]
FindHeader = Callable[[list[Row]], int | None]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NUMBER = re.compile(r"\d+([.,]\d+)?")
THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
ROUNDED_BY_EXCEL = re.compile(r"\d[.,]?\d*E\+\d+", re.IGNORECASE)
INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\ufeff]")
MOST_MB = 50
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def tidy(cell: str) -> str:
    """A cell without the stray spaces and invisible marks that pasting leaves."""
    return " ".join(INVISIBLE.sub("", cell).split())


def titles_of(row: Row) -> list[str]:
    return list(map(_as_title, row))


@lru_cache(maxsize=4096)  # a header is looked up for every row
def _as_title(cell: str) -> str:
    return tidy(unicodedata.normalize("NFKC", cell)).casefold()


def plain_id(cell: str) -> str:
    """An id without what a spreadsheet adds to keep it text, or to show it as a number."""
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", cell))
    text = re.sub(r'^="(.*)"$', r"\1", tidy(text).removeprefix("'"))
    text = re.sub(r"^([\d.,\s']+)[.,]00?$", r"\1", text)
    return re.sub(r"\D", "", text) if re.fullmatch(r"\d{1,3}([.,\s'’]\d{3})+", text) else text


def as_text(cell: str) -> str:
    """A cell with an apostrophe in front, if a spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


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
    row_numbers: list[int] = field(default_factory=list)  # as a spreadsheet shows them
    decimal_mark: str = "."
    written: dict[str, set[str]] = field(default_factory=dict)  # by lesson, who was given a mark
    other_marks: set[int] = field(default_factory=set)  # columns that were not filled in

    def column(self, *titles: str) -> int | None:
        """The first of these titles that the sheet has."""
        have = titles_of(self.header)
        for title in titles:
            if have.count(title.casefold()) > 1:
                raise UserError(f"{self.name} has two columns headed {title}. Keep one.")
            if title.casefold() in have:
                return have.index(title.casefold())
        return None

    def cell(self, row: Row, *titles: str) -> str:
        column = self.column(*titles)
        return "" if column is None else tidy(row[column])

    def identifier(self, cell: str, number: int) -> str:
        if ROUNDED_BY_EXCEL.fullmatch(cell.strip()):
            raise self.error(
                number, f"a spreadsheet has rounded the ID to {cell}. Save that column as text."
            )
        return plain_id(cell)

    def keep_as_text(self, *titles: str) -> None:
        for column in [each for each in map(self.column, titles) if each is not None]:
            for row in self.rows:
                row[column] = as_text(row[column])

    def numbered(self) -> Iterable[tuple[int, Row]]:
        return zip(self.row_numbers, self.rows, strict=True)

    def error(self, number: int, problem: str) -> UserError:
        return UserError(f"{self.name}, row {number}: {problem}")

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

    def drop_other_marks(self) -> None:
        for row in [self.header, *self.rows]:
            row[:] = [cell for column, cell in enumerate(row) if column not in self.other_marks]

    def to_bytes(self) -> bytes:
        return csv_bytes([self.header, *self.rows], self.delimiter)


def read_sheet(path: Path, kind: str, find_header: FindHeader) -> Sheet:
    """The table from its header row on, whether the file is text or an .xlsx workbook."""
    if path.stat().st_size > MOST_MB * 2**20:
        raise UserError(f"{path} is over the limit of {MOST_MB} MB for a table.")
    content = path.read_bytes()
    if content.startswith(OLD_EXCEL):
        raise UserError(
            f'{path} is an old or locked Excel file. Save it as .xlsx or "CSV UTF-8", with no '
            "password."
        )
    if content.startswith(ZIP):
        sheet = _in_workbook(path, find_header)
    else:
        sheet = _in_text(path, content, find_header)
    if sheet is None:
        raise UserError(f"{path} is not {kind}.")
    for number, row in sheet.numbered():
        if any(map(tidy, row[len(sheet.header) :])):
            raise sheet.error(number, "it has more cells than the header.")
        row += [""] * (len(sheet.header) - len(row))
    return sheet


def _in_workbook(path: Path, find_header: FindHeader) -> Sheet | None:
    tabs = read_workbook(path).items()
    found = {name: sheet for name, rows in tabs if (sheet := _table(path, ",", rows, find_header))}
    if len(found) > 1:
        raise UserError(f"{path} has such a table on several sheets: {', '.join(found)}. Keep one.")
    return next(iter(found.values()), None)


def _in_text(path: Path, content: bytes, find_header: FindHeader) -> Sheet | None:
    """Read the table with the delimiter under which its header is widest."""
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="strict")
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    readings = []
    for delimiter in ",;\t":
        rows, is_whole = _rows(text, delimiter)
        if sheet := _table(path, delimiter, rows, find_header):
            readings.append((sheet, 0 if is_whole else max(rows) + 1))
    if not readings:
        return None
    sheet, damaged_row = max(readings, key=lambda reading: len(reading[0].header))
    if damaged_row:
        raise sheet.error(damaged_row, "its quotation marks do not pair up.")
    return sheet


def _table(
    path: Path, delimiter: str, rows: dict[int, Row], find_header: FindHeader
) -> Sheet | None:
    if (start := find_header(list(rows.values()))) is None:
        return None
    header, *body = list(rows.values())[start:]
    return Sheet(str(path), delimiter, header, body, list(rows)[start + 1 :])


def _rows(text: str, delimiter: str) -> tuple[dict[int, Row], bool]:
    """Those that are not empty, by number, and whether the text could be read to its end."""
    rows, reader = {}, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        for number, row in enumerate(reader, 1):
            if any(map(tidy, row)):
                rows[number] = row
    except csv.Error:
        return rows, False
    return rows, True


def header_with(*choices: set[str]) -> FindHeader:
    """Finds the first row that has all the titles of any one choice."""

    def find(rows: list[Row]) -> int | None:
        titles = (set(titles_of(row)) for row in rows)
        return next((i for i, row in enumerate(titles) if any(c <= row for c in choices)), None)

    return find
