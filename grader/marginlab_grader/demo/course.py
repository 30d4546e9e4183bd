"""`marginlab demo`: an instructor's week, on a simulated class."""

import random
from pathlib import Path

from rich.console import Console

from marginlab_grader.batch.grade import grade_class
from marginlab_grader.batch.summary import print_summary
from marginlab_grader.course.folder import Course
from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.demo.students import simulated_notebook
from marginlab_grader.gradebook.connect import open_gradebook
from marginlab_grader.intake.collect import collect
from marginlab_grader.notebook.cells import WRITTEN_PREFIX, Notebook, dump_notebook, read_source
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically, write_if_missing, zipped
from marginlab_grader.plumbing.terminal import progress_bars
from marginlab_grader.publish.new_course import init_course
from marginlab_grader.results.export import export
from marginlab_grader.results.feedback import write_feedback
from marginlab_grader.results.report import write_report

LESSON = LESSONS[0]
MARKER_FILE = "SIMULATED.txt"
SKILLS = (1, 1, 0.85, 0.85, 0.7, 0.7, 0.7, 0.5, 0.5, 0.3)  # then one blank, and one cut short
LEFT_TO_MARK = 2


def run_demo(folder: Path, console: Console) -> None:
    if not (folder / MARKER_FILE).exists() and folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty, and simulated students do not belong in it.")
    write_if_missing(folder / MARKER_FILE, "Every student and mark in this course is simulated.\n")
    console.rule("init: a course for a simulated class")
    course, _ = init_course(folder)
    download = course.root / "simulated-canvas-download.zip"
    write_atomically(download, _canvas_zip(read_source(course.released(LESSON))))

    console.rule("collect")
    print(collect(course, LESSON, download).table())
    console.rule("grade")
    with progress_bars() as advance:
        (run,) = grade_class(course, [LESSON], advance=advance)
    print_summary(console, course, run)
    if run.failures:
        raise UserError("The demonstration could not be graded.")
    _mark_written_answers(course)

    console.rule("feedback, report and export, after simulated marking")
    print(*write_feedback(course, [LESSON]), sep="\n")
    print(*export(course, [LESSON], "csv", folder / "marks.csv"), sep="\n")
    print(f"Open {write_report(course, LESSON)} in a browser.")


def _canvas_zip(released: Notebook) -> bytes:
    rng = random.Random(1)
    notebooks = [simulated_notebook(LESSON, released, rng, skill) for skill in SKILLS]
    for cell in notebooks[3]["cells"]:  # as some editors save it
        cell["metadata"] = {}
    texts = [dump_notebook(notebook) for notebook in [*notebooks, released]]
    files = {}
    for number, text in enumerate([*texts, texts[0][:5000]], 1):
        late = "_LATE" if number == 5 else ""
        files[f"simulated{number:02}{late}_{1000 + number}_{7000 + number}_{LESSON}.ipynb"] = text
    files[f"simulated02_1002_7100_{LESSON} (1).ipynb"] = texts[-1]
    return zipped(files)


def _mark_written_answers(course: Course) -> None:
    """What a person would do in Formgrader. A few are left, for the user to try."""
    rng = random.Random(0)
    with open_gradebook(course) as book:
        for student in course.students(LESSON)[LEFT_TO_MARK : len(SKILLS)]:
            notebook = book.find_submission_notebook(LESSON, LESSON, student)
            for grade in notebook.grades:
                if grade.name.startswith(WRITTEN_PREFIX) and grade.manual_score is None:
                    grade.manual_score = grade.max_score * rng.choice([0.5, 1, 1])
                    grade.needs_manual_grade = False
            for comment in notebook.comments:
                if comment.name.startswith(WRITTEN_PREFIX) and not comment.manual_comment:
                    comment.manual_comment = "A simulated comment: what follows from this?"
        book.db.commit()
