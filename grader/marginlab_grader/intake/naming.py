"""Whose each entry is, read from the names that each LMS gives its files."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os.path import commonprefix
from pathlib import PurePosixPath

from marginlab_grader.intake.archive import CannotRead, Entry
from marginlab_grader.lessons import LESSONS, module_name

CANVAS = re.compile(
    r"(?:(?P<early>LATE_)?anon_(?P<anonymous>[^\W_]+)|(?P<name>.*?)(?P<late>_LATE)?_(?P<id>\d+))"
    r"_(?:(?P<serial>[1-9]\d*)_.+|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<folder>(?P<name>.+)_(?P<id>\d+))_assignsubmission_[a-z]+(?:_.*)?")
BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_.+|\.txt)")
BLACKBOARD_NAME = re.compile(r"^[^:\n]+: *(?P<name>.+) \((?P<id>[^()\s]+)\)\s*$", re.MULTILINE)
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>[^-]*\d{4} [^-]+?)(?: - .+)?")
BRIGHTSPACE_TIME = re.compile(r"(\w{3})\w*\.? (\d+), (\d{4}) (\d{1,2}):?(\d\d)\s*([AP])M")
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
LESSON_NAMES = "|".join(map(module_name, LESSONS))
# What a notebook or the bundle is called, and a student is not.
NOT_A_STUDENT = re.compile(
    rf"(copy of )?((\d+[_ -])?({LESSON_NAMES})|untitled\d*|marginlab-\w+)(\W*(copy)?\W*\d*\W*)",
    re.I,
)


@dataclass(frozen=True)
class Owner:
    lms_id: str
    name: str = ""
    time: datetime | None = None  # local
    serial: int = 0
    late: bool = False
    folder: str = ""
    is_receipt: bool = False  # the LMS's own note about an attempt
    warning: str = ""


Owners = dict[Entry, Owner]


def find_owners(entries: list[Entry], archive_name: str) -> tuple[str, Owners]:
    """The system that named most of the entries, and the owner of each that it named."""
    systems: dict[str, Callable[[list[Entry]], Owners]] = {
        "Moodle": _moodle,
        "Blackboard": _blackboard,
        "Brightspace": _brightspace,
        "Canvas": _canvas,
    }
    work = [entry for entry in entries if entry.parts[-1] != "index.html"]
    for system, read in systems.items():
        if (owners := read(entries)) and 2 * len(owners) >= len(work):
            return system, owners
    return "hand-made", _by_hand(entries, archive_name)


def _matches(pattern: re.Pattern[str], entries: list[Entry]) -> dict[Entry, re.Match[str]]:
    """The outermost part that matches: the LMS names that, and the student names what is inside."""
    found = {
        entry: next(filter(None, map(pattern.fullmatch, entry.parts)), None) for entry in entries
    }
    return {entry: match for entry, match in found.items() if match}


def _canvas(entries: list[Entry]) -> Owners:
    owners, names = {}, defaultdict(set)
    for entry, match in _matches(CANVAS, entries).items():
        lms_id = match["id"] or f"anon-{match['anonymous']}"
        late, serial = bool(match["late"] or match["early"]), int(match["serial"] or 0)
        owners[entry] = Owner(lms_id, match["name"] or "", serial=serial, late=late)
        names[lms_id].add(match["name"])
    # In kim_2026_10_hw.ipynb and lee_2026_10_hw.ipynb the numbers are a date, and no user's id.
    return {} if any(len(each) > 1 for each in names.values()) else owners


def _moodle(entries: list[Entry]) -> Owners:
    return {
        entry: Owner(match["id"], match["name"], folder=f"{match['folder']}_assignsubmission_file_")
        for entry, match in _matches(MOODLE, entries).items()
    }


def _blackboard(entries: list[Entry]) -> Owners:
    """Assignment and user names may both hold underscores, so the split needs evidence."""
    matches = _matches(BLACKBOARD, entries)
    assignment = commonprefix([match["who"] for match in matches.values()]).rpartition("_")[0]
    names = {}
    for entry, match in matches.items():
        with suppress(CannotRead):
            readable = match["rest"] == ".txt" and not entry.refusal and entry.size < 2**20
            stated = BLACKBOARD_NAME.search(
                entry.read().decode(errors="replace") if readable else ""
            )
            if stated and match["who"].endswith(f"_{stated['id']}"):
                assignment = match["who"].removesuffix(f"_{stated['id']}")
                names[match["who"]] = stated["name"]
    owners = {}
    for entry, match in matches.items():
        with suppress(ValueError):  # no real date, so no name of Blackboard's
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            user, name = match["who"].removeprefix(f"{assignment}_"), names.get(match["who"], "")
            owners[entry] = Owner(user, name, time, is_receipt=match["rest"] == ".txt")
    return owners


def _brightspace(entries: list[Entry]) -> Owners:
    owners = {}
    for entry, match in _matches(BRIGHTSPACE, entries).items():
        time = None
        if written := BRIGHTSPACE_TIME.match(match["time"]):
            month, day, year, hour, minute, half = written.groups()
            with suppress(ValueError):
                hours = int(hour) % 12 + 12 * (half == "P")
                time = datetime(int(year), MONTHS.index(month) + 1, int(day), hours, int(minute))
        warning = "" if time else f"could not read the time {match['time']!r}; treated as on time"
        owners[entry] = Owner(match["id"], match["name"], time, warning=warning)
    return owners


def _by_hand(entries: list[Entry], archive_name: str) -> Owners:
    """STUDENT/FILE, STUDENT.zip or STUDENT.ipynb, perhaps inside a folder for the whole class."""
    depth = 0
    while _is_class_folder(entries, depth, archive_name):
        depth += 1
    names = {entry: _student_in(entry, depth) for entry in entries}
    return {entry: Owner(name) for entry, name in names.items() if name}


def _student_in(entry: Entry, depth: int) -> str:
    if depth >= len(entry.parts):
        return ""
    path = PurePosixPath(entry.parts[depth])
    if depth < len(entry.parts) - 1:
        name = path.stem if path.suffix.lower() == ".zip" else path.name
    elif path.suffix.lower() in (".ipynb", ".zip", ".py", ".pdf", ".html"):
        name = re.sub(r" ?\(\d+\)$", "", path.stem)  # a browser's second download
    else:
        return ""
    return "" if NOT_A_STUDENT.fullmatch(name) or name == ".." else name


def _is_class_folder(entries: list[Entry], depth: int, archive_name: str) -> bool:
    tops = {entry.parts[depth] if len(entry.parts) > depth + 1 else None for entry in entries}
    if len(tops) != 1 or None in tops:
        return False
    students = {_student_in(entry, depth + 1) for entry in entries} - {""}
    named_like_the_zip = tops == {PurePosixPath(archive_name).stem} or not _student_in(
        entries[0], depth
    )
    return len(students) > 1 or (bool(students) and named_like_the_zip)
