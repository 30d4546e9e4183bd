"""Moodle's offline grading worksheet. Its headers follow the site's language."""

import re
from dataclasses import dataclass
from pathlib import Path

from marginlab_grader.lms.sheets import NUMBER, Row, Sheet, read_sheet
from marginlab_grader.plumbing.errors import UserError

IDENTIFIER = re.compile(r"\s*[^\d,;\t]+?(\d+)\s*")  # "Participant 12", in any language
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
FEWEST_COLUMNS = 3


@dataclass
class Worksheet:
    sheet: Sheet
    participants: dict[str, Row]  # by participant number

    @classmethod
    def read(cls, path: Path) -> "Worksheet":
        kind = "a Moodle grading worksheet: no row starts with an identifier like 'Participant 12'"
        sheet = read_sheet(path, kind, _find_header)
        column = sheet.column("Identifier") or 0
        found = [(IDENTIFIER.fullmatch(row[column]), row) for row in sheet.rows]
        participants = {match[1]: row for match, row in found if match}
        if len(participants) < sum(bool(match) for match, _ in found):
            raise UserError(f"{path} lists a participant twice. Download it again.")
        return cls(sheet, participants)

    def email(self, row: Row) -> str:
        return next((cell.strip().casefold() for cell in row if EMAIL.fullmatch(cell.strip())), "")

    def name_column(self) -> int | None:
        """None under blind marking."""
        return 1 if self.sheet.column("Identifier") is None else self.sheet.column("Full name")

    def grade_and_maximum_columns(self) -> tuple[int, int | None]:
        if (grade := self.sheet.column("Grade")) is not None:
            return grade, self.sheet.column("Maximum Grade")
        # In another language: the maximum is the same number in every row, and follows the grade.
        columns = list(zip(*self.participants.values(), strict=False))
        for column in reversed(range(2, len(columns))):
            grades = all(not cell or NUMBER.fullmatch(cell) for cell in columns[column - 1])
            if grades and len(set(columns[column])) == 1 and NUMBER.fullmatch(columns[column][0]):
                return column - 1, column
        raise UserError(f"{self.sheet.name} has no Grade column that is marked in points.")


def _find_header(rows: list[Row]) -> int | None:
    for position, (row, below) in enumerate(zip(rows, rows[1:], strict=False)):
        titles = [cell.strip().casefold() for cell in row]
        named = sum(map(bool, titles)) >= FEWEST_COLUMNS and not IDENTIFIER.fullmatch(row[0])
        if named and ("identifier" in titles or IDENTIFIER.fullmatch(below[0])):
            return position
    return None
