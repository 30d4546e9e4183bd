"""The answers that wait for a person, in piles of equal ones, and their sharing among markers."""

from collections import defaultdict
from dataclasses import dataclass, field

from marginlab_grader.course.questions import Question, question_about
from marginlab_grader.course.rubrics import Items
from marginlab_grader.pages.answers import Answer, Answers, slot_of
from marginlab_grader.record.facts import Comment
from marginlab_grader.standings.rows import LessonStandings, Standing
from marginlab_grader.standings.rubrics import scaled_items
from marginlab_grader.standings.scorecards import Scorecard
from marginlab_grader.steps.opening import OpenCourse

Holders = dict[str, dict[str, str]]  # the marker of each answer, by its cell and its digest


@dataclass
class Pile:
    """The same answer to one question, from one student or several."""

    question: Question
    items: Items  # of its rubric, with the points that they earn today
    answer: Answer
    slots: list[str] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)  # given with no mark, by marker


def unmarked(current: OpenCourse, standings: LessonStandings) -> list[list[Pile]]:
    """For each question that has any. Their order says nothing of whose they are."""
    record, source, lesson = current.record, standings.source, standings.lesson
    piles: dict[str, dict[str, Pile]] = defaultdict(dict)
    for row in standings.one_row_for_each_work:
        for card, cells in waiting(row).items():
            answers = Answers(current, standings, row, card)
            for cell in cells:
                if (answer := answers.to(cell)) is None:
                    continue
                question = source.questions.get(cell) or question_about(cell, source.cells)
                out_of = record.rubrics[lesson, cell][-1].out_of if question.items else 0
                items = scaled_items(question.items, out_of, question.points)
                pile = piles[cell].setdefault(answer.digest, Pile(question, items, answer))
                pile.slots.append(slot_of(record, lesson, card.attempt.student, cell))
                given = card.given.get(cell, ())
                pile.comments |= {c.marker: c.text for c in given if isinstance(c, Comment)}
    return [
        sorted(piles[cell].values(), key=lambda pile: (-len(pile.slots), pile.answer.digest))
        for cell in standings.points
        if cell in piles
    ]


def waiting(row: Standing) -> dict[Scorecard, list[str]]:
    """The cells that a page can mark, in each attempt in play. An answer that two share is one."""
    first: dict[tuple[str, str], Scorecard] = {}
    if row.work and row.status not in ("stale", "not graded"):
        for card in row.work.in_play:
            if card.grading and card.is_current and not card.grading.result.cause:
                given = [
                    each for each in card.unmarked if each[0] not in card.grading.result.not_given
                ]
                first = dict.fromkeys(given, card) | first
    cells = defaultdict(list)
    for (cell, _), card in first.items():
        cells[card].append(cell)
    return cells


def deal(questions: list[list[Pile]], markers: list[str], before: Holders) -> Holders:
    """One person marks all of a question, unless there are more markers than questions.

    An answer stays with the marker who had it `before`, since they may be half-way through.
    """
    holders = {cell: dict(theirs) for cell, theirs in before.items()}
    load = {
        name: sum(list(each.values()).count(name) for each in before.values()) for name in markers
    }
    new = [piles for piles in questions if piles[0].question.name not in holders]
    hands = [1] * len(new)
    for _ in range(list(load.values()).count(0) - len(new) if new else 0):
        hands[max(range(len(new)), key=lambda at: len(new[at]) / hands[at])] += 1
    sizes = {piles[0].question.name: count for piles, count in zip(new, hands, strict=True)}
    for piles in questions:
        cell = piles[0].question.name
        theirs = holders.setdefault(cell, {})
        team = [name for name in markers if name in theirs.values()]
        team = team or sorted(markers, key=load.__getitem__)[: sizes[cell]]
        for pile in (each for each in piles if each.answer.digest not in theirs):
            theirs[pile.answer.digest] = name = min(team, key=load.__getitem__)
            load[name] += 1
    return holders
