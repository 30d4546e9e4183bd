"""`marginlab mark --import`: markers' files into the record. No doubtful mark is applied."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from marginlab_grader.course.folder import Course
from marginlab_grader.course.questions import rubric_warnings
from marginlab_grader.course.rubrics import same_ticks
from marginlab_grader.pages.answers import Answers, slot_of
from marginlab_grader.pages.marks_files import Entry, read_marks_file
from marginlab_grader.pages.piles import waiting
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import Comment, ManualMark, OnAnswer
from marginlab_grader.standings.reasons import attempt_name
from marginlab_grader.standings.rows import LessonStandings, Work
from marginlab_grader.standings.rubrics import as_it_counts
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.steps.opening import opened


class NotApplied(Exception):
    """A marker's mark cannot be used. The text says why."""


def import_marks(course: Course, lesson: str, files: Sequence[Path]) -> list[str]:
    """Returns what the instructor should be told."""
    entries = [entry for path in files for entry in read_marks_file(path, lesson)]
    with opened(course) as current:
        record, standings = current.record, current.standings(lesson)
        places, questions = _places(record, standings), standings.source.questions
        rows = {s: row for row in standings.students if row.work for s in row.work.everyone}

        @cache
        def answers(card: Scorecard) -> Answers:
            return Answers(current, standings, rows[card.attempt.student], card)

        def has(card: Scorecard, cell: str, digest: str) -> bool:
            answer = answers(card).to(cell)
            return answer is not None and answer.digest == digest

        by_answer: dict[tuple[Work | None, str, str], list[Entry]] = defaultdict(list)
        for entry in (each for each in entries if each.slot in places):
            student, cell = places[entry.slot]
            work = rows[student].work if student in rows else None
            by_answer[work, cell, entry.answer].append(entry)
        news, refused, aside, unchanged = list[OnAnswer](), [], [], 0
        for (work, cell, answer), theirs in by_answer.items():
            student = places[theirs[0].slot][0]
            label = rows[student].label if student in rows else student
            try:
                if work is None or cell not in standings.points:
                    raise NotApplied("it is no longer a question of work that was handed in")
                graded = [card for card in [*work.in_play, *work.cards[::-1]] if card.grading]
                card = next((c for c in graded if has(c, cell, answer)), None)
                if card is None and cell not in questions:
                    raise NotApplied("it is no longer held, or the code has changed")
                if card is None:
                    raise NotApplied("the answer has changed since it was marked")
                found = _news(record, standings, work, card, cell, theirs)
            except NotApplied as reason:
                refused.append(f"  {label}, {cell}: {reason}")
                continue
            news += found
            is_new = any(isinstance(each, ManualMark) for each in found)
            unchanged += not is_new and any(each.score is not None for each in theirs)
            if found and card not in work.to_grade:
                aside.append(
                    f"  {label}, {cell}: the answer has changed since it was marked, so the mark "
                    f"stays with {attempt_name(work, card)}"
                )
        record.add(news)
        standings = current.standings(lesson)
    marks = [each for each in news if isinstance(each, ManualMark)]
    counts = Counter(each.marker for each in marks if each.score is not None)
    by = f" ({', '.join(f'{n} by {marker}' for marker, n in counts.items())})" if counts else ""
    lines = [
        f"{lesson}: imported {counts.total()} marks{by}; {unchanged} were already there.",
        *aside,
    ]
    if taken_back := len(marks) - counts.total():
        lines.append(f"{taken_back} were taken back by their marker.")
    if refused:
        lines += [f"{len(refused)} were NOT applied. Formgrader can settle them:", *sorted(refused)]
    if strangers := len({entry.slot for entry in entries} - places.keys()):
        lines.append(f"{strangers} were NOT applied: their course or question is another.")
    rows_once = standings.one_row_for_each_work
    left = sum(len(cells) for row in rows_once for cells in waiting(row).values())
    return [*lines, *rubric_warnings(lesson, questions), f"{left} answers are still unmarked."]


def _places(record: Record, standings: LessonStandings) -> dict[str, tuple[str, str]]:
    """The student and the cell that each slot stands for."""
    lesson = standings.lesson
    return record.earlier_slots.get(lesson, {}) | {
        slot_of(record, lesson, student, cell): (student, cell)
        for student in record.attempts[lesson]
        for cell in standings.points
    }


def _news(
    record: Record,
    standings: LessonStandings,
    work: Work,
    card: Scorecard,
    cell: str,
    entries: list[Entry],
) -> list[OnAnswer]:
    """A marker may correct only their own mark. The comments of equal marks are all kept."""
    assert card.grading
    # Each entry that is taken in leaves a comment, if only an empty one, and so is known again.
    known = [each for each in card.given.get(cell, ()) if isinstance(each, Comment)]
    latest = {entry.marker: entry for entry in sorted(entries, key=lambda entry: entry.time)}
    taken_in = {each.marker: each.time for each in sorted(known, key=lambda each: each.time)}
    fresh = [entry for entry in latest.values() if entry.time > taken_in.get(entry.marker, "")]
    student, history = card.attempt.student, record.rubrics[standings.lesson, cell]
    place = standings.lesson, student, card.attempt.number, cell, card.grading.answers.get(cell, "")
    partners = [each for each in work.everyone if each != student]
    marks, comments, scores = [], list[OnAnswer](), {}
    for entry in fresh:
        if entry.items and not same_ticks(entry.items, entry.got, standings.source.rubric(cell)):
            raise NotApplied("the rubric's items have changed since the page was written")
        by = entry.marker, entry.time, partners
        marks.append(ManualMark(*place, *by, entry.score, entry.out_of, entry.items, entry.got))
        comments.append(Comment(*place, *by, entry.comment))
        if entry.score is not None:
            scores[entry.marker] = as_it_counts(marks[-1], history, standings.points[cell])[0]
    gives = " and ".join(f"{marker} gives {score:g}" for marker, score in scores.items())
    if len(set(scores.values())) > 1:
        raise NotApplied(gives)
    now, given = card.marks[cell], [mark for mark in marks if mark.score is not None]
    if now.given is None or now.manual is None:
        return [*given[:1], *comments]
    if own := [mark for mark in marks if mark.marker == now.given.marker]:
        return [*(own if own[0] in given or not given else given[:1]), *comments]
    if any(abs(now.manual - score) > 1e-6 for score in scores.values()):
        raise NotApplied(f"{gives}, but {now.given.marker or 'Formgrader'} gave {now.manual:g}")
    return comments
