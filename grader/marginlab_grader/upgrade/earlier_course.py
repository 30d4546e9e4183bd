"""The people, attempts, results and history of a course of release 1.0 or 1.1, as facts."""

from collections.abc import Iterator
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import Expected
from marginlab_grader.course.roster import Roster
from marginlab_grader.course.submission import TIMESTAMP_FILE, notebook_among
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.stored import read_stored
from marginlab_grader.record import facts
from marginlab_grader.record.facts import Attempt
from marginlab_grader.record.kept_files import keep_files
from marginlab_grader.record.store import StoredRecord
from marginlab_grader.upgrade.earlier_marks import take_in_marks
from marginlab_grader.views.folders import Folders, Left
from marginlab_grader.views.submitted import BY_HAND, absorb_submitted, as_text, weighed


class EarlierAttempt(Struct):
    entry: str
    hand_in: int
    digest: str
    time: str  # in UTC
    serial: int
    late: bool
    problem: str
    answered: int
    work: str
    points: float | None


class EarlierReceipt(Struct):
    entry: str = ""
    serial: int = 0
    late: bool = False
    attempts: list[EarlierAttempt] = []  # release 1.0 lists none
    counts: int = 0
    chosen_among: int = 0


class EarlierAttempts(Struct):
    receipts: dict[str, dict[str, EarlierReceipt]]


class EarlierLink(Struct):
    course: str
    assignment: int
    sent: dict[str, list[float | str | None]]


def take_in_earlier_course(course: Course, record: StoredRecord) -> None:
    # What is in submitted/ and autograded/ is taken in here, so there is nothing to tell of it.
    folders, path = Folders(course, record, lambda line: None), course.root / "roster.json"
    if path.exists():
        record.add(record.news_in(read_stored(path, Roster, 2, course.how_to_restore(path))))
        for lesson, receipts in read_stored(path, EarlierAttempts, 2, "").receipts.items():
            expected = cache(partial(Expected.of, course, lesson))
            for student, receipt in receipts.items():
                blank = Attempt(lesson, student, facts.NOTHING_READABLE, 0)
                if receipt.attempts:
                    record.add(_listed_attempts(course, folders, blank, receipt))
                elif lesson in course.lessons():
                    _take_in_folders(course, record, folders, blank, receipt, expected())
    last_listed = record.last_hand_in
    absorb_submitted(course, record, folders)
    for lesson, student in list(record.chosen):  # a notebook in submitted/ overruled `--use`
        if (last := record.attempts_of(lesson, student)[-1]).hand_in > last_listed:
            record.add([facts.Chosen(lesson, student, last.number, record.last_hand_in)])
    record.add(_links_to_canvas(course))
    take_in_marks(course, record, folders)
    folders.save()


def _listed_attempts(
    course: Course, folders: Folders, blank: Attempt, receipt: EarlierReceipt
) -> Iterator[facts.Fact]:
    lesson, student = blank.lesson, blank.student
    for number, listed in enumerate(receipt.attempts, 1):
        files = folders.read(f"attempts/{student}/{lesson}/{number}")
        digests = {name: digest(content) for name, content in files.items()}
        time, typed = listed.time and f"{listed.time} UTC", as_text(files.pop(TIMESTAMP_FILE, b""))
        is_it = [name for name in files if digests[name] == listed.digest]
        kept = {
            name: getattr(listed, name) for name in listed.__struct_fields__ if name != "digest"
        }
        yield replace(
            blank,
            **kept | {"time": time},
            number=number,
            notebook=notebook_among(is_it[:1] or files, course.notebooks(lesson)),
            files=keep_files(course, (lesson, student, number), files),
            typed_time=typed if typed.strip() not in ("", time) else None,
            by_hand=listed.entry == BY_HAND,
        )
        if number == receipt.counts:
            known = {name: {each: number} for name, each in digests.items()}
            folders.set(f"submitted/{student}/{lesson}", Left(known, number))
    if receipt.chosen_among:
        after = receipt.attempts[receipt.chosen_among - 1].hand_in
        yield facts.Chosen(lesson, student, receipt.counts, after)


def _take_in_folders(
    course: Course,
    record: StoredRecord,
    folders: Folders,
    blank: Attempt,
    receipt: EarlierReceipt,
    expected: Expected,
) -> None:
    """Release 1.0 kept earlier hand-ins in superseded/, and the one that counts in submitted/."""
    whose = f"{blank.student}/{blank.lesson}"
    replaced = sorted(
        (course.root / "superseded" / whose).glob("*/"), key=lambda p: p.stat().st_mtime
    )
    earlier = {
        f"superseded/{whose}/{path.name}": EarlierReceipt("an earlier hand-in") for path in replaced
    }
    for folder, said in (earlier | {f"submitted/{whose}": receipt}).items():
        files = folders.read(folder)
        if notebook := notebook_among(files, expected.notebooks):
            attempt = weighed(blank, files, notebook, expected, record)
            known = {name: {digest(each): attempt.number} for name, each in files.items()}
            time = as_text(files.pop(TIMESTAMP_FILE, b""))
            attempt = replace(
                attempt, entry=said.entry or BY_HAND, serial=said.serial, late=said.late
            )
            record.add([replace(attempt, time=time, files=keep_files(course, attempt.key, files))])
            folders.set(f"submitted/{whose}", Left(known, attempt.number))


def _links_to_canvas(course: Course) -> Iterator[facts.Fact]:
    advice = "Move it away; marks that are in Canvas already are then left alone."
    for path in (course.private / "canvas" / f"{lesson}.json" for lesson in course.lessons()):
        if path.exists():
            link = read_stored(path, EarlierLink, 1, advice)
            yield facts.CanvasAssignment(path.stem, link.course, link.assignment)
            for user, marks in link.sent.items():
                yield facts.LeftInCanvas(link.course, link.assignment, user, marks)
