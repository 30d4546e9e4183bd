"""`fresh_copy`: a whole lesson again, with the student's work in it."""

import sys
import zipfile

import nbformat
import pytest

from marginlab import fresh_copy
from marginlab.live.fresh import NoFreshCopy
from marginlab_grader.course.lessons import notebook_in, shipped_files
from marginlab_grader.demo.students import filled_in
from marginlab_grader.notebook.sources import read_source
from marginlab_grader.publish.bundle import release
from marginlab_grader.publish.lab import keep_untouched_copies
from tests.support.courses import editing, run
from tests.support.notebooks import (
    AUTOMATIC,
    LESSON,
    RIGHT,
    WRITTEN,
    add,
    as_bytes,
    blank,
    cell,
    code,
    position,
    remove,
    solved,
    starting_with,
    text,
    total,
    without_demonstrations,
)

WORK = RIGHT | WRITTEN


def sources(notebook):
    return [each["source"] for each in notebook["cells"]]


@pytest.fixture
def refreshed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keep_untouched_copies(tmp_path)

    def refresh(notebook):
        (tmp_path / "mine.ipynb").write_bytes(as_bytes(notebook))
        fresh_copy("mine.ipynb")
        assert (tmp_path / "mine.ipynb").read_bytes() == as_bytes(notebook)
        nbformat.validate(nbformat.read(tmp_path / f"{LESSON}-fresh.ipynb", 4))
        return read_source(tmp_path / f"{LESSON}-fresh.ipynb")

    return refresh


@pytest.mark.parametrize("stripped", [False, True])
def test_deleted_cells_come_back_and_own_cells_stay_in_place(refreshed, stripped):
    whole, damaged = (
        add(each, "predict", code("import math"), text("A note."))
        for each in (solved(), without_demonstrations(solved()))
    )
    remove(damaged, "test_count_mistakes")
    del damaged["cells"][0]
    for each in damaged["cells"] if stripped else ():
        each["metadata"], each["id"] = {}, "x"
    assert sources(refreshed(damaged)) == sources(whole)


def test_lines_typed_into_given_cells_and_pictures_are_kept(refreshed):
    notebook = solved()
    cell(notebook, "test_predict")["source"] = 'import math\ncheck("predict")'
    cell(notebook, "written_averaging")["attachments"] = {"a.png": {"image/png": "AAAA"}}
    fresh = refreshed(notebook)
    assert sources(fresh)[position(fresh, "test_predict") - 1] == "import math"
    assert list(cell(fresh, "written_averaging")["attachments"]) == ["a.png"]


def test_work_typed_over_a_given_cell_is_kept_above_what_needs_it(refreshed, marked):
    answers = {
        "count_mistakes": starting_with(RIGHT["count_mistakes"], "math.pi, helper(), mine()"),
        "predict": cell(blank(), "predict")["source"],
    }
    notebook = solved(**answers)
    cell(notebook, "test_predict")["source"] = RIGHT["predict"]
    setup = cell(notebook, "setup")
    setup["source"] = setup["source"].replace("as np", "as np, math")
    notebook["cells"][position(notebook, "test_predict") + 2]["source"] = "def mine(): pass"
    notebook["cells"][0]["source"] = "My notes."
    notebook["cells"] += [code("def helper(): pass"), remove(notebook, "count_mistakes")]
    fresh = refreshed(notebook)
    assert (total(marked(fresh).result), "My notes." in sources(fresh)) == (AUTOMATIC, True)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ('from marginlab import fresh_copy\nfresh_copy("mine.ipynb")', []),
        (
            'import marginlab\nmarginlab.fresh_copy(\n"a",\n)\n%time 1',
            ["import marginlab\n%time 1"],
        ),
        ("!python -m marginlab mine.ipynb", []),
    ],
)
def test_the_call_of_fresh_copy_stays_behind(refreshed, typed, kept):
    fresh = refreshed(add(solved(), "setup", code(typed)))
    assert [each for each in sources(fresh) if each not in sources(solved())] == kept


def test_an_emptied_answer_gets_its_stub_back_unless_that_would_replace_an_answer(refreshed):
    notebook = solved(predict=" \n", count_mistakes="", written_averaging="")
    fresh = refreshed(add(notebook, "test_predict", code(RIGHT["count_mistakes"])))
    for name in ("predict", "written_averaging"):
        assert cell(fresh, name)["source"] == cell(blank(), name)["source"]
    assert cell(fresh, "count_mistakes")["source"] == ""


def test_an_answer_is_found_where_grading_finds_it(refreshed, marked):
    notebook = solved(predict="predict = lambda w, b, X: np.where(X @ w + b >= 0, 1, -1)")
    for number, each in enumerate(notebook["cells"]):
        each["metadata"], each["id"] = {}, f"cell-{number}"
    fresh = refreshed(notebook)
    assert cell(fresh, "predict")["source"].startswith("predict = lambda")
    assert total(marked(fresh).result) == total(marked(notebook).result) == AUTOMATIC


def test_a_notebook_of_release_1_0_moves_to_todays_lesson(refreshed):
    folder = shipped_files() / "tests/fixtures/release-1.0/submitted/simulated-right"
    old = read_source(notebook_in(folder, LESSON))
    answers = {name: cell(old, name)["source"] for name in WORK}
    cells = refreshed(old)["cells"]
    # A demonstration that has since changed may hold the student's edits, so it comes along.
    kept = [each for each in cells if each["id"].startswith("own-")]
    assert {each["source"] for each in kept if each["cell_type"] != "code"}.isdisjoint(sources(old))
    todays = {"cells": [each for each in cells if each not in kept]}
    assert sources(todays) == sources(filled_in(blank(), answers))


def test_it_never_overwrites_and_names_what_it_cannot_read(refreshed, tmp_path):
    refreshed(solved())
    fresh_copy(f"{LESSON}-fresh.ipynb")
    assert len(list(tmp_path.glob("*.ipynb"))) == 3
    (tmp_path / "cut.ipynb").write_bytes(as_bytes(solved())[:999])
    (tmp_path / "other.ipynb").write_bytes(as_bytes({"cells": [code("1")]}))
    for name, said in [("none", "no file"), ("cut", "cut short"), ("other", "not a lesson that")]:
        with pytest.raises(NoFreshCopy, match=said):
            fresh_copy(f"{name}.ipynb")


@pytest.mark.slow
def test_a_corrected_bundle_takes_over_the_answers(course, tmp_path):
    with editing(course) as source:
        source["cells"][0]["source"] += " Corrected."
    folder = tmp_path / release(course, [LESSON], tmp_path / "students.zip")
    zipfile.ZipFile(tmp_path / "students.zip").extractall(tmp_path)
    (tmp_path / "old.ipynb").write_bytes(as_bytes(solved()))
    run(sys.executable, "-m", "marginlab", "../old.ipynb", cwd=folder)
    first, *rest = sources(read_source(folder / f"{LESSON}-fresh.ipynb"))
    assert (first[-10:], rest) == ("Corrected.", sources(solved())[1:])
