"""Making the task of each of a lesson's notebooks, from its source, keys and earlier releases."""

import copy
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from marginlab.checking.key import Key
from marginlab_grader.autograding.kept_tasks import KeptTasks, keep_tasks, kept_tasks
from marginlab_grader.autograding.task import Task, probes_of
from marginlab_grader.course.files_beside import files_beside, needed_by
from marginlab_grader.course.folder import Course
from marginlab_grader.course.limits import Limits
from marginlab_grader.course.releases import Releases, given_notebook, replaceable_files
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import Notebook, Unreadable, parse_notebook
from marginlab_grader.notebook.review import refuse_tests_of_nothing
from marginlab_grader.notebook.roles import assign_roles
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.notebook.which_lesson import shipped_signs, signs_of
from marginlab_grader.plumbing.installed import grader_digest


def course_tasks(course: Course, lesson: str) -> list[Task]:
    return list(pickle.loads(current_tasks(course, lesson).pickled()))


def current_tasks(course: Course, lesson: str, newest_cases: bool = False) -> KeptTasks:
    """Records the lesson as it now is. Its hidden cases are drawn once, and stay.

    With `newest_cases`, those of an exercise that marginlab has since changed are drawn again.
    """
    if not newest_cases and (kept := kept_tasks(course, lesson)):
        return kept
    declared = Declared.of(lesson, course.declaration(lesson))
    tasks = []
    for task in new_tasks(course, declared, course.read_sources(lesson), newest_cases):
        releases = Releases(course, lesson, task.notebook)
        with suppress(OSError, Unreadable):
            releases.note(parse_notebook(course.released(lesson, task.notebook).read_bytes()))
        releases.record(task.released, task.hidden)
        earlier = {
            number: assign_roles(each.notebook, each.notebook, list(declared.public.exercises))
            for number, each in releases.by_number.items()
        }
        tasks.append(replace(task, releases=earlier))
    return keep_tasks(course, lesson, pickle.dumps(tasks))


def new_tasks(
    course: Course, declared: Declared, sources: dict[str, Notebook], newest_cases: bool = False
) -> list[Task]:
    """Make the tasks without their earlier releases, and record nothing."""
    lesson, signs, tasks = declared.lesson, course.signs(), []
    files = needed_by(sources.values(), files_beside(course, lesson))
    for name, source in sources.items():
        keys, public = Releases(course, lesson, name).stored_keys(), declared.public.exercises
        if newest_cases:
            keys = {each: key for each, key in keys.items() if _same_design(key, public.get(each))}
        given = partial(given_notebook, course, lesson, name)
        task = prepare_task(lesson, source, course.seed(), course.limits, keys, declared, given)
        task = replace(task, notebook=name, signs=signs, files=files)
        tasks.append(replace(task, replaceable=replaceable_files(course, lesson)))
    return tasks


def prepare_task(
    lesson: str,
    source: Notebook,
    seed: str,
    limits: Limits,
    stored: Mapping[str, Key] | None = None,
    declared: Declared | None = None,
    strip: Callable[[Notebook, str], str] | None = None,
) -> Task:
    declared, source = declared or Declared.of(lesson), copy.deepcopy(source)
    stamp(source, lesson, declared.public.release)
    if strip is None:
        from marginlab_grader.notebook.strip import student_notebook  # slow

        strip = partial(student_notebook, lesson)
    released = parse_notebook(strip(source, declared.public.release).encode())
    for cell in source["cells"]:
        cell.pop("outputs", None)
    originals = assign_roles(source, released, list(declared.exercises))
    refuse_tests_of_nothing(lesson, originals)
    return Task(
        lesson,
        lesson,
        originals,
        released,
        declared.hidden_keys(seed, stored or {}),
        declared.public.exercises,
        {name: "".join(declared.in_a_notebook(name)[1:]) for name in declared.exercises},
        shipped_signs() | {(lesson, lesson): signs_of(source)},
        limits,
        grader_digest(),
        probes={name: probes_of(key) for name, key in declared.public.exercises.items()},
    )


def _same_design(key: Key, public: Key | None) -> bool:
    def design(each: Key) -> object:
        cases = [(case.kind, case.edge) for case in each.cases]
        mistakes = [(mistake.name, mistake.question) for mistake in each.mistakes]
        return each.returns, each.rule, each.tolerance, cases, mistakes

    return public is not None and design(key) == design(public)
