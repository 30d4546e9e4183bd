"""What one attempt has earned: the grader's points, and the manual marks of its answers.

A manual mark belongs to the answer that was marked. It holds in the attempt that the marker saw,
and in any other attempt of the student or group that has the same answer.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from marginlab_grader.course.result import Hold
from marginlab_grader.course.rubrics import Items, Ticks
from marginlab_grader.course.times import read_hand_in_time
from marginlab_grader.notebook.cells import TEST_PREFIX
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import (
    IN_FORMGRADER,
    Attempt,
    Comment,
    ExtraCredit,
    Grading,
    ManualMark,
    OnAnswer,
)
from marginlab_grader.standings.rubrics import as_it_counts, scaled
from marginlab_grader.standings.sources import Lesson, Sources

Answer = tuple[str, str]  # a cell, and the digest of what was answered there


@dataclass(slots=True)
class CellMark:
    auto: float | None
    manual: float | None = None
    extra: float | None = None
    given: ManualMark | None = None  # what `manual` rests on
    items: Items = ()  # of its rubric, with today's points
    got: Ticks = ()

    @property
    def score(self) -> float | None:
        """The points that count, or None while the cell is unmarked."""
        points = self.auto if self.manual is None else self.manual
        return None if points is None else points + (self.extra or 0)


@dataclass(eq=False)
class Scorecard:
    attempt: Attempt
    time: datetime | None
    maximum: float  # the lesson's, less what is excused
    grading: Grading | None = None  # the one that holds, or else the last
    is_current: bool = False
    marks: dict[str, CellMark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    given: dict[str, list[OnAnswer]] = field(default_factory=dict)  # by cell, oldest first
    excused: list[str] = field(default_factory=list)
    disputed: dict[str, dict[str, float]] = field(default_factory=dict)  # by cell, then partner
    unmarked: dict[Answer, float] = field(default_factory=dict)  # held ones too, with their points
    earned: float = 0.0
    student: str = ""  # whose it is, if it is filed under another of their ids

    @property
    def owner(self) -> str:
        return self.student or self.attempt.student

    @property
    def held(self) -> dict[str, Hold]:
        """The grader's holds that no manual mark has settled, by cell."""
        holds = self.grading.result.held if self.grading and self.is_current else {}
        return {cell: hold for cell, hold in holds.items() if self.marks[cell].manual is None}


def scorecards(
    record: Record, sources: Sources, lesson: Lesson, everyone: list[str]
) -> list[Scorecard]:
    """A scorecard for each attempt of a student, or of everyone in a group."""
    in_order = sorted(
        pair for each in everyone for pair in record.given.get((lesson.name, each), ())
    )
    cards = []
    for attempt in (a for each in everyone for a in record.attempts_of(lesson.name, each)):
        time = read_hand_in_time(attempt.written_time, sources.timezone)
        card = Scorecard(attempt, time, sum(lesson.points.values()))
        card.student = record.roster.same.get(attempt.student, "")
        gradings = record.gradings.get(attempt.key, [])
        now = attempt.files, lesson.version, lesson.settings
        current = [g for g in gradings if (g.files, g.lesson_version, g.settings) == now]
        if gradings:
            card.grading, card.is_current = (current or gradings)[-1], bool(current)
            _add_up(card, card.grading, [fact for _, fact in in_order], record, lesson)
        cards.append(card)
    return cards


def _add_up(
    card: Scorecard, grading: Grading, given: list[OnAnswer], record: Record, lesson: Lesson
) -> None:
    card.given = defaultdict(list)
    for fact in given:
        was_seen = (fact.student, fact.attempt) == (grading.student, grading.attempt)
        if was_seen or fact.answer == grading.answers.get(fact.cell):
            card.given[fact.cell].append(fact)
    card.comments = {cell: text for cell, on in card.given.items() if (text := _comment(on))}
    for cell, points in lesson.points.items():
        mark = card.marks[cell] = CellMark(grading.result.scores.get(cell))
        if mark.auto and not card.is_current:
            mark.auto = scaled(mark.auto, grading.points.get(cell, 0), points)
        if cell in card.given:
            _add_manual_mark(card, cell, record, lesson)
        if mark.score is None and cell in grading.result.not_given:
            _decide_what_was_not_given(card, cell, lesson)
        if mark.score is None:
            card.unmarked[cell, grading.answers.get(cell, "")] = points
        card.earned += mark.score or 0


def _add_manual_mark(card: Scorecard, cell: str, record: Record, lesson: Lesson) -> None:
    mark, latest = card.marks[cell], dict[str, ManualMark]()  # by whose copy was marked
    for fact in card.given[cell]:
        if isinstance(fact, ExtraCredit):
            mark.extra = fact.points
        elif isinstance(fact, ManualMark):
            for seen in (fact.student, *fact.partners):
                latest.pop(seen, None)
            if fact.score is not None:
                latest[fact.student] = fact
    if not latest:
        return
    history, points = record.rubrics[lesson.name, cell], lesson.points[cell]
    counted = {student: as_it_counts(each, history, points) for student, each in latest.items()}
    whose = card.attempt.student if card.attempt.student in latest else list(latest)[-1]
    mark.given, (mark.manual, mark.items, mark.got) = latest[whose], counted[whose]
    if len({score for score, _, _ in counted.values()}) > 1:
        card.disputed[cell] = {student: each[0] for student, each in counted.items()}


def _decide_what_was_not_given(card: Scorecard, cell: str, lesson: Lesson) -> None:
    decision = lesson.not_given.get(cell.removeprefix(TEST_PREFIX)) or lesson.not_given.get(cell)
    if decision == "give":
        card.marks[cell].auto = lesson.points[cell]
    elif decision == "excuse":
        card.marks[cell].auto = 0.0
        card.excused.append(cell)
        card.maximum -= lesson.points[cell]


def _comment(given: list[OnAnswer]) -> str:
    """Formgrader's text replaces all that its user saw. A marker's replaces only their last."""
    texts, markers_last = dict[str, str](), dict[str, str]()  # by whose copy, and by marker
    for fact in (each for each in given if isinstance(each, Comment)):
        seen = _paragraphs(texts.pop(each, "") for each in (fact.student, *fact.partners))
        kept = seen.replace(markers_last.get(fact.marker, ""), "", 1)
        texts[fact.student] = fact.text
        if fact.marker != IN_FORMGRADER:
            texts[fact.student] = _paragraphs([kept.strip(), fact.text])
            markers_last[fact.marker] = fact.text
    return _paragraphs(texts.values())


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
