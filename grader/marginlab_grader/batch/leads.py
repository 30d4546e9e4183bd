"""The second run, for the feedback pages. It takes longer than grading, and changes no mark.

It points at the line at fault, and shows what a notebook draws when nothing hidden is in it.
"""

from concurrent.futures import Executor, Future
from copy import deepcopy
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from marginlab_grader.batch.grade import Advance, as_done
from marginlab_grader.course.folder import Course
from marginlab_grader.course.result import FAILS_IN_PUBLIC, ExerciseResult
from marginlab_grader.notebook.cells import Cell, parse_notebook
from marginlab_grader.notebook.joined import joined
from marginlab_grader.notebook.roles import STUDENTS_CODE, needs_a_public_run, role_in
from marginlab_grader.plumbing.cache import Cached
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.plumbing.stored import as_json
from marginlab_grader.record.facts import Attempt, Grading
from marginlab_grader.standings.rows import LessonStandings
from marginlab_grader.steps.opening import OpenCourse

if TYPE_CHECKING:
    from marginlab_grader.autograding.kept_tasks import KeptTasks


class SecondRun(Struct):
    exercises: dict[str, ExerciseResult]  # those that it explains
    notebooks: dict[str, str]  # those of the public run, if the lesson needs one


def add_leads(
    current: OpenCourse,
    standings: LessonStandings,
    advance: Advance = lambda lesson, done, total: None,
) -> None:
    """Put the fuller explanations in the standings' results. Each is worked out once, and kept."""
    course, cards = current.course, [work.choice.counts for work in standings.works]
    new = {
        card.attempt.student: (card.attempt, card.grading)
        for card in cards
        if card.grading and card.is_current and _needs_a_second_run(standings, card.grading)
        if _read(course, card.grading) is None
    }
    if new:
        find_leads(current, standings, new, advance)
    for card in cards:
        if card.grading and (second := _read(course, card.grading)):
            card.grading = deepcopy(card.grading)  # the record's own stays as it is
            for name, again in second.exercises.items():
                first = card.grading.result.exercises[name]
                first.explanation = again.explanation
                first.suspects, first.picture = again.suspects, again.picture


def _needs_a_second_run(standings: LessonStandings, grading: Grading) -> bool:
    exercises = grading.result.exercises
    has_a_public_run = needs_a_public_run(standings.source.cells, list(exercises))
    return not grading.result.cause and (
        has_a_public_run or any(map(_may_gain, exercises.values()))
    )


def public_cells(current: OpenCourse, grading: Grading) -> list[Cell]:
    """The graded notebook's cells, with nothing that a student may not see."""
    if (second := _read(current.course, grading)) and second.notebooks:
        texts = second.notebooks.items()
        return list(joined({name: parse_notebook(text.encode()) for name, text in texts})["cells"])
    cells = current.record.autograded(grading)["cells"]
    return [cell | {"outputs": []} for cell in cells]


def find_leads(
    current: OpenCourse,
    standings: LessonStandings,
    failing: dict[str, tuple[Attempt, Grading]],
    advance: Advance,
) -> None:
    """Each different answer is tried alone. A whole notebook is run only where that will not do."""
    from marginlab_grader.autograding.prepare import current_tasks
    from marginlab_grader.batch import executors

    course, lesson = current.course, standings.lesson
    with executors.local_pool(course, min(executors.usable_cores(), len(failing))) as (pool, width):
        tasks = current_tasks(course, lesson)
        gradings = [
            grading
            for _, grading in failing.values()
            if not needs_a_public_run(standings.source.cells, list(grading.result.exercises))
        ]
        _explain_alone(current, gradings, tasks, pool, advance)
        attempts = [attempt for attempt, each in failing.values() if not _read(course, each)]
        finishing = as_done(course, attempts, tasks, pool, width, explain=True)
        for done, (attempt, future) in enumerate(finishing, 1):
            if not future.exception():  # otherwise the page does without
                again = future.result()
                _write(course, failing[attempt.student][1], again.result.exercises, again.public)
            advance(lesson, done, len(attempts))


def _explain_alone(
    current: OpenCourse,
    gradings: list[Grading],
    tasks: "KeptTasks",
    pool: Executor,
    advance: Advance,
) -> None:
    from marginlab_grader.autograding.lone_answers import LoneAnswer, behave_alike, lone_answer
    from marginlab_grader.batch.worker import explain_answer

    jobs: dict[LoneAnswer, Future[ExerciseResult]] = {}
    theirs: list[dict[str, Future[ExerciseResult]]] = []
    for grading in gradings:
        cells = current.record.autograded(grading)["cells"]
        code = [cell["source"] for cell in cells if role_in(cell) in STUDENTS_CODE]
        exercises = grading.result.exercises
        answers = [lone_answer(n, code) for n in exercises if _may_gain(exercises[n])]
        for answer in (each for each in answers if each not in jobs):
            jobs[answer] = pool.submit(explain_answer, tasks, answer, str(current.course.root))
        theirs.append({answer.exercise: jobs[answer] for answer in answers})
    for done, (grading, futures) in enumerate(zip(gradings, theirs, strict=True), 1):
        if not any(future.exception() for future in futures.values()):
            alone = {name: future.result() for name, future in futures.items()}
            if all(behave_alike(grading.result.exercises[n], each) for n, each in alone.items()):
                _write(current.course, grading, alone, {})
        advance(grading.lesson, done, len(gradings))


def _cached(course: Course, grading: Grading) -> Cached:
    path = course.cache / grading.lesson / "leads" / grading.student
    return Cached(path, grading.id + grader_digest())


def _shows_a_public_case(exercise: ExerciseResult) -> bool:
    said = exercise.explanation
    return exercise.credit < 1 and (said == FAILS_IN_PUBLIC or "\n" in said)


def _may_gain(exercise: ExerciseResult) -> bool:
    return _shows_a_public_case(exercise) and not exercise.is_complete


def _write(
    course: Course, grading: Grading, again: dict[str, ExerciseResult], public: dict[str, str]
) -> None:
    """An explanation is kept only if the second run judges the answer as the first did."""
    explained = {
        name: each
        for name, each in again.items()
        if (first := grading.result.exercises.get(name)) and _shows_a_public_case(first)
        if _shows_a_public_case(each) and each.credit == first.credit
    }
    _cached(course, grading).write(as_json(SecondRun(explained, public)))


def _read(course: Course, grading: Grading) -> SecondRun | None:
    kept = _cached(course, grading).read()
    return msgspec.json.decode(kept, type=SecondRun) if kept else None
