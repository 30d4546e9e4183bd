"""`marginlab collect`: a download from an LMS, filed under submitted/."""

import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.course.roster import Receipt, Roster
from marginlab_grader.gradebook.read import student_names
from marginlab_grader.gradebook.students import enrol
from marginlab_grader.intake.attempts import Attempts
from marginlab_grader.intake.filing import Line, file_student
from marginlab_grader.intake.hand_in import Expected, Grader
from marginlab_grader.intake.student_ids import StudentIds
from marginlab_grader.lms.archive import Archive, Entry
from marginlab_grader.lms.moodle_worksheet import Worksheet
from marginlab_grader.lms.owners import Owners
from marginlab_grader.lms.systems import find_owners
from marginlab_grader.marking.prepare import course_tasks
from marginlab_grader.marking.task import Task
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.terminal import printable
from marginlab_grader.sandbox.launch import Sandbox


@dataclass(frozen=True)
class Collected:
    system: str
    lines: list[Line]  # one for every entry
    notes: list[str]

    def table(self) -> str:
        lines = sorted(self.lines, key=lambda line: (not line.student, line.student, line.entry))
        width = max(len("student"), *(len(line.student) for line in lines))
        rows = [f"{'student':{width}}  {'outcome':10}  entry"]
        for line in lines:
            why = f"  [{line.why}]" if line.why else ""
            rows.append(f"{line.student or '-':{width}}  {line.fate:10}  {line.entry}{why}")
        counts = Counter(line.fate for line in lines)
        rows += self.notes
        rows.append(
            f"{self.system}: " + ", ".join(f"{n} {fate}" for fate, n in counts.items()) + "."
        )
        return "\n".join(printable(row.replace("\n", " ")) for row in rows)


def collect(course: Course, lesson: str, path: Path, sheet: Path | None = None) -> Collected:
    path = path.resolve()
    if course.root.is_relative_to(path) or path.is_relative_to(course.root / "submitted"):
        raise UserError(f"{path} holds the course's own submissions. Name the LMS's download.")
    worksheet = Worksheet.read(sheet) if sheet else None
    with (
        course.locked(),
        tempfile.TemporaryDirectory() as scratch,
        closing(Archive(path, Path(scratch))) as archive,
        closing(Sandbox(course.limits, [str(course.root), str(shipped_files())])) as sandbox,
    ):
        entries = archive.entries
        expected, files = (
            Expected.of(course, lesson),
            [each for each in entries if not each.is_clutter],
        )
        titles = {name for place in expected.signs for name in place}
        system, owners = find_owners(files, path.name, titles)
        lines = [_unowned(entry, owners) for entry in entries if not _is_work(entry, owners)]
        by_id: dict[str, Owners] = defaultdict(dict)
        for entry, owner in owners.items():
            by_id[owner.lms_id] |= {entry: owner} if _is_work(entry, owners) else {}
        by_id = {lms_id: theirs for lms_id, theirs in by_id.items() if theirs}
        if not by_id:
            raise UserError(
                f"Nothing in {path} names a student. Use the LMS's download as it is, or lay the "
                "files out as STUDENT/FILE or STUDENT.ipynb."
            )

        roster = Roster.load(course)
        folders = {folder.name for folder in (course.root / "submitted").glob("*")}
        student_ids = StudentIds(roster, folders | set(student_names(course)))
        first = {lms_id: next(iter(theirs.values())) for lms_id, theirs in by_id.items()}
        if system == "Moodle":
            students = student_ids.by_name(first, lesson, worksheet)
        else:
            students = student_ids.by_lms_id(first)
        receipts = roster.receipts.setdefault(lesson, {})
        for lms_id, student in students.items():
            receipt = Receipt(system, lms_id, folder=first[lms_id].folder)
            receipt.notes += [student_ids.notes[student]] if student in student_ids.notes else []
            kept = receipts.setdefault(student, receipt)
            if receipt.folder and not kept.folder:  # it was first handed in outside Moodle
                kept.system, kept.lms_id, kept.folder = system, lms_id, receipt.folder
        roster.save(course)  # before any folder is made, so that a rerun gives the same ids

        @cache
        def grader() -> tuple[list[Task], Sandbox]:
            return course_tasks(course, lesson), sandbox

        for lms_id, student in students.items():
            attempts = Attempts(course, expected, student, receipts[student])
            lines += _file_or_refuse(attempts, by_id[lms_id], grader)
        roster.save(course)
        enrol(course, {student: roster.people[student] for student in students.values()})
    notes = [f"{each}: {note}" for each in students.values() for note in receipts[each].flags()]
    if any(owner.time for owner in owners.values()):
        notes.append(f"Times were read in {course.timezone}, the timezone in marginlab.toml.")
    return Collected(system, lines, notes)


def _file_or_refuse(attempts: Attempts, owners: Owners, grader: Grader) -> list[Line]:
    try:
        return file_student(attempts, owners, grader)
    except UserError:
        raise
    except Exception as error:  # no one hand-in stops the class
        why = f"it could not be filed ({type(error).__name__}: {error})"
        attempts.receipt.note(f"a hand-in was refused: {why}")
        return [Line(entry.name, attempts.student, "refused", why) for entry in owners]


def _is_work(entry: Entry, owners: Owners) -> bool:
    return entry in owners and not owners[entry].is_receipt


def _unowned(entry: Entry, owners: Owners) -> Line:
    if entry in owners:
        return Line(entry.name, "", "ignored", "the LMS's note about an attempt")
    if entry.is_clutter:
        return Line(entry.name, "", "ignored", "a system or checkpoint file")
    if entry.refusal or entry.name.lower().endswith(".ipynb"):
        return Line(entry.name, "", "refused", entry.refusal or "its name does not say whose it is")
    return Line(entry.name, "", "ignored", "it belongs to no student")
