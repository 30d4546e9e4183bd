"""`marginlab canvas pull`: the roster, and every attempt with its time."""

import re
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from canvasapi.exceptions import Forbidden, ResourceDoesNotExist, Unauthorized

from marginlab_grader.canvas.connection import canvas_course
from marginlab_grader.canvas.deadlines import take_deadlines
from marginlab_grader.canvas.link import find_assignment, remember
from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import Expected
from marginlab_grader.course.roster import Person
from marginlab_grader.course.times import read_hand_in_time
from marginlab_grader.intake.collect import file_download
from marginlab_grader.intake.enrolment import take_roster
from marginlab_grader.lms.archive import MOST_INNER_BYTES, Archive, Entry
from marginlab_grader.lms.class_lists import present
from marginlab_grader.lms.columns import named_for
from marginlab_grader.lms.owners import Owner
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.steps.opening import OpenCourse, opened


def lessons_in_canvas(
    current: OpenCourse, lessons: list[str], tell: Callable[[list[str]], None]
) -> list[str]:
    """The lessons that were pulled before, or that an assignment is named for."""
    with canvas_course(current.course) as remote:
        titles = {each.id: str(each.name) for each in remote.get_assignments()}
    found = [each for each in lessons if each in current.record.canvas or named_for(each, titles)]
    if not found:
        how = "`marginlab canvas pull LESSON --assignment TITLE`"
        tell([f"No assignment in Canvas is named for a lesson. Link one with {how}."])
    return found


def pull(course: Course, lesson: str, asked: str | None = None) -> list[str]:
    """Nothing is filed until everything has been fetched."""
    with opened(course) as current, tempfile.TemporaryDirectory() as scratch:
        download = Download(Path(scratch) / "download", _filed_already(current, lesson))
        with canvas_course(course) as remote:
            assignment, link = find_assignment(current, remote, lesson, asked)
            users = remote.get_users(enrollment_type=["student"], include=["email"])
            people = {str(user.id): _person(user) for user in users}
            if not people:
                raise UserError("Canvas lists no student in that course. Nothing was changed.")
            submissions = assignment.get_submissions(include=["submission_history", "group"])
            theirs = [each for each in submissions if str(each.user_id) in people]
            for submission in theirs:
                download.add(submission, people[str(submission.user_id)].name)
        remember(current, link)
        is_whole, kind = _sees_everyone(remote, len(people)), f"Canvas's course {remote.name}"
        said = take_roster(course, list(people.values()), kind, is_whole)
        if not is_whole:
            said.append("The token sees only a part of the class, so nobody was dropped.")
        with closing(Archive(download.folder, Path(scratch))) as archive:
            entries = [*archive.entries, *download.without_files]
            owners = {e: download.owners[e.parts[:2]] for e in entries if not e.is_clutter}
            if owners:
                expected = Expected.of(course, lesson)
                said.append(file_download(current, expected, "Canvas", entries, owners).table())
            else:
                said.append(f"Canvas has nothing new for {assignment.name}.")
        return said + take_deadlines(current, link, assignment, theirs)


def _sees_everyone(remote: Any, seen: int) -> bool:
    roles = getattr(remote, "enrollments", None) or []
    if roles and all(role.get("limit_privileges_to_course_section") for role in roles):
        return False
    return seen >= getattr(remote, "total_students", seen)


def _person(user: Any) -> Person:
    fields = {"Canvas": "id", "SIS User ID": "sis_user_id", "SIS Login ID": "login_id"}
    ids = present({kind: str(getattr(user, name, None) or "") for kind, name in fields.items()})
    return Person(str(user.id), user.name, (getattr(user, "email", "") or "").casefold(), ids=ids)


def _filed_already(current: OpenCourse, lesson: str) -> set[tuple[str, datetime | None]]:
    """An attempt that lacked a file is fetched again."""
    return {
        (receipt.lms_id, read_hand_in_time(attempt.time, current.course.timezone))
        for student, receipt in current.record.roster.receipts.get(lesson, {}).items()
        for attempt in current.record.attempts_of(lesson, student)
        if attempt.time not in receipt.troubles
    }


class Download:
    """A folder for each attempt, whose files are named as in Canvas's own zip."""

    def __init__(self, folder: Path, filed: set[tuple[str, datetime | None]]) -> None:
        self.folder, self._filed = folder, filed
        self.owners: dict[tuple[str, ...], Owner] = {}  # by an entry's folder and name
        self.without_files: list[Entry] = []
        folder.mkdir()

    def add(self, submission: Any, name: str) -> None:
        user, group = str(submission.user_id), getattr(submission, "group", None) or {}
        for attempt in getattr(submission, "submission_history", None) or []:
            if not attempt.get("submitted_at"):
                continue
            time = datetime.fromisoformat(attempt["submitted_at"])
            if (user, time.replace(microsecond=0)) in self._filed:
                continue
            late, group_name = bool(attempt.get("late")), group.get("name") or ""
            self._add_attempt(
                submission, attempt, Owner(user, name, time, late=late, group=group_name)
            )

    def _add_attempt(self, submission: Any, attempt: dict[str, Any], owner: Owner) -> None:
        folder, fetched, problems = f"attempt-{int(attempt.get('attempt') or 0)}", {}, []
        for file in attempt.get("attachments") or []:
            name = re.sub(r'[/\\:*?"<>|\x00-\x1f]', "_", file.get("display_name") or "file")[-60:]
            if (content := _fetch(submission, file)) is None:
                problems.append(f"Canvas would not give {name}, or it is over 1 GB")
                continue
            place = folder, f"student_{owner.lms_id}_{int(file['id'])}_{name}"
            write_atomically(self.folder.joinpath(*place), content)
            fetched[place] = replace(owner, serial=int(file["id"]), file=name)
        if not fetched:
            place = folder, f"{owner.lms_id}_no_file"
            self.without_files.append(Entry(place, 0, bytes))
            fetched[place] = replace(owner, is_receipt=True)
        for place, each in fetched.items():
            self.owners[place] = replace(each, warning="; ".join(problems))


def _fetch(submission: Any, file: dict[str, Any]) -> bytes | None:
    """The file's content, or None if Canvas will never give it. Other failures end the pull."""
    if file.get("url") and (file.get("size") or 0) <= MOST_INNER_BYTES:
        with suppress(ResourceDoesNotExist, Forbidden, Unauthorized):
            return submission._requester.request("GET", _url=file["url"]).content
    return None
