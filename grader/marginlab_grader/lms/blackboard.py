"""Blackboard: the names in its download."""

import re
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix

from marginlab_grader.lms.archive import CannotRead, Entry
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches

BLACKBOARD = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>_.+|\.txt)")
BLACKBOARD_NAME = re.compile(r"^[^:\n]+: *(?P<name>.+) \((?P<id>[^()\s]+)\)\s*$", re.MULTILINE)


def blackboard_owners(entries: list[Entry]) -> Owners:
    """Assignment and user names may both hold underscores, so the split needs evidence."""
    matches = outermost_matches(BLACKBOARD, entries)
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
            owners[entry] = Owner(
                user, name, time, file=match["rest"][1:], is_receipt=match["rest"] == ".txt"
            )
    return owners
