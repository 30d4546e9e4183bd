"""Test parameters for the lessons and their exercises."""

import json
from pathlib import Path

import pytest

from marginlab import solve_qp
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


def wrong_answers(files="round*"):
    """Model-written answers, each with the model-labelled lines that hold its faults."""
    paths = sorted((Path(__file__).parents[1] / "marginlab/wrong_answers").glob(f"{files}.json"))
    return [answer for path in paths for answer in json.loads(path.read_bytes())["answers"]]


def in_a_notebook(lesson, exercise, source):
    """The answer among right answers to the others, all with one set of globals."""
    answer = exercise.compile(source)
    answer.__globals__["solve_qp"] = solve_qp
    for other in exercises_of(lesson).values():
        if other is not exercise:
            exec(other.source, answer.__globals__)
    return answer
