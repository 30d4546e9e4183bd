"""Making a lesson's task from its source notebook, its hidden keys and its earlier releases."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from marginlab.checking.key import Key, public_key
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.releases import Releases
from marginlab_grader.exercises import exercises_of
from marginlab_grader.marking.task import Task
from marginlab_grader.notebook.cells import Notebook, Unreadable, parse_notebook, read_source
from marginlab_grader.notebook.review import refuse_tests_of_nothing
from marginlab_grader.notebook.roles import assign_roles
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.notebook.which_lesson import exercise_names
from marginlab_grader.plumbing.installed import grader_digest


def course_task(course: Course, lesson: str, newest_cases: bool = False) -> Task:
    """Records the lesson as it now is. Its hidden cases are drawn once, and stay.

    With `newest_cases`, those of an exercise that marginlab has since changed are drawn again.
    """
    source, releases = read_source(course.source(lesson)), Releases(course, lesson)
    keys, public = releases.stored_keys(), public_key(lesson).exercises
    if newest_cases:
        keys = {name: key for name, key in keys.items() if _same_design(key, public.get(name))}
    task = prepare_task(lesson, source, course.seed(), course.limits, keys)
    with suppress(OSError, Unreadable):
        releases.note(parse_notebook(course.released(lesson).read_bytes()))
    releases.record(task.released, task.hidden)
    given = {
        number: assign_roles(each.notebook, each.notebook, list(public))
        for number, each in releases.by_number.items()
    }
    return replace(task, releases=given)


def prepare_task(
    lesson: str,
    source: Notebook,
    seed: str,
    limits: Limits,
    stored: Mapping[str, Key] | None = None,
) -> Task:
    released = parse_notebook(student_notebook(lesson, source).encode())
    source, exercises = copy.deepcopy(source), exercises_of(lesson)
    stamp(source, lesson)
    for cell in source["cells"]:
        cell.pop("outputs", None)
    originals = assign_roles(source, released, list(exercises))
    refuse_tests_of_nothing(lesson, originals)
    stored = stored or {}
    return Task(
        lesson,
        originals,
        released,
        {name: stored.get(name) or exercise_key(each, seed) for name, each in exercises.items()},
        public_key(lesson).exercises,
        {name: exercise.source for name, exercise in exercises.items()},
        exercise_names(),
        limits,
        grader_digest(),
    )


def _same_design(key: Key, public: Key | None) -> bool:
    def design(each: Key) -> object:
        cases = [(case.kind, case.edge) for case in each.cases]
        mistakes = [(mistake.name, mistake.question) for mistake in each.mistakes]
        return each.returns, each.rule, each.tolerance, cases, mistakes

    return public is not None and design(key) == design(public)
