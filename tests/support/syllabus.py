"""The manual's rules for tiny lessons, by brute force. It shares no code with marginlab.

Where marginlab reasons about what is still unmarked, this plays the term once for each way that
the unmarked essays could turn out.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import product
from math import ceil
from typing import NamedTuple
from zoneinfo import ZoneInfo

AUTOMATIC = 7
GRACE = timedelta(minutes=15)
DAY = timedelta(days=1)


class Policy(NamedTuple):
    percent_per_day: int
    slip_days: int
    last_day: int | None


@dataclass(eq=False)
class HandIn:
    student: str
    time: datetime  # on the course's clock, unless it has a zone
    points: int
    essay: str  # a blank one earns 0 with no marker
    by_hand: bool = False


@dataclass
class Homework:
    due: datetime
    worth: Fraction = Fraction(3)  # of the essay
    first_item: Fraction = Fraction(1, 3)  # its share of the essay's rubric
    hand_ins: list[HandIn] = field(default_factory=list)
    groups: list[tuple[str, ...]] = field(default_factory=list)
    extensions: dict[str, int | str] = field(default_factory=dict)
    chosen: list[HandIn] = field(default_factory=list)
    # By essay and by whose copy: a share of its points, two ticks, or None once it is cleared.
    marks: dict[str, list[tuple[str, tuple[str, ...], object]]] = field(default_factory=dict)

    def team_of(self, student):
        return next((group for group in self.groups if student in group), (student,))

    def give(self, student, essay, mark):
        self.marks.setdefault(essay, []).append((student, self.team_of(student), mark))

    def points_for(self, mark):
        if isinstance(mark, tuple):
            return (mark[0] * self.first_item + mark[1] * (1 - self.first_item)) * self.worth
        return mark * self.worth

    def marks_of(self, team, essay):
        """More than one, if partners' copies were marked apart and differently."""
        on_copies = {}
        for student, seen, mark in self.marks.get(essay, []):
            if student in team:
                on_copies = {each: m for each, m in on_copies.items() if each not in seen}
                on_copies[student] = mark
        found = {self.points_for(mark) for mark in on_copies.values() if mark is not None}
        return found if essay else {0}


class Outcome(NamedTuple):
    total: Fraction | None
    slip_days: int
    is_marked: bool


@dataclass
class Syllabus:
    students: list[str]
    lessons: dict[str, Homework]
    zone: str = "UTC"
    policy: Policy | None = None

    def outcomes(self):
        """By lesson and student, all that may still come of it."""
        open_essays = {}
        for name, lesson in self.lessons.items():
            for each in lesson.hand_ins:
                team = lesson.team_of(each.student)
                if len(marks := lesson.marks_of(team, each.essay)) != 1:
                    open_essays[name, team, each.essay] = marks or {0, lesson.worth}
        found = defaultdict(set)
        for marks in product(*open_essays.values()):
            for place, outcome in self._play(dict(zip(open_essays, marks, strict=True))):
                found[place].add(outcome)
        return found

    def on_the_clock(self, time):
        return time.astimezone(ZoneInfo(self.zone)).replace(tzinfo=None) if time.tzinfo else time

    def _play(self, supposed):
        left = dict.fromkeys(self.students, self.policy.slip_days if self.policy else 0)
        for name in sorted(self.lessons, key=lambda name: self.lessons[name].due):
            lesson = self.lessons[name]
            for team in {lesson.team_of(each.student) for each in lesson.hand_ins}:
                earned = {}
                for each in (each for each in lesson.hand_ins if each.student in team):
                    essay = supposed.get((name, team, each.essay))
                    if essay is None:
                        (essay,) = lesson.marks_of(team, each.essay)
                    earned[each] = each.points + essay
                members = [each for each in team if lesson.extensions.get(each) != "excused"]
                best = self._counts(lesson, members, earned, left)
                for student in members:
                    days, spent, lost = self._cost(lesson, student, best, earned[best], left)
                    is_marked = (name, team, best.essay) not in supposed or self._too_late(days)
                    yield (name, student), Outcome(earned[best] - lost, spent, is_marked)
                    left[student] -= spent

    def _counts(self, lesson, members, earned, left):
        if chosen := [each for each in lesson.chosen if each in earned]:
            return chosen[-1]
        best, best_rank, last = None, None, None
        for each in sorted(earned, key=lambda each: self.on_the_clock(each.time)):
            is_partners = last and last.student != each.student
            if is_partners and (last.points, last.essay) == (each.points, each.essay):
                continue  # a mere copy
            last = each
            costs = [self._cost(lesson, member, each, earned[each], left) for member in members]
            days, spent, lost = zip(*costs, strict=True) if costs else [[0]] * 3
            rank = earned[each] - max(lost), -sum(spent)
            if best is None or not any(days) or rank > best_rank:
                best, best_rank = each, rank
        return best

    def _cost(self, lesson, student, hand_in, earned, left):
        """Days late, slip days spent, and points lost."""
        due = lesson.due + lesson.extensions.get(student, 0) * DAY
        late = self.on_the_clock(hand_in.time) - due
        if self.policy is None or late <= GRACE:
            return 0, 0, 0
        days = ceil(late / DAY)
        if self._too_late(days):
            return days, 0, earned
        spent = min(days, left[student])
        each_day = Fraction(self.policy.percent_per_day, 100) * (AUTOMATIC + lesson.worth)
        return days, spent, min((days - spent) * each_day, earned)

    def _too_late(self, days):
        return bool(self.policy and self.policy.last_day and days > self.policy.last_day)
