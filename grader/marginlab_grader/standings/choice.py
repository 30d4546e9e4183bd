"""Which attempt counts, for one student or one group. The first of these that applies decides.

1. An attempt that a person chose with `attempts --use` counts.
2. With no [late], or with no late attempt, the latest counts. Blank or damaged work does not
   replace answers. A draft never counts once later work has been submitted.
3. Otherwise the latest attempt that was on time and every late one are rivals, and the highest
   total after its penalty counts. A tie goes to the attempt that spends fewer slip days, and then
   to the earlier.

A group's attempt is weighed with the largest of its members' penalties, though each member pays
only their own. The choice is open while a rival could still win by its unmarked or held points.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import reduce
from typing import Literal

from marginlab_grader.record.facts import Attempt, Chosen
from marginlab_grader.standings.lateness import Deadlines
from marginlab_grader.standings.scorecards import Answer, Scorecard

Reason = Literal[
    "chosen", "only", "latest", "latest with answers", "on time", "highest", "tie", "not all graded"
]
SlipDays = dict[str, int]  # what each member has left before this lesson, unless they are excused
NO_TIME = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Choice:
    counts: Scorecard  # or leads, while the choice is open
    why: Reason
    rivals: dict[Scorecard, float] = field(default_factory=dict)  # each with its penalty
    could_win: list[Scorecard] = field(default_factory=list)  # the others that still might

    @property
    def in_play(self) -> list[Scorecard]:
        return [self.counts, *self.could_win]


def choose(
    cards: list[Scorecard], chosen: Chosen | None, deadlines: Deadlines | None, left: SlipDays
) -> Choice:
    """`deadlines` is None in a course with no [late]."""
    for card in cards:
        if chosen and card.attempt.key == (chosen.lesson, chosen.student, chosen.attempt):
            return Choice(card, "chosen")
    hand_ins = distinct_hand_ins(cards)
    hand_ins = [card for card in hand_ins if not _is_an_old_draft(card, hand_ins)]
    if len(hand_ins) == 1:
        return Choice(hand_ins[0], "only")
    latest = _latest(hand_ins)
    usable = [card for card in hand_ins if _usefulness(card.attempt) == _usefulness(latest.attempt)]
    late = [card for card in usable if deadlines and _is_late(card, deadlines, left)]
    on_time = [card for card in usable if card not in late]
    if on_time and late and not has_answers(latest.attempt):
        return Choice(_latest(on_time), "on time")
    rivals = [_latest(on_time)] if on_time else []
    rivals += sorted(late, key=lambda card: (card.time or NO_TIME, card.attempt.serial))
    if deadlines and len(rivals) > 1 and has_answers(latest.attempt):
        return _Contest(rivals, deadlines, left).choice()
    has_newer = any(is_later(card, latest) for card in hand_ins)
    return Choice(latest, "latest with answers" if has_newer else "latest")


@dataclass
class _Contest:
    rivals: list[Scorecard]  # the earliest first
    deadlines: Deadlines
    left: SlipDays

    def choice(self) -> Choice:
        if not all(card.is_current for card in self.rivals):
            ungraded = [card for card in self.rivals if not card.grading]
            first = ungraded[-1] if ungraded else self._winner({})
            others = [card for card in self.rivals if card is not first]
            return Choice(first, "not all graded", dict.fromkeys(self.rivals, 0.0), others)
        leader = self._winner({})
        others = [card for card in self.rivals if card is not leader]
        # A rival's best chance is full marks for what it has unmarked, and 0 for any other answer.
        could_win = [card for card in others if self._winner(card.unmarked) is card]
        is_tie = self._share(leader) in map(self._share, others)
        penalties = {card: self._penalty(card) for card in self.rivals}
        return Choice(leader, "tie" if is_tie else "highest", penalties, could_win)

    def _winner(self, supposed_marks: dict[Answer, float]) -> Scorecard:
        def rank(card: Scorecard) -> tuple[float, int]:
            more = sum(supposed_marks.get(answer, 0) for answer in card.unmarked)
            return self._share(card, more), -self._slip_days(card)

        return max(self.rivals, key=rank)  # of equals, `max` gives the first

    def _share(self, card: Scorecard, more: float = 0) -> float:
        """Its total as a share of its maximum, which an excused question lowers."""
        return round((card.earned + more - self._penalty(card, more)) / (card.maximum or 1), 9)

    def _penalty(self, card: Scorecard, more: float = 0) -> float:
        members = self.left.items()
        return max(self.deadlines.penalty(each, card, days, more) for each, days in members)

    def _slip_days(self, card: Scorecard) -> int:
        members = self.left.items()
        return sum(self.deadlines.slip_days_spent(each, card, days) for each, days in members)


def _is_an_old_draft(card: Scorecard, cards: list[Scorecard]) -> bool:
    submitted = (each for each in cards if has_answers(each.attempt) and not each.attempt.is_draft)
    return card.attempt.is_draft and any(is_later(each, card) for each in submitted)


def _is_late(card: Scorecard, deadlines: Deadlines, left: SlipDays) -> bool:
    """For any member. Where no lateness can be worked out, the LMS's word is taken."""
    each_members = (deadlines.lateness(member, card.time, 0) for member in left)
    return any(late.days if late else card.attempt.late for late in each_members)


