"""A course of tiny lessons, run through the real commands in this process.

Each lesson has tests worth 1, 2 and 4 points, so a notebook can earn any of 0 to 7, and a written
answer worth 3. Every student here is simulated.
"""

import copy
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import nbformat
from typer.testing import CliRunner

from marginlab_grader.batch import executors, worker
from marginlab_grader.cli.commands import app
from marginlab_grader.course.lessons import shipped_files
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.plumbing.files import write_atomically
from tests.support.courses import read_csv, zip_bytes

WORTH = {"a": 1, "b": 2, "c": 4}
LATE = "[late]\ngrace_minutes = 15\npercent_per_day = 10\nslip_days = {}\nlast_day = 5\n".format
DUE = "[due]\nhw1 = 2026-03-01 17:00:00\nhw2 = 2026-03-15 17:00:00\n"
EXTENSIONS, PARTNERS = "student,lesson,days\n", "lesson,group,student\n"
RUBRIC = "A model answer.\n\n**Rubric.**\n\n- {:g} points: the margin.\n- {:g} points: an example."
IN_FORMGRADER = """
    WHERE cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id = (
        SELECT n.id FROM submitted_notebook AS n
        JOIN submitted_assignment AS s ON s.id = n.assignment_id AND s.student_id = ?
        JOIN assignment ON assignment.id = s.assignment_id AND assignment.name = ?)
"""
MARKED = {}  # marking is a pure function, so the same notebook is marked once for all the tests


def _cell(kind, name, source, points=None, solution=False):
    roles = {"grade": points is not None, "solution": solution, "locked": not solution}
    nbgrader = roles | {"grade_id": name, "schema_version": 3, "task": False}
    nbgrader |= {} if points is None else {"points": points}
    make = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    return make(source, id=name, metadata={"nbgrader": nbgrader})


def _notebook(lesson, answer, essay):
    cells = []
    for name, points in WORTH.items():
        function = f"{lesson}_{name}"
        cells.append(_cell("code", function, f"def {function}():\n{answer(points)}", solution=True))
        cells.append(_cell("code", f"test_{function}", f"assert {function}()", points))
    cells.append(_cell("markdown", "essay", essay, 3, solution=True))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return nbformat.writes(notebook).encode()


def work(points, lesson="hw1", essay=""):
    """A notebook that earns these automatic points. A blank essay gets 0 with no marker."""
    return _notebook(lesson, lambda worth: f"    return {bool(points & worth)}", essay)


