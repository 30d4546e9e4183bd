"""The exercises: one package a lesson, one module an exercise, named after its function."""

import importlib
import inspect
from functools import cache

from marginlab_grader.authoring import Exercise
from marginlab_grader.course.lessons import LESSONS, topic_of


@cache
def exercises_of(lesson: str) -> dict[str, Exercise]:
    """A built-in lesson's exercises, in the order of its reference module."""
    if lesson not in LESSONS:
        return {}
    reference = importlib.import_module(f"marginlab_reference.{topic_of(lesson)}")
    return {
        name: importlib.import_module(f"{__name__}.{topic_of(lesson)}.{name}").exercise
        for name, value in vars(reference).items()
        if inspect.isfunction(value) and value.__module__ == reference.__name__
    }
