"""The lines that a course's nbgrader_config.py and .gitignore need, added if missing."""

import re
from pathlib import Path

from marginlab_grader.course.folder import CONFIG_FILE, Course
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.plumbing.files import write_atomically

HOOKS = "marginlab_grader.nbgrader_hooks"
RENAMED = {  # what releases 1.0 and 1.1 wrote
    rb"nbgrader_hooks\.UnreadExporter": b"nbgrader_hooks.Grade",
    rb"nbgrader_hooks\.GradeInSandbox": b"nbgrader_hooks.RunNothing",
    rb"(?m)^.*nbgrader_hooks\.No(Release|Collect).*\n?": b"",
}
PRIVATE = (
    ".marginlab/ gradebook.db submitted/ attempts/ superseded/ autograded/ feedback/ "
    "reports/ outbox/ history/ *.zip *.csv"
)


def add_safeguards(course: Course) -> list[str]:
    """Returns what the instructor should be told. A setting that they have made is left alone."""
    notes = []
    shipped = (shipped_files() / CONFIG_FILE).read_text(encoding="utf-8")
    path = course.root / CONFIG_FILE
    before = renamed = path.read_bytes() if path.is_file() else b""
    for old, new in RENAMED.items():
        renamed = re.sub(old, new, renamed)
    if renamed != before:
        write_atomically(path, renamed)
    config = _text_of(path)
    ours = [line for line in shipped.splitlines() if re.match(r"(c\.|import ).*marginlab", line)]
    missing = [line for line in ours if re.split(" = |  #", line)[0] not in config]
    if missing and HOOKS in config:
        comment = "# nbgrader's other commands take marginlab's way too, or say which to use."
        _append(path, [comment, *missing])
    if before and path.read_bytes() != before:
        notes.append(f"Brought {CONFIG_FILE} up to date. Restart JupyterLab if it is running.")
    ignored = _text_of(course.root / ".gitignore")
    if missing := [f"/{name}" for name in PRIVATE.split() if f"/{name}" not in ignored]:
        _append(course.root / ".gitignore", ["# The seed, and students' work and marks.", *missing])
        notes.append("Added students' work and marks to .gitignore.")
    return notes


def _text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def _append(path: Path, lines: list[str]) -> None:
    before = path.read_bytes().rstrip() + b"\n\n" if path.is_file() else b""
    write_atomically(path, before + "".join(f"{line}\n" for line in lines).encode())
