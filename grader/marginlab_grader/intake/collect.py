"""`marginlab collect`: a download from an LMS, filed under submitted/."""

import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from marginlab_grader.autograding.prepare import course_tasks
from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import Expected
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.course.roster import HAND_MADE, Receipt, Roster
from marginlab_grader.intake.filing import Filing, Line
from marginlab_grader.intake.from_moodle import moodle_students, with_the_worksheet
from marginlab_grader.intake.hand_in import Grader
from marginlab_grader.intake.student_ids import StudentIds
from marginlab_grader.lms.archive import Archive, Entry
from marginlab_grader.lms.by_hand import does_not_fit
from marginlab_grader.lms.moodle.worksheet import Worksheet
from marginlab_grader.lms.owners import Owners
from marginlab_grader.lms.systems import find_owners
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import printable
from marginlab_grader.plumbing.words import counted, some_of
from marginlab_grader.record.contents import Record
from marginlab_grader.sandbox.launch import Sandbox
from marginlab_grader.standings.flags import about_attempts
from marginlab_grader.steps.opening import OpenCourse, opened

NOBODYS = "it belongs to no student"


@dataclass(frozen=True)
class Collected:
    system: str
    lines: list[Line]  # one for every entry
    notes: list[str]
    news: int  # attempts

    def summary(self) -> str:
        """The counts, and only the entries that a person may have to look at."""
        odd = [line for line in self.lines if line.fate == "refused" or line.why == NOBODYS]
        return f"{self.table(odd)} New or changed: {counted(self.news, 'attempt')}."

    def table(self, only: list[Line] | None = None) -> str:
        lines = list(self.lines if only is None else only)
        lines.sort(key=lambda line: (not line.student, line.student, line.entry))
        width = max([len("student"), *(len(line.student) for line in lines)])
        rows = [f"{'student':{width}}  {'outcome':10}  entry"] if lines else []
        for line in lines:
            why = f"  [{line.why}]" if line.why else ""
            rows.append(f"{line.student or '-':{width}}  {line.fate:10}  {line.entry}{why}")
        counts = Counter(line.fate for line in self.lines)
        system = f"{HAND_MADE} (in no LMS's layout)" if self.system == HAND_MADE else self.system
        rows += self.notes
        rows.append(f"{system}: " + ", ".join(f"{n} {fate}" for fate, n in counts.items()) + ".")
        return "\n".join(printable(row.replace("\n", " ")) for row in rows)


def collect(course: Course, lesson: str, path: Path, sheet: Path | None = None) -> Collected:
    path = path.resolve()
    if course.root.is_relative_to(path) or path.is_relative_to(course.root / "submitted"):
        raise UserError(f"{path} holds the course's own submissions. Name the LMS's download.")
    worksheet = Worksheet.read(sheet) if sheet else None
    with (
        opened(course) as current,
        tempfile.TemporaryDirectory() as scratch,
        closing(Archive(path, Path(scratch))) as archive,
    ):
        expected, roster = Expected.of(course, lesson), current.record.roster
        files = [each for each in archive.entries if not each.is_clutter]
        titles = {name for place in expected.signs for name in place}
        known = {id_ for student, p in roster.people.items() for id_ in [student, *p.identifiers]}
        system, owners = find_owners(files, path.name, titles, known)
        if not owners:
            raise does_not_fit(f"Nothing in {path} names a student", files)
        if worksheet and system == "Moodle":
            owners = with_the_worksheet(owners, worksheet, bool(course.late or course.due))
        return file_download(current, expected, system, archive.entries, owners, worksheet)


