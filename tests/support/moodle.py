"""Moodle's download and worksheet for a simulated class, named as Moodle 4 names them."""

import re
from dataclasses import dataclass

from tests.support.sheets import MOODLE_HEADER, save

SUBMITTED = "Submitted for grading"


@dataclass
class Participant:
    number: int
    name: str
    email: str
    status: str = SUBMITTED
    time: str = "Sunday, 1 March 2026, 9:00 AM"
    group: str = ""


def folder(name, number, is_group=False):
    if is_group:
        name = name.replace("&", "&amp;")
    name = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " "))
    return f"{name}_{number}_assignsubmission_file/hw.ipynb"


def worksheet(path, participants, is_blind=False):
    header = MOODLE_HEADER.split(",")
    rows = [[*header[:4], "Group", *header[4:]]]
    for each in participants:
        who = [f"Participant {each.number}", each.name, each.email, each.status, each.group]
        rows.append([*who, "", "10.00", "Yes", each.time, "-", ""])
    left_out = {1, 2} if is_blind else set()
    left_out |= set() if any(each.group for each in participants) else {4}
    rows = [[cell for place, cell in enumerate(row) if place not in left_out] for row in rows]
    return save(path, rows, encoding="utf-8-sig")
