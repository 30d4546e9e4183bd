"""The visible check of every right answer and every known mistake that ends, pictures included."""

import io
import statistics
from contextlib import redirect_stdout

from marginlab import check
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.exercises import exercises_of
from tests.benchmarks.measuring import header, row, seconds_for


def measure(folder):
    answers = {"right answers": [], "known mistakes": []}
    for lesson in LESSONS:
        for name, exercise in exercises_of(lesson).items():
            right = [exercise.source, *exercise.right_answers.values()]
            wrong = [mistake.source for mistake in exercise.mistakes if not mistake.endless]
            for listed, sources in zip(answers.values(), (right, wrong), strict=True):
                listed += [(name, exercise.compile(source)) for source in sources]
    header("checks of", "number", "median", "slowest")
    for kind, listed in answers.items():
        with redirect_stdout(io.StringIO()):
            for _ in range(2):  # the first round does the imports
                times = [seconds_for(check, *each) for each in listed]
        median = statistics.median(times)
        row(kind, len(times), f"{1000 * median:.1f} ms", f"{1000 * max(times):.0f} ms")
        yield f"checks of {kind}: median 0.1 s, slowest 1 s", median < 0.1 and max(times) < 1
