"""The instructor's commands on lesson 1, as the class grows."""

import shutil

from marginlab_grader.course.folder import Course
from marginlab_grader.intake.collect import collect
from marginlab_grader.publish.new_course import init_course
from marginlab_grader.results.export import export
from marginlab_grader.results.report import write_report
from tests.benchmarks.measuring import (
    header,
    row,
    seconds_for,
    simulated_class,
    stock_seconds,
    time_command,
)
from tests.support.courses import STOCK_CONFIG, zip_bytes
from tests.support.notebooks import LESSON, as_bytes
from tests.support.sheets import canvas_rows, save

SIZES, STOCK_SAMPLE = (100, 300, 1000, 3000), 20
IN_LINE = 1.5  # how much the time for each student may grow from 300 to 3,000


def week(folder, size):
    """Seconds. collect, report and export are timed after imports, which would hide growth."""
    course, _ = init_course(folder / str(size))
    notebooks = enumerate(map(as_bytes, simulated_class(LESSON, size)), 1)
    (folder / "in.zip").write_bytes(zip_bytes({f"s_{n}_{n}_x.ipynb": nb for n, nb in notebooks}))
    sheet = save(folder / "sheet.csv", canvas_rows({str(n + 1): "Sim" for n in range(size)}))
    took = {"collect": seconds_for(collect, course, LESSON, folder / "in.zip")}
    took["grade"], megabytes = time_command(course, "marginlab", "grade")
    took["grade again"] = time_command(course, "marginlab", "grade")[0]
    took["feedback"] = time_command(course, "marginlab", "feedback")[0]
    took["report"] = seconds_for(write_report, course, LESSON)
    took["export"] = seconds_for(export, course, [LESSON], "canvas", folder / "out.csv", sheet)
    return took, megabytes


def stock_feedback(course, size):
    (course.root / "nbgrader_config.py").write_text(STOCK_CONFIG)
    shutil.rmtree(course.root / "feedback")
    for student in course.students(LESSON)[STOCK_SAMPLE:]:
        shutil.rmtree(course.root / "autograded" / student)
    return stock_seconds(course, "generate_feedback", LESSON, STOCK_SAMPLE, size)


def measure(folder):
    took, megabytes = {}, {}
    for size in SIZES:
        took[size], megabytes[size] = week(folder, size)
    header("students", *took[100], "grade's parent")
    for size in SIZES:
        row(size, *(f"{each:.2f} s" for each in took[size].values()), f"{megabytes[size]:.0f} MB")

    def growth(step, small, large):
        return (took[large][step] / large) / (took[small][step] / small)

    stock = stock_feedback(Course.open(folder / "300"), 300)
    ratios = [
        ("grade, time each, 1,000 against 100", growth("grade", 100, 1000), 1.2),
        ("grade again against grade, 1,000", took[1000]["grade again"] / took[1000]["grade"], 0.05),
        (f"feedback against stock's {stock:.0f} s, 300", took[300]["feedback"] / stock, 1 / 5),
        *(
            (f"{step}, time each, 3,000 against 300", growth(step, 300, 3000), IN_LINE)
            for step in ("collect", "report", "export")
        ),
    ]
    print()
    header("ratio", "measured", "at most")
    for name, ratio, most in ratios:
        row(name, f"{ratio:.2g}", most)
        yield name, ratio <= most
    yield "grade's parent under 500 MB at 1,000", megabytes[1000] < 500
