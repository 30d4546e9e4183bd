"""What an LMS's name for a file says about whose it is."""

import re
from dataclasses import dataclass
from datetime import datetime

from marginlab_grader.lms.archive import Entry
from marginlab_grader.record.facts import LmsLateness


@dataclass(frozen=True)
class Owner:
    lms_id: str
    name: str = ""
    time: datetime | None = None  # in the course's zone, unless it names its own
    serial: int = 0
    late: bool = False
    folder: str = ""
    file: str = ""  # the student's name for it, where the LMS has put its own in front
    is_receipt: bool = False  # the LMS's own note about an attempt
    warning: str = ""
    group: str = ""
    login: str = ""  # the user name, where the download gives it beside a number of its own
    is_draft: bool | None = None  # None if the LMS does not say
    lateness: LmsLateness | None = None
    filed_by: str = ""  # the account that really wrote it, if that is another's
    arrived: datetime | None = None  # when it really came, if that is later than `time`


Owners = dict[Entry, Owner]


def outermost_matches(pattern: re.Pattern[str], entries: list[Entry]) -> dict[Entry, re.Match[str]]:
    """The outermost part that matches: the LMS names that, and the student names what is inside."""
    found = {
        entry: next(filter(None, map(pattern.fullmatch, entry.parts)), None) for entry in entries
    }
    return {entry: match for entry, match in found.items() if match}
