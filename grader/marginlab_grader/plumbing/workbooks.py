"""The cells of an .xlsx file, as text."""

import warnings
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from marginlab_grader.plumbing.errors import UserError

MOST_UNPACKED_MB, MOST_CELLS = 200, 5_000_000
EXCELS_DIGITS = 15  # it rounds a number that has more


def read_workbook(path: Path) -> dict[str, dict[int, list[str]]]:
    """The rows that are not empty, by their numbers, for each sheet that is not hidden."""
    import openpyxl  # slow, and most tables are text

    try:
        with zipfile.ZipFile(path) as packed:
            if sum(each.file_size for each in packed.infolist()) > MOST_UNPACKED_MB * 2**20:
                raise UserError(f"{path} unpacks to more than the limit of {MOST_UNPACKED_MB} MB.")
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and other things that it skips
            path.open("rb") as file,  # by its path, openpyxl would go by the suffix
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            shown = [each for each in book.worksheets if each.sheet_state == "visible"]
            return {each.title: _rows(path, each) for each in shown}
    except UserError:
        raise
    except Exception:  # openpyxl raises whatever its parsers do
        raise UserError(
            f'{path} is no .xlsx workbook, or it is damaged. Save it as .xlsx or as "CSV UTF-8".'
        ) from None


def _rows(path: Path, sheet: Any) -> dict[int, list[str]]:
    sheet.reset_dimensions()  # some programs state too small a size
    rows, count = {}, 0
    too_many = UserError(f"{path} has more than the limit of {MOST_CELLS:,} cells.")
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if (count := count + len(cells) + 1) > MOST_CELLS:
            raise too_many
        row = list(map(_as_text, cells))
        while row and not row[-1].strip():
            row.pop()
        if row:
            rows[number] = row
    width = max(map(len, rows.values()), default=0)
    if width * len(rows) > MOST_CELLS:
        raise too_many
    return {number: row + [""] * (width - len(row)) for number, row in rows.items()}


def _as_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in cell.number_format:
        return f"{100 * value:g}%"
    if set(cell.number_format) == {"0"} and value == int(value) < 10**EXCELS_DIGITS:
        return str(int(value)).zfill(len(cell.number_format))  # an id, shown with its zeros
    return f"{value:.{EXCELS_DIGITS}G}"
