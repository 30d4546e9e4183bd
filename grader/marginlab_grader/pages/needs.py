"""What needs a person, for `marginlab status` and the top of the report."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from marginlab_grader.standings.rows import LessonStandings, Standing, by_cause
from marginlab_grader.steps.opening import OpenCourse

# The most urgent first: a wrong mark in the LMS, then work with no mark, then what is worth a look.
Kind = Literal[
    "moved", "to grade", "unreadable", "doubt", "held", "not given", "to mark", "flagged"
]
BY_WEEK = ("moved", "to grade", "to mark")


@dataclass(frozen=True)
class Need:
    lesson: str
    kind: Kind
    what: str
    students: list[str]
    command: str


def needs_of(current: OpenCourse, lessons: list[LessonStandings]) -> list[Need]:
    needs = [need for standings in lessons for need in _needs(current, standings)]
    return sorted(needs, key=lambda need: get_args(Kind).index(need.kind))


def _needs(current: OpenCourse, standings: LessonStandings) -> Iterator[Need]:
    lesson = standings.lesson
    found: dict[tuple[Kind, str], list[str]] = defaultdict(list)
    for row in standings.students:
        for kind, what in _of_student(current, standings, row):
            found[kind, what].append(row.student)
    holds = ((row.student, hold) for row in standings.students for hold in row.held.values())
    for hold, students in by_cause(holds).items():
        found["held", f"Held, as {hold.cause}. {hold.advice}."] = students
    for (kind, what), students in found.items():
        if kind == "moved" and lesson in current.record.canvas:
            words = ["canvas", "push", lesson]
        else:
            words = ["week"] if kind in BY_WEEK else ["explain", lesson, students[0]]
        yield Need(lesson, kind, what, students, shlex.join(["marginlab", *words]))
    yield from _doubts(standings)


def _doubts(standings: LessonStandings) -> Iterator[Need]:
    found: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for row in (each for each in standings.students if each.work):
        for doubt in row.all_doubts:
            held = "Held" if doubt in row.doubts else "The term's total is held"
            other = "If not, `settle` it." if doubt.command else "Or accept it as it stands:"
            found[f"{held}, as {doubt.cause}. {doubt.remedy}. {other}", doubt.command].append(
                row.student
            )
    for (what, command), students in found.items():
        words = command or ["settle", standings.lesson, *students]
        yield Need(standings.lesson, "doubt", what, students, shlex.join(["marginlab", *words]))


def _of_student(
    current: OpenCourse, standings: LessonStandings, row: Standing
) -> Iterator[tuple[Kind, str]]:
    outbox = f"outbox/{standings.lesson}"
    again = f"This command writes {outbox}/upload.csv, once it has had the LMS's sheet:"
    if standings.lesson in current.record.canvas:
        again = "This command shows what would be sent:"
    if row.has_moved_since_sent and (row.total is not None or row.status == "excused"):
        yield "moved", f"The mark has moved since it was sent to the LMS. {again}"
    elif row.has_moved_since_sent:
        yield (
            "moved",
            "The LMS has a mark, but there is no total now. Decide it, and send it again.",
        )
    if row.status in ("stale", "not graded"):
        yield "to grade", "The work has yet to be graded."
    if row.status in ("unreadable", "wrong lesson"):
        yield (
            "unreadable",
            "There is no notebook of this lesson that can be read. Ask for it again.",
        )
    unmarked = {
        (cell, cell in card.grading.result.not_given)
        for card in (row.work.in_play if row.work and row.so_far is not None else ())
        if card.grading
        for cell, _ in card.unmarked
        if cell not in card.held
    }
    for cell in sorted(cell for cell, is_new in unmarked if is_new):
        yield "not given", f"{cell} was not in the lesson that they had. Excuse it, or give it."
    if not all(is_new for _, is_new in unmarked):
        how = "Once they have saved their file, add its name to this command:"
        yield "to mark", f"Answers wait for a marker, on a page in {outbox}/marking/. {how}"
    has_more_than_doubts = len(flags_of(current, standings, row)) > len(row.doubts)
    if has_more_than_doubts and row.so_far is not None:
        yield "flagged", "The work is flagged, which changes no mark."


def flags_of(current: OpenCourse, standings: LessonStandings, row: Standing) -> list[str]:
    flags = list(row.flags)
    if current.record.flagged.get((standings.lesson, row.work_of)):
        flags.append("a marker flagged it in Formgrader")
    answers = standings.source.answer_cells
    result = row.result
    if result and result.blank and not row.earned and answers <= {*result.blank, *result.not_given}:
        flags.append("nothing in it is answered: it may be the wrong copy")
    return flags
