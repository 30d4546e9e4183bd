"""`marginlab grade`: every new or changed submission of some lessons."""

import pickle
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import Move
from marginlab_grader.course.result import Result
from marginlab_grader.course.submission import MISNAMED, Submission
from marginlab_grader.gradebook.freshness import Freshness
from marginlab_grader.gradebook.standings import class_standing
from marginlab_grader.plumbing.errors import UserError

if TYPE_CHECKING:
    from marginlab_grader.marking.mark import Marked

COMMIT_SECONDS = 1.0
QUEUED_PER_WORKER = 4  # enough to keep workers busy through a commit, and memory flat

Advance = Callable[[str, int, int], None]  # the lesson, how many are done, and of how many


@dataclass
class LessonRun:
    lesson: str
    results: dict[str, Result] = field(default_factory=dict)
    graded_now: int = 0
    lost: list[str] = field(default_factory=list)  # whose files in autograded/ were gone or damaged
    moves: list[Move] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # the grader's own, by student


def grade_class(
    course: Course,
    lessons: list[str],
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    advance: Advance = lambda lesson, done, total: None,
    only: Collection[str] = (),
) -> list[LessonRun]:
    """`only` names students. Slow modules load only once there is work, so a rerun is quick."""
    with course.locked():
        runs, stale = [LessonRun(lesson) for lesson in lessons], {}
        for run in runs:
            if waiting := _take_stock(course, run, force, only):
                stale[run.lesson] = waiting
        if stale:
            from marginlab_grader.batch.executors import dask_cluster, local_pool, usable_cores

            jobs = min(jobs or usable_cores(), max(map(len, stale.values())))
            with (
                dask_cluster(scheduler) if scheduler else local_pool(course, jobs) as (pool, width)
            ):
                for run in runs:
                    if run.lesson in stale:
                        task = _take_up_lesson(course, run.lesson, force and not only)
                        _grade_lesson(course, run, stale[run.lesson], task, pool, width, advance)
                        run.moves += class_standing(course, run.lesson).moves
        return runs


def _take_stock(course: Course, run: LessonRun, force: bool, only: Collection[str]) -> list[str]:
    """Keep the results that hold, and return the students to grade."""
    students = [each for each in course.students(run.lesson) if each in only or not only]
    if not (students or course.misnamed(run.lesson)):
        return []
    before = class_standing(course, run.lesson)
    run.moves, run.lost = before.moves, [each for each in before.lost if each in students]
    for row in before.students:
        if row.result and not row.held and not force and (row.student in only or not only):
            run.results[row.student] = row.result
    for name in course.misnamed(run.lesson):
        run.results[name] = Result("unreadable", MISNAMED)
    return [student for student in students if student not in run.results]


def _take_up_lesson(course: Course, lesson: str, newest_cases: bool) -> bytes:
    from marginlab_grader.gradebook.reconcile import reconcile
    from marginlab_grader.marking.prepare import course_tasks

    tasks = course_tasks(course, lesson, newest_cases)
    reconcile(course, lesson)
    return pickle.dumps(tasks)


def _grade_lesson(
    course: Course,
    run: LessonRun,
    students: list[str],
    task: bytes,
    pool: Executor,
    width: int,
    advance: Advance,
) -> None:
    from marginlab_grader.batch.store import Finished, store
    from marginlab_grader.gradebook.connect import open_gradebook

    advance(run.lesson, 0, len(students))
    freshness = Freshness(course, run.lesson)
    batch: list[Finished] = []
    committed = time.monotonic()
    with open_gradebook(course) as book:
        for submission, job in _as_done(course, run.lesson, students, task, pool, width):
            try:
                marked = job.result()
            except Exception as error:  # the grader's fault, and no reason to stop the class
                run.failures[submission.student] = f"{type(error).__name__}: {error}"
            else:
                batch.append(Finished(submission, freshness.fingerprint(submission), marked))
                run.results[submission.student] = marked.result
                run.graded_now += 1
            if time.monotonic() - committed > COMMIT_SECONDS:
                store(course, book, run.lesson, batch)
                batch, committed = [], time.monotonic()
            advance(run.lesson, run.graded_now + len(run.failures), len(students))
        store(course, book, run.lesson, batch)


def _as_done(
    course: Course, lesson: str, students: list[str], task: bytes, pool: Executor, width: int
) -> Iterator[tuple[Submission, "Future[Marked]"]]:
    from marginlab_grader.batch.worker import do_job

    waiting = students[::-1]
    running: dict[Future[Marked], Submission] = {}
    while waiting or running:
        while waiting and len(running) < QUEUED_PER_WORKER * width:
            submission = Submission(course, waiting.pop(), lesson)
            try:
                work = submission.content, submission.files
                running[pool.submit(do_job, task, *work, str(course.root))] = submission
            except BrokenExecutor:
                raise UserError(
                    "A grading process was killed, perhaps for lack of memory. Run `marginlab "
                    "grade` again, with fewer --jobs; it carries on from here."
                ) from None
            submission.content, submission.files = None, {}  # only their digests are needed now
        for job in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(job), job
