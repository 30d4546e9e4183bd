"""The exercises: one package a lesson, one module an exercise, named after its function."""

import importlib
import inspect
from functools import cache

from marginlab_grader.authoring import Exercise
from marginlab_grader.course.lessons import module_name


@cache
def exercises_of(lesson: str) -> dict[str, Exercise]:
    """The lesson's exercises, in the order of its reference module."""
    reference = importlib.import_module(f"marginlab_reference.{module_name(lesson)}")
    return {
        name: importlib.import_module(f"{__name__}.{module_name(lesson)}.{name}").exercise
        for name, value in vars(reference).items()
        if inspect.isfunction(value) and value.__module__ == reference.__name__
    }
