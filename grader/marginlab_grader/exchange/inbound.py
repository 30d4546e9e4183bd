"""Collecting from the exchange's inbound/ folder, in which every submission is a timed attempt.

A student's own process names and dates each folder there, and may change it at any time.
"""

import os
import pwd
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from marginlab_grader.course.folder import Course, nbgrader_config, setting
from marginlab_grader.course.handed_in import Expected
from marginlab_grader.course.times import read_hand_in_time
from marginlab_grader.intake.collect import Collected, file_download
from marginlab_grader.lms.archive import MOST_INNER_ENTRIES, NO_FILE, CannotRead, Entry
from marginlab_grader.lms.owners import Owner, Owners
from marginlab_grader.plumbing.files import readable_name
from marginlab_grader.steps.opening import opened

SYSTEM = "exchange"
DEFAULT_ROOT = "/usr/local/share/nbgrader/exchange"
TIME_TO_COPY = timedelta(minutes=2)  # between a folder's naming and the last change to its files
NOT_WORK = re.compile(r"\..*|__pycache__|feedback|marginlab")


def inbound_of(course: Course) -> Path | None:
    """That of nbgrader's own exchange, if the course has released through it."""
    config = nbgrader_config(course)
    course_id = setting(config, "CourseDirectory", "course_id", "")
    root = setting(config, "Exchange", "root", DEFAULT_ROOT)
    inbound = course.root / root / course_id / "inbound"
    return inbound if course_id and inbound.is_dir() else None


def lessons_in(inbound: Path, lessons: list[str]) -> list[str]:
    named = {tuple(each.name.split("+")[1:2]) for each in inbound.iterdir()}
    return [lesson for lesson in lessons if (lesson,) in named]


def collect_inbound(course: Course, lesson: str, inbound: Path) -> Collected:
    name = re.compile(rf"(?P<student>[^+]+)\+{re.escape(lesson)}\+(?P<time>[^+]+)(\+.*)?")
    checks_owner = setting(nbgrader_config(course), "ExchangeCollect", "check_owner", True)
    entries, owners = list[Entry](), Owners()
    with opened(course) as current:
        for folder in sorted(inbound.iterdir()):
            if found := name.fullmatch(readable_name(folder.name)):
                files = dict(_files_in(folder))
                time = read_hand_in_time(found["time"], UTC)
                changes = [folder.lstat(), *files.values()]
                last = datetime.fromtimestamp(max(each.st_ctime for each in changes), UTC)
                accounts = {each.st_uid for each in changes} if checks_owner else set()
                owner = Owner(
                    lms_id=found["student"],
                    time=time or last,
                    filed_by=_stranger(found["student"], accounts, inbound.stat().st_uid),
                    arrived=last if time and last > time + TIME_TO_COPY else None,
                )
                entries += files
                owners |= dict.fromkeys(files, owner)
        return file_download(current, Expected.of(course, lesson), SYSTEM, entries, owners)


def _files_in(folder: Path) -> Iterator[tuple[Entry, os.stat_result]]:
    """Nothing is followed: a link could lead to the solutions, which the instructor may read."""
    waiting, count = [folder], 0
    while waiting:
        path, count = waiting.pop(), count + 1
        parts = tuple(map(readable_name, path.relative_to(folder.parent).parts))
        try:
            found = path.lstat()
            if count > MOST_INNER_ENTRIES:
                raise CannotRead(f"its folder holds more than {MOST_INNER_ENTRIES:,} files")
            if stat.S_ISDIR(found.st_mode):
                waiting += sorted(p for p in path.iterdir() if not NOT_WORK.fullmatch(p.name))
            elif stat.S_ISREG(found.st_mode) and found.st_nlink == 1:
                yield Entry(parts, found.st_size, partial(_read, path, found)), found
            else:
                yield Entry(parts, 0, bytes, NO_FILE), found
        except (OSError, CannotRead) as why:
            yield Entry(parts, 0, bytes, f"it cannot be read ({why})"), folder.lstat()
            waiting = waiting if isinstance(why, OSError) else []


def _read(path: Path, listed: os.stat_result) -> bytes:
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        found = os.fstat(file.fileno())
        if (found.st_dev, found.st_ino) != (listed.st_dev, listed.st_ino) or (
            found.st_ctime_ns != listed.st_ctime_ns
        ):
            raise CannotRead("it was changed while it was being collected")
        return file.read(listed.st_size)


def _stranger(student: str, accounts: set[int], instructor: int) -> str:
    """Whoever else owns one of the files. Where all users share one account, nobody does."""
    for account in accounts - {instructor, 0}:
        name = f"the account numbered {account}"
        with suppress(KeyError):
            name = pwd.getpwuid(account).pw_name
        if name != student:
            return name
    return ""
