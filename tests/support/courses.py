"""Doing in a course what an instructor does."""

import csv
import os
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict, namedtuple
from contextlib import closing, contextmanager
from pathlib import Path

from nbgrader.api import Gradebook

from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.exports.export import export
from marginlab_grader.intake.collect import collect
from marginlab_grader.notebook.cells import dump_notebook
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.files import write_atomically, zipped
from marginlab_grader.steps.opening import opened
from marginlab_grader.views.by_nbgrader import gradebook_url
from tests.support.notebooks import LESSON, as_bytes

BIN = Path(sys.executable).parent
ACTIVATED = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
NEEDED_TO_INSTALL = (
    "lib grader solutions notebooks pyproject.toml requirements.txt Makefile README.md LICENSE "
    "marginlab.toml nbgrader_config.py .gitignore docs"
)
STOCK_CONFIG = """\
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "notebooks"
"""
ROWS = """
    SELECT student_id, base_cell.name, {1} FROM {0} JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook AS notebook ON notebook.id = {0}.notebook_id
    JOIN submitted_assignment AS submission ON submission.id = notebook.assignment_id
    JOIN assignment ON assignment.id = submission.assignment_id AND assignment.name = ?
"""
Scores = namedtuple("Scores", "auto manual")


def run(*command, cwd, check=True, **how):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=1500, **how
    )
    assert not check or done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def marginlab(*arguments, cwd, check=True):
    """Without the venv on the PATH, as when the command is run by its full name."""
    env = os.environ | {"PATH": os.defpath}
    return run(BIN / "marginlab", *arguments, cwd=cwd, env=env, check=check)


def nbgrader(*arguments, cwd, check=True):
    return run(BIN / "nbgrader", *arguments, cwd=cwd, env=ACTIVATED, check=check)


def submitted(course, student, lesson=LESSON):
    return course.root / "submitted" / student / lesson / f"{course.notebooks(lesson)[0]}.ipynb"


def autograded(course, student, lesson=LESSON, notebook=""):
    name = notebook or course.notebooks(lesson)[0]
    return course.root / "autograded" / student / lesson / f"{name}.ipynb"


def students_in(course, lesson=LESSON):
    return sorted(path.parent.name for path in course.root.glob(f"submitted/*/{lesson}"))


def class_standing(course, lesson=LESSON):
    with opened(course) as current:
        return current.standings(lesson)


def open_gradebook(course):
    """Through nbgrader's own API."""
    return Gradebook(gradebook_url(course.gradebook_file))


def _query(course, sql, *parameters):
    with closing(sqlite3.connect(course.gradebook_file)) as database:
        return database.execute(sql, parameters).fetchall()


def gradebook_grades(course, lesson=LESSON):
    """By student and cell."""
    found = defaultdict(dict)
    for student, cell, *scores in _query(
        course, ROWS.format("grade", "auto_score, manual_score"), lesson
    ):
        found[student][cell] = Scores(*scores)
    return dict(found)


def gradebook_comments(course, lesson=LESSON):
    found = defaultdict(dict)
    for student, cell, text in _query(course, ROWS.format("comment", "manual_comment"), lesson):
        found[student] |= {cell: text} if text else {}
    return dict(found)


def gradebook_late_penalties(course, lesson=LESSON):
    rows = _query(course, ROWS.format("grade", "late_submission_penalty"), lesson)
    return {student: penalty for student, _, penalty in rows if penalty}


def student_names(course):
    return {
        row[0]: row[1:] for row in _query(course, "SELECT id, first_name, last_name FROM student")
    }


def submit(course, student, notebook, lesson=LESSON, time=None):
    path = submitted(course, student, lesson)
    write_atomically(path, notebook if isinstance(notebook, bytes) else as_bytes(notebook))
    if time:
        write_atomically(path.with_name("timestamp.txt"), time)


@contextmanager
def editing(course, lesson=LESSON):
    source = read_source(course.source(lesson))
    yield source
    write_atomically(course.source(lesson), dump_notebook(source))


def auto_scores(course, lesson=LESSON):
    return {
        student: {cell: grade.auto for cell, grade in grades.items()}
        for student, grades in gradebook_grades(course, lesson).items()
    }


def totals(course, lesson=LESSON):
    scores = auto_scores(course, lesson)
    return {student: sum(filter(None, each.values())) for student, each in scores.items()}


def mark_by_hand(course, student, cell, score, comment=None):
    with open_gradebook(course) as book:
        grade = book.find_grade(cell, LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, LESSON, LESSON, student).manual_comment = comment
        book.db.commit()


def zip_bytes(files):
    return zipped({name: as_bytes(c) if isinstance(c, dict) else c for name, c in files.items()})


def read_csv(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def collect_zip(course, files, lesson=LESSON, sheet=None):
    path = course.root.parent / "download.zip"
    path.write_bytes(zip_bytes(files))
    return collect(course, lesson, path, sheet)


def committed_copy(folder):
    """A new repository that holds what a user needs of the working tree."""
    folder.mkdir()
    for name in NEEDED_TO_INSTALL.split():
        copy = shutil.copytree if (shipped_files() / name).is_dir() else shutil.copy
        copy(shipped_files() / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


def exported(course):
    """The csv export's rows, by student."""
    export(course, [LESSON], "csv", course.root.parent / "marks.csv")
    return {row["student"]: row for row in read_csv(course.root.parent / "marks.csv")}
