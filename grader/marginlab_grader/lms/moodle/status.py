"""The Status column of Moodle's worksheet, whose parts are joined by dashes."""

import re
from dataclasses import dataclass
from datetime import datetime

from marginlab_grader.course.times import as_written
from marginlab_grader.plumbing.dates import read_time
from marginlab_grader.record.facts import LmsLateness

SUBMITTED, NOTHING = "submitted for grading", "no submission"
NOT_SUBMITTED = ("draft (not submitted)", "reopened")
# The end of an extension is the only date in a status, whatever its language.
WITH_A_DATE = re.compile(r"(?<!\d)\d{4}(?!\d).*\d[:.h]\s?\d\d")
SECONDS_IN = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
AMOUNT = re.compile(rf"(\d+) ({'|'.join(SECONDS_IN)})s?")


@dataclass(frozen=True)
class Status:
    is_understood: bool = True
    is_draft: bool | None = None  # None if it is not known
    extension: datetime | None = None
    lateness: LmsLateness | None = None
    problem: str = ""  # why its extension cannot be read


def read_status(text: str) -> Status:
    """Raises ValueError if it has an extension whose end cannot be read."""
    parts = [part.strip() for part in re.split(r"\s+[-–—]\s+|\n", text.strip())]
    dated = next(filter(WITH_A_DATE.search, parts), None)
    extension = read_time(re.sub(r"^\D*[:：]", "", dated)) if dated else None
    state = parts[0].casefold()
    if state in ("", NOTHING):
        return Status(extension=extension)
    if state not in (SUBMITTED, *NOT_SUBMITTED):
        return Status(is_understood=False, extension=extension)
    late = next((part for part in parts if part.casefold().endswith(" late")), "")
    least, most = _seconds(late.casefold())
    lateness = LmsLateness(least, most, as_written(extension))
    return Status(True, state in NOT_SUBMITTED, extension, lateness)


def _seconds(late: str) -> tuple[int, int]:
    """The least and the most that it stands for. Moodle gives two units, and drops the rest."""
    amounts = AMOUNT.findall(late)
    if not amounts:
        return 0, 0
    least = sum(int(count) * SECONDS_IN[unit] for count, unit in amounts)
    smaller = [each for each in SECONDS_IN.values() if each < SECONDS_IN[amounts[0][1]]]
    return least, least + max(smaller, default=1) - 1
