"""One student's attempts at a lesson: all are kept, and submitted/ holds the one that counts."""

import secrets
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from marginlab_grader.course.attempt_files import keep_additions, put_in_place
from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import NO_NOTEBOOK, Expected, HandedIn, weigh
from marginlab_grader.course.policy.partners import groups_of
from marginlab_grader.course.roster import Attempt, Receipt
from marginlab_grader.course.submission import TIMESTAMP_FILE, notebook_file, time_in
from marginlab_grader.intake.hand_in import is_safe
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, write_atomically, write_files
from marginlab_grader.views.policy.switching import settled_rulings

BY_HAND = "put in submitted/ by hand"


@dataclass
class Attempts:
    course: Course
    expected: Expected
    student: str
    receipt: Receipt

    @property
    def lesson(self) -> str:
        return self.expected.lesson

    @property
    def submitted(self) -> Path:
        return self.course.submitted(self.student, self.lesson).parent

    def folder(self, number: int) -> Path:
        return self.course.attempt(self.student, self.lesson, number)

    def next_hand_in(self) -> int:
        return max((each.hand_in for each in self.receipt.attempts), default=0) + 1

    def add(self, file: HandedIn, hand_in: int, time: str, serial: int, late: bool) -> int:
        """Keep a notebook from a download, and return its number."""
        number = self._record(file, hand_in, time, serial, late)
        write_files(self.folder(number), file.files)
        name = file.notebook or self.expected.notebooks[0]
        write_atomically(self.folder(number) / f"{name}.ipynb", file.content)
        if file.kind == NO_NOTEBOOK and is_safe(file.name):  # perhaps a helper that was forgotten
            write_files(self.folder(number), {f"as-sent/{file.name}": file.content})
        if time:
            write_atomically(self.folder(number) / TIMESTAMP_FILE, f"{time} UTC")
        return number

    def take_stock(self) -> None:
        """Keep whatever is in submitted/ and was not filed as an attempt, so that none is lost."""
        receipt = self.receipt
        if not receipt.attempts:  # as release 1.0 left them
            replaced = (self.course.root / "superseded" / self.student / self.lesson).glob("*/")
            for folder in sorted(replaced, key=lambda folder: folder.stat().st_mtime):
                self._adopt(folder, "an earlier hand-in", 0, False)
        is_kept = keep_additions(self.course, self.student, self.lesson, receipt)
        if not is_kept and notebook_file(self.submitted, self.expected.notebooks):
            entry = BY_HAND if receipt.counted or not receipt.entry else receipt.entry
            receipt.counts = self._adopt(self.submitted, entry, receipt.serial, receipt.late)
            receipt.why = "it was in submitted/"

    def use(self, number: int, why: str) -> None:
        put_in_place(self.course, self.student, self.lesson, self.receipt, number)
        self.receipt.why = why

    def _record(self, file: HandedIn, hand_in: int, time: str, serial: int, late: bool) -> int:
        facts = file.problem, file.answered, file.work, file.points
        attempt = Attempt(file.entry, hand_in, digest(file.content), time, serial, late, *facts)
        self.receipt.attempts.append(attempt)
        number = len(self.receipt.attempts)
        if self.folder(number).exists():  # left by a command that was cut short
            self.folder(number).rename(self.folder(number).with_suffix(f".{secrets.token_hex(3)}"))
        return number

    def _adopt(self, folder: Path, entry: str, serial: int, late: bool) -> int:
        if (path := notebook_file(folder, self.expected.notebooks)) is None:
            return 0
        file = weigh(entry, path.name, path.read_bytes(), self.expected)
        number = self._record(file, self.next_hand_in(), time_in(folder), serial, late)
        shutil.copytree(folder, self.folder(number))
        return number


def list_attempts(course: Course, lesson: str, student: str, use: int | None) -> list[str]:
    """`marginlab attempts`. With `use`, that one counts from now on, whatever comes later."""
    with course.locked():
        roster = settled_rulings(course, lesson).roster  # the policy may have changed
        receipts = roster.receipts.setdefault(lesson, {})
        receipt = receipts.setdefault(student, Receipt("hand-made", student))
        attempts = Attempts(course, Expected.of(course, lesson), student, receipt)
        attempts.take_stock()
        roster.save(course)
        if use is not None:
            if not 1 <= use <= len(receipt.attempts):
                raise UserError(
                    f"{student} has no attempt {use}; they have {len(receipt.attempts)}."
                )
            attempts.use(use, f"it was chosen by hand on {datetime.now(course.timezone):%Y-%m-%d}")
            groups = [each for each in groups_of(course, lesson) if student in each.everyone]
            for partner in receipts.keys() & (groups[0].everyone if groups else []):
                receipts[partner].chosen_among = 0  # one choice holds for the group
            receipt.chosen_among, receipt.by_policy = len(receipt.attempts), False
            roster.save(course)
    lines = receipt.describe_attempts() or [f"{student} handed in no file that could be read."]
    lines += [f"Flag: {flag}" for flag in receipt.flags()]
    return lines if use is None else [*lines, "Run `marginlab grade` to mark it."]
