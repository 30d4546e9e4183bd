"""The hidden half of a test cell, for a plain kernel such as nbval's or stock nbgrader's."""

import sys
from pathlib import Path

from marginlab.checking.trial import try_answer
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.folder import SETTINGS_FILE, Course
from marginlab_grader.course.releases import Releases
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import TEST_PREFIX, points_of, read_source

SEED_WITHOUT_A_COURSE = "no course"


def hidden_points(lesson: str, name: str) -> float:
    """The points that the caller's function `name` earns on the course's hidden cases."""
    exercise = exercises_of(lesson)[name]
    seed, points = SEED_WITHOUT_A_COURSE, exercise.points
    stored = {}
    # nbgrader runs a submission in autograded/STUDENT/LESSON.
    root = next(
        (folder for folder in Path.cwd().parents if (folder / SETTINGS_FILE).exists()), None
    )
    if root and (course := Course.open(root)).seed_file.exists():
        seed, stored = course.seed(), Releases(course, lesson).stored_keys()
        points = points_of(read_source(course.source(lesson)))[TEST_PREFIX + name]
    answer = sys._getframe(1).f_globals.get(name)
    return float(
        points * try_answer(stored.get(name) or exercise_key(exercise, seed), answer)[1].credit
    )