class TinyCourse:
    def __init__(self, root, patch, sandbox, lessons=("hw1", "hw2")):
        self.root, self._patch = root, patch
        solution = "    ### BEGIN SOLUTION\n    return True\n    ### END SOLUTION"
        for lesson in lessons:
            source = _notebook(lesson, lambda worth: solution, "A model answer.")
            self.write(f"solutions/{lesson}/{lesson}.ipynb", source)
        self.write("nbgrader_config.py", (shipped_files() / "nbgrader_config.py").read_bytes())
        self.write("marginlab.toml", "")
        self._grade_in(sandbox)

    def _grade_in(self, sandbox):
        do_job = worker.do_job

        @contextmanager
        def one_thread(course, jobs):
            with ThreadPoolExecutor(1) as pool:
                yield pool, 1

        def once(task, content, files, root, explain):
            first = worker._unpack(task)[0]
            key = content, str([files, explain, first.originals, first.files, first.replaceable])
            if key not in MARKED:
                MARKED[key] = do_job(task, content, files, root, explain)
            return copy.deepcopy(MARKED[key])

        self._patch.setattr(executors, "local_pool", one_thread)
        self._patch.setattr(worker, "own_sandbox", lambda limits, root: sandbox)
        self._patch.setattr(worker, "do_job", once)

    def write(self, name, content):
        write_atomically(self.root / name, content)
        return self.root / name

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("".join(f"c.{line}\n" for line in lines))

    def _invoke(self, arguments, exits):
        self._patch.chdir(self.root)
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == exits, done.output
        return done

    def run(self, *arguments, exits=0):
        """What the command printed."""
        return self._invoke(arguments, exits).output

    def printed(self, *arguments):
        """What a script would read from it."""
        return self._invoke(arguments, 0).stdout

    def zipped(self, files):
        return self.write("download.zip", zip_bytes(files))

    def refusal(self, *arguments):
        try:
            said = self.run(*arguments)
        except UserError as error:
            return str(error)
        raise AssertionError(f"It was not refused: {said}")

    def collect(self, files, *options, lesson="hw1"):
        return self.run("collect", lesson, self.zipped(files), *options)

    def graded(self, files, *options, lesson="hw1"):
        said = self.collect(files, *options, lesson=lesson)
        self.run("grade")
        return said

    def export(self, *options):
        said = self.run("export", *options, "--out", "out.csv")
        return read_csv(self.root / "out.csv"), said

    def rows(self, lesson="hw1"):
        return {row["student"]: row for row in self.export(lesson)[0]}

    def totals(self, lesson="hw1"):
        return {student: row["total"] for student, row in self.rows(lesson).items()}

    def term(self):
        rows = self.export("--format", "term")[0]
        return {row["student"]: list(row.values())[2:] for row in rows}

    def page(self, student, lesson="hw1"):
        self.run("feedback", lesson)
        return (self.root / "feedback" / student / lesson / f"{lesson}.html").read_text("utf-8")

    def type_in(self, table, column, value, student, lesson="hw1", cell="essay"):
        """As Formgrader would."""
        update = f"UPDATE {table} SET {column} = ? {IN_FORMGRADER}"
        with closing(sqlite3.connect(self.root / "gradebook.db")) as database, database:
            assert database.execute(update, (value, cell, student, lesson)).rowcount == 1

    def mark_essays(self, scores, lesson="hw1"):
        for student, score in scores.items():
            self.type_in("grade", "manual_score", score, student, lesson)

    def shown_essay(self, student, lesson="hw1"):
        """The one that Formgrader shows."""
        path = self.root / "autograded" / student / lesson / f"{lesson}.ipynb"
        essay = "".join(json.loads(path.read_bytes())["cells"][-1]["source"])
        return essay.replace("YOUR ANSWER HERE", "")

    def edit_essay(self, items=None, points=None, lesson="hw1"):
        """The points of its rubric's two items, or its own."""
        path = self.root / "solutions" / lesson / f"{lesson}.ipynb"
        notebook = json.loads(path.read_bytes())
        essay = notebook["cells"][-1]
        essay["source"] = RUBRIC.format(*items) if items else essay["source"]
        essay["metadata"]["nbgrader"] |= {} if points is None else {"points": points}
        path.write_text(json.dumps(notebook))

    def marked_on_a_page(self, lesson="hw1", marker="marker", day=3, **mark):
        """For each essay that waits, by its text, a file in which the marker gave it this."""
        self.run("mark", lesson, "--out", "pages", "--markers", marker)
        path, files = self.root / "pages" / f"{lesson}-{marker}.html", {}
        if path.exists():
            page = path.read_text("utf-8")
            path.unlink()
            task = json.loads(re.search(r"const task = (.*);", page)[1])
            essays = re.findall(r"<template>\s*<p>(.*)</p>", page)
            mark["time"] = f"2027-02-{day:02}T20:00:00Z"
            for essay, answer in zip(essays, task["answers"], strict=True):
                saved = json.dumps(task | {"marks": [answer | mark]})
                files[essay] = self.write(f"{marker}-{day}-{len(files)}.json", saved)
        return files


def at(student, time, content):
    """One attempt, as Blackboard names it. `time` is such as "03-01 17:00", in 2026."""
    stamp = time.replace(" ", "-").replace(":", "-")
    name = f"HW_{student}_attempt_2026-{stamp}{'-00' if stamp.count('-') == 3 else ''}"
    return {f"{name}_x.ipynb": content, f"{name}.txt": f"Name: Sim {student} ({student})\n"}
