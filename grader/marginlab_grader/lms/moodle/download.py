"""The names in Moodle's download."""

import re

from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.owners import Owner, Owners, outermost_matches

MOODLE = re.compile(
    r"(?P<folder>(?P<name>.+?)(?:_(?P<id>\d*))?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
FOLDER_END = "_assignsubmission_file_"
NO_NUMBER = (
    "Moodle gave it no number, as for students who are in no group. Say whose it is in "
    "partners.csv, under that name as the group"
)


def moodle_owners(entries: list[Entry]) -> Owners:
    return {
        entry: Owner(
            match["id"] or match["name"],
            match["name"],
            folder=match["folder"] + FOLDER_END,
            file=match["file"] or "",
            warning="" if match["id"] else NO_NUMBER,
        )
        for entry, match in outermost_matches(MOODLE, entries).items()
    }


def name_in(folder: str) -> str:
    return match["name"] if (match := MOODLE.fullmatch(folder)) else ""
