"""One student's attempts at a lesson: all are kept, and submitted/ holds the one that counts."""

import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from marginlab_grader.course.folder import Course
from marginlab_grader.course.roster import Attempt, Receipt, Roster
from marginlab_grader.course.submission import TIMESTAMP_FILE, notebook_file
from marginlab_grader.intake.hand_in import NO_NOTEBOOK, Expected, HandedIn, is_safe, weigh
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest, write_atomically, write_files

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
        path, counted = notebook_file(self.submitted, self.expected.notebooks), receipt.counted
        if counted and path and digest(path.read_bytes()) == counted.digest:
            shutil.copytree(self.submitted, self.folder(receipt.counts), dirs_exist_ok=True)
            counted.time = _time_in(self.submitted)
        elif path:
            entry = BY_HAND if counted or not receipt.entry else receipt.entry
            receipt.counts = self._adopt(self.submitted, entry, receipt.serial, receipt.late)
            receipt.why = "it was in submitted/"

    def use(self, number: int, why: str) -> None:
        receipt, source = self.receipt, self.folder(number)
        if (notebook := notebook_file(source, self.expected.notebooks)) is None:
            raise UserError(f"{source} has lost its notebook, so that attempt cannot be used.")
        target = self.course.submitted(self.student, self.lesson)
        if notebook.stem in self.expected.notebooks:
            target = target.with_name(notebook.name)
        if receipt.counts:  # take_stock has kept it all
            for path in set(self.submitted.glob("*")) - {target}:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()
        shutil.copytree(
            source, self.submitted, ignore=lambda *_: [notebook.name], dirs_exist_ok=True
        )
        write_atomically(target, notebook.read_bytes())
        attempt = receipt.attempts[number - 1]
        receipt.counts, receipt.why = number, why
        receipt.entry, receipt.serial, receipt.late = attempt.entry, attempt.serial, attempt.late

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
        number = self._record(file, self.next_hand_in(), _time_in(folder), serial, late)
        shutil.copytree(folder, self.folder(number))
        return number


def _time_in(folder: Path) -> str:
    with suppress(OSError, ValueError, OverflowError):
        time = parse_utc((folder / TIMESTAMP_FILE).read_text(encoding="utf-8-sig").strip())
        return f"{time:%Y-%m-%d %H:%M:%S}"
    return ""


def list_attempts(course: Course, lesson: str, student: str, use: int | None) -> list[str]:
    """`marginlab attempts`. With `use`, that one counts from now on, whatever comes later."""
    with course.locked():
        roster = Roster.load(course)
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
            receipt.chosen_among = len(receipt.attempts)
            roster.save(course)
    lines = receipt.describe_attempts() or [f"{student} handed in no file that could be read."]
    lines += [f"Flag: {flag}" for flag in receipt.flags()]
    return lines if use is None else [*lines, "Run `marginlab grade` to mark it."]
