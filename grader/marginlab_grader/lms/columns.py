"""Choosing the column, or the assignment, that a lesson's marks go into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from marginlab_grader.course.lessons import topic_of
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.sheets import Row, Sheet, tidy

NO_MARK = ("", "-", "ex", "needs grading", "in progress")


@dataclass
class Column:
    """A column of marks whose header describes it."""

    title: str
    maximum: str  # as it is written; "" if it is not
    refusal: str = ""  # why it takes no points
    is_calculated: bool = False


def named_for(lesson: str, titles: dict[int, str]) -> list[int]:
    """The columns whose title is the lesson's name, with its number or else without."""
    for name in (lesson, topic_of(lesson)):
        if found := [place for place, title in titles.items() if _words(title) == _words(name)]:
            return found
    return []


def asked_for(sheet: Sheet, titles: dict[int, str], asked: str) -> list[int]:
    wanted = tidy(asked).casefold()
    said = {i: (tidy(title), tidy(sheet.header[i])) for i, title in titles.items()}
    return [i for i in said if wanted in map(str.casefold, said[i])]


def column_for(
    sheet: Sheet,
    titles: dict[int, str],
    students: list[Row],
    lesson: str,
    lessons: Sequence[str],
    asked: str | None,
) -> int:
    """Unasked, only one that has the lesson's name, or the only one that mentions it if empty.

    `titles` are those of the columns that take marks, and `lessons` are all of the course's.
    """
    found = asked_for(sheet, titles, asked) if asked else named_for(lesson, titles)
    if not (found or asked):
        found = [i for i, title in titles.items() if _mentions(title, lesson)]
        has_marks = any(tidy(row[i]).casefold() not in NO_MARK for i in found for row in students)
        others = [each for each in lessons if each != lesson]
        if has_marks or any(_mentions(titles[i], other) for i in found for other in others):
            found = []
    if len(found) != 1:
        raise UserError(
            f"Cannot tell which column of {PurePath(sheet.name).name} is {asked or lesson}. Run "
            "the command again for that lesson alone, with --column TITLE. The sheet has: "
            + ("; ".join(sheet.header[i] for i in titles) or "none")
        )
    return found[0]


def _words(title: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", title.casefold())]


def _mentions(title: str, lesson: str) -> bool:
    return set(_words(topic_of(lesson))) <= set(_words(title))
