"""A marker's page takes held exercises, tasks, and answers that lie elsewhere."""

import base64
import re

import nbformat
import pytest

from marginlab_grader.pages.importing import import_marks
from tests.support.courses import editing, exported, submit, submitted
from tests.support.marking import saved, tasks_of
from tests.support.notebooks import AUTOMATIC, LESSON, add, solved
from tests.support.pages import code_in, words_of

pytestmark = pytest.mark.slow

BLANK = "YOUR ANSWER HERE"
TASK = {"grade": False, "solution": False, "locked": True, "task": True, "schema_version": 3}


def page_for_a(course):
    return (course.root / "marking" / f"{LESSON}-A.html").read_text("utf-8")


def test_each_is_marked_there_and_the_total_is_whole(course, grade):
    task = nbformat.v4.new_markdown_cell("Write tidy code.")
    task.metadata.nbgrader = TASK | {"grade_id": "tidy", "points": 1}
    with editing(course) as source:
        add(source, "test_predict", task)
    work = solved(predict="import torch\npredict = torch.sign", written_first_step=BLANK)
    add(
        work,
        "test_predict",
        task,
        nbformat.v4.new_markdown_cell("Every margin is zero at the start."),
    )
    submit(course, "a", work)
    submitted(course, "a").with_name("scan.pdf").write_bytes(b"%PDF-1")
    grade(course)
    assert exported(course)["a"]["status"] == "held"

    given = tasks_of(course)["A"]
    assert {*given["questions"]} == {
        "test_predict",
        "tidy",
        "written_first_step",
        "written_averaging",
    }
    page = page_for_a(course)
    assert "import torch\npredict = torch.sign" in code_in(page)
    assert "The grader gave no mark, as" in page and "zero at the start" in words_of(page)
    assert re.search(
        f'download="scan.pdf" href="data:.*,{base64.b64encode(b"%PDF-1").decode()}"', page
    )
    import_marks(course, LESSON, [saved(course, given, score=1)])
    assert exported(course)["a"]["total"] == str(AUTOMATIC + 3)


def test_an_answer_is_not_left_off_for_a_name_that_holds_its_own(tiny):
    source = nbformat.read(tiny.root / "solutions/hw1/hw1.ipynb", 4)
    longer = nbformat.from_dict(source.cells[-1] | {"id": "long_essay"})
    longer.metadata = {"nbgrader": longer.metadata.nbgrader | {"grade_id": "long_essay"}}
    source.cells.insert(0, longer)
    tiny.write("solutions/hw1/hw1.ipynb", nbformat.writes(source))
    source.cells[0].source, source.cells[-1].source = "", "The short one."
    source.cells.insert(3, nbformat.v4.new_markdown_cell("Here are the words of the long one."))
    tiny.graded({"s_1_1_x.ipynb": nbformat.writes(source).encode()})
    assert "2 answers to long_essay, essay" in tiny.run("mark", "hw1", "--out", "pages")
