"""`marginlab grade`: every new or changed attempt of some lessons."""

import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from marginlab_grader.course.folder import Course
from marginlab_grader.course.nbgrader_settings import settings_without_effect
from marginlab_grader.course.submission import helpers_that_fit
from marginlab_grader.notebook.cells import Files
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import digest
from marginlab_grader.plumbing.installed import grader_digest
from marginlab_grader.record.facts import Attempt, Grading
from marginlab_grader.record.gradings import grading_of
from marginlab_grader.record.kept_files import path_of, read_file
from marginlab_grader.sandbox.refusal import NotConfined
from marginlab_grader.standings.rows import LessonStandings, refuse_to_lose_marks
from marginlab_grader.standings.sources import Lesson
from marginlab_grader.steps.opening import OpenCourse, no_such_student, opened

if TYPE_CHECKING:
    from marginlab_grader.autograding.grade import Autograded
    from marginlab_grader.autograding.kept_tasks import KeptTasks

COMMIT_SECONDS = 1.0
QUEUED_PER_WORKER = 4  # enough to keep workers busy through a commit, and memory flat

Advance = Callable[[str, int, int], None]  # the lesson, how many are done, and of how many


@dataclass
class LessonRun:
    standings: LessonStandings  # after the run
    asked: set[str]  # the students that it was about
    graded: list[Attempt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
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
    with opened(course) as current:
        runs = [LessonRun(current.standings(each), _asked(current, each, only)) for each in lessons]
        for student in set(only).difference(*(run.asked for run in runs)):
            raise no_such_student(student, current.record.with_work)
        waiting = [(run, attempts) for run in runs if (attempts := _to_grade(run, force))]
        if waiting:
            from marginlab_grader.autograding.prepare import current_tasks
            from marginlab_grader.batch.executors import dask_cluster, local_pool, usable_cores

            jobs = min(jobs or usable_cores(), max(len(attempts) for _, attempts in waiting))
            with (
                dask_cluster(scheduler) if scheduler else local_pool(course, jobs) as (pool, width)
            ):
                for run, attempts in waiting:
                    lesson = run.standings.source
                    refuse_to_lose_marks(run.standings, lesson.notebooks)
                    tasks = current_tasks(course, lesson.name, newest_cases=force and not only)
                    tasks = tasks.for_another_machine() if scheduler else tasks
                    finishing = as_done(course, attempts, tasks, pool, width)
                    _store(current, run, finishing, len(attempts), advance)
        for run in runs:
            run.standings = current.standings(run.standings.lesson)
            run.notes = settings_without_effect(course) if run.graded else []
    return runs


def _asked(current: OpenCourse, lesson: str, only: Collection[str]) -> set[str]:
    works = current.standings(lesson).works
    return {s for work in works if not only or set(only) & {*work.everyone} for s in work.everyone}


def _to_grade(run: LessonRun, force: bool) -> list[Attempt]:
    """A held answer is tried again, since a package may have been installed."""
    return [
        card.attempt
        for work in run.standings.works
        for card in work.to_grade
        if card.attempt.student in run.asked
        if force or not card.is_current or (card.held and card in work.in_play)
    ]


def _store(
    current: OpenCourse,
    run: LessonRun,
    finishing: Iterator[tuple[Attempt, "Future[Autograded]"]],
    count: int,
    advance: Advance,
) -> None:
    """A commit each second, so that a killed run carries on from there."""
    lesson, record = run.standings.source, current.record
    batch, notebooks, committed = list[Grading](), dict[str, bytes](), time.monotonic()
    advance(lesson.name, 0, count)
    for done, (attempt, future) in enumerate(finishing, 1):
        if error := future.exception():  # the grader's fault, and no reason to stop the class
            run.failures[attempt.student] = f"{type(error).__name__}: {error}"
        else:
            grading, files = _as_fact(lesson, attempt, future.result())
            run.graded.append(attempt)
            if grading not in record.gradings[attempt.key][-1:]:
                batch.append(grading)
                notebooks |= {digest(content): content for content in files.values()}
        if done == count or time.monotonic() - committed > COMMIT_SECONDS:
            record.add(batch, notebooks)
            batch, notebooks, committed = [], {}, time.monotonic()
        advance(lesson.name, done, count)


def _as_fact(lesson: Lesson, attempt: Attempt, graded: "Autograded") -> tuple[Grading, Files]:
    result = graded.result
    result.grader = grader_digest()
    if attempt.notebook and attempt.notebook.removesuffix(".ipynb") not in lesson.notebooks:
        result.repairs.insert(0, f"graded the file named {attempt.notebook}")
    texts = {next(iter(lesson.notebooks)): graded.notebook} | graded.others
    files = {name: text.encode() for name, text in texts.items()}
    return grading_of(attempt, result, files, lesson.version, lesson.settings), files


def as_done(
    course: Course,
    attempts: list[Attempt],
    tasks: "KeptTasks",
    pool: Executor,
    width: int,
    explain: bool = False,
) -> Iterator[tuple[Attempt, "Future[Autograded]"]]:
    from marginlab_grader.batch.worker import do_job

    waiting = attempts[::-1]
    running: dict[Future[Autograded], Attempt] = {}
    while waiting or running:
        while waiting and len(running) < QUEUED_PER_WORKER * width:
            attempt = waiting.pop()
            try:
                future = pool.submit(
                    do_job, tasks, *_files_of(course, attempt), str(course.root), explain
                )
            except UserError as damage:  # of this attempt's files alone
                (future := Future()).set_exception(damage)
            except BrokenExecutor:
                raise UserError(
                    "A grading process was killed, perhaps for lack of memory. Run `marginlab "
                    "grade` again, with fewer --jobs; it carries on from here."
                ) from None
            running[future] = attempt
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            if isinstance(error := future.exception(), NotConfined):
                raise error
            yield running.pop(future), future


def _files_of(course: Course, attempt: Attempt) -> tuple[bytes | None, Files]:
    """The notebook, and whichever of the files beside it fit into the sandbox."""
    helpers = attempt.files.keys() - {attempt.notebook}
    sizes = {name: path_of(course, attempt, name).stat().st_size for name in helpers}
    files = {
        name: read_file(course, attempt, name) for name in helpers_that_fit(sizes, course.limits)
    }
    return read_file(course, attempt, attempt.notebook) if attempt.notebook else None, files
