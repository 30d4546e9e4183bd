"""Putting one student's best attempt in submitted/, and keeping whatever it replaces."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from nbgrader.utils import parse_utc

from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import MEGABYTE
from marginlab_grader.course.roster import Receipt
from marginlab_grader.course.submission import TIMESTAMP_FILE, submitted_file
from marginlab_grader.intake.attempts import THIS_LESSON, Attempt, weigh
from marginlab_grader.lms.archive import CannotRead, Entry
from marginlab_grader.lms.owners import Owners
from marginlab_grader.plumbing.files import digest, write_atomically

Fate = Literal["filed", "superseded", "ignored", "refused"]


@dataclass(frozen=True)
class Line:
    """What became of one entry."""

    entry: str
    student: str
    fate: Fate
    why: str


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    attempt: Attempt
    digest: str  # of the file
    identity: str  # of the file, its time and its late mark


def file_student(
    course: Course, lesson: str, student: str, owners: Owners, receipt: Receipt
) -> list[Line]:
    """File the best of these entries unless a better one is there, and update the receipt."""
    lines, candidates = [], []
    for entry, owner in owners.items():
        try:
            content = _content(course, entry)
        except CannotRead as problem:
            lines.append(Line(entry.name, student, "refused", str(problem)))
            _note(receipt, f"{entry.parts[-1]} was refused: {problem}")
            continue
        local = owner.time and owner.time.replace(tzinfo=course.timezone)
        time = local and local.astimezone(UTC).replace(tzinfo=None)
        attempt = weigh(content, entry.name, lesson, time, owner.serial)
        identity = digest(content, f"{time} {owner.late}".encode())[:16]
        candidates.append(Candidate(entry, attempt, digest(content), identity))

    target = course.submitted(student, lesson)
    # Even with nothing to file: the student handed something in, and must not read as missing.
    target.parent.mkdir(parents=True, exist_ok=True)
    held, held_digest = _already_filed(course, lesson, student, receipt)
    # What was weighed before stays decided, so an old zip never undoes a newer one or a repair.
    fresh = [each for each in candidates if not held or each.identity not in receipt.seen]
    best = max(fresh, key=lambda each: (each.attempt.rank, each.entry.name), default=None)
    replaces = best is not None and (held is None or best.attempt.rank >= held.rank)
    if best and replaces:
        _file(course, lesson, student, best)
        owner = owners[best.entry]
        receipt.entry, receipt.serial, receipt.late = best.entry.name, owner.serial, owner.late
        _note(receipt, owner.warning)
        winner: Attempt | None = best.attempt
    else:
        best = next((each for each in candidates if each.digest == held_digest), None)
        winner = held

    for each in candidates:
        assert winner
        if each is best:
            facts = [winner.description, "late" if receipt.late else ""]
            if held:
                facts.append("replaces the one filed before" if replaces else "as before")
            facts += [f"{winner.time:%Y-%m-%d %H:%M} UTC"] if winner.time else []
            lines.append(Line(each.entry.name, student, "filed", "; ".join(filter(None, facts))))
            continue
        fate: Fate = "superseded" if each.attempt.kind == THIS_LESSON else "ignored"
        why = each.attempt.why_it_lost(winner)
        if not replaces and each.attempt.rank > winner.rank:
            why = "it was collected before, and the filed one has changed since"
        lines.append(Line(each.entry.name, student, fate, why))
        _note(receipt, _doubt(each.entry.parts[-1], each.attempt, winner))
    if held and replaces and winner:
        _note(receipt, _doubt("the attempt filed before", held, winner))
    receipt.seen = sorted({*receipt.seen, *(each.identity for each in candidates)})
    return lines


def _doubt(name: str, loser: Attempt, winner: Attempt) -> str:
    """A choice between attempts that a person may want to overrule."""
    if loser.answered > winner.answered:
        return f"{name} answers more questions than the later attempt, which is graded"
    later = (loser.time or datetime.min, loser.serial) > (
        winner.time or datetime.min,
        winner.serial,
    )
    if later and loser.kind and (loser.answered or loser.kind != THIS_LESSON):
        return f"{name} is newer than the graded attempt, but {loser.why_it_lost(winner)}"
    return ""


def _note(receipt: Receipt, note: str) -> None:
    receipt.notes += [note] if note and note not in receipt.notes else []


def _content(course: Course, entry: Entry) -> bytes:
    if entry.refusal:
        raise CannotRead(entry.refusal)
    if entry.size > course.limits.notebook_mb * MEGABYTE:
        raise CannotRead(f"it is over the limit of {course.limits.notebook_mb:g} MB")
    return entry.read()


def _already_filed(
    course: Course, lesson: str, student: str, receipt: Receipt
) -> tuple[Attempt | None, str]:
    path = submitted_file(course, student, lesson)
    if path is None:
        return None, ""
    stamp, content = path.with_name(TIMESTAMP_FILE), path.read_bytes()
    try:
        time = parse_utc(stamp.read_text(encoding="utf-8-sig").strip())
    except (OSError, ValueError):
        time = None
    return weigh(content, receipt.entry or path.name, lesson, time, receipt.serial), digest(content)


def _file(course: Course, lesson: str, student: str, best: Candidate) -> None:
    target = course.submitted(student, lesson)
    stamp = target.with_name(TIMESTAMP_FILE)
    if target.exists() and digest(old := target.read_bytes()) != best.digest:
        kept = course.root / "superseded" / student / lesson / digest(old)[:12]
        for path in filter(lambda path: path.exists(), (target, stamp)):
            write_atomically(kept / path.name, path.read_bytes())
    write_atomically(target, best.entry.read())
    if best.attempt.time:
        write_atomically(stamp, f"{best.attempt.time:%Y-%m-%d %H:%M:%S} UTC")
