"""Moodle's offline grading worksheet. Its headers follow the site's language."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path

from marginlab_grader.course.names import (
    as_moodle_cleans,
    is_word_for_participant,
    moodles_folder_names,
    same_name,
)
from marginlab_grader.course.roster import Person
from marginlab_grader.lms.class_lists import Listed
from marginlab_grader.lms.moodle.status import Status, read_status
from marginlab_grader.plumbing.dates import read_time
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import NUMBER, Row, Sheet, read_sheet, tidy, titles_of

IDENTIFIER = re.compile(r"\s*(?P<word>[^\d,;\t]+?)(?P<number>\d+)\s*")  # "Participant 12"
EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
TIME_OR_NONE = re.compile(r"'?-?|.*\d{4}.*\d[:.]\d\d.*")
FEWEST_COLUMNS = 3


class Worksheet:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self._identifier = sheet, sheet.column("Identifier") or 0
        self.participants: dict[str, Row] = {}  # by participant number
        self._row_numbers, self._word = {}, ""
        for row_number, row in sheet.numbered():
            if match := IDENTIFIER.fullmatch(row[self._identifier]):
                if match["number"] in self.participants:
                    raise UserError(f"{sheet.name} lists a participant twice. Download it again.")
                self.participants[match["number"]], self._word = row, match["word"]
                self._row_numbers[match["number"]] = row_number

    @classmethod
    def read(cls, path: Path) -> "Worksheet":
        kind = "a Moodle grading worksheet: no row starts with an identifier like 'Participant 12'"
        return cls(read_sheet(path, kind, find_header))

    def email(self, number: str) -> str:
        """The participant's email, or "" if two accounts share it."""
        return self._emails[number]

    def has(self, number: str, email: str) -> bool:
        return self._emails.get(number) == email

    @cached_property
    def _emails(self) -> dict[str, str]:
        emails = {
            number: next(filter(EMAIL.fullmatch, titles_of(row)), "")
            for number, row in self.participants.items()
        }
        counts = Counter(emails.values())
        return {number: email if counts[email] == 1 else "" for number, email in emails.items()}

    @cached_property
    def name_column(self) -> int | None:
        """None under blind marking. In another language, names vary more than statuses do."""
        if self.sheet.column("Identifier") is not None:
            return self.sheet.column("Full name")
        names = [row[1] for row in self.participants.values()]
        return 1 if any(self._emails.values()) or 2 * len(set(names)) > len(names) + 2 else None

    def name(self, number: str) -> str:
        column = self.name_column
        return "" if column is None else tidy(self.participants[number][column]).removeprefix("'")

    def person(self, number: str) -> Person:
        if self.name_column is None:
            return Person(name=self._word.strip(), is_blind=True)
        return Person(name=self.name(number), email=self.email(number))

    def whose(self, number: str, name: str) -> tuple[list[str], str]:
        """The participants that a folder of the download stands for, and their group's name.

        A group's number may equal some participant's, so the name must agree too.
        """
        members, group = self.members_of(name) if number.isdigit() else ([], "")
        if members:
            return members, group
        if row := self.participants.get(number):
            theirs = row[1 if self.name_column is None else self.name_column]
            if same_name(theirs, name):
                return [number], ""
            for cut in (dash.start() for dash in re.finditer("-", name)):  # formerly GROUP-NAME
                if same_name(theirs, name[cut + 1 :]) or self.is_blind(name[cut + 1 :]):
                    return [number], name[:cut]
        english_and_blind = self.name_column is None and self.sheet.column("Identifier") is not None
        may_be_theirs = english_and_blind and self.sheet.column("Group") is None
        return [number] if row and (self.is_blind(name) or may_be_theirs) else [], ""

    def is_blind(self, name: str) -> bool:
        return is_word_for_participant(name) or same_name(name.rstrip("0123456789"), self._word)

    def members_of(self, folder_name: str) -> tuple[list[str], str]:
        """With the group's own name. There are none if two groups' folders would have that name."""
        groups = self._groups.get(as_moodle_cleans(folder_name), {})
        if len(groups) != 1:
            return [], ""
        ((group, members),) = groups.items()
        return members, group

    @cached_property
    def _groups(self) -> dict[str, dict[str, list[str]]]:
        """Participants by each cell that could name their group, under its folder's name."""
        columns = [self.sheet.column("Group")]
        if self.sheet.column("Identifier") is None:
            columns = [*range(2, self._grade_and_maximum[0] or len(self.sheet.header))]
        groups: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for number, row in self.participants.items():
            for group in {tidy(row[each]) for each in columns if each is not None} - {""}:
                for name in moodles_folder_names(group):
                    groups[name].setdefault(group, []).append(number)
        return groups

    def status(self, number: str) -> Status:
        column = self._status_column
        text = "" if column is None else self.participants[number][column]
        try:
            return read_status("\n".join(map(tidy, text.splitlines())))
        except ValueError as why:
            error = self.sheet.error(
                self._row_numbers[number],
                f"cannot read the end of the extension in {text!r}: {why}. Use the worksheet as "
                "Moodle gave it, or write that time as 2027-02-01 17:00.",
            )
            return Status(problem=str(error))

    @cached_property
    def _status_column(self) -> int | None:
        """In another language it follows the email address, or else the name or the identifier."""
        if self.sheet.column("Identifier") is not None:
            return self.sheet.column("Status")
        emails = [i for i, cells in enumerate(self._columns) if any(map(EMAIL.fullmatch, cells))]
        column = (emails[0] if emails else self.name_column or 0) + 1
        return column if column < (self._grade_and_maximum[0] or 0) else None

    def time(self, number: str) -> datetime | None:
        """When the participant last changed their submission."""
        if (column := self._time_column) is None:
            return None
        text = tidy(self.participants[number][column])
        try:
            return read_time(text) if text.strip("'-") else None
        except ValueError as why:
            raise self.sheet.error(
                self._row_numbers[number],
                f"cannot read the time {text!r}: {why}. Use the worksheet as Moodle gave it, or "
                "write the time as 2027-02-01 17:00.",
            ) from None

    @cached_property
    def _time_column(self) -> int | None:
        if self.sheet.column("Identifier") is not None:
            return self.sheet.column("Last modified (submission)")
        # In another language it is the first of the times that follow the maximum.
        for column in range(self._grade_and_maximum[1] or len(self._columns), len(self._columns)):
            if any(cells := self._columns[column]) and all(map(TIME_OR_NONE.fullmatch, cells)):
                return column
        return None

    @cached_property
    def _columns(self) -> list[list[str]]:
        return [list(map(tidy, cells)) for cells in zip(*self.participants.values(), strict=False)]

    @cached_property
    def _grade_and_maximum(self) -> tuple[int | None, int | None]:
        if (grade := self.sheet.column("Grade")) is not None:
            return grade, self.sheet.column("Maximum Grade", "Scale")
        # In another language: the maximum, or the scale, is the same in every row.
        for column in reversed(range(2, len(self._columns))):
            grades, (maximum, *others) = self._columns[column - 1], set(self._columns[column])
            in_points = all(not cell or NUMBER.fullmatch(cell) for cell in grades)
            if not others and (in_points and NUMBER.fullmatch(maximum) or self._is_scale(column)):
                return column - 1, column
        return None, None

    @property
    def is_for_grading(self) -> bool:
        """Any other table may have ids like s12 in its first column."""
        return self._grade_and_maximum[0] is not None

    def _is_scale(self, column: int) -> bool:
        listed = any("\n" in row[column].strip() for row in self.participants.values())
        return (
            listed and len(set(self._columns[column])) == 1 or column == self.sheet.column("Scale")
        )

    def grade_and_maximum_columns(self) -> tuple[int, int | None]:
        grade, maximum = self._grade_and_maximum
        if maximum is not None and self._is_scale(maximum):
            raise UserError(
                f"{self.sheet.name} is marked on a scale of words, and Moodle would skip every "
                "number. Set the assignment's grade type to Point, and download it again."
            )
        if grade is None:
            raise UserError(f"{self.sheet.name} has no Grade column that is marked in points.")
        return grade, maximum


def find_header(rows: list[Row]) -> int | None:
    for position, (row, below) in enumerate(zip(rows, rows[1:], strict=False)):
        titles = titles_of(row)
        named = sum(map(bool, titles)) >= FEWEST_COLUMNS and not IDENTIFIER.fullmatch(row[0])
        if named and ("identifier" in titles or IDENTIFIER.fullmatch(below[0])):
            return position
    return None


def worksheet_people(sheet: Sheet) -> dict[str, Listed]:
    worksheet = Worksheet(sheet)
    has_people = worksheet.name_column is not None and any(
        map(worksheet.email, worksheet.participants)
    )
    if not (has_people and worksheet.is_for_grading):
        raise UserError(
            f"{sheet.name} is no class list. It needs the columns student and name or, if it is "
            "Moodle's worksheet, names and email addresses."
        )
    return {n: Listed(worksheet.person(n), [row]) for n, row in worksheet.participants.items()}
