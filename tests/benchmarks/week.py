"""A week of each lesson for 100 students, from the zip to the export, beside release 1.1."""

import html
import re
import shutil
from contextlib import nullcontext
from statistics import median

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
from tests.support.courses import read_csv, zip_bytes

SIZE = 100
TURNS = 3  # a machine's speed drifts, so the releases take turns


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


def download(course, lesson):
    notebooks = list(simulated_class(lesson, SIZE, read_source(course.released(lesson))))
    files = {f"s_{n}_{n}_x.ipynb": each for n, each in enumerate(notebooks, 1)}
    (course.root / "in.zip").write_bytes(zip_bytes(files))
    return notebooks


def five_commands(course, command, lesson):
    steps = [["collect", lesson, "in.zip"], ["grade", lesson], ["feedback", lesson]]
    steps += [["report", lesson], ["export", lesson, "--out", "marks.csv"]]
    return [time_command(course, command, *words)[0] for words in steps]


def marks_and_leads(course, lesson):
    """Each student's points, and how many reports point at a line."""
    marks = [(each["student"], each["so_far"]) for each in read_csv(course.root / "marks.csv")]
    pages = (page.read_text("utf-8") for page in course.root.glob(f"feedback/*/{lesson}/*.html"))
    return set(marks), sum(len(re.findall("look at +line", html.unescape(p))) for p in pages)


def one_turn(ours, theirs, earlier, lesson, folder):
    """On fresh copies of the courses: the seconds, and each release's marks and leads."""
    now, by_week, then = (
        Course.open(shutil.copytree(course.root, folder / str(number)))
        for number, course in enumerate([ours, ours, theirs])
    )
    seconds = {"floor": floor_seconds(now, lesson, download(now, lesson))}
    download(by_week, lesson), download(then, lesson)
    steps = five_commands(now, "marginlab", lesson)
    seconds |= {"grade": steps[1], "feedback": steps[2], "all five": sum(steps)}
    seconds["week"] = time_command(by_week, "marginlab", "week", "in.zip")[0]
    seconds["release 1.1"] = sum(five_commands(then, earlier, lesson))
    found = marks_and_leads(now, lesson), marks_and_leads(then, lesson)
    shutil.rmtree(folder)
    return seconds, found


def measure(folder):
    earlier = earlier_release("1.1", folder / "venv")
    ours, theirs = new_course("marginlab", folder / "now"), new_course(earlier, folder / "then")
    theirs.seed_file.write_text(ours.seed())
    for course, command in [(ours, "marginlab"), (theirs, earlier)]:
        time_command(course, command, "release", "--out", "students.zip")
    titles = ["floor", "grade", "feedback", "all five", "week", "release 1.1"]
    header("lesson", *titles, "ratio", "lines pointed at", "in 1.1")
    for lesson in theirs.lessons():
        turns = [one_turn(ours, theirs, earlier, lesson, folder / "turn") for _ in range(TURNS)]
        took = {title: median(seconds[title] for seconds, _ in turns) for title in titles}
        ratio = took["all five"] / took["release 1.1"]
        (marks, leads), (old_marks, old_leads) = turns[0][1]
        cells = [f"{took[title]:.1f} s" for title in titles]
        row(lesson, *cells, f"{ratio:.2f}", leads, old_leads)
        yield f"{lesson}: half the time of release 1.1", ratio <= 0.5
        yield f"{lesson}: week is no slower than the five", took["week"] <= took["all five"]
        yield f"{lesson}: the marks of release 1.1", marks == old_marks
