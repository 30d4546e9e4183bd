"""Doubts that could change a total, and so hold it until they are mended or settled."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from marginlab_grader.plumbing.words import plain_number
from marginlab_grader.standings.choice import Choice, has_answers
from marginlab_grader.standings.lateness import Deadlines, shown
from marginlab_grader.standings.scorecards import Scorecard


@dataclass(frozen=True)
class Doubt:
    name: str  # what `settle` records. Other evidence has another name, and so is a new doubt
    cause: str
    remedy: str
    command: tuple[str, ...] = ()  # the words after `marginlab`, if one command is the remedy


def doubts_about_time(choice: Choice, deadlines: Deadlines) -> Iterator[Doubt]:
    """An attempt with no time is weighed as if it lost nothing.

    If the LMS calls it late, its time matters only while it leads. A time that cannot be read
    matters for any rival, since it may have been on time and replaced the others.
    """
    rivals = list(choice.rivals) or [choice.counts]
    if not (deadlines.can_cost_points and any(card.earned or card.unmarked for card in rivals)):
        return
    for card in (each for each in rivals if each.time is None):
        attempt = card.attempt
        name = f"the time of {attempt.student}/{attempt.number}: {attempt.written_time}"
        file = f"submitted/{attempt.student}/{attempt.lesson}/timestamp.txt"
        remedy = f"Put its time in {file}, such as 2027-02-01 17:00:00"
        if attempt.written_time:
            if card is not choice.counts:
                remedy = "Choose an attempt with `marginlab attempts`"
            unread = f"attempt {attempt.number}'s time, {attempt.written_time[:60]!r},"
            yield Doubt(name, f"{unread} is no date and time that can be read one way", remedy)
        elif attempt.late and card is choice.counts:
            cause = "the LMS says that it is late, but its time is unknown"
            yield Doubt(name, cause, f"{remedy}, or use `marginlab canvas pull`")


def doubts_about_lateness(
    choice: Choice, cards: list[Scorecard], deadlines: Deadlines, members: Collection[str]
) -> Iterator[Doubt]:
    """The LMS's own lateness is a check on the course's zone and on [due].

    Every attempt is checked, since a wrong time may have put one behind another.
    """
    if not (deadlines.can_cost_points and deadlines.due):
        return
    for card in [choice.counts] if choice.why == "chosen" else cards:
        attempt = card.attempt
        has_points = card.earned or card.unmarked or not card.grading and has_answers(attempt)
        if not (card.time and has_points) or attempt.typed_time is not None:
            continue
        for said in filter(None, (_disagreement(card, deadlines, each) for each in members)):
            time = shown(card.time.astimezone(deadlines.timezone))
            yield Doubt(
                f"the lateness of {attempt.student}/{attempt.number}: {attempt.time}, {said}",
                f"{said}, but here attempt {attempt.number} is dated {time} and the lesson is due "
                f"{shown(deadlines.due)}",
                f"Check [due] and the timezone, {deadlines.timezone}, in marginlab.toml. Moodle's "
                "worksheet must be downloaded in that zone; collect with it again",
            )


def _disagreement(card: Scorecard, deadlines: Deadlines, student: str) -> str:
    """What the LMS says, if that makes another number of late days."""

    def days_late(time: datetime | None) -> int:
        lateness = deadlines.lateness(student, time, 0)
        return lateness.days if lateness else 0

    assert card.time and deadlines.due
    days, said = days_late(card.time), card.attempt.lms_lateness
    if due := deadlines.due_in_canvas(student):
        agrees = deadlines.policy.days_late(card.time, due) == days
        return "" if agrees else f"Canvas has it due {shown(due)}"
    if said is None:
        return ""
    start = (deadlines.read(said.after) or deadlines.due).astimezone(UTC)
    fewest = days_late(start + timedelta(seconds=said.least)) if said.least else 0
    if fewest <= days <= days_late(start + timedelta(seconds=said.most)):
        return ""
    return f"Moodle calls it {f'{timedelta(seconds=said.least)} late' if said.least else 'on time'}"


def doubts_about_drafts(choice: Choice) -> Iterator[Doubt]:
    for attempt in (card.attempt for card in choice.in_play if card.attempt.is_draft):
        if choice.why != "chosen":
            yield Doubt(
                f"the draft {attempt.student}/{attempt.number}",
                f"attempt {attempt.number} is a draft, which was not submitted in Moodle",
                "Once it is submitted, collect again with --sheet",
            )


def doubts_about_the_exchange(
    choice: Choice, deadlines: Deadlines, members: Collection[str]
) -> Iterator[Doubt]:
    """There, the student's own process names and dates a hand-in."""

    def days_late(time: datetime | None) -> list[int]:
        found = (deadlines.lateness(member, time, 0) for member in members)
        return [lateness.days for lateness in found if lateness]

    for card in choice.rivals or [choice.counts]:
        attempt, name = card.attempt, f"{card.attempt.student}/{card.attempt.number}"
        if attempt.filed_by not in ("", *members) and choice.why != "chosen":
            cause = f"attempt {attempt.number} was put in the exchange by {attempt.filed_by}"
            yield Doubt(f"the owner of {name}", cause, "Choose one with `marginlab attempts`")
        if attempt.arrived and attempt.typed_time is None and deadlines.can_cost_points:
            arrived = datetime.fromisoformat(attempt.arrived.replace(" UTC", "Z"))
            if days_late(arrived) != days_late(card.time):
                folder = f"submitted/{attempt.student}/{attempt.lesson}"
                yield Doubt(
                    f"the arrival of {name}",
                    f"attempt {attempt.number} is dated {attempt.time}, but its files were last "
                    f"changed at {attempt.arrived}",
                    f"Put the true time in {folder}/timestamp.txt",
                )


def doubts_about_marks(choice: Choice) -> Iterator[Doubt]:
    for card in choice.rivals or [choice.counts]:
        for cell, marks in card.disputed.items():
            on_copies = (f"{plain_number(m)} on {student}'s copy" for student, m in marks.items())
            both = " and ".join(on_copies)
            assert card.grading
            yield Doubt(
                f"the marks of {', '.join(sorted(marks))} for {card.grading.answers.get(cell)}",
                f"partners have different marks for one answer: {cell} has {both}",
                "Type another mark in Formgrader",
            )


def doubt_about_slip_days(student: str, earlier: str) -> Doubt:
    return Doubt(
        f"the slip days of {student} after {earlier}",
        f"its total depends on the slip days that {earlier} spends, which is not decided",
        f"Run `marginlab grade {earlier}`, and do what `marginlab status {earlier}` says",
    )
