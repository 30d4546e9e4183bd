"""Telling an exchange's inbound/ folder from a download."""

import re
from pathlib import Path

SUBMISSION = re.compile(r"[^+]+\+[^+]+\+\d{4}-\d\d-\d\d[ T].*")


def is_inbound(path: Path) -> bool:
    if not path.is_dir():
        return False
    is_new = path.name == "inbound" and path.with_name("outbound").is_dir()
    return is_new or any(SUBMISSION.fullmatch(each.name) for each in path.iterdir())
