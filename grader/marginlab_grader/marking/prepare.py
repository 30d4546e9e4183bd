"""Making a lesson's task from its source notebook and a seed."""

import copy

from marginlab.checking.key import public_key
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.limits import Limits
from marginlab_grader.exercises import exercises_of
from marginlab_grader.marking.task import Task
from marginlab_grader.notebook.cells import Notebook, parse_notebook
from marginlab_grader.notebook.roles import assign_roles
from marginlab_grader.notebook.stamp import stamp
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.notebook.which_lesson import exercise_names
from marginlab_grader.plumbing.installed import grader_digest


def prepare_task(lesson: str, source: Notebook, seed: str, limits: Limits) -> Task:
    released = parse_notebook(student_notebook(lesson, source).encode())
    source = copy.deepcopy(source)
    stamp(source, lesson)
    for cell in source["cells"]:
        cell.pop("outputs", None)
    exercises = exercises_of(lesson)
    originals = assign_roles(source, released, list(exercises))
    tested = [original.exercise for original in originals if original.role == "test"]
    return Task(
        lesson,
        originals,
        released["metadata"],
        {name: exercise_key(exercises[name], seed) for name in exercises if name in tested},
        public_key(lesson).exercises,
        {name: exercise.source for name, exercise in exercises.items()},
        exercise_names(),
        limits,
        grader_digest(),
    )
