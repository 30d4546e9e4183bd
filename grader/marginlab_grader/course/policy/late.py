"""[late] in marginlab.toml, and how its days are counted."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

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
