"""`marginlab grade` beside stock `nbgrader autograde`, on 100 submissions of each lesson."""

import shutil
from contextlib import nullcontext

import numpy as np

import marginlab
from marginlab.checking.calls import call_each
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import grade_id
from marginlab_grader.publish.new_course import init_course
from tests.benchmarks.measuring import (
    header,
    row,
    seconds_for,
    simulated_class,
    stock_seconds,
    time_command,
)
from tests.support.courses import STOCK_CONFIG, editing, submit
from tests.support.notebooks import without_demonstrations

SIZE, STOCK_SAMPLE = 100, 4
TARGETS = {"whole lesson": 30, "no demonstrations": 8}


def floor_seconds(course, lesson, notebooks):
    """On one core: the students' functions called on the hidden cases, and nothing else."""
    keys = [exercise_key(exercise, course.seed()) for exercise in exercises_of(lesson).values()]
    seconds = 0
    for notebook in notebooks:
        namespace = vars(marginlab) | {"np": np}
        for cell in notebook["cells"]:
            if grade_id(cell) in exercises_of(lesson):
                exec(cell["source"], namespace)
        for key in keys:
            inputs = [case.arguments for case in key.cases]
            seconds += seconds_for(
                call_each, namespace[key.name], inputs, key.returns, nullcontext()
            )
    return seconds


def side_by_side(empty, lesson, notebooks, cut):
    ours, stock = (
        Course.open(shutil.copytree(empty.root, empty.root.with_name(name))) for name in "ab"
    )
    (stock.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    for course, size in [(ours, SIZE), (stock, STOCK_SAMPLE)]:
        with editing(course, lesson) as source:
            source |= cut(source)
        for number, notebook in enumerate(notebooks[:size]):
            submit(course, f"s{number}", cut(notebook), lesson)
    try:
        return (
            time_command(ours, "marginlab", "grade", lesson)[0],
            stock_seconds(stock, "autograde", lesson, STOCK_SAMPLE, SIZE),
        )
    finally:
        for course in (ours, stock):
            shutil.rmtree(course.root)


def measure(folder):
    empty, _ = init_course(folder / "empty")
    header("lesson", "cells", "marginlab", "stock", "ratio", "floor")
    for lesson in LESSONS:
        notebooks = list(simulated_class(lesson, SIZE))
        floor = floor_seconds(empty, lesson, notebooks)
        for (cells, target), cut in zip(
            TARGETS.items(), (dict, without_demonstrations), strict=True
        ):
            ours, stock = side_by_side(empty, lesson, notebooks, cut)
            times = f"{ours:.1f} s", f"{stock:.0f} s", f"{stock / ours:.0f}×", f"{floor:.1f} s"
            row(lesson, cells, *times)
            yield f"{lesson}, {cells}: {target} times stock", stock / ours >= target
