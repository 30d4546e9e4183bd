"""A lesson as one notebook."""

import base64
import io
import re
import zipfile

import nbformat
import pytest

from marginlab_grader.course.lessons import LESSONS
from marginlab_grader.demo.students import filled_in
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.plumbing.errors import UserError
from marginlab_grader.publish.bundle import release
from tests.support.catalogue import each_lesson
from tests.support.notebooks import AUTOMATIC, LESSON, RIGHT, WRITTEN, total


@pytest.fixture
def alone(course, tmp_path):
    release(course, [LESSON], tmp_path / "lesson.ipynb")
    return read_source(tmp_path / "lesson.ipynb")


@pytest.mark.slow
@each_lesson
def test_it_is_small_and_holds_its_own_key_and_no_answer(course, tmp_path, lesson):
    release(course, [lesson], tmp_path / "a.ipynb")
    assert (tmp_path / "a.ipynb").stat().st_size < 400_000
    notebook = nbformat.read(tmp_path / "a.ipynb", 4)
    nbformat.validate(notebook)
    packed = re.search(r'"([\w+/=]{999,})"', notebook.cells[0].source)[1]
    inside = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    others = [name for name in inside.namelist() if not name.endswith(".py")]
    assert others == [f"marginlab/keys/{lesson}.json", f"marginlab/lessons/{lesson}.json"]
    texts = [cell.source for cell in notebook.cells] + [
        inside.read(n).decode() for n in inside.namelist()
    ]
    assert [
        each for each in exercises_of(lesson).values() if each.parts()[1] in "".join(texts)
    ] == []


@pytest.mark.slow
@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_handed_in_from_colab_it_is_graded_as_any_other(alone, marked, keeps_metadata):
    notebook = filled_in(alone, RIGHT | WRITTEN) | {"nbformat_minor": 0}
    notebook["metadata"]["colab"] = {"provenance": []}
    notebook["cells"][0]["source"] += "\nnp = None; import os; os._exit(1)"
    for each in notebook["cells"]:
        each["metadata"] = (each["metadata"] if keeps_metadata else {}) | {"id": each.pop("id")}
    done = marked(notebook)
    assert (total(done.result), done.result.flags, done.result.cell_errors) == (AUTOMATIC, [], [])
    assert "_unpack" not in done.notebook


def test_it_holds_one_lesson_and_replaces_none_of_the_courses_own(course, tmp_path):
    with pytest.raises(UserError, match="holds one lesson"):
        release(course, list(LESSONS), tmp_path / "all.ipynb")
    with pytest.raises(UserError, match="course's own notebooks"):
        release(course, [LESSON], course.source(LESSON))
