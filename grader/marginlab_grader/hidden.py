"""The hidden half of a test cell, for a plain kernel such as nbval's or stock nbgrader's."""

import sys
from pathlib import Path

from marginlab.checking.trial import try_answer
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.folder import Course
from marginlab_grader.course.releases import Releases
from marginlab_grader.course.settings import SETTINGS_FILE
from marginlab_grader.exercises.declared import Declared
from marginlab_grader.notebook.cells import TEST_PREFIX, points_of
from marginlab_grader.notebook.joined import joined

SEED_WITHOUT_A_COURSE = "no course"


def hidden_points(lesson: str, name: str) -> float:
    """The points that the caller's function `name` earns on the course's hidden cases."""
    # nbgrader runs a submission in autograded/STUDENT/LESSON.
    root = next((each for each in Path.cwd().parents if (each / SETTINGS_FILE).exists()), None)
    course = Course.open(root) if root else None
    declared = Declared.of(lesson, course.declaration(lesson) if course else None)
    seed, points, key = SEED_WITHOUT_A_COURSE, declared.exercises[name].points, None
    if course and course.seed_file.exists():
        seed, key = course.seed(), Releases(course, lesson).stored_keys().get(name)
        points = points_of(joined(course.read_sources(lesson)))[TEST_PREFIX + name]
    with declared.running():
        key = key or exercise_key(declared.exercises[name], seed)
    return float(points * try_answer(key, sys._getframe(1).f_globals.get(name))[1].credit)
