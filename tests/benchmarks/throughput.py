"""`marginlab grade` beside that of release 1.0, on 100 submissions of each lesson."""

import shutil
import statistics
from contextlib import nullcontext

import numpy as np

import marginlab
from marginlab.checking.calls import call_each
from marginlab_grader.authoring.keys import exercise_key
from marginlab_grader.course.folder import Course
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import grade_id
from marginlab_grader.notebook.sources import read_source
from tests.benchmarks.measuring import (
    earlier_release,
    header,
    new_course,
    row,
    seconds_for,
    simulated_class,
    time_command,
)
from tests.support.courses import submit, totals

SIZE, ROUNDS = 100, 3
TWICE_AS_FAST = 3  # on this many lessons; no slower on the rest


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


def handed_in(course, lesson, size=SIZE):
    notebooks = list(simulated_class(lesson, size, read_source(course.released(lesson))))
    for number, notebook in enumerate(notebooks):
        submit(course, f"s{number}", notebook, lesson)
    return notebooks


def median_seconds(graders, lesson, trial):
    """They take turns, since a machine's speed drifts. All but the last turn is on a copy."""
    seconds = [[] for _ in graders]
    for turns_left in reversed(range(ROUNDS)):
        for (course, command), took in zip(graders, seconds, strict=True):
            shutil.rmtree(trial, ignore_errors=True)
            graded = Course.open(shutil.copytree(course.root, trial)) if turns_left else course
            took.append(time_command(graded, command, "grade", lesson)[0])
    return map(statistics.median, seconds)


def measure(folder):
    earlier = earlier_release("1.0", folder / "venv")
    ours, theirs = new_course("marginlab", folder / "now"), new_course(earlier, folder / "then")
    theirs.seed_file.write_text(ours.seed())
    for course, command in [(ours, "marginlab"), (theirs, earlier)]:
        time_command(course, command, "release", "--out", "students.zip")
    header("lesson", "grade", "release 1.0", "ratio", "floor", "same marks", "feedback")
    for number, lesson in enumerate(ours.lessons()):
        floor = floor_seconds(ours, lesson, handed_in(ours, lesson))
        cells, same, graders = ["–", "–"], "–", [(ours, "marginlab")]
        if lesson in theirs.lessons():
            handed_in(theirs, lesson)
            graders.append((theirs, earlier))
        now, *rest = median_seconds(graders, lesson, folder / "trial")
        for then in rest:
            cells = [f"{then:.1f} s", f"{then / now:.1f}"]
            same = len(totals(ours, lesson).items() & totals(theirs, lesson).items())
            target = 2 if number < TWICE_AS_FAST else 1
            yield f"{lesson}: {target} times release 1.0", then / now >= target
            yield f"{lesson}: the marks of release 1.0", same == SIZE
        pages = time_command(ours, "marginlab", "feedback", lesson)[0]
        row(lesson, f"{now:.1f} s", *cells, f"{floor:.1f} s", same, f"{pages:.0f} s")
