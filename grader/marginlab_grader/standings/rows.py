"""A student's standing in a lesson, as the pages, the exports and Formgrader all see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from marginlab_grader.course.questions import rubric_warnings
from marginlab_grader.course.result import Hold, Result
from marginlab_grader.course.roster import Person, Receipt
from marginlab_grader.notebook.cells import TEST_PREFIX, Notebook
from marginlab_grader.notebook.joined import cell_names, places_in
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.words import some_of
from marginlab_grader.record.facts import Chosen, Grading, ManualMark, Sent
from marginlab_grader.standings.choice import Choice
from marginlab_grader.standings.doubts import Doubt
from marginlab_grader.standings.groups import Group
from marginlab_grader.standings.lateness import Deadlines, Lateness
from marginlab_grader.standings.scorecards import CellMark, Scorecard
from marginlab_grader.standings.sources import Lesson

StandingStatus = Literal[
    "graded",  # the only one with a total
    "held",  # by a doubt, or by a failure whose cause may be on the grader's side
    "not yet marked",  # a person has yet to mark something
    "not graded",  # handed in, but `grade` has not run
    "stale",  # something has changed since `grade` ran
    "unreadable",
    "wrong lesson",
    "missing",
    "excused",  # from the whole lesson, by extensions.csv or by Canvas
    "absent",  # this and the next are only a quiz's
    "no sheet",
]


@dataclass(eq=False)
class Work:
    """All that one student, or one group, handed in for a lesson."""

    everyone: list[str]
    cards: list[Scorecard]
    choice: Choice
    chosen: Chosen | None
    in_play: list[Scorecard]  # the choice's, and those of any other outcome of earlier lessons
    to_grade: list[Scorecard]  # those that could count if a due time or the policy changed
    is_time_in_doubt: bool = False
    is_a_groups: bool = False

    @property
    def shown(self) -> Scorecard:
        """The one in submitted/ and Formgrader: the leader until it is marked, then its rival."""
        leader = self.in_play[0]
        if self.is_time_in_doubt or not leader.is_current:
            return leader  # a time that is typed into submitted/ must reach this attempt
        return next((card for card in self.in_play if card.unmarked and card.is_current), leader)

    def cards_of(self, student: str) -> list[Scorecard]:
        return [card for card in self.cards if card.attempt.student == student]


@dataclass
class Standing:
    student: str
    person: Person
    receipt: Receipt | None = None
    maximum: float = 0.0  # the lesson's, less what is excused
    status: StandingStatus = "missing"
    group: Group | None = None
    work: Work | None = None
    work_of: str = ""  # the id under which the attempt that counts is filed; "" if there is none
    card: Scorecard | None = None  # that attempt's, if its result is current
    lateness: Lateness | None = None
    penalty: float = 0.0
    how_late: list[str] = field(default_factory=list)  # the arithmetic, in words for the student
    doubts: list[Doubt] = field(default_factory=list)
    term_doubts: list[Doubt] = field(default_factory=list)  # these hold the term's total
    flags: list[str] = field(default_factory=list)
    sent: Sent | None = None

    @property
    def label(self) -> str:
        return f"{self.person.name} ({self.student})" if self.person.name else self.student

    @property
    def all_doubts(self) -> list[Doubt]:
        return list(dict.fromkeys([*self.doubts, *self.term_doubts]))

    @property
    def grading(self) -> Grading | None:
        return self.card.grading if self.card else None

    @property
    def result(self) -> Result | None:
        return self.grading.result if self.grading else None

    @property
    def marks(self) -> dict[str, CellMark]:
        return self.card.marks if self.card else {}

    @property
    def held(self) -> dict[str, Hold]:
        in_play = self.work.in_play if self.work and self.card else []
        return {cell: hold for card in reversed(in_play) for cell, hold in card.held.items()}

    def score(self, cell: str) -> float | None:
        if self.card is None or cell not in self.marks or cell in self.card.excused:
            return None
        return self.marks[cell].score

    @property
    def holds_and_flags(self) -> str:
        holds = [
            f"held for {', '.join(cell.removeprefix(TEST_PREFIX) for cell in cells)}: {hold.cause}"
            for hold, cells in by_cause(self.held.items()).items()
        ]
        return "; ".join([*holds, *self.flags])

    @property
    def earned(self) -> float:
        return self.card.earned if self.card else 0.0

    @property
    def so_far(self) -> float | None:
        """The points given so far, less any penalty. None unless the work has been graded."""
        if self.status not in ("graded", "held", "not yet marked"):
            return None
        return self.earned - self.penalty

    @property
    def total(self) -> float | None:
        return self.so_far if self.status == "graded" else None

    @property
    def has_moved_since_sent(self) -> bool:
        if self.sent is None or self.sent.total is None:
            return self.sent is not None and self.status != "excused"
        if self.total is None:
            return self.status != "stale"  # `grade` will tell
        return (round(self.total, 9), self.maximum) != (self.sent.total, self.sent.maximum)


@dataclass
class LessonStandings:
    source: Lesson
    deadlines: Deadlines
    students: list[Standing] = field(default_factory=list)
    works: list[Work] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # about the class and its policy

    @property
    def lesson(self) -> str:
        return self.source.name

    @property
    def points(self) -> dict[str, float]:
        return self.source.points

    @property
    def maximum(self) -> float:
        return sum(self.points.values())

    def rubric_warnings(self) -> list[str]:
        """Warnings of rubrics that do not add up. There are none until a rubric is used."""
        is_used = any(mark.items for row in self.students for mark in row.marks.values())
        return rubric_warnings(self.lesson, self.source.questions) if is_used else []

    def describe_missing(self) -> list[str]:
        missing = [row.label for row in self.students if row.status == "missing"]
        said = f"{len(missing)} handed in nothing for {self.lesson}: {some_of(missing, 40)}"
        return [said] if missing else []

    @property
    def one_row_for_each_work(self) -> list[Standing]:
        """Partners share their marks, so a marker needs only one of them."""
        rows = sorted(self.students, key=lambda r: (r.status != "excused", r.work_of == r.student))
        once = {row.work_of: row.student for row in rows if row.work_of}
        return [row for row in self.students if once.get(row.work_of) == row.student]


def refuse_to_lose_marks(standings: LessonStandings, notebooks: dict[str, Notebook]) -> None:
    """Raise if these versions of the lesson's notebooks lack a cell whose marks count."""
    cells = set(cell_names(places_in(notebooks)).values())
    for card in (work.choice.counts for work in standings.works):
        for cell in card.given.keys() - cells:
            scores = [each.score for each in card.given[cell] if isinstance(each, ManualMark)]
            if cell in card.comments or scores[-1:] not in ([], [None]):
                raise UserError(
                    f"{cell} is gone from solutions/{standings.lesson}, but has manual marks or "
                    "comments. Put a cell with that id back. It may be worth 0 points."
                )


def by_cause(waiting: Iterable[tuple[str, Hold]]) -> dict[Hold, list[str]]:
    """The students, or the cells, that wait for each cause."""
    names = defaultdict(list)
    for name, hold in dict.fromkeys(waiting):
        names[hold].append(name)
    return dict(names)


def flagged_rows(written: list[Standing]) -> list[str]:
    """What an export says of the flags on the rows that it wrote."""
    lines = [f"  {row.label}: {row.holds_and_flags}" for row in written if row.holds_and_flags]
    return [
        f"{len(lines)} of the {len(written)} rows written carry a flag{':' if lines else '.'}",
        *lines,
    ]
