"""Submissions for the tests, made from lesson 1's released notebook."""

import ast
import copy
import re

from marginlab_grader.course.lessons import notebook_in, shipped_files
from marginlab_grader.demo.students import filled_in, right_answers
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import dump_notebook, grade_id
from marginlab_grader.notebook.sources import read_source

LESSON = "01_perceptron"
WRITTEN = {"written_first_step": "Every margin is 0.", "written_averaging": "The mean is steady."}
RIGHT = right_answers(LESSON)
AUTOMATIC = 11
# Each would call ran() in a page that trusted it.
ACTIVE_TEXTS = [
    "<script>ran()</script>",
    "</pre></textarea><img src=x onerror=ran()>",
    "<svg onload=ran()></svg>",
    "[a](javascript:ran())",
    "[a]\n\n[a]: javascript:ran()",
    '![a" onerror="ran()](x)',
    "$\\text{<img src=x onerror=ran()>}$",
    "$$\\href{javascript:ran()}{a}$$",
    "```mermaid\n<img src=x onerror=ran()>\n```",
]


def blank(lesson=LESSON):
    return read_source(notebook_in(shipped_files() / "notebooks", lesson))


def solved(lesson=LESSON, **changes):
    return filled_in(blank(lesson), right_answers(lesson) | WRITTEN | changes)


def mistake(exercise, name):
    return next(m.source for m in exercises_of(LESSON)[exercise].mistakes if m.name == name)


def predict(*lines):
    return "def predict(w, b, X):\n" + "".join(f"    {line}\n" for line in lines)


def as_bytes(notebook):
    return dump_notebook(notebook).encode()


def position(notebook, name):
    if name == "setup":
        return next(i for i, c in enumerate(notebook["cells"]) if "start_lesson(" in c["source"])
    return [grade_id(cell) for cell in notebook["cells"]].index(name)


def cell(notebook, name):
    return notebook["cells"][position(notebook, name)]


def code(source):
    fields = {"outputs": [], "execution_count": None, "id": f"own-{abs(hash(source))}"}
    return {"cell_type": "code", "source": source, "metadata": {}} | fields


def text(source):
    return {
        "cell_type": "markdown",
        "source": source,
        "metadata": {},
        "id": f"t{abs(hash(source))}",
    }


def add(notebook, after, *cells):
    at = position(notebook, after) + 1
    notebook["cells"][at:at] = cells
    return notebook


def remove(notebook, name):
    return notebook["cells"].pop(position(notebook, name))


def copy_of(notebook, name, source=None):
    """As JupyterLab pastes a cell: a new id, and the same grade_id."""
    twin = copy.deepcopy(cell(notebook, name))
    return twin | {"id": f"copy-{name}", "source": source or twin["source"]}


def instructors_test(name, source, points):
    marks = {"grade": True, "grade_id": name, "locked": True, "points": points, "solution": False}
    return code(source) | {"metadata": {"nbgrader": marks | {"schema_version": 3, "task": False}}}


def without_demonstrations(notebook):
    def kept(each):
        return each["cell_type"] != "code" or grade_id(each) or "start_lesson(" in each["source"]

    return notebook | {"cells": [each for each in notebook["cells"] if kept(each)]}


def answering(*exercises, **others):
    """Right answers to these, and nothing for a person to mark."""
    return filled_in(blank(), {name: RIGHT[name] for name in exercises} | others)


def total(result):
    return sum(filter(None, result.scores.values()))


def starting_with(source, *lines):
    """The function with these lines at the top of its body."""
    first = ast.parse(source).body[-1].body[0]
    before = source.splitlines(True)
    at = first.end_lineno if isinstance(first, ast.Expr) else first.lineno - 1
    return "".join([*before[:at], *(f"    {line}\n" for line in lines), *before[at:]])


def with_progress_bars():
    """Right answers, as a student on Colab writes them."""
    trainers = {
        name: re.sub(r"(range\(\w*epochs\))", r"tqdm(\1)", RIGHT[name])
        for name in ("train_perceptron", "train_averaged_perceptron")
    }
    return add(solved(**trainers), "setup", code("from tqdm import tqdm"))


def written_question(name, points=2):
    """A question and its model answer, as an instructor adds them."""
    marks = {"grade": True, "grade_id": name, "locked": False, "points": points, "solution": True}
    answer = text(f"The model answer to {name}.")
    answer["metadata"]["nbgrader"] = marks | {"schema_version": 3, "task": False}
    return text(f"### A new question\n\nWhat about {name}?"), answer


def set_points(notebook, name, points):
    cell(notebook, name)["metadata"]["nbgrader"]["points"] = points
