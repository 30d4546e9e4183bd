"""How late an attempt is for one student, and what that costs."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

from marginlab_grader.course.policy.late import DAY, LatePolicy, seconds_between
from marginlab_grader.course.times import read_hand_in_time
from marginlab_grader.notebook.joined import cell_names, places_in
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.record.contents import Record
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.standings.sources import Lesson, Sources


@dataclass(frozen=True)
class Lateness:
    """How one student's work stands to their own due time."""

    policy: LatePolicy
    time: datetime
    due: datetime  # with the extension
    extension: float  # in days
    slip_days_left: int  # before this lesson

    @property
    def days(self) -> int:
        return self.policy.days_late(self.time, self.due)

    @property
    def too_late(self) -> bool:
        return self.policy.is_too_late(self.days)

    @property
    def slip_days(self) -> int:
        return 0 if self.too_late else min(self.days, self.slip_days_left)

    def penalty(self, earned: float, maximum: float) -> float:
        return max(earned if self.too_late else min(self._in_full(maximum), earned), 0.0)

    def _in_full(self, maximum: float) -> float:
        return (self.days - self.slip_days) * self.policy.percent_per_day * maximum / 100

    def arithmetic(self, earned: float, maximum: float) -> list[str]:
        """How the penalty was worked out, for the student. Work on time gets no lines."""
        after_due = seconds_between(self.due, self.time) > 0
        if not (after_due or self.extension):
            return []
        moved = f", with an extension of {_days(self.extension)}" if self.extension else ""
        verdict = f"{_days(self.days)} late" if self.days else "on time"
        if after_due and not self.days:
            verdict = f"on time, within the {self.policy.grace_minutes:g} minutes of grace"
        lines = [
            f"Due {shown(self.due)}{moved}. "
            f"Handed in {shown(self.time.astimezone(self.due.tzinfo))}: {verdict}."
        ]
        if self.too_late:
            lines.append(f"Work more than {_days(self.policy.last_day or 0)} late earns 0.")
            return lines
        if self.days and self.policy.slip_days:
            lines.append(
                f"Slip days spent on it: {self.slip_days}, which leaves "
                f"{self.slip_days_left - self.slip_days} of {self.policy.slip_days}."
            )
        if in_full := self._in_full(maximum):
            cut = f", cut to the {plain_number(earned)} earned" if in_full > earned else ""
            lines.append(
                f"Penalty: {_days(self.days - self.slip_days)} × {self.policy.percent_per_day:g}% "
                f"of {maximum:g} points = {plain_number(in_full)}{cut}."
            )
        return lines


class Deadlines:
    """One lesson's. marginlab.toml and extensions.csv overrule nbgrader, and all three the LMS."""

    def __init__(self, record: Record, sources: Sources, lesson: Lesson) -> None:
        self._record, self._sources, self._lesson = record, sources, lesson
        self.policy, self.due = sources.late or LatePolicy(), lesson.due
        if self.due is None and (time := record.due.get(lesson.name)):
            self.due = datetime.fromisoformat(time).replace(tzinfo=UTC).astimezone(sources.timezone)
        self._due_in_lms = self.read(record.due_in_lms.get(lesson.name, ""))
        self.due, self.timezone = self.due or self._due_in_lms, sources.timezone
        self.has_policy = bool(sources.late or sources.plugin)
        has_penalty = self.policy.percent_per_day or self.policy.last_day is not None
        self.can_cost_points = bool(self.due and (has_penalty or sources.plugin))

    def read(self, written: str) -> datetime | None:
        """A time that the LMS wrote, in the course's zone."""
        time = read_hand_in_time(written, self._sources.timezone)
        return time and time.astimezone(self._sources.timezone)

    def is_excused(self, student: str) -> bool:
        if student in self._lesson.extensions:
            return self._lesson.extensions[student] is None
        receipt = self._record.roster.receipt(self._lesson.name, student)
        return bool(receipt and receipt.is_excused)

    def _days_given_here(self, student: str) -> float | None:
        if student in self._lesson.extensions:
            return self._lesson.extensions[student] or 0.0
        ids = self._record.roster.ids_of(student)
        return max(self._record.granted.get((self._lesson.name, id_), 0.0) for id_ in ids) or None

    def _own_due(self, student: str) -> datetime | None:
        receipt = self._record.roster.receipt(self._lesson.name, student)
        return self.read(receipt.own_due) if receipt and receipt.own_due else None

    def due_in_canvas(self, student: str) -> datetime | None:
        """None if it was not pulled, or if an extension that was given here overrules it."""
        if self._due_in_lms is None or self._days_given_here(student) is not None:
            return None
        return self._own_due(student) or self._due_in_lms

    def _due_for(self, student: str, due: datetime) -> datetime:
        if (days := self._days_given_here(student)) is not None:
            return due + days * DAY
        return max(due, self._own_due(student) or due)

    def extension(self, student: str) -> float:
        """The student's extension, in days."""
        if (days := self._days_given_here(student)) is not None or self.due is None:
            return days or 0.0
        return round((self._due_for(student, self.due) - self.due) / DAY, 3)

    def lateness(self, student: str, time: datetime | None, slip_days_left: int) -> Lateness | None:
        """How late that time is, or None unless both it and the due time are known."""
        if time is None or self.due is None:
            return None
        due = self._due_for(student, self.due)
        return Lateness(self.policy, time, due, self.extension(student), slip_days_left)

    def slip_days_spent(self, student: str, card: Scorecard, slip_days_left: int) -> int:
        late = self.lateness(student, card.time, slip_days_left)
        return late.slip_days if late else 0

    def penalty(self, student: str, card: Scorecard, slip_days_left: int, more: float = 0) -> float:
        """`more` is what the attempt's unmarked answers are supposed to earn."""
        late, plugin = self.lateness(student, card.time, slip_days_left), self._sources.plugin
        if late is None or not late.days:
            return 0.0
        if plugin is None:
            return late.penalty(card.earned + more, card.maximum)
        seconds, scores = seconds_between(late.due, late.time), defaultdict[str, float](float)
        for (notebook, _), cell in cell_names(places_in(self._lesson.notebooks)).items():
            if cell in card.marks:
                scores[notebook] += card.marks[cell].score or 0
        return sum(plugin(student, score, seconds) for score in scores.values())


def _days(count: float) -> str:
    return f"{count:g} day{'' if count == 1 else 's'}"


def shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}{f':{time:%S}' if time.second else ''} {time:%Z}"
