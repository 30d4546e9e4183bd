"""Telling which LMS a download came from."""

from collections.abc import Callable, Collection, Iterable

from marginlab_grader.course.roster import HAND_MADE
from marginlab_grader.lms.archive import Entry
from marginlab_grader.lms.blackboard import blackboard_owners
from marginlab_grader.lms.brightspace import brightspace_owners
from marginlab_grader.lms.by_hand import owners_by_hand
from marginlab_grader.lms.canvas import canvas_owners
from marginlab_grader.lms.moodle.download import moodle_owners
from marginlab_grader.lms.owners import Owners


def find_owners(
    entries: list[Entry], archive_name: str, titles: Iterable[str], known: Collection[str]
) -> tuple[str, Owners]:
    """The system that named most of the entries, and the owner of each that it named.

    `titles` are the names of the lessons and their notebooks, which are no student's.
    `known` are the ids that the course has met, which settle a name that reads two ways.
    """
    systems: dict[str, Callable[[list[Entry]], Owners]] = {
        "Moodle": moodle_owners,
        "Blackboard": blackboard_owners,
        "Brightspace": brightspace_owners,
        "Canvas": lambda entries: canvas_owners(entries, known),
    }
    work = [entry for entry in entries if entry.parts[-1] != "index.html"]
    for system, read in systems.items():
        if (owners := read(entries)) and 2 * len(owners) >= len(work):
            return system, owners
    return HAND_MADE, owners_by_hand(entries, archive_name, titles, known)
