"""`marginlab grade`: every new or changed submission of some lessons."""

import shutil
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from marginlab_grader.course.folder import Course
from marginlab_grader.course.history import Move
from marginlab_grader.course.result import Result
from marginlab_grader.course.standing import LessonStandings
from marginlab_grader.course.submission import MISNAMED, Submission
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.views.freshness import Freshness
from marginlab_grader.views.standings import class_standing
from marginlab_grader.views.taken_up import is_taken_up

if TYPE_CHECKING:
    from marginlab_grader.autograding.grade import Autograded
    from marginlab_grader.autograding.kept_tasks import KeptTasks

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
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    student: str
    attempt: int = 0  # its number, unless it is the one in submitted/
    shelf: Path | None = None  # where the result goes, if the attempt does not count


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
        if not scheduler and _looks_like_one_hand_in(course):
            from marginlab_grader.batch.worker import warm_up

            warm_up(course.limits, str(course.root))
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
                        tasks = _take_up_lesson(course, run.lesson, force and not only)
                        tasks = tasks.for_another_machine() if scheduler else tasks
                        _grade_lesson(course, run, stale[run.lesson], tasks, pool, width, advance)
            # Only now, since one lesson's slip days can move another's penalties.
            for run in runs:
                if run.lesson in stale or (course.late and run.results):
                    _note_standing(run, class_standing(course, run.lesson))
        return runs


def _looks_like_one_hand_in(course: Course) -> bool:
    """A guess, so that the sandbox can start while the class is looked over."""
    with suppress(OSError):
        graded = course.backup_of(course.gradebook_file).stat().st_mtime
        handed_in = course.root.glob("submitted/*/*/*.ipynb")
        return sum(each.stat().st_mtime > graded for each in handed_in) == 1
    return False


def _take_stock(course: Course, run: LessonRun, force: bool, only: Collection[str]) -> list[Job]:
    """Keep the results that hold, and return what is to be marked: a group's work only once."""
    if not (course.students(run.lesson) or course.misnamed(run.lesson)):
        return []
    before = class_standing(course, run.lesson)
    rows = [
        row
        for row in before.students
        if row.work_of and (row.student in only or row.work_of in only or not only)
    ]
    asked = {each for row in rows for each in (row.group.everyone if row.group else [row.student])}
    if force and course.late:  # their other attempts are marked again too
        for student in asked:
            shutil.rmtree(course.shelf(student, run.lesson, 0).parent, ignore_errors=True)
        before.rivals = class_standing(course, run.lesson).rivals
    run.lost = sorted(asked.intersection(before.lost))
    run.results = {r.work_of: r.result for r in rows if r.result and not r.held and not force}
    _note_standing(run, before)
    for name in course.misnamed(run.lesson):
        run.results[name] = Result("unreadable", MISNAMED)
    settled = run.results.keys() | {work.student for work in before.rivals if work.in_place}
    jobs = [Job(row.work_of) for row in rows if row.work_of not in settled]
    for work in before.rivals:
        if work.student in asked:
            shelf = course.shelf(work.student, run.lesson, work.number)
            jobs.append(Job(work.student, 0 if work.in_place else work.number, shelf))
    return list(dict.fromkeys(jobs))


def _note_standing(run: LessonRun, standings: LessonStandings) -> None:
    """The policy may have put another attempt, or a partner's, in place of the one just marked."""
    run.moves, run.notes = run.moves + standings.moves, standings.notes
    for row in standings.students:
        theirs = run.results.keys() & (row.group.everyone if row.group else [row.student])
        if row.result and theirs:
            for student in theirs:
                del run.results[student]
            run.results[row.work_of] = row.result


def _take_up_lesson(course: Course, lesson: str, newest_cases: bool) -> "KeptTasks":
    from marginlab_grader.autograding.prepare import current_tasks

    tasks = current_tasks(course, lesson, newest_cases)
    if not is_taken_up(course, lesson):
        from marginlab_grader.views.reconcile import reconcile

        reconcile(course, lesson)
    return tasks


def _grade_lesson(
    course: Course,
    run: LessonRun,
    jobs: list[Job],
    tasks: "KeptTasks",
    pool: Executor,
    width: int,
    advance: Advance,
) -> None:
    from marginlab_grader.batch.store import Finished, store

    advance(run.lesson, 0, len(jobs))
    freshness = Freshness(course, run.lesson)
    batch: list[Finished] = []
    committed = time.monotonic()
    finishing = as_done(course, run.lesson, jobs, tasks, pool, width)
    for done, (job, submission, future) in enumerate(finishing, 1):
        try:
            marked = future.result()
        except Exception as error:  # the grader's fault, and no reason to stop the class
            run.failures[submission.student] = f"{type(error).__name__}: {error}"
        else:
            fingerprint = freshness.fingerprint(submission)
            batch.append(Finished(submission, fingerprint, marked, job.shelf))
            if not job.attempt:
                run.results[submission.student] = marked.result
                run.graded_now += 1
        if time.monotonic() - committed > COMMIT_SECONDS:
            store(course, run.lesson, batch)
            batch, committed = [], time.monotonic()
        advance(run.lesson, done, len(jobs))
    store(course, run.lesson, batch)


def as_done(
    course: Course,
    lesson: str,
    jobs: list[Job],
    tasks: "KeptTasks",
    pool: Executor,
    width: int,
    explain: bool = False,
) -> Iterator[tuple[Job, Submission, "Future[Autograded]"]]:
    from marginlab_grader.batch.worker import do_job

    waiting = jobs[::-1]
    running: dict[Future[Autograded], tuple[Job, Submission]] = {}
    while waiting or running:
        while waiting and len(running) < QUEUED_PER_WORKER * width:
            job = waiting.pop()
            submission = Submission(course, job.student, lesson, job.attempt)
            try:
                work = submission.content, submission.files, str(course.root), explain
                running[pool.submit(do_job, tasks, *work)] = job, submission
            except BrokenExecutor:
                raise UserError(
                    "A grading process was killed, perhaps for lack of memory. Run `marginlab "
                    "grade` again, with fewer --jobs; it carries on from here."
                ) from None
            submission.content, submission.files = None, {}  # only their digests are needed now
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield *running.pop(future), future
