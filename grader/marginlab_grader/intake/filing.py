"""Filing one student's part of a download, and choosing the attempt that counts."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC
from typing import Literal

from marginlab_grader.course.handed_in import THIS_LESSON, HandedIn, weigh
from marginlab_grader.course.submission import TIMESTAMP_FILE, notebook_file
from marginlab_grader.intake.attempts import Attempts
from marginlab_grader.intake.hand_in import Grader, files_beside, rank_notebooks, read_entry
from marginlab_grader.lms.archive import CannotRead
from marginlab_grader.lms.owners import Owner, Owners
from marginlab_grader.plumbing.files import digest, write_atomically, write_files

Fate = Literal["filed", "superseded", "ignored", "refused"]


@dataclass(frozen=True)
class Line:
    """What became of one entry."""

    entry: str
    student: str
    fate: Fate
    why: str


def file_student(attempts: Attempts, owners: Owners, grader: Grader) -> list[Line]:
    course, receipt, lines = attempts.course, attempts.receipt, []
    hand_ins: dict[tuple[str, bool], list[HandedIn]] = defaultdict(list)
    with_files = {owner.time for owner in owners.values() if not owner.is_receipt}
    for entry, owner in owners.items():
        if owner.is_receipt:
            if owner.time not in with_files:
                cause = owner.warning or "the download has no file for it"
                receipt.note(
                    f"an attempt was made at {_utc(owner, attempts)[:16]} UTC, but {cause}"
                )
            continue
        try:
            content = read_entry(entry, course.limits)
        except CannotRead as problem:
            lines.append(Line(entry.name, attempts.student, "refused", str(problem)))
            when = f" (handed in {_utc(owner, attempts)} UTC)" if owner.time else ""
            receipt.note(f"{entry.parts[-1]}{when} was refused: {problem}")
            continue
        name = owner.file if owner.file and entry.name.endswith(owner.file) else entry.parts[-1]
        hand_ins[_utc(owner, attempts), owner.late].append(
            weigh(entry.name, name, content, attempts.expected, owner.serial)
        )
        receipt.note(owner.warning)

    # Even with nothing to file: the student handed something in, and must not read as missing.
    attempts.submitted.mkdir(parents=True, exist_ok=True)
    attempts.take_stock()
    before = receipt.counts
    for time, late in sorted(hand_ins):
        _file_hand_in(attempts, hand_ins[time, late], time, late, grader)
    for (time, _), files in hand_ins.items():
        lines += _lines(attempts, files, time, before)
    return lines


def _utc(owner: Owner, attempts: Attempts) -> str:
    if owner.time is None:
        return ""
    time = owner.time.replace(tzinfo=owner.time.tzinfo or attempts.course.timezone)
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def _seen_as(files: list[HandedIn], time: str, late: bool) -> set[str]:
    return {digest(file.content, f"{time or None} {late}".encode())[:16] for file in files}


def _join_twins(attempts: Attempts, files: list[HandedIn], time: str, late: bool) -> None:
    """A hand-in that comes once with its time and once without is one attempt, with that time."""
    receipt, entries = attempts.receipt, {file.entry: digest(file.content) for file in files}
    serial = max(file.serial for file in files)
    for number, twin in enumerate(receipt.attempts, 1):
        same_place = twin.entry in entries or (serial and twin.serial == serial)
        if not same_place or twin.digest not in entries.values() or (time and twin.time):
            continue
        if time != twin.time:
            receipt.seen = sorted({*receipt.seen, *_seen_as(files, time, late)})
        if time:
            twin.time = time
            in_place = [attempts.submitted] if number == receipt.counts else []
            for folder in [attempts.folder(number), *in_place]:
                write_atomically(folder / TIMESTAMP_FILE, f"{time} UTC")


def _file_hand_in(
    attempts: Attempts, files: list[HandedIn], time: str, late: bool, grader: Grader
) -> None:
    receipt, counted = attempts.receipt, attempts.receipt.counted
    serial = max(file.serial for file in files)
    _join_twins(attempts, files, time, late)
    seen_as = _seen_as(files, time, late)
    newest = max((each.serial for each in receipt.attempts), default=0)
    # What was weighed before stays decided, so an old zip never undoes a newer one or a repair.
    if counted and seen_as <= set(receipt.seen) and serial <= newest:
        for file in files:
            if digest(file.content) == counted.digest:  # release 1.0 filed the notebook alone
                write_files(attempts.submitted, files_beside(file, files, attempts.expected))
        if notebook_file(attempts.submitted, attempts.expected.notebooks) is None:
            attempts.use(receipt.counts, receipt.why)
        return
    ranked, why = rank_notebooks(files, attempts.expected, grader)
    hand_in = attempts.next_hand_in()
    best, *_ = [attempts.add(file, hand_in, time, serial, late) for file in ranked]
    receipt.seen = sorted({*receipt.seen, *seen_as})
    if counted is None:
        attempts.use(best, why or "it is the only one")
    elif not receipt.chosen_among and receipt.attempts[best - 1].replaces(counted):
        later = receipt.attempts[best - 1].is_later_than(counted)
        attempts.use(
            best, why or ("it is the latest" if later else "it is the latest with answers")
        )
    elif not receipt.chosen_among and receipt.attempts[best - 1].is_later_than(counted):
        receipt.why = "the later hand-in is blank or cannot be graded"
    elif receipt.why == "it is the only one":
        receipt.why = "it is the latest"


def _lines(attempts: Attempts, files: list[HandedIn], time: str, before: int) -> list[Line]:
    receipt, counted = attempts.receipt, attempts.receipt.counted
    assert counted
    same = [file for file in files if digest(file.content) == counted.digest]
    filed = min(same, key=lambda file: file.entry != counted.entry, default=None)
    if time != counted.time and filed and filed.entry != counted.entry:
        filed = None
    beside = files_beside(filed, files, attempts.expected) if filed else {}
    lines = []
    for file in files:
        fate: Fate = "filed"
        if file is filed:
            facts = [file.problem, "late" if counted.late else ""]
            if before:
                unchanged = before == receipt.counts
                facts.append("as before" if unchanged else "replaces the one filed before")
            why = "; ".join(filter(None, [*facts, time and f"{time[:16]} UTC"]))
        elif file.content in beside.values():
            why = "beside the notebook"
        elif file.kind == THIS_LESSON:
            fate, why = "superseded", f"attempt {receipt.counts} counts: {receipt.why}"
        else:
            fate, why = "ignored", file.problem
        lines.append(Line(file.entry, attempts.student, fate, why))
    return lines