def distinct_hand_ins(cards: list[Scorecard]) -> list[Scorecard]:
    """The best notebook of each hand-in, as they were filed, without partners' copies."""
    best: dict[tuple[str, int], Scorecard] = {}
    for card in cards:  # `collect` numbers a hand-in's best notebook first
        best.setdefault((card.attempt.student, card.attempt.hand_in), card)
    kept: list[Scorecard] = []
    for card in sorted(best.values(), key=_original_first):
        if not any(_is_copy(card, original, kept) for original in kept):
            kept.append(card)
    return sorted(kept, key=lambda card: card.attempt.hand_in)


def _original_first(card: Scorecard) -> tuple[datetime, bool, bool]:
    return card.time or NO_TIME, card.attempt.late, not card.grading


def _is_copy(card: Scorecard, original: Scorecard, others: list[Scorecard]) -> bool:
    """Whether a partner handed in the same notebook again, with no other in between."""
    if card.attempt.student == original.attempt.student:
        return False
    start, end = original.time or NO_TIME, card.time or original.time or NO_TIME
    between = [each for each in others if each.time and start < each.time < end]
    return all(is_same_work(card.attempt, each.attempt) for each in [original, *between])


def _latest(cards: list[Scorecard]) -> Scorecard:
    def later(old: Scorecard, new: Scorecard) -> Scorecard:
        if _usefulness(new.attempt) != _usefulness(old.attempt):
            return max(old, new, key=lambda card: _usefulness(card.attempt))
        return new if is_later(new, old) else old

    return reduce(later, cards)


def is_later(card: Scorecard, other: Scorecard) -> bool:
    """Goes by the LMS's times or serial numbers if both have them, or else by the order of filing.

    A notebook that was put in submitted/ by hand is later than all that was filed before it.
    """
    one, two = card.attempt, other.attempt
    is_one_students = card.owner == other.owner
    if is_one_students and max(one, two, key=lambda each: each.hand_in).by_hand:
        return one.hand_in > two.hand_in
    if card.time and other.time and card.time != other.time:
        return card.time > other.time
    if one.serial and two.serial and one.serial != two.serial:
        return one.serial > two.serial
    # When partners' work was filed says nothing, so the fuller notebook is taken for the later.
    return one.hand_in > two.hand_in if is_one_students else one.answered > two.answered


def _usefulness(attempt: Attempt) -> tuple[bool, bool]:
    return not attempt.problem, attempt.answered > 0


def has_answers(attempt: Attempt) -> bool:
    return all(_usefulness(attempt))


def is_same_work(one: Attempt, other: Attempt) -> bool:
    return one.digest == other.digest or bool(one.work and one.work == other.work)
