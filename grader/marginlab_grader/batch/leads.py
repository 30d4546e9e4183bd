"""Pointing at lines for the feedback pages. It takes longer than grading, and changes no mark."""

import json
from copy import deepcopy
from pathlib import Path

from marginlab_grader.batch.grade import Advance, as_done
from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import FAILS_IN_PUBLIC, ExerciseResult, Result
from marginlab_grader.plumbing.files import write_atomically
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.stored import read_if_sound
from marginlab_grader.record.facts import Attempt, Grading
from marginlab_grader.standings.rows import LessonStandings


def add_leads(
    course: Course, standings: LessonStandings, advance: Advance = lambda lesson, done, total: None
) -> None:
    """Put the fuller explanations in the standings' results. Each is worked out once, and kept."""
    failing = {
        card.attempt.student: (card.attempt, card.grading)
        for card in (work.choice.counts for work in standings.works)
        if card.grading and card.is_current
        if any(map(_shows_a_public_case, card.grading.result.exercises.values()))
    }
    if new := {
        student: each for student, each in failing.items() if _read(course, each[1]) is None
    }:
        find_leads(course, standings.lesson, new, advance)
    for card in (work.choice.counts for work in standings.works):
        if card.grading and (leads := _read(course, card.grading)):
            card.grading = deepcopy(card.grading)  # the record's own stays as it is
            for name, explanation in leads.items():
                card.grading.result.exercises[name].explanation = explanation


def find_leads(
    course: Course, lesson: str, failing: dict[str, tuple[Attempt, Grading]], advance: Advance
) -> None:
    from marginlab_grader.autograding.prepare import current_tasks
    from marginlab_grader.batch import executors

    attempts = [attempt for attempt, _ in failing.values()]
    jobs = min(executors.usable_cores(), len(attempts))
    with executors.local_pool(course, jobs) as (pool, width):
        tasks = current_tasks(course, lesson)
        finishing = as_done(course, attempts, tasks, pool, width, explain=True)
        for done, (attempt, future) in enumerate(finishing, 1):
            if not future.exception():  # otherwise the page does without
                _write(course, failing[attempt.student][1], future.result().result)
            advance(lesson, done, len(attempts))


def _path(course: Course, grading: Grading) -> Path:
    return course.private / "leads" / grading.lesson / f"{grading.student}.json"


def _shows_a_public_case(exercise: ExerciseResult) -> bool:
    said = exercise.explanation
    return exercise.credit < 1 and (said == FAILS_IN_PUBLIC or "\n" in said)


def _write(course: Course, grading: Grading, again: Result) -> None:
    """Only for answers that the second run judges as the first did."""
    explanations = {
        name: each.explanation
        for name, each in again.exercises.items()
        if (first := grading.result.exercises.get(name)) and _shows_a_public_case(first)
        if _shows_a_public_case(each) and each.credit == first.credit
    }
    write_atomically(
        _path(course, grading), json.dumps({grading.id + grader_digest(): explanations})
    )


def _read(course: Course, grading: Grading) -> dict[str, str] | None:
    kept = read_if_sound(_path(course, grading), dict[str, dict[str, str]]) or {}
    return kept.get(grading.id + grader_digest())