def file_download(
    current: OpenCourse,
    expected: Expected,
    system: str,
    entries: list[Entry],
    owners: Owners,
    worksheet: Worksheet | None = None,
) -> Collected:
    """File entries whose owners are known. All of it is recorded, or none."""
    course, record = current.course, current.record
    lesson, roster = expected.lesson, deepcopy(record.roster)
    lines = [_unowned(entry, owners) for entry in entries if not _is_work(entry, owners)]
    by_id: dict[str, Owners] = defaultdict(dict)
    for entry, owner in owners.items():
        by_id[owner.lms_id][entry] = owner
    first = {lms_id: next(iter(theirs.values())) for lms_id, theirs in by_id.items()}
    student_ids = StudentIds(roster, record.ids)
    if system == "Moodle":
        students = moodle_students(roster, student_ids, lesson, first, worksheet)
    else:
        students = student_ids.by_lms_id(system, first)
        _reveal_by_files(record, roster, student_ids, lesson, students, owners)
        students = {key: roster.id_in(lesson, student) for key, student in students.items()}
    receipts = roster.receipts.setdefault(lesson, {})
    for lms_id, student in students.items():
        owner = first[lms_id]
        receipt = receipts.setdefault(student, Receipt(system, lms_id))
        is_revealed = receipt.system == system and student in roster.same and owner.name
        if receipt.system == HAND_MADE or is_revealed or (owner.folder and not receipt.folder):
            receipt.system, receipt.lms_id = system, lms_id
        receipt.folder, receipt.group = owner.folder or receipt.folder, owner.group or receipt.group

    filings = {s: Filing(course, record, expected, s, receipts[s]) for s in students.values()}
    with closing(Sandbox(course.limits, [str(course.root), str(shipped_files())])) as sandbox:
        grader = cache(lambda: (course_tasks(course, lesson), sandbox))
        for lms_id, student in students.items():
            lines += _file_or_refuse(filings[student], by_id[lms_id], grader)
    attempts = [attempt for each in filings.values() for attempt in each.facts()]
    record.add([*record.news_in(roster), *attempts])
    notes = [
        f"{student}: {note}"
        for student, filing in filings.items()
        for note in [*filing.receipt.all_notes, *about_attempts(filing.work(), lesson)]
    ]
    if student_ids.revealed:
        notes.append(f"Now known, with their work and marks: {some_of(student_ids.revealed)}.")
    notes += student_ids.remarks + _about_the_class(current, lesson)
    if any(owner.time and not owner.time.tzinfo for owner in owners.values()):
        notes.append(f"Times are read in {course.timezone}, the timezone in marginlab.toml.")
    if course.late and any(line.fate == "superseded" or "replaces" in line.why for line in lines):
        notes.append("A late attempt counts only if its total is the highest after its penalty.")
    lines = [replace(line, student=roster.student_of(line.student)) for line in lines]
    return Collected(system, lines, notes, len(attempts))


def _reveal_by_files(
    record: Record,
    roster: Roster,
    ids: StudentIds,
    lesson: str,
    students: dict[str, str],
    owners: Owners,
) -> None:
    """Canvas gives a file the same number, whether or not it hides whose it is."""
    anonymous = {
        attempt.serial: id_
        for id_, attempts in record.attempts[lesson].items()
        if roster.person(id_).is_anonymous
        for attempt in attempts.values()
    }
    for owner in (each for each in owners.values() if each.serial and each.name):
        if (other := anonymous.get(owner.serial)) and other not in roster.same:
            ids.reveal(students[owner.lms_id], other)


def _about_the_class(current: OpenCourse, lesson: str) -> list[str]:
    try:
        standings = current.standings(lesson)
    except UserError:  # the work is filed all the same, and the command ends by naming the fault
        return []
    roster = current.record.roster
    listed = set(map(roster.student_of, roster.listed))
    handed_in = {row.student for row in standings.students if row.work}
    said = {"Not on the roster": handed_in - listed, "Nothing yet from": listed - handed_in}
    lines = [f"{what}: {some_of(sorted(who), 40)}" for what, who in said.items() if who and listed]
    return [*lines, *standings.notes]


def _file_or_refuse(filing: Filing, owners: Owners, grader: Grader) -> list[Line]:
    seen = filing.receipt.seen
    try:
        return filing.file(owners, grader)
    except (UserError, OSError):  # the course's or the disk's trouble, and not this student's
        raise
    except Exception as error:  # no one hand-in stops the class
        why = f"it could not be filed ({type(error).__name__}: {error})"
        filing.news, filing.receipt.seen = {}, seen
        filing.receipt.note(f"a hand-in was refused: {why}")
        return [Line(entry.name, filing.student, "refused", why) for entry in owners]


def _is_work(entry: Entry, owners: Owners) -> bool:
    return entry in owners and not owners[entry].is_receipt


def _unowned(entry: Entry, owners: Owners) -> Line:
    if entry in owners:
        return Line(entry.name, "", "ignored", "the LMS's note about an attempt")
    if entry.is_clutter:
        return Line(entry.name, "", "ignored", "a system or checkpoint file")
    if entry.refusal or entry.name.lower().endswith(".ipynb"):
        return Line(entry.name, "", "refused", entry.refusal or "its name does not say whose it is")
    return Line(entry.name, "", "ignored", NOBODYS)
