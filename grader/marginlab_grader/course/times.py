"""Reading the time of a hand-in as it was written. Nothing is guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d/.:-])\d\d?[/.-]\d\d?[/.-]\d")
ZONE_AT_END = re.compile(r"(?i)(?<=[\dm])\s+(?![ap]\.?m\.?$)([a-z][\w/+:-]*)$")
UTC_OR_OFFSET = re.compile(r"(?i)(?:UTC|GMT|Z)(?:([+-])(1?\d|0\d):?([0-5]\d)?)?")
# A part that the text lacks comes from the default, and so differs between these two.
DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 3)


def as_written(time: datetime | None) -> str:
    """With no zone unless the LMS gave one, so that it is read in the course's at each look."""
    if time is None:
        return ""
    if time.tzinfo:
        return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return f"{time:%Y-%m-%d %H:%M:%S}"


def read_hand_in_time(written: str, zone: tzinfo) -> datetime | None:
    """The moment in UTC; None unless it is a whole date and time that can be read one way.

    It is in the course's `zone`, unless it names its own.
    """
    text = written.strip()
    if not 0 < len(text) <= 100 or DAY_OR_MONTH_FIRST.search(text):
        return None
    named = ZONE_AT_END.search(text)
    try:
        time = _date_and_time(text[: named.start()] if named else text)
        if time.tzinfo is None:
            time = time.replace(tzinfo=_zone_named(named[1], time, zone) if named else zone)
        return time.astimezone(UTC) if 1970 < time.year < 9000 else None
    except (ValueError, OverflowError):
        return None


def _date_and_time(text: str) -> datetime:
    if re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?", text):
        return datetime.fromisoformat(text)  # as every download has it, and much quicker
    one, other = (parser.parse(text, default=each, tzinfos=_offset_only) for each in DEFAULTS)
    if one != other:
        raise ValueError("it lacks its date or its time of day")
    return one


def _offset_only(name: str | None, offset: int | None) -> tzinfo | None:
    """Left to itself, dateutil passes over a zone's name or takes it for this machine's."""
    if name not in (None, "UTC", "GMT", "Z") or (name and offset):
        raise ValueError("its zone is not at its end")
    return None if offset is None else timezone(timedelta(seconds=offset))


def _zone_named(name: str, time: datetime, zone: tzinfo) -> tzinfo:
    """A short name such as CST stands for several zones, so only the course's own is read."""
    if found := UTC_OR_OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    for day in (time, datetime(time.year, 1, 15), datetime(time.year, 7, 15)):
        if zone.tzname(day) == name.upper():
            return timezone(zone.utcoffset(day) or timedelta())
    if "/" in name and name in available_timezones():
        return ZoneInfo(name)
    raise ValueError("it is not the course's zone")
