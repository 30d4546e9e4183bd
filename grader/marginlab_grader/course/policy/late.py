"""The arithmetic of [late] in marginlab.toml."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from marginlab_grader.plumbing.words import plain_number

DAY = timedelta(days=1)


@dataclass(frozen=True)
class LatePolicy:
    grace_minutes: float = 0
    percent_per_day: float = 0
    slip_days: int = 0
    last_day: int | None = None

    def days_late(self, time: datetime, due: datetime) -> int:
        """Days begun. Each ends at the due time by the clock, even when the clocks change."""
        if seconds_between(due, time) <= 60 * self.grace_minutes:
            return 0
        return max(math.ceil((time.astimezone(due.tzinfo) - due) / DAY), 1)

    def is_too_late(self, days: int) -> bool:
        return self.last_day is not None and days > self.last_day


def seconds_between(earlier: datetime, later: datetime) -> float:
    return (later.astimezone(UTC) - earlier.astimezone(UTC)).total_seconds()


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
        """In words for the student. Nothing, for work that was simply on time."""
        after_due = seconds_between(self.due, self.time) > 0
        if not (after_due or self.extension):
            return []
        moved = f", with an extension of {_days(self.extension)}" if self.extension else ""
        verdict = f"{_days(self.days)} late" if self.days else "on time"
        if after_due and not self.days:
            verdict = f"on time, within the {self.policy.grace_minutes:g} minutes of grace"
        lines = [
            f"Due {_shown(self.due)}{moved}. "
            f"Handed in {_shown(self.time.astimezone(self.due.tzinfo))}: {verdict}."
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


def _days(count: float) -> str:
    return f"{count:g} day{'' if count == 1 else 's'}"


def _shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}{f':{time:%S}' if time.second else ''} {time:%Z}"
