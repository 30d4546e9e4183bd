"""`marginlab quiz` for 300 simulated students of each lesson: its time, keys and guessing."""

import os
import re

from marginlab_grader.notebook.cells import grade_id
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.quiz.tiny import TINY
from tests.benchmarks.measuring import header, new_course, row, simulated_class, time_command
from tests.support.courses import submit
from tests.support.quizzes import (
    guessing_rates,
    printed_sheets,
    right_letters,
    without_long_exercises,
)

SIZE, MOST_SECONDS = 300, 60
RULES = {"one letter": "always", "length": "length", "value": "value", "likeness": "likeness"}


def hand_in(course, lesson):
    """Each answer gets a parameter of its own, since equal answers would be run only once."""
    released = read_source(course.released(lesson))
    for number, notebook in enumerate(simulated_class(lesson, SIZE, released)):
        notebook = without_long_exercises(lesson, notebook)
        for cell in notebook["cells"]:
            if grade_id(cell) in TINY:
                end = r",?\s*\)( ->.*)?:\n"
                cell["source"] = re.sub(end, f", s{number}=None):\n", cell["source"], count=1)
        submit(course, f"s{number}", notebook, lesson)
    time_command(course, "marginlab", "grade", lesson)


def measure_lesson(course, lesson):
    before = sum(os.times()[:4])
    seconds = time_command(course, "marginlab", "quiz", lesson, "--out", "quiz")[0]
    processor = sum(os.times()[:4]) - before
    sheets = printed_sheets(course.root / "quiz")
    pairs = [pair for sheet in sheets.values() for pair in zip(*sheet, strict=True)]
    confirmed = sum(right_letters(lesson, question) == letter for question, letter in pairs)
    rates = guessing_rates(sheets)
    neighbour = rates.pop("a neighbour's")
    best = [max(rate for rule, rate in rates.items() if word in rule) for word in RULES.values()]
    on_code = sum(bool(question.changed) for question, _ in pairs) / len(pairs)
    shares = (f"{each:.0%}" for each in [on_code, neighbour, *best])
    row(lesson, f"{seconds:.0f} s", f"{processor:.0f} s", f"{confirmed} of {len(pairs)}", *shares)
    yield f"{lesson}: under a minute", seconds < MOST_SECONDS
    yield f"{lesson}: every key is confirmed", confirmed == 6 * SIZE
    yield f"{lesson}: a neighbour's answers earn 20 to 30%", 0.2 <= neighbour <= 0.3
    yield f"{lesson}: no rule of thumb earns over 35%", max(best) <= 0.35


def measure(folder):
    course = new_course("marginlab", folder / "course")
    header("lesson", "time", "CPU", "keys confirmed", "on own code", "a neighbour's", *RULES)
    for lesson in course.lessons():
        hand_in(course, lesson)
        yield from measure_lesson(course, lesson)
