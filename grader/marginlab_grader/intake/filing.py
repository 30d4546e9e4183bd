"""Filing one student's part of a download as attempts, and saying what became of each entry."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from msgspec.structs import replace

from marginlab_grader.course.folder import Course
from marginlab_grader.course.handed_in import NO_NOTEBOOK, THIS_LESSON, Expected, HandedIn, weigh
from marginlab_grader.course.roster import Receipt
from marginlab_grader.course.times import as_written, read_hand_in_time
from marginlab_grader.intake.hand_in import Grader, is_safe, rank_notebooks, read_entry
from marginlab_grader.lms.archive import CannotRead
from marginlab_grader.lms.owners import Owner, Owners
from marginlab_grader.plumbing.files import digest
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import NOTHING_READABLE, Attempt
from marginlab_grader.record.kept_files import keep_files
from marginlab_grader.standings.choice import choose
from marginlab_grader.standings.reasons import why_it_counts
from marginlab_grader.standings.rows import Work
from marginlab_grader.standings.scorecards import Scorecard

Fate = Literal["filed", "superseded", "ignored", "refused"]
TIME_IS_IN_THE_NAME = ("Blackboard", "Brightspace")
FARTHEST_ZONES = timedelta(hours=26)


@dataclass(frozen=True)
class Line:
    """What became of one entry."""

    entry: str
    student: str
    fate: Fate
    why: str


@dataclass
class Filing:
    """It keeps the files, and gathers the facts. The caller adds a whole download's at once."""

    course: Course
    record: Record
    expected: Expected
    student: str
    receipt: Receipt
    news: dict[int, Attempt] = field(default_factory=dict)

    @property
    def _attempts(self) -> dict[int, Attempt]:
        return self.record.attempts[self.expected.lesson].get(self.student, {}) | self.news

    def file(self, owners: Owners, grader: Grader) -> list[Line]:
        lines, hand_ins = list[Line](), defaultdict[tuple[str, bool], list[HandedIn]](list)
        with_files = {owner.time for owner in owners.values() if not owner.is_receipt}
        for entry, owner in owners.items():
            for hand_in in (as_written(owner.time), entry.name):
                self.receipt.troubles.pop(hand_in, None)
        for entry, owner in owners.items():
            time = as_written(owner.time)
            if owner.is_receipt:
                if owner.time not in with_files:
                    cause = owner.warning or "the download has no file for it"
                    self.receipt.note(f"an attempt was made at {time}, but {cause}", time)
                continue
            try:
                content = read_entry(entry, self.course.limits)
            except CannotRead as problem:
                lines.append(Line(entry.name, self.student, "refused", str(problem)))
                when = f" (handed in {time})" if time else ""
                refusal = f"{entry.parts[-1]}{when} was refused: {problem}"
                self.receipt.note(refusal, time or entry.name)
                continue
            name = owner.file if owner.file and entry.name.endswith(owner.file) else entry.parts[-1]
            file = weigh(entry.name, name, content, self.expected, owner.serial)
            hand_ins[time, owner.late].append(file)
            self.receipt.note(owner.warning, time or entry.name)
        by_entry = {entry.name: owner for entry, owner in owners.items()}
        before = self.work().choice.counts.attempt.number
        for time, late in sorted(hand_ins):
            files = hand_ins[time, late]
            self._join_twins(files, by_entry[files[0].entry])
            self._file_hand_in(files, time, late, grader)
            self._add_the_lms_word(files, by_entry[files[0].entry])
        self._add_evidence(by_entry)
        for (time, _), files in hand_ins.items():
            lines += self._lines(files, time, before)
        return lines

    def _add_the_lms_word(self, files: list[HandedIn], owner: Owner) -> None:
        """Note whether the LMS calls this hand-in late or a draft, replacing its last word."""
        digests, time = {digest(file.content) for file in files}, as_written(owner.time)
        for number, attempt in self._attempts.items():
            if owner.is_draft is not None and attempt.time == time and attempt.digest in digests:
                now = replace(attempt, is_draft=owner.is_draft, lms_lateness=owner.lateness)
                self.news |= {number: now} if now != attempt else {}

    def _add_evidence(self, owners: dict[str, Owner]) -> None:
        """What the exchange's own files say against the names that a student gave them."""
        for number, attempt in self.news.items():
            if owner := owners.get(attempt.entry):
                arrived = f"{owner.arrived:%Y-%m-%d %H:%M:%S} UTC" if owner.arrived else ""
                self.news[number] = replace(attempt, filed_by=owner.filed_by, arrived=arrived)

    def facts(self) -> list[Attempt]:
        """With nothing to file, the student still handed something in, and is not missing."""
        return list(self.news.values()) if self._attempts else [self._nothing_readable()]

    def _nothing_readable(self) -> Attempt:
        return Attempt(self.expected.lesson, self.student, NOTHING_READABLE, 0)

    def work(self) -> Work:
        """The student's work before [late] or partners are weighed, which needs `grade`."""
        real = [each for number, each in self._attempts.items() if number != NOTHING_READABLE]
        cards = [
            Scorecard(each, read_hand_in_time(each.written_time, self.course.timezone), 0)
            for each in real or [self._nothing_readable()]
        ]
        _, chosen = self.record.chosen.get((self.expected.lesson, self.student), (0, None))
        choice = choose(cards, chosen, None, {})
        return Work([self.student], cards, choice, chosen, [choice.counts], [])

    def _file_hand_in(self, files: list[HandedIn], time: str, late: bool, grader: Grader) -> None:
        serial = max(file.serial for file in files)
        newest = max((each.serial for each in self._attempts.values()), default=0)
        # What was weighed before stays decided, so an old zip never undoes a newer one or a repair.
        spellings = [time]
        if moment := read_hand_in_time(time, self.course.timezone):
            spellings.append(f"{moment:%Y-%m-%d %H:%M:%S} UTC")  # as release 1.1 noted it
        seen = set(self.receipt.seen)
        if serial <= newest and any(_seen_as(files, each, late) <= seen for each in spellings):
            return
        self.receipt.seen = sorted(seen | _seen_as(files, time, late))
        hand_in = max([self.record.last_hand_in, *(a.hand_in for a in self.news.values())]) + 1
        for file in rank_notebooks(files, self.expected, grader):
            self._add(file, hand_in, time, serial, late)

    def _join_twins(self, files: list[HandedIn], owner: Owner) -> None:
        """A hand-in that comes again with a time, or with a corrected one, is one attempt."""
        digests, time = {digest(file.content) for file in files}, as_written(owner.time)
        entries, serial = {file.entry for file in files}, max(file.serial for file in files)
        for twin in self._attempts.values():
            same_place = twin.entry in entries or (serial and twin.serial == serial)
            same_place = same_place or self.receipt.system == "Moodle"  # its folders get renamed
            if not same_place or twin.digest not in digests or time == twin.time:
                continue
            if not (time and twin.time) or self._is_at_another_time(twin, owner):
                seen = _seen_as(files, time, owner.late)
                self.receipt.seen = sorted({*self.receipt.seen, *seen})
                if time:
                    self.news[twin.number] = replace(twin, time=time)

    def _is_at_another_time(self, twin: Attempt, owner: Owner) -> bool:
        """Whether it is the same hand-in, and not the same file handed in once more."""
        if self.receipt.system in TIME_IS_IN_THE_NAME or twin.is_draft:
            return True
        before, now = twin.lms_lateness, owner.lateness
        if not (before and now and owner.time):
            return False
        # A worksheet from another zone moves the time by quarters of an hour, and not the lateness.
        moved = abs(owner.time - datetime.fromisoformat(twin.time))
        is_a_zone = moved <= FARTHEST_ZONES and not moved % timedelta(minutes=15)
        return is_a_zone and (before.least == now.least or bool(before.after) != bool(now.after))

    def _add(self, file: HandedIn, hand_in: int, time: str, serial: int, late: bool) -> None:
        lesson, number = self.expected.lesson, max(self._attempts, default=0) + 1
        notebook = f"{file.notebook or self.expected.notebooks[0]}.ipynb"
        files = {notebook: file.content} | {n: c for n, c in file.files.items() if n != notebook}
        if file.kind == NO_NOTEBOOK and is_safe(file.name):  # perhaps a helper that was forgotten
            files[f"as-sent/{file.name}"] = file.content
        digests = {name: digest(content) for name, content in files.items()}
        for same in self._attempts.values():  # a helper file may have been refused before
            is_its_hand_in = time and (same.time, same.entry) == (time, file.entry)
            if is_its_hand_in and same.files.items() <= digests.items():
                kept = keep_files(self.course, same.key, files)
                self.news[same.number] = replace(same, files=kept)
                return
        waiting = self._attempts.get(NOTHING_READABLE) if number == 1 and not time else None
        self.news[number] = Attempt(
            lesson=lesson,
            student=self.student,
            number=number,
            hand_in=hand_in,
            entry=file.entry,
            notebook=notebook,
            files=keep_files(self.course, (lesson, self.student, number), files),
            time=time,
            typed_time=waiting.typed_time if waiting else None,
            serial=serial,
            late=late,
            problem=file.problem,
            answered=file.answered,
            work=file.work,
            points=file.points,
        )

    def _lines(self, files: list[HandedIn], time: str, before: int) -> Iterator[Line]:
        work = self.work()
        counted = work.choice.counts.attempt
        same = [file for file in files if digest(file.content) == counted.digest]
        filed = min(same, key=lambda file: file.entry != counted.entry, default=None)
        if time != counted.time and filed and filed.entry != counted.entry:
            filed = None
        for file in files:
            fate: Fate = "filed"
            if file is filed:
                facts = [file.problem, "late" if counted.late else ""]
                if before:
                    unchanged = before == counted.number
                    facts.append("as before" if unchanged else "replaces the one filed before")
                why = "; ".join(filter(None, [*facts, time]))
            elif filed and file not in same and digest(file.content) in counted.files.values():
                why = "beside the notebook"
            elif file.kind == THIS_LESSON:
                fate, why = "superseded", f"attempt {counted.number} counts: {why_it_counts(work)}"
            else:
                fate, why = "ignored", file.problem
            yield Line(file.entry, self.student, fate, why)


def _seen_as(files: list[HandedIn], time: str, late: bool) -> set[str]:
    stamp = time.removesuffix(" UTC") if time.endswith(" UTC") else time and f"{time} local"
    return {digest(file.content, f"{stamp or None} {late}".encode())[:16] for file in files}
