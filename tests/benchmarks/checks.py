"""The visible check of right answers and of wrong ones that end, lead and picture too."""

import io
import statistics
from contextlib import redirect_stdout

from marginlab import check
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.exercises import exercises_of
from tests.benchmarks.measuring import header, row, seconds_for
from tests.support.catalogue import in_a_notebook, wrong_answers

TARGETS = {"right answers": (0.1, 1), "known mistakes": (0.5, 2), "other wrong answers": (0.5, 2)}


def measure(folder):
    answers = {kind: [] for kind in TARGETS}
    written = [each for each in wrong_answers() if "never ends" not in str(each["slips"])]
    for lesson in LESSONS:
        for name, exercise in exercises_of(lesson).items():
            right = [exercise.source, *exercise.right_answers.values()]
            wrong = [mistake.source for mistake in exercise.mistakes if not mistake.endless]
            others = [each["code"] for each in written if each["exercise"] == name]
            for listed, sources in zip(answers.values(), (right, wrong, others), strict=True):
                listed += [(name, in_a_notebook(lesson, exercise, each)) for each in sources]
    header("checks of", "number", "median", "slowest")
    for kind, listed in answers.items():
        with redirect_stdout(io.StringIO()):
            for each in listed[::10]:  # for the imports
                check(*each)
            times = [seconds_for(check, *each) for each in listed]
        median = statistics.median(times)
        row(kind, len(times), f"{1000 * median:.1f} ms", f"{1000 * max(times):.0f} ms")
        most_median, most = TARGETS[kind]
        target = f"checks of {kind}: median {most_median} s, slowest {most} s"
        yield target, median < most_median and max(times) < most
