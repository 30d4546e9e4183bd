"""What a student's folder holds: a notebook, the files beside it, and perhaps a time."""

from collections.abc import Collection, Sequence

from marginlab_grader.course.limits import MEGABYTE, SMALLEST_FILE_BYTES, Limits

TIMESTAMP_FILE = "timestamp.txt"
SECRET_FILE = "submission_secret.txt"  # the exchange returns feedback by it
MOST_HELPERS = 200
NOT_HELPERS = (TIMESTAMP_FILE, "marginlab", "__pycache__", "site-packages")


def notebook_among(files: Collection[str], notebooks: Sequence[str]) -> str:
    """The first of the lesson's notebooks; failing that, the only notebook or file, or else ""."""
    for name in notebooks:
        if f"{name}.ipynb" in files:
            return f"{name}.ipynb"
    on_top = [name for name in files if "/" not in name and name != TIMESTAMP_FILE]
    likely = [name for name in on_top if name.endswith(".ipynb")] or on_top
    return likely[0] if len(likely) == 1 else ""


def helpers_that_fit(sizes: dict[str, int], limits: Limits) -> list[str]:
    """Which of the files beside a notebook go into the sandbox: code first, then the smallest.

    They may fill half of its folder. Students' copies of our own library are left out.
    """
    room, chosen = limits.file_mb * MEGABYTE / 2, list[str]()
    for name in sorted(
        sizes, key=lambda name: (not name.endswith((".py", ".ipynb")), sizes[name], name)
    ):
        size, parts = max(sizes[name], SMALLEST_FILE_BYTES), name.split("/")
        clutter = any(part.startswith(".") or part in NOT_HELPERS for part in parts)
        if size <= room and len(chosen) < MOST_HELPERS and not clutter:
            room -= size
            chosen.append(name)
    return sorted(chosen)
