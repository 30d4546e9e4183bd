"""Test parameters for the lessons and their exercises."""

import pytest

from marginlab.checking.key import public_lessons
from marginlab_grader.exercises import exercises_of

each_lesson = pytest.mark.parametrize("lesson", public_lessons())
each_exercise = pytest.mark.parametrize(
    ("lesson", "exercise"),
    [
        pytest.param(lesson, exercise, id=f"{lesson}-{name}")
        for lesson in public_lessons()
        for name, exercise in exercises_of(lesson).items()
    ],
)
