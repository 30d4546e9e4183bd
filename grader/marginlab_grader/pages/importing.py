"""`marginlab mark --import`: markers' files into the gradebook. No doubtful mark is applied."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import GivenMark, Question, rubric_warnings
from marginlab_grader.course.standing import Standing
from marginlab_grader.pages.answers import answers_of
from marginlab_grader.pages.marks_files import read_marks_file
from marginlab_grader.views.given_marks import Slot, give, slots
from marginlab_grader.views.standings import class_standing


class NotApplied(Exception):
    """The text says why."""


def import_marks(course: Course, lesson: str, files: Sequence[Path]) -> list[str]:
    """Returns what the instructor should be told."""
    by_slot: dict[str, list[GivenMark]] = defaultdict(list)
    for slot_id, entry in [each for path in files for each in read_marks_file(path, lesson)]:
        by_slot[slot_id].append(entry)
    with course.locked():
        standings, known = class_standing(course, lesson), slots(course, lesson)
        rows = {row.work_of: row for row in standings.one_row_for_each_work}
        answers = cache(lambda student: answers_of(course, standings, rows[student]))
        to_give, refused, unchanged = [], [], 0
        for slot in filter(None, map(known.get, by_slot)):
            row, question = rows.get(slot.student), standings.questions.get(slot.cell)
            try:
                if not (row and row.result and question):
                    raise NotApplied(_why_not_current(row, question))
                answer = answers(slot.student)[slot.cell].digest
                mark = _agreed_mark(by_slot[slot.id], question, answer, row.result.submission)
                if _is_news(mark, slot, row):
                    to_give.append((slot, mark))
                else:
                    unchanged += 1
            except NotApplied as reason:
                refused.append(f"  {row.label if row else slot.student}, {slot.cell}: {reason}")
        if to_give:
            give(course, to_give)
            standings = class_standing(course, lesson)
    counts = Counter(mark.marker for _, mark in to_give)
    by = f" ({', '.join(f'{n} by {marker}' for marker, n in counts.items())})" if counts else ""
    lines = [f"{lesson}: imported {len(to_give)} marks{by}; {unchanged} were already there."]
    if refused:
        lines += [f"{len(refused)} were NOT applied. Formgrader can settle them:", *sorted(refused)]
    if strangers := len(by_slot.keys() - known.keys()):
        lines.append(f"{strangers} were NOT applied: they are of another course's gradebook.")
    waiting = sum(
        row.grades[cell].score is None
        for row in standings.one_row_for_each_work
        for cell in standings.questions
        if row.status in ("held", "not yet marked")
    )
    lines += rubric_warnings(lesson, standings.questions)
    return [*lines, f"{waiting} written answers are still unmarked."]


def _why_not_current(row: Standing | None, question: Question | None) -> str:
    if question is None:
        return "it is no longer a written question"
    if row is None:
        return "this work no longer counts"
    return "the work or the lesson has changed; run `marginlab grade`, and import again"


def _agreed_mark(entries: list[GivenMark], question: Question, answer: str, work: str) -> GivenMark:
    """Each marker's latest, if they agree."""
    entries = sorted((each for each in entries if each.answer == answer), key=lambda e: e.time)
    if not entries:
        raise NotApplied("the answer has changed since it was marked")
    latest = {entry.marker: entry for entry in entries}
    marks = [_as_mark(entry, question, work) for entry in latest.values()]
    if len({mark.score for mark in marks}) > 1:
        raise NotApplied(" and ".join(f"{mark.marker} gives {mark.score:g}" for mark in marks))
    return marks[0]


def _as_mark(entry: GivenMark, question: Question, work: str) -> GivenMark:
    """As if it had been imported at once, and had followed each edit since."""
    scaled = round(entry.score * question.points / (entry.worth or 1), 9)
    if (mark := replace(entry, work=work).under(question, scaled)) is None:
        raise NotApplied("the rubric's items have changed since the page was written")
    return mark


def _is_news(mark: GivenMark, slot: Slot, row: Standing) -> bool:
    """A marker may correct their own mark, and nobody else's."""
    manual, given = row.grades[slot.cell].manual, row.given.get(slot.cell)
    if manual is None or given and given.is_of_another_answer(mark.answer, mark.work):
        return True
    if given and given.marker == mark.marker:
        return mark.time > given.time
    if abs(manual - mark.score) > 1e-6:
        holder = given.marker if given else "Formgrader"
        raise NotApplied(f"{mark.marker} gives {mark.score:g}, but {holder} gave {manual:g}")
    return False
