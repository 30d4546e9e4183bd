"""Which work counts for each student, and how late it is. Nothing here writes.

The two depend on each other across the term: a late attempt counts only if it pays after its
penalty, and the penalty depends on the slip days that earlier lessons spent.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, reduce
from itertools import takewhile

from marginlab_grader.course.attempt_files import digest_in_place
from marginlab_grader.course.folder import Course
from marginlab_grader.course.policy.late import Lateness
from marginlab_grader.course.policy.partners import Group, form_groups, read_partners
from marginlab_grader.course.roster import Attempt, Receipt, Roster
from marginlab_grader.course.standing import Work
from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.views.freshness import Freshness
from marginlab_grader.views.policy.deadlines import Deadlines


@dataclass(frozen=True)
class Choice:
    work: Work
    among: list[Work]
    why: str = ""  # given only if lateness decided it
    waits_for: str = ""  # a lesson with attempts that must be marked before this is final


class Rulings:
    def __init__(self, course: Course, roster: Roster) -> None:
        self._course, self.roster = course, roster
        self.deadlines = Deadlines(course, roster)
        self.partners = read_partners(course, roster)
        self.freshness = cache(lambda lesson: Freshness(course, lesson))
        self.handed_in = cache(lambda lesson: set(course.students(lesson)))
        self.groups = cache(self._groups)
        self._choice = cache(self._choose)
        self.slip_days_left = cache(self._slip_days_left)

    def receipt(self, lesson: str, student: str) -> Receipt | None:
        return self.roster.receipts.get(lesson, {}).get(student)

    def follows_policy(self, lesson: str, student: str) -> bool:
        """Whether [late] chooses among their attempts, or did until it was removed."""
        receipt = self.receipt(lesson, student)
        return bool(receipt and (receipt.by_policy or self._course.late and receipt.attempts[1:]))

    def choice(self, lesson: str, student: str) -> Choice | None:
        """The same for all of a group. None if nothing was handed in."""
        group = self.groups(lesson).get(student)
        return self._choice(lesson, tuple(group.everyone) if group else (student,))

    def lateness(self, lesson: str, student: str, work: Work) -> Lateness | None:
        deadlines = self.deadlines
        if lesson not in deadlines.lessons or not work.attempt.time:
            return None
        time = datetime.fromisoformat(work.attempt.time).replace(tzinfo=UTC)
        due, extension = deadlines.due(lesson, student), deadlines.extension(lesson, student)
        late = Lateness(deadlines.policy, time, due, extension, 0)
        if not (late.days and deadlines.policy.slip_days):
            return late
        return replace(late, slip_days_left=self.slip_days_left(lesson, student)[0])

    def waits_for(self, lesson: str, student: str, choice: Choice) -> str:
        late = self.lateness(lesson, student, choice.work)
        spends = late and late.days and not late.too_late and late.policy.slip_days
        return choice.waits_for or (self.slip_days_left(lesson, student)[1] if spends else "")

    def _slip_days_left(self, lesson: str, student: str) -> tuple[int, str]:
        """Before this lesson; and an earlier one whose share is not settled, if there is one."""
        left, unsettled = self.deadlines.policy.slip_days, ""
        for earlier in takewhile(lambda each: each != lesson, self.deadlines.lessons):
            if left and not self.deadlines.is_excused(earlier, student):
                choice = self.choice(earlier, student)
                late = choice and self.lateness(earlier, student, choice.work)
                left -= late.slip_days if late else 0
                unsettled = unsettled or (choice.waits_for if choice else "")
        return left, unsettled

    def _groups(self, lesson: str) -> dict[str, Group]:
        groups = form_groups(self.roster, lesson, self.partners)
        return {student: group for group in groups for student in group.everyone}

    def _choose(self, lesson: str, everyone: tuple[str, ...]) -> Choice | None:
        theirs = [each for each in everyone if each in self.handed_in(lesson)]
        by_hand = [each for each in theirs if (r := self.receipt(lesson, each)) and r.chosen_among]
        alone = len(everyone) == 1
        works = [w for each in by_hand or theirs for w in self._works(lesson, each, alone)]
        if len(works) < 2:
            return Choice(works[0], works) if works else None
        works = self._without_copies(lesson, works)
        group = self.groups(lesson).get(everyone[0])
        members = group.members if group else list(everyone)
        members = [each for each in members if not self.deadlines.is_excused(lesson, each)]
        usable = [work for work in works if all(work.attempt.worth)]
        late = [work for work in usable if self._is_late(lesson, members, work)]
        on_time = [work for work in usable if work not in late]
        if not late:
            return Choice(_latest(works), works)
        late.sort(key=lambda work: (work.attempt.time or "~", work.attempt.serial, work.number))
        rivals = [_latest(on_time), *late] if on_time else late
        return self._best_after_penalty(lesson, members, rivals, works)

    def _best_after_penalty(
        self, lesson: str, members: list[str], rivals: list[Work], works: list[Work]
    ) -> Choice:
        """A group's attempt is weighed by its largest penalty, so that it lowers nobody's mark."""
        if len(rivals) == 1:
            return Choice(rivals[0], works)
        freshness, nets, sums = self.freshness(lesson), [], []
        maximum = sum(freshness.points.values())
        for work in rivals:
            if (points := freshness.automatic_points(work)) is None:
                return Choice(_latest([w for w in works if w.in_place] or works), works, "", lesson)
            lates = filter(None, (self.lateness(lesson, each, work) for each in members))
            penalty = max((late.penalty(points, maximum) for late in lates), default=0.0)
            nets.append(round(points - penalty, 9))
            whose = f"{work.student}'s " if len(members) > 1 else ""
            less = f" − {plain_number(penalty)} = {plain_number(nets[-1])}" if penalty else ""
            sums.append(f"{whose}attempt {work.number or 1} has {plain_number(points)}{less}")
        why = (
            "a late attempt counts only if it has more automatic points after its penalty; "
            + ", ".join(sums)
        )
        unsettled = (self.slip_days_left(lesson, each)[1] for each in members)
        waits_for = next(filter(None, unsettled), "") if lesson in self.deadlines.lessons else ""
        return Choice(rivals[nets.index(max(nets))], works, why, waits_for)

    def _is_late(self, lesson: str, members: list[str], work: Work) -> bool:
        if not self._course.late:
            return False
        lates = [self.lateness(lesson, each, work) for each in members]
        return any(late.days if late else work.attempt.late for late in lates)

    def _works(self, lesson: str, student: str, alone: bool) -> list[Work]:
        """The best notebook of each hand-in, or just what is in submitted/ if that is to stay."""
        receipt = self.receipt(lesson, student) or Receipt("", "")
        several = self.follows_policy(lesson, student) and not receipt.chosen_among
        timed = several or not alone or lesson in self.deadlines.lessons
        time = self.deadlines.time_of(lesson, student) if timed else ""
        counted = receipt.counted
        found = digest_in_place(self._course, student, lesson) if several or not alone else None
        # Another of their attempts lies there if a command was killed as it changed them over.
        filed = [each.digest for each in (receipt.attempts if several else [counted]) if each]
        if counted is None or found not in (None, *filed):  # a person put it there
            unfiled = Attempt("", 0, found or "", time, 0, receipt.late, answered=int(bool(found)))
            return [Work(student, 0, unfiled, True)]
        works = {}
        if found in (None, counted.digest):
            works[counted.hand_in] = Work(
                student, receipt.counts, replace(counted, time=time), True
            )
        for number, attempt in enumerate(receipt.attempts if several else [], 1):
            works.setdefault(attempt.hand_in, Work(student, number, attempt, False))
        return sorted(works.values(), key=lambda work: work.number)

    def _without_copies(self, lesson: str, works: list[Work]) -> list[Work]:
        """Of a notebook that several partners handed in, the first, or the one being marked."""
        if len({work.student for work in works}) == 1:
            return works
        recorded, kept = self.freshness(lesson).grades, list[Work]()
        for work in sorted(
            works,
            key=lambda w: (w.attempt.time or "~", w.attempt.late, not recorded.get(w.student)),
        ):
            others = (each for each in kept if each.student != work.student)
            if not any(is_same_work(work.attempt, each.attempt) for each in others):
                kept.append(work)
        return kept


def is_same_work(one: Attempt, other: Attempt) -> bool:
    return one.digest == other.digest or bool(one.work and one.work == other.work)


def _latest(works: list[Work]) -> Work:
    def later(old: Work, new: Work) -> Work:
        one, other = new.attempt, old.attempt
        if new.student != old.student:  # with no times to go by, the fuller notebook is the later
            fuller = one.answered > other.answered
            one, other = replace(one, hand_in=2 if fuller else 0), replace(other, hand_in=1)
        return new if one.replaces(other) else old

    return reduce(later, works)
