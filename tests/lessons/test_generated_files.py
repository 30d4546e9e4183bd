"""Generated files match their sources, and every lesson keeps to the pattern."""

import json
import re
from functools import partial

import nbformat
import pytest
from nbclient import NotebookClient

from marginlab.checking.key import PUBLIC_KEYS, public_key
from marginlab_grader.authoring.keys import PUBLIC_SEED, lesson_key
from marginlab_grader.course.lessons import notebook_in, shipped_files
from marginlab_grader.exercises import exercises_of
from marginlab_grader.notebook.cells import WRITTEN_PREFIX, grade_id
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.notebook.strip import student_notebook
from marginlab_grader.publish.source import build_source
from tests.support.catalogue import each_lesson

STALE = "out of date: run `make notebooks`"


def solved(lesson):
    return notebook_in(shipped_files() / "solutions", lesson)


def released(lesson):
    return notebook_in(shipped_files() / "notebooks", lesson)


def leaves(tree):
    if isinstance(tree, dict):
        return [leaf for name, branch in tree.items() for leaf in [name, *leaves(branch)]]
    if isinstance(tree, list | tuple):
        return [leaf for branch in tree for leaf in leaves(branch)]
    return [tree]


@pytest.mark.slow
@each_lesson
def test_the_public_key_has_not_drifted(lesson):
    stored = leaves(json.loads((PUBLIC_KEYS / f"{lesson}.json").read_bytes()))
    fresh = leaves(lesson_key(lesson, exercises_of(lesson), PUBLIC_SEED).to_json())
    near = partial(pytest.approx, rel=1e-5, abs=1e-5, nan_ok=True)
    assert stored == [near(leaf) if isinstance(leaf, float) else leaf for leaf in fresh], STALE


@pytest.mark.slow
@each_lesson
def test_the_notebooks_have_not_drifted(lesson):
    def without_outputs(notebook):
        cells = [[c["id"], c["cell_type"], c["source"], c["metadata"]] for c in notebook["cells"]]
        return cells, notebook["metadata"]

    fresh = build_source(lesson, solved(lesson).with_suffix(".md"), public_key(lesson).release)
    assert without_outputs(read_source(solved(lesson))) == without_outputs(fresh), STALE
    assert released(lesson).read_text(encoding="utf-8") == student_notebook(lesson, fresh), STALE


@each_lesson
def test_a_lesson_has_its_exercises_hints_questions_and_slider(lesson):
    cells = read_source(solved(lesson))["cells"]
    exercises = exercises_of(lesson)
    assert [grade_id(cell) for cell in cells if grade_id(cell) in exercises] == list(exercises)
    text = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    headings = re.findall(r"^## (.+)$", text, re.MULTILINE)
    for before, cell in zip(cells, cells[1:], strict=False):
        if grade_id(cell) in exercises:
            assert "<details><summary>Hint" in before["source"]
            assert exercises[grade_id(cell)].section in headings
    written = [cell["source"] for cell in cells if grade_id(cell).startswith(WRITTEN_PREFIX)]
    assert len(written) == 2
    assert all(part.startswith("**Model answer.**") and "**Rubric.**" in part for part in written)
    shown = [out.get("data", {}) for cell in cells for out in cell.get("outputs", [])]
    assert any("<Slider" in "".join(d.get("text/plain", "")) and "image/png" in d for d in shown)
    figures = ["".join(each["text/html"]) for each in shown if "image/png" in each]
    assert all(re.match(r'<img alt="[^"]{40,}" src=', figure) for figure in figures)
    assert cells[-1]["source"] == "progress()"


@pytest.mark.slow
@each_lesson
def test_every_failure_in_a_blank_notebook_is_not_answered_yet(lesson, tmp_path):
    notebook = nbformat.read(released(lesson), 4)
    NotebookClient(notebook).execute(cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    said = [output.get("data", {}).get("text/plain", "") for output in outputs]
    stopped = [text for text in said if "This demonstration" in text]
    assert stopped
    assert [text for text in stopped if not text.endswith("is not answered yet.")] == []
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    for cell in notebook.cells:
        if grade_id(cell).startswith("test_"):
            report, points = (output.data["text/plain"] for output in cell.outputs)
            assert ("not answered yet" in report, points) == (True, "0.0")
