"""The slip days that a student has left. While a choice is open, that is not one number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import NamedTuple

from marginlab_grader.standings.choice import Choice, SlipDays
from marginlab_grader.standings.lateness import Deadlines

MOST_CASES = 256


class Case(NamedTuple):
    """Slip days that the members may have left, and the choice that follows from them."""

    left: SlipDays
    choice: Choice


@dataclass
class Account:
    left: int  # if every open choice stays as it is
    possible: set[int]
    open_lesson: str = ""  # the earlier lesson that makes more than one number possible

    def spend(
        self, student: str, cases: list[Case], deadlines: Deadlines, is_time_in_doubt: bool
    ) -> None:
        self.left -= deadlines.slip_days_spent(student, cases[0].choice.counts, self.left)
        if is_time_in_doubt:
            self.possible = set(range(max(self.possible) + 1))
        else:
            self.possible = {
                left[student] - deadlines.slip_days_spent(student, card, left[student])
                for left, choice in cases
                for card in choice.in_play
            }


def each_case(accounts: dict[str, Account], choose: Callable[[SlipDays], Choice]) -> list[Case]:
    """The choice as things stand, and then with whatever else the members may have left."""
    left = {student: account.left for student, account in accounts.items()}
    first = Case(left, choose(left))
    possible = [sorted(account.possible) for account in accounts.values()]
    if prod(map(len, possible)) > MOST_CASES:  # too large a group to try, so any rival might win
        anyone = replace(first.choice, could_win=list(first.choice.rivals))
        ends = (dict(zip(accounts, map(end, possible), strict=True)) for end in (min, max))
        return [first, *(Case(each, anyone) for each in ends)]
    others = (dict(zip(accounts, numbers, strict=True)) for numbers in product(*possible))
    return [first, *(Case(each, choose(each)) for each in others if each != left)]


def possible_totals(student: str, cases: list[Case], deadlines: Deadlines) -> set[float]:
    return {
        round(card.earned - deadlines.penalty(student, card, left[student]), 9)
        for left, choice in cases
        for card in choice.in_play
        if card is choice.counts or not card.unmarked
    }
