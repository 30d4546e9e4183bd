"""The same ticks earn the same mark, whenever they were given.

A rubric's items are out of the points that the question had when the items' points were set. So
they scale with the question's points, until the items' points are edited.
"""

from collections.abc import Iterator

from marginlab_grader.course.rubrics import (
    Item,
    Items,
    Ticks,
    most_of,
    same_ticks,
    score_of,
    wording_of,
)
from marginlab_grader.record.contents import Record
from marginlab_grader.record.facts import ManualMark, Rubric
from marginlab_grader.standings.sources import Lesson


def edited_rubrics(record: Record, lesson: Lesson) -> Iterator[Rubric]:
    """The facts to add, so that the record's last rubric of each question is the lesson's."""
    for cell, question in lesson.questions.items():
        history, out_of = record.rubrics[lesson.name, cell], question.points
        if history and history[-1].out_of and most_of(question.items) != question.points:
            before, now = (sorted(i.points for i in r.items) for r in (history[-1], question))
            out_of = history[-1].out_of if before == now else out_of
        rubric = Rubric(lesson.name, cell, question.items, out_of)
        if question.items and rubric not in history[-1:]:
            yield rubric


def scaled(score: float, out_of: float, points: float) -> float:
    """What was given while a cell was worth nothing stays as it is."""
    return round(score * points / out_of, 9) if out_of else score


def scaled_items(items: Items, out_of: float, points: float) -> Items:
    return tuple(Item(scaled(item.points, out_of, points), item.text) for item in items)


def as_it_counts(
    mark: ManualMark, history: list[Rubric], points: float
) -> tuple[float, Items, Ticks]:
    """A mark's score, items and ticks, by the last rubric that its ticks still fit."""
    score, out_of, items, got = mark.score or 0.0, mark.out_of, mark.items, mark.got
    if items:
        same = [
            at for at, each in enumerate(history) if wording_of(each.items) == wording_of(items)
        ]
        for rubric in history[max(same, default=0) :]:
            if ticks := same_ticks(items, got, rubric.items):
                items, got, out_of = rubric.items, ticks, rubric.out_of
                score = score_of(items, got, out_of)
    return scaled(score, out_of, points), scaled_items(items, out_of, points), got
