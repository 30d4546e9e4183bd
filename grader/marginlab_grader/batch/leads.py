"""Pointing at lines for the feedback pages. It takes longer than grading, and changes no mark."""

import json
from contextlib import suppress
from pathlib import Path

from marginlab_grader.batch.grade import Advance, Job, as_done
from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import FAILS_IN_PUBLIC, ExerciseResult, Result
from marginlab_grader.course.standing import LessonStandings
from marginlab_grader.plumbing.files import digest, write_atomically
from marginlab_grader.plumbing.installed import grader_digest


def add_leads(
    course: Course, standings: LessonStandings, advance: Advance = lambda lesson, done, total: None
) -> None:
    """Put the fuller explanations in the standings' results. Each is worked out once, and kept."""
    lesson = standings.lesson
    results = {
        row.work_of: row.result
        for row in standings.students
        if row.result and any(map(_shows_a_public_case, row.result.exercises.values()))
    }
    new = {
        student: result
        for student, result in results.items()
        if _read(_path(course, lesson, student), result) is None
    }
    if new:
        find_leads(course, lesson, new, advance)
    for student, result in results.items():
        for name, explanation in (_read(_path(course, lesson, student), result) or {}).items():
            result.exercises[name].explanation = explanation


def find_leads(course: Course, lesson: str, results: dict[str, Result], advance: Advance) -> None:
    from marginlab_grader.autograding.prepare import current_tasks
    from marginlab_grader.batch import executors

    jobs = list(map(Job, results))
    with executors.local_pool(course, min(executors.usable_cores(), len(jobs))) as (pool, width):
        tasks = current_tasks(course, lesson)
        finishing = as_done(course, lesson, jobs, tasks, pool, width, explain=True)
        for done, (job, _, future) in enumerate(finishing, 1):
            if not future.exception():  # otherwise the page does without
                path = _path(course, lesson, job.student)
                _write(path, results[job.student], future.result().result)
            advance(lesson, done, len(jobs))


def _path(course: Course, lesson: str, student: str) -> Path:
    return course.private / "leads" / lesson / f"{student}.json"


def _shows_a_public_case(exercise: ExerciseResult) -> bool:
    said = exercise.explanation
    return exercise.credit < 1 and (said == FAILS_IN_PUBLIC or "\n" in said)


def _identity(result: Result) -> str:
    verdicts = {name: (each.stage, each.credit) for name, each in result.exercises.items()}
    return digest(f"{grader_digest()} {result.fingerprint} {verdicts}".encode())


def _write(path: Path, stored: Result, again: Result) -> None:
    """Only for answers that the second run judges as the first did."""
    explanations = {
        name: each.explanation
        for name, each in again.exercises.items()
        if (first := stored.exercises.get(name)) and _shows_a_public_case(first)
        if _shows_a_public_case(each) and each.credit == first.credit
    }
    write_atomically(path, json.dumps({_identity(stored): explanations}))


def _read(path: Path, result: Result) -> dict[str, str] | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(path.read_bytes())[_identity(result)])
    return None
