"""Brightspace: the names in its download."""

import re
from contextlib import suppress
from datetime import datetime

from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches

BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4} [^-]+?)(?: - (?P<file>.+))?"
)
BRIGHTSPACE_TIME = re.compile(r"(\w{3})\w*\.? (\d+), (\d{4}) (\d{1,2}):?(\d\d)\s*([AP])M")
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def brightspace_owners(entries: list[Entry]) -> Owners:
    owners = {}
    for entry, match in outermost_matches(BRIGHTSPACE, entries).items():
        time = None
        if written := BRIGHTSPACE_TIME.match(match["time"]):
            month, day, year, hour, minute, half = written.groups()
            with suppress(ValueError):
                hours = int(hour) % 12 + (12 if half == "P" else 0)
                time = datetime(int(year), MONTHS.index(month) + 1, int(day), hours, int(minute))
        warning = "" if time else f"could not read the time {match['time']!r}; treated as on time"
        owners[entry] = Owner(
            match["id"], match["name"], time, file=match["file"] or "", warning=warning
        )
    return owners
